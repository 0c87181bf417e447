package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"roost/config/yamledit"
)

const privateFile fs.FileMode = 0o600

// Edit changes the home's config file, or starts one. The file is replaced only if
// change succeeds and the result loads. Other edits wait their turn, so change must
// not call Edit or SetVariables.
func Edit(home Home, change func(*Document) error) (*Config, error) {
	var edited *Config
	err := rewrite(home, home.ConfigFile, fs.ModePerm, func(text string) (string, error) {
		document, err := openDocument(home.ConfigFile, text)
		if err != nil {
			return "", err
		}
		if err := change(document); err != nil {
			return "", err
		}
		edited, err = Parse(home, []byte(document.yaml.Text()))
		return document.yaml.Text(), err
	})
	if err != nil {
		return nil, err
	}
	return edited, nil
}

// rewrite passes a file's text through change, and saves it in the encoding that it had.
// The file keeps those of its permissions that are in widest. The text that change gets is empty or ends in a line break.
func rewrite(home Home, file string, widest fs.FileMode, change func(text string) (string, error)) error {
	if err := home.Create(); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(home.StateDir(), "edit.lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()

	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, err := decodeText(old)
	if err != nil {
		return err
	}
	newline := yamledit.Newline(text)
	unfinished := text[strings.LastIndexByte(text, '\n')+1:]
	if unfinished != "" {
		text += newline
	}
	text, err = change(text)
	if err != nil {
		return err
	}
	if unfinished != "" && strings.HasSuffix(text, unfinished+newline) {
		text = strings.TrimSuffix(text, newline)
	}
	data, err := encodingOf(old).NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	if bytes.Equal(data, old) {
		return nil
	}
	return replaceFile(file, data, widest)
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return encoding.Nop
	}
}

// replaceFile leaves either the old content or the new, whenever the process dies.
func replaceFile(file string, data []byte, widest fs.FileMode) error {
	mode := privateFile
	if info, err := os.Stat(file); err == nil {
		mode = info.Mode().Perm() & widest
	}
	if _, err := os.Lstat(file); err == nil {
		file, err = filepath.EvalSymlinks(file)
		if err != nil {
			return err
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(file), "."+filepath.Base(file)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	if err := draft.Chmod(mode); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	if err := draft.Close(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}
