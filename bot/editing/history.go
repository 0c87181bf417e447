package editing

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"roost/config"
	"roost/config/settings"
	"roost/internal/invalid"
)

// The history keeps the latest mostRecords edits. Each edit drops those older than recordLife.
const (
	mostRecords = 20
	recordLife  = 30 * 24 * time.Hour
)

// Record is an edit that was made.
type Record struct {
	// ID is the time of the edit in milliseconds, so that no two edits ever share one.
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	// Changed names the keys, or else the file, that the edit changed. It has no values.
	Changed []string `json:"changed"`
	// Undoable is false once the same file has been changed again.
	Undoable bool `json:"undoable"`
}

// entry is a record as it is kept, in a folder of its own beside what the edit replaced.
type entry struct {
	Record
	// Target is the file or folder that was edited, relative to the home unless a link led to it. It is empty for the config file.
	Target string `json:"target,omitempty"`
	// Result is the target's digest after the edit.
	Result string `json:"result"`
	// One of these is set, in place of the above, if the edit was made in the store.
	Revoked *Revocation `json:"revoked,omitempty"`
	Job     *jobEdit    `json:"job,omitempty"`
}

func (e entry) ofConfig() bool { return e.Target == "" && e.stored() == nil }

// overtaken is the refusal to undo an edit.
func (e entry) overtaken() error {
	return invalid.Errorf("the edit of %s cannot be undone, because it has changed since", strings.Join(e.Changed, ", "))
}

// history is the edits that can be undone. It is kept in files, and not in the store, because it holds whole files and folders.
type history struct{ home config.Home }

// lock keeps other edits out, also those of a command that runs beside the gateway.
func (h history) lock() (unlock func(), err error) {
	if err := h.home.Create(); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(h.home.StateDir(), "edits.lock")).Lock()
}

func (h history) dir(id int64) string {
	return filepath.Join(h.home.EditsDir(), strconv.FormatInt(id, 10))
}

func (h history) path(target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(h.home.Dir, target)
}

// before is where the target is kept as it was. There is nothing there if the edit created the target.
func (h history) before(id int64) string { return filepath.Join(h.dir(id), "before") }

// begin makes the folder for an edit that is about to be made.
func (h history) begin(target string) (entry, error) {
	if err := os.MkdirAll(h.home.EditsDir(), 0o700); err != nil {
		return entry{}, err
	}
	now := time.Now()
	for id := now.UnixMilli(); ; id++ {
		if err := os.Mkdir(h.dir(id), 0o700); !errors.Is(err, fs.ErrExist) {
			return entry{Record: Record{ID: id, Time: now, Undoable: true}, Target: target}, err
		}
	}
}

// commit records an edit that has been made, and drops the oldest.
func (h history) commit(e entry) error {
	var err error
	e.Result, err = h.digest(e.Target)
	if err != nil {
		return err
	}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(h.dir(e.ID), "record.json"), data, 0o600); err != nil {
		return err
	}
	entries, err := h.entries()
	if err != nil {
		return err
	}
	for i, old := range slices.Backward(entries) {
		if i < mostRecords && time.Since(old.Time) < recordLife {
			break
		}
		if err := h.drop(old, h.configBefore(old)); err != nil {
			return err
		}
	}
	return nil
}

// entries lists the edits, newest first. It clears away the folders that a crash left without a record.
func (h history) entries() ([]entry, error) {
	folders, err := os.ReadDir(h.home.EditsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []entry
	for _, folder := range slices.Backward(folders) {
		dir := filepath.Join(h.home.EditsDir(), folder.Name())
		data, err := os.ReadFile(filepath.Join(dir, "record.json"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		var e entry
		if json.Unmarshal(data, &e) == nil {
			entries = append(entries, e)
		} else if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// configBefore is the text that an edit of the config file replaced. It is empty for other edits.
func (h history) configBefore(e entry) string {
	if !e.ofConfig() {
		return ""
	}
	text, _ := os.ReadFile(h.before(e.ID)) // Undo reports a copy that cannot be read
	return string(text)
}

// drop forgets an edit, and the secrets that were saved for a text which nothing can bring back any more.
func (h history) drop(e entry, lostText string) error {
	if err := os.RemoveAll(h.dir(e.ID)); err != nil {
		return err
	}
	unused := settings.SavedVariables(lostText)
	if len(unused) == 0 {
		return nil
	}
	texts, err := settings.ReadText(h.home)
	if err != nil {
		return err
	}
	entries, err := h.entries()
	if err != nil {
		return err
	}
	for _, kept := range entries {
		texts += h.configBefore(kept)
	}
	used := settings.SavedVariables(texts)
	return config.UnsetVariables(h.home, slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(used, name) }))
}

// digest changes whenever a target does.
func (h history) digest(target string) (string, error) {
	if target == "" {
		text, err := settings.ReadText(h.home)
		return string(settings.VersionOf(text)), err
	}
	sum := sha256.New()
	root := h.path(target)
	err := filepath.WalkDir(root, func(file string, info fs.DirEntry, err error) error {
		if err != nil || !info.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(file)
		fmt.Fprintf(sum, "%q %x\n", file[len(root):], sha256.Sum256(data))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// copyTree copies a file, a link or a folder, if there is one.
func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return os.CopyFS(to, os.DirFS(from))
	case info.Mode().IsRegular():
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(to, data, info.Mode().Perm())
	}
	link, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(link, to)
}
