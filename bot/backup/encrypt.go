package backup

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"filippo.io/age"
	"golang.org/x/text/unicode/norm"

	"roost/internal/invalid"
)

// An encrypted archive is in the format of age, so that program can open it too.
const (
	encryptedStart = "age-encryption.org/"
	// workFactor has scrypt take 64 MB. The usual 256 MB is more than a small server can spare.
	workFactor         = 16
	shortestPassphrase = 12
)

// Passphrase protects an archive.
type Passphrase string

// Check refuses a passphrase that would soon be guessed.
func (p Passphrase) Check() error {
	if utf8.RuneCountInString(p.text()) < shortestPassphrase {
		return invalid.Errorf("a backup's passphrase needs at least %d characters", shortestPassphrase)
	}
	return nil
}

// text is the same whether or not a keyboard composes accents, or adds a space after a word.
func (p Passphrase) text() string { return norm.NFC.String(strings.TrimSpace(string(p))) }

// Encrypt passes an archive on to out, encrypted. It is whole once the writer has been closed.
func Encrypt(out io.Writer, passphrase Passphrase) (io.WriteCloser, error) {
	recipient, err := age.NewScryptRecipient(passphrase.text())
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	return age.Encrypt(out, recipient)
}

// decrypted is a file that reads as its plain content.
type decrypted struct {
	Source
	plain io.Reader
}

func (d decrypted) Read(b []byte) (int, error) { return d.plain.Read(b) }

// Decrypt gives the plain content of an archive. It asks for the passphrase only if the archive is encrypted.
func Decrypt(archive Source, ask func() (Passphrase, error)) (Source, error) {
	in := bufio.NewReader(archive)
	start, _ := in.Peek(len(encryptedStart)) // Restore reports a file that cannot be read
	if !strings.HasPrefix(string(start), encryptedStart) {
		return decrypted{archive, in}, nil
	}
	passphrase, err := ask()
	if err != nil {
		return nil, err
	}
	identity, err := age.NewScryptIdentity(passphrase.text())
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	plain, err := age.Decrypt(in, identity)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, invalid.Errorf("that passphrase does not open the archive")
	}
	if err != nil {
		return nil, damaged(err)
	}
	return decrypted{archive, plain}, nil
}
