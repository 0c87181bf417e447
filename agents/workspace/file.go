package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// File is a name within a folder. It need not exist.
type File struct {
	Folder Folder
	Name   string
}

// Path is the file's real path.
func (f File) Path() string { return filepath.Join(f.Folder.Path, f.Name) }

// Open opens a regular file or a directory for reading.
func (f File) Open() (*os.File, fs.FileInfo, error) {
	root, err := f.Folder.Open()
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	// Without O_NONBLOCK, opening a named pipe would hang the turn.
	file, err := root.OpenFile(f.Name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = fmt.Errorf("%s is not a regular file", f.Name)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Write replaces the file whole, so that a crash leaves either the old content or the new.
func (f File) Write(content []byte) error {
	return f.Fill(func(w io.Writer) error { _, err := w.Write(content); return err })
}

// Fill is Write for content that comes as a stream.
func (f File) Fill(content func(io.Writer) error) error {
	root, err := f.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	mode := fs.FileMode(0o600)
	switch info, err := root.Stat(f.Name); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", f.Name)
	default:
		mode = info.Mode().Perm()
	}
	if err := root.MkdirAll(filepath.Dir(f.Name), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(f.Name), ".draft-"+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = errors.Join(content(file), file.Sync(), file.Close()); err == nil {
		err = root.Rename(draft, f.Name)
	}
	if err != nil {
		_ = root.Remove(draft) // the error worth reporting is the first
	}
	return err
}

// CopyTo copies a file, or the regular files in and below a directory.
func (f File) CopyTo(to File) error {
	root, err := f.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	if within, err := filepath.Rel(f.Path(), to.Path()); err == nil && filepath.IsLocal(within) {
		return fmt.Errorf("cannot copy %s into itself", f.Path())
	}
	return fs.WalkDir(root.FS(), f.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		source, _, err := File{f.Folder, name}.Open()
		if err != nil {
			return err
		}
		defer source.Close()
		below, _ := filepath.Rel(f.Name, name) // the walk keeps name under f.Name
		return File{to.Folder, filepath.Join(to.Name, below)}.Fill(func(w io.Writer) error { _, err := io.Copy(w, source); return err })
	})
}
