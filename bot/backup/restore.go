package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// Restore makes a home what an archive holds, wholly or not at all. Only with replace
// may the home have files already: they are then moved to a folder inside it.
func Restore(ctx context.Context, archive *os.File, home config.Home, replace bool) (Summary, error) {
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
	if _, err := r.survey(); err != nil {
		return Summary{}, err
	}

	// The staging folder is inside the home, which may be a volume that no rename can cross.
	if err := cmp.Or(os.RemoveAll(r.staging), os.MkdirAll(r.incoming(), 0o700)); err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(r.staging)
	summary, err := unpack(interruptible{ctx, archive}, r.incoming())
	if err != nil {
		return Summary{}, fmt.Errorf("nothing was restored from %s: %w", archive.Name(), cmp.Or(ctx.Err(), err))
	}
	summary.Archive, summary.Home = archive.Name(), home.Dir
	summary.Replaced, err = r.install()
	return summary, err
}

type restoration struct {
	home    config.Home
	archive *os.File
	replace bool
	staging string
}

func (r restoration) incoming() string { return filepath.Join(r.staging, "incoming") }

// occupants are what must make way.
type occupants struct {
	names []string
	// precious is false if they are no more than empty folders and an empty store.
	precious bool
}

// survey finds what is in the way, and refuses unless it may be moved.
func (r restoration) survey() (found occupants, err error) {
	if store.Locked(r.home.StoreFile()) {
		return found, invalid.Errorf("roost is running in %s: stop it first", r.home.Dir)
	}
	entries, err := os.ReadDir(r.home.Dir)
	if err != nil {
		return found, err
	}
	archive, _ := r.archive.Stat() // without it, the archive is moved aside with the rest
	for _, entry := range entries {
		file := filepath.Join(r.home.Dir, entry.Name())
		if info, err := entry.Info(); err == nil && os.SameFile(info, archive) || file == r.staging || file == r.home.RestoreMarker() || entry.Name() == lostAndFound {
			continue
		}
		found.names = append(found.names, entry.Name())
		found.precious = found.precious || r.holdsData(file)
	}
	switch {
	case found.precious && !r.replace:
		return found, invalid.Errorf("%s is not empty: restore into another ROOST_HOME, or add --force to move its files aside", r.home.Dir)
	case exists(r.home.ConfigFile) && !r.replace:
		return found, invalid.Errorf("%s exists: add --force to move it aside", r.home.ConfigFile)
	}
	return found, nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func (r restoration) holdsData(root string) bool {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (file != r.home.StoreFile() || !blankStore(file)) {
			return fs.ErrExist
		}
		return err
	}) != nil
}

// blankStore reports a store that holds only its format, as any command leaves in a new home.
func blankStore(file string) bool {
	const largest = 1 << 20
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return false
	}
	s, err := store.Open(file)
	if err != nil {
		return false
	}
	defer s.Close()
	records, err := store.Read(s, (*store.Tx).Examine)
	return records <= 1 && err == nil
}

type move struct{ from, to string }

// install swaps the unpacked files for those in the home, and returns where the old ones went.
func (r restoration) install() (replaced string, err error) {
	syscall.Sync() // what is about to take the old files' place must be on disk
	// While the marker is there no gateway starts, even if this process dies halfway.
	interrupted := exists(r.home.RestoreMarker())
	if err := cmp.Or(os.Chmod(r.home.Dir, 0o700), os.WriteFile(r.home.RestoreMarker(), nil, 0o600)); err != nil {
		return "", err
	}
	moves, replaced, err := r.plan()
	if err == nil {
		err = carryOut(moves)
	}
	if err != nil && replaced != "" {
		_ = os.Remove(replaced) // it is empty, unless undoing failed too
	}
	if err != nil && (interrupted || errors.Is(err, errNotUndone)) {
		return "", err
	}
	return replaced, errors.Join(err, os.Remove(r.home.RestoreMarker()))
}

func (r restoration) plan() (moves []move, replaced string, err error) {
	old, err := r.survey() // unpacking took a while
	if err != nil {
		return nil, "", err
	}
	incoming, err := os.ReadDir(r.incoming())
	if err != nil {
		return nil, "", err
	}
	aside, suffix := r.staging, "replaced-"+time.Now().Format("20060102-150405.000")
	if old.precious {
		replaced = filepath.Join(r.home.Dir, suffix)
		if err := os.Mkdir(replaced, 0o700); err != nil {
			return nil, "", err
		}
		aside = replaced
	}
	for _, name := range old.names {
		moves = append(moves, move{filepath.Join(r.home.Dir, name), filepath.Join(aside, name)})
	}
	for _, entry := range incoming {
		moves = append(moves, move{filepath.Join(r.incoming(), entry.Name()), filepath.Join(r.home.Dir, entry.Name())})
	}
	if restored := filepath.Join(r.incoming(), configName); r.home.NamedConfig() && exists(restored) {
		named, err := r.planNamedConfig(restored, "."+suffix)
		return append(moves, named...), replaced, err
	}
	return moves, replaced, nil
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

// carryOut makes all the moves, or takes back those that it made.
func carryOut(moves []move) error {
	for done, m := range moves {
		err := fmt.Errorf("%s is in the way", m.to)
		if !exists(m.to) {
			err = os.Rename(m.from, m.to)
		}
		if err == nil {
			continue
		}
		for _, m := range slices.Backward(moves[:done]) {
			if failure := os.Rename(m.to, m.from); failure != nil {
				return errors.Join(err, failure, errNotUndone)
			}
		}
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return nil
}
