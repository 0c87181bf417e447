package attachments

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"roost/agents/workspace"
	"roost/config"
)

const (
	// quota bounds the attachments in one chat's folder. Guests stop at a part of it, which leaves the rest to members.
	quota      = 1 << 30
	guestQuota = quota / 4
	// minCharge is the least that a file counts for, so that the quota also bounds the number of files.
	minCharge = 64 << 10
)

// keep decides about a file that has just been downloaded. It returns the file itself or, in its
// place, an earlier one with the same content. A file that is over the quota is deleted.
func keep(ctx context.Context, home config.Home, file workspace.File, role config.Role) (workspace.File, error) {
	// Without the lock, two copies that arrive together could each give way to the other.
	unlock, err := file.Folder.Lock(ctx, home)
	if err != nil {
		return file, err
	}
	defer unlock()
	root, err := file.Folder.Open()
	if err != nil {
		return file, err
	}
	defer root.Close()
	used, twin, err := survey(root, file)
	if err != nil {
		return file, err
	}
	if twin.Name != "" {
		// Retention counts from the last time that the file was sent.
		if err := root.Chtimes(twin.Name, time.Time{}, time.Now()); err != nil {
			return file, err
		}
		return twin, root.Remove(file.Name)
	}
	allowed := int64(quota)
	if role < config.Member {
		allowed = guestQuota
	}
	if used <= allowed {
		return file, nil
	}
	if err := root.Remove(file.Name); err != nil {
		return file, err
	}
	return file, fmt.Errorf("this chat's %d MiB for files are full, until old ones expire or are deleted", allowed>>20)
}

// survey adds up the attachments, and looks among them for another with a file's content.
func survey(root *os.Root, file workspace.File) (used int64, twin workspace.File, err error) {
	own, err := root.Stat(file.Name)
	if err != nil {
		return 0, twin, err
	}
	dir := filepath.Dir(file.Name)
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(dir))
	if err != nil {
		return 0, twin, err
	}
	for _, entry := range entries {
		other := workspace.File{Folder: file.Folder, Name: filepath.Join(dir, entry.Name())}
		info, err := root.Lstat(other.Name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return 0, twin, err
		}
		used += max(info.Size(), minCharge)
		isDraft := strings.HasPrefix(entry.Name(), ".")
		mayBeTwin := other.Name != file.Name && info.Size() == own.Size() && info.Mode().IsRegular() && !isDraft
		if twin.Name == "" && mayBeTwin && sameContent(file, other) {
			twin = other
		}
	}
	return used, twin, nil
}

// sameContent compares two files of one size. A file that cannot be read is like no other.
func sameContent(a, b workspace.File) bool {
	first, _, err := a.Open()
	if err != nil {
		return false
	}
	defer first.Close()
	second, _, err := b.Open()
	if err != nil {
		return false
	}
	defer second.Close()
	const chunk = 32 << 10
	ours, theirs := make([]byte, chunk), make([]byte, chunk)
	for {
		n, err := first.Read(ours)
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		if _, err := io.ReadFull(second, theirs[:n]); err != nil || !bytes.Equal(ours[:n], theirs[:n]) {
			return false
		}
	}
}
