package browser

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/internal/filelock"
	"roost/store"
)

const (
	maxProfileMB = 200
	personPrefix = "for."
	lockSuffix   = ".lock"
)

// profile names one set of cookies and site storage. A person has one for each agent in their direct
// chats, and another in each group, where the answers that a sign-in brings are read by all.
type profile struct {
	sender store.Sender
	agent  config.AgentID
	scope  store.Scope
	// only is set for work that may use nobody's sign-ins. Its profile serves that session, and goes when its browser closes.
	only store.SessionKey
}

func profileOf(c *tools.Caller) profile {
	from := c.Item.From
	p := profile{sender: from.Sender, agent: c.Item.Agent, scope: from.Scopes[0]}
	if from.Impersonal || c.SeveralSenders || from.Stateless() || from.OnTrial() {
		p.only = c.Item.Session
	}
	return p
}

// dir lies outside every folder that a model or a command can read.
func (p profile) dir(home config.Home) profileDir {
	place := sha256.Sum256([]byte(string(p.scope) + "\x00" + string(p.only)))
	return profileDir(filepath.Join(home.BrowserDir(), personPrefix+url.PathEscape(string(p.sender)), fmt.Sprintf("%s.%x", p.agent, place[:12])))
}

// profileDir is a profile on disk. Its modification time is that of its last use.
type profileDir string

// data is what Chromium keeps.
func (d profileDir) data() string { return filepath.Join(string(d), "data") }

// scratch holds what lasts only while the browser runs.
func (d profileDir) scratch() string { return filepath.Join(string(d), "scratch") }

// lockFile lies beside the profile, since NFS cannot remove a folder that holds an open file.
func (d profileDir) lockFile() string { return string(d) + lockSuffix }

// remove deletes the profile, whose lock the caller holds.
func (d profileDir) remove() error {
	if err := os.RemoveAll(string(d)); err != nil {
		return err
	}
	return os.Remove(d.lockFile())
}

// prune deletes the profile if it was last used before a time, and no browser has it open.
func (d profileDir) prune(before time.Time) error {
	if d.usedSince(before) {
		return nil
	}
	unlock, err := filelock.Try(d.lockFile())
	if errors.Is(err, filelock.ErrHeld) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	if d.usedSince(before) { // while the lock was being taken
		return nil
	}
	return d.remove()
}

func (d profileDir) usedSince(t time.Time) bool {
	info, err := os.Stat(string(d))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return !info.ModTime().Before(t)
}

// tidy deletes the caches and, from a profile that is over its size, all but the cookies. No browser may be running.
func (d profileDir) tidy() (trimmed bool, err error) {
	if err := os.RemoveAll(d.scratch()); err != nil {
		return false, err
	}
	data := workspace.Folder{Path: d.data()}
	// Full Chromium leaves this if it is killed, and will not start while it names another machine.
	if err := (workspace.File{Folder: data, Name: "SingletonLock"}).Remove(); err != nil {
		return false, err
	}
	for _, cache := range []string{"Code Cache", "GPUCache", "DawnWebGPUCache", "DawnGraphiteCache", "Session Storage"} {
		if err := (workspace.File{Folder: data, Name: "Default/" + cache}).Remove(); err != nil {
			return false, err
		}
	}
	size, err := workspace.File{Folder: data, Name: "."}.Size()
	if err != nil || size <= maxProfileMB<<20 {
		return false, err
	}
	return true, filepath.WalkDir(d.data(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(strings.ToLower(entry.Name()), "cookies") {
			return err
		}
		return os.Remove(path)
	})
}

// Erase deletes a person's profiles, and counts the folders that held them. Their browsers must be closed.
func Erase(home config.Home, person store.Person) (int, error) {
	dirs, err := personDirs(home)
	if err != nil {
		return 0, err
	}
	removed := 0
	for _, dir := range dirs {
		sender, err := url.PathUnescape(strings.TrimPrefix(filepath.Base(dir), personPrefix))
		if err != nil || !person.Is(store.Sender(sender)) {
			continue
		}
		if err := os.RemoveAll(dir); err != nil {
			return removed, err
		}
		removed++
	}
	return removed, nil
}

// Prune deletes the profiles that were last used before a time, but for those that are open.
func Prune(home config.Home, before time.Time) error {
	dirs, err := personDirs(home)
	errs := []error{err}
	for _, dir := range dirs {
		profiles, err := os.ReadDir(dir)
		errs = append(errs, err)
		for _, entry := range profiles {
			name := strings.TrimSuffix(entry.Name(), lockSuffix) // a browser that failed to start leaves only its lock
			errs = append(errs, profileDir(filepath.Join(dir, name)).prune(before))
		}
		_ = os.Remove(dir) // it fails, as it should, while a profile is left
	}
	return errors.Join(errs...)
}

func personDirs(home config.Home) ([]string, error) {
	entries, err := os.ReadDir(home.BrowserDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var dirs []string
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(home.BrowserDir(), entry.Name()))
	}
	return dirs, err
}
