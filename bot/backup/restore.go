package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Source is an archive's file, or what Decrypt makes of one.
type Source interface {
	io.Reader
	Name() string
	Stat() (fs.FileInfo, error)
}

// Restore makes a home what an archive holds, wholly or not at all. Only with replace
// may the home have files already: they are then moved to a folder inside it.
func Restore(ctx context.Context, archive Source, home config.Home, replace bool) (Summary, error) {
	if err := os.MkdirAll(home.Dir, 0o700); err != nil {
		return Summary{}, err
	}
	lock, err := os.Open(home.Dir)
	if err != nil {
		return Summary{}, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return Summary{}, invalid.Errorf("another restore is under way in %s", home.Dir)
	}
	r := restoration{home: home, archive: archive, replace: replace, staging: filepath.Join(home.Dir, stagingName)}
	if _, err := r.checkHome(); err != nil {
		return Summary{}, err
	}

	// The staging folder is inside the home, which may be a volume that no rename can cross.
	if err := os.RemoveAll(r.staging); err != nil {
		return Summary{}, err
	}
	if err := os.MkdirAll(r.incoming(), 0o700); err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(r.staging)
	summary, err := unpack(interruptible{ctx, archive}, r.incoming())
	if err != nil {
		return Summary{}, fmt.Errorf("nothing was restored from %s: %w", archive.Name(), cmp.Or(ctx.Err(), err))
	}
	summary.Archive = archive.Name()
	summary.Home = home.Dir
	if summary.Warnings, err = leaveDatabase(ctx, home); err != nil {
		return Summary{}, fmt.Errorf("nothing was restored: %w", err)
	}
	if summary.Replaced, err = r.install(); err != nil {
		return summary, err
	}
	summary.Database, err = enterDatabase(ctx, home)
	return summary, err
}

type restoration struct {
	home    config.Home
	archive Source
	replace bool
	staging string
}

func (r restoration) incoming() string { return filepath.Join(r.staging, "incoming") }

// existingFiles are the entries of the home that a restore must move aside.
type existingFiles struct {
	names []string
	// hasData is false if they are no more than empty folders and an empty store.
	hasData bool
}

// checkHome lists what the home holds already, and refuses unless that may be moved aside.
func (r restoration) checkHome() (existingFiles, error) {
	var found existingFiles
	if store.InUse(r.home) {
		return found, invalid.Errorf("roost is running in %s: stop it first", r.home.Dir)
	}
	entries, err := os.ReadDir(r.home.Dir)
	if err != nil {
		return found, err
	}
	for _, entry := range entries {
		file := filepath.Join(r.home.Dir, entry.Name())
		if file == r.staging || file == r.home.RestoreMarker() || entry.Name() == lostAndFound || r.isArchive(entry) {
			continue
		}
		found.names = append(found.names, entry.Name())
		found.hasData = found.hasData || r.holdsData(file)
	}
	if found.hasData && !r.replace {
		return found, invalid.Errorf("%s is not empty: restore into another ROOST_HOME, or add --force to move its files aside", r.home.Dir)
	}
	if exists(r.home.ConfigFile) && !r.replace {
		return found, invalid.Errorf("%s exists: add --force to move it aside", r.home.ConfigFile)
	}
	return found, nil
}

// isArchive reports that an entry is the archive being restored. In doubt, the entry is moved aside with the rest.
func (r restoration) isArchive(entry fs.DirEntry) bool {
	archive, err := r.archive.Stat()
	if err != nil {
		return false
	}
	info, err := entry.Info()
	return err == nil && os.SameFile(info, archive)
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func (r restoration) holdsData(root string) bool {
	storeFile := r.home.StoreFile()
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(r.home.Dir, file) // it is inside
		switch {
		case err != nil || entry.IsDir():
			return err
		case isLock(name), file == store.Marker(storeFile), file == store.LogFile(storeFile), file == storeFile && store.Blank(file):
			return nil
		default:
			return fs.ErrExist
		}
	}) != nil
}

