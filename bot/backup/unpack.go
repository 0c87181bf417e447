package backup

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"roost/internal/invalid"
	"roost/store"
)

var errNotABackup = invalid.Errorf("it is not an archive that roost backup wrote")

// unpack reads a whole archive into an empty folder, and checks it.
func unpack(in io.Reader, dir string) (Summary, error) {
	compressed, err := gzip.NewReader(in)
	if err != nil {
		return Summary{}, errNotABackup
	}
	archive := tar.NewReader(archiveReader{compressed})
	m, err := readManifest(archive)
	if err != nil {
		return Summary{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Summary{}, err
	}
	defer root.Close()

	u := unpacker{Summary: Summary{Created: m.Created}, root: root, folders: map[string]bool{".": true}}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Summary{}, damaged(err)
		}
		if err := u.entry(header, archive); err != nil {
			return Summary{}, fmt.Errorf("%q: %w", header.Name, err)
		}
	}
	// The checksum comes after the last entry.
	if _, err := io.Copy(io.Discard, archiveReader{compressed}); err != nil {
		return Summary{}, err
	}
	return u.Summary, checkStore(filepath.Join(dir, storeName))
}

func readManifest(archive *tar.Reader) (manifest, error) {
	header, err := archive.Next()
	if errors.Is(err, errDamaged) {
		return manifest{}, err
	}
	if err != nil || header.Name != manifestName {
		return manifest{}, errNotABackup
	}
	var m manifest
	if err := json.NewDecoder(io.LimitReader(archive, 1<<20)).Decode(&m); err != nil || m.Format < 1 {
		return manifest{}, errNotABackup
	}
	if m.Format > format {
		return manifest{}, invalid.Errorf("it has format %d and this roost knows only %d: upgrade roost", m.Format, format)
	}
	return m, nil
}

func checkStore(file string) error {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return damaged(errors.New("it has no store"))
	}
	s, err := store.Open(file)
	if err != nil {
		return fmt.Errorf("its store cannot be used: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return s.Close()
}

type unpacker struct {
	Summary
	root *os.Root
	// folders are those made so far. Nothing is put anywhere else, and so nothing through a link.
	folders map[string]bool
}

func (u *unpacker) entry(header *tar.Header, content io.Reader) error {
	name, inHome := strings.CutPrefix(strings.TrimSuffix(header.Name, "/"), homePrefix)
	if !inHome || name != path.Clean(name) || !filepath.IsLocal(name) {
		return invalid.Errorf("the path leads outside the home")
	}
	if err := u.folder(path.Dir(name)); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		if err := u.folder(name); err != nil {
			return err
		}
		return u.root.Chmod(name, fs.FileMode(header.Mode).Perm()|0o700)
	case tar.TypeSymlink:
		if !staysInside(name, header.Linkname) {
			return invalid.Errorf("the link leads outside the home")
		}
		return u.root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		return u.file(name, header, content)
	default:
		return invalid.Errorf("it is not a file, a folder or a symbolic link")
	}
}

func (u *unpacker) file(name string, header *tar.Header, content io.Reader) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	if err := file.Chmod(fs.FileMode(header.Mode).Perm()); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	u.count(header.Size)
	return u.root.Chtimes(name, header.ModTime, header.ModTime)
}

func (u *unpacker) folder(name string) error {
	if u.folders[name] {
		return nil
	}
	if err := u.folder(path.Dir(name)); err != nil {
		return err
	}
	u.folders[name] = true
	return u.root.Mkdir(name, 0o700)
}

var errDamaged = invalid.Errorf("the archive is damaged or incomplete")

func damaged(cause error) error {
	if errors.Is(cause, errDamaged) {
		return cause
	}
	return fmt.Errorf("%w: %w", errDamaged, cause)
}

// archiveReader marks read errors as damage, to tell them from errors of the disk that is written to.
type archiveReader struct{ io.Reader }

func (r archiveReader) Read(b []byte) (int, error) {
	n, err := r.Reader.Read(b)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}
