package telegram

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"roost/channels"
)

// copyLocal reads a file that a self-hosted server has named by its path on disk.
// The server is not trusted to name any file: only those within the local roots are read.
func (b *Bot) copyLocal(path string, w io.Writer) error {
	file, err := openWithin(b.localRoots, path)
	if err != nil {
		shown := path
		if _, secret, _ := strings.Cut(b.token, ":"); secret != "" {
			shown = strings.ReplaceAll(path, secret, "<token>")
		}
		return channels.Refuse(fmt.Errorf("cannot read the Bot API server's file %s within trustedLocalFileRoots: %w", shown, withoutPath(err)))
	}
	defer file.Close()
	if _, err := io.Copy(w, file); err != nil {
		return fmt.Errorf("download: %w", withoutPath(err))
	}
	return nil
}

// openWithin opens a regular file in one of the folders. No link or ".." leads out of that folder.
func openWithin(folders []string, path string) (*os.File, error) {
	err := errors.New("no listed folder holds it; add the server's working directory to the list")
	for _, folder := range folders {
		name, relErr := filepath.Rel(folder, path)
		if relErr != nil || !filepath.IsLocal(name) {
			continue
		}
		var file *os.File
		file, err = openRegular(folder, name)
		if err == nil {
			return file, nil
		}
	}
	return nil, err
}

func openRegular(folder, name string) (*os.File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a named pipe would block
		return nil, errors.New("it is not a regular file")
	}
	return root.Open(name)
}

// withoutPath keeps a path out of an error, since the server names a folder after the token.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
