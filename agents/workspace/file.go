package workspace

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"roost/internal/invalid"
)

// File is a name within a folder. It need not exist.
type File struct {
	Folder Folder
	Name   string
}

// Path is the file's real path.
func (f File) Path() string { return filepath.Join(f.Folder.Path, f.Name) }

// Stat describes the file. Unlike Open, it does not create the folder.
func (f File) Stat() (fs.FileInfo, error) {
	root, err := os.OpenRoot(f.Folder.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(f.Name)
}

// IsRegular reports whether the file exists, and is no folder or special file.
func (f File) IsRegular() bool {
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}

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
		return nil, nil, markBadPath(err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		file.Close()
		return nil, nil, invalid.Errorf("%s is not a regular file", f.Name)
	}
	return file, info, nil
}

// Write replaces the file whole, so that a crash leaves either the old content or the new.
func (f File) Write(content []byte) error {
	return f.Fill(func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Fill is Write for content that comes as a stream.
func (f File) Fill(content func(io.Writer) error) error {
	root, err := f.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	mode, err := f.modeToKeep(root)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(f.Name), 0o700); err != nil {
		return markBadPath(err)
	}
	draft := filepath.Join(filepath.Dir(f.Name), ".draft-"+rand.Text())
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return markBadPath(err)
	}
	defer func() { _ = root.Remove(draft) }() // after the rename there is nothing to remove
	defer file.Close()
	if err := content(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return root.Rename(draft, f.Name)
}

// modeToKeep returns the permissions that the file has, or private ones for a new file.
func (f File) modeToKeep(root *os.Root) (fs.FileMode, error) {
	info, err := root.Stat(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0o600, nil
	}
	if err != nil {
		return 0, markBadPath(err)
	}
	if !info.Mode().IsRegular() {
		return 0, invalid.Errorf("%s is not a regular file", f.Name)
	}
	return info.Mode().Perm(), nil
}

// CopyTo copies a file, or the regular files in and below a directory.
func (f File) CopyTo(to File) error {
	root, err := f.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	if within, err := filepath.Rel(f.Path(), to.Path()); err == nil && filepath.IsLocal(within) {
		return invalid.Errorf("cannot copy %s into itself", f.Path())
	}
	return fs.WalkDir(root.FS(), f.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return markBadPath(err)
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		below, _ := filepath.Rel(f.Name, name) // the walk keeps name under f.Name
		return File{f.Folder, name}.copyOne(File{to.Folder, filepath.Join(to.Name, below)})
	})
}

// copyOne keeps the file's time, so that a copy does not pass for new work.
func (f File) copyOne(to File) error {
	source, info, err := f.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	err = to.Fill(func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
	if err != nil {
		return err
	}
	root, err := to.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Chtimes(to.Name, info.ModTime(), info.ModTime())
}

// Size is how many bytes CopyTo would copy.
func (f File) Size() (int64, error) {
	root, err := f.Folder.Open()
	if err != nil {
		return 0, err
	}
	defer root.Close()
	var size int64
	err = fs.WalkDir(root.FS(), f.Name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return markBadPath(err)
		}
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	})
	return size, err
}

// Remove deletes a file, or a directory with all that is in it.
func (f File) Remove() error {
	root, err := f.Folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(f.Name)
}

// markBadPath marks an error from os.Root as the caller's fault if the path caused it, and not the disk.
func markBadPath(err error) error {
	errno, fromKernel := errors.AsType[syscall.Errno](err)
	if !fromKernel {
		return invalid.Wrap(err) // the root refused a path that leads out of the folder
	}
	switch errno {
	case syscall.ENOENT, syscall.EEXIST, syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EINVAL, syscall.EACCES:
		return invalid.Wrap(err)
	default:
		return err
	}
}