type move struct{ from, to string }

func (m move) rename() error {
	if exists(m.to) {
		return fmt.Errorf("%s is in the way", m.to)
	}
	return os.Rename(m.from, m.to)
}

// install swaps the unpacked files for those in the home, and returns where the old ones went.
func (r restoration) install() (string, error) {
	syscall.Sync() // what is about to take the old files' place must be on disk
	if err := os.Chmod(r.home.Dir, 0o700); err != nil {
		return "", err
	}
	// While the marker is there no gateway starts, even if this process dies halfway.
	marker := r.home.RestoreMarker()
	interruptedBefore := exists(marker)
	if err := os.WriteFile(marker, nil, 0o600); err != nil {
		return "", err
	}
	replaced, err := r.swap()
	if err == nil {
		return replaced, os.Remove(marker)
	}
	if interruptedBefore || errors.Is(err, errNotUndone) {
		return "", err // the home is half restored, so the marker stays
	}
	return "", errors.Join(err, os.Remove(marker))
}

// swap moves the home's files aside and the unpacked files in. It returns the folder
// that keeps the old files, or "" if they held no data.
func (r restoration) swap() (string, error) {
	old, err := r.checkHome() // again, since unpacking took a while
	if err != nil {
		return "", err
	}
	suffix := time.Now().Format(replacedLayout)
	replaced := ""
	if old.hasData {
		replaced = filepath.Join(r.home.Dir, suffix)
		if err := os.Mkdir(replaced, 0o700); err != nil {
			return "", err
		}
		defer os.Remove(replaced) // which succeeds only if the folder has stayed empty
	}
	moves, err := r.plan(old.names, cmp.Or(replaced, r.staging), suffix)
	if err != nil {
		return "", err
	}
	return replaced, moveAll(moves)
}

// plan lists the moves that take the old entries to the folder aside, and bring the unpacked ones in.
func (r restoration) plan(old []string, aside, suffix string) ([]move, error) {
	incoming, err := os.ReadDir(r.incoming())
	if err != nil {
		return nil, err
	}
	var moves []move
	for _, name := range old {
		moves = append(moves, move{filepath.Join(r.home.Dir, name), filepath.Join(aside, name)})
	}
	for _, entry := range incoming {
		moves = append(moves, move{filepath.Join(r.incoming(), entry.Name()), filepath.Join(r.home.Dir, entry.Name())})
	}
	restored := filepath.Join(r.incoming(), configName)
	if !r.home.NamedConfig() || !exists(restored) {
		return moves, nil
	}
	named, err := r.planNamedConfig(restored, "."+suffix)
	if err != nil {
		return nil, err
	}
	return append(moves, named...), nil
}

// planNamedConfig puts a copy of the config where --config says.
func (r restoration) planNamedConfig(restored, suffix string) ([]move, error) {
	text, err := os.ReadFile(restored)
	if err != nil {
		return nil, err
	}
	file := r.home.ConfigFile
	if name, err := filepath.Rel(r.home.Dir, file); err == nil && filepath.IsLocal(name) {
		if exists(filepath.Join(r.incoming(), name)) {
			return nil, nil
		}
		draft := filepath.Join(r.staging, configName)
		return []move{{draft, file}}, os.WriteFile(draft, text, 0o600)
	}
	draft := file + ".restoring"
	if exists(file) {
		return []move{{file, file + suffix}, {draft, file}}, os.WriteFile(draft, text, 0o600)
	}
	return []move{{draft, file}}, os.WriteFile(draft, text, 0o600)
}

var errNotUndone = errors.New("the home could not be put back as it was: run the restore again")

// moveAll makes all the moves, or takes back those that it made.
func moveAll(moves []move) error {
	for done, m := range moves {
		err := m.rename()
		if err == nil {
			continue
		}
		for _, m := range slices.Backward(moves[:done]) {
			if undoErr := os.Rename(m.to, m.from); undoErr != nil {
				return errors.Join(err, undoErr, errNotUndone)
			}
		}
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return nil
}
