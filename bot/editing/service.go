// Package editing is the operations that change what an operator sets up: the config file, and the agents'
// knowledge and skills. The API, the CLI and chat commands share them. Each edit is recorded, so that it can be undone.
package editing

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"roost/bot/access"
	"roost/config"
	"roost/config/settings"
	"roost/store"
)

// Service makes one edit at a time, also among several processes.
type Service struct {
	Store   *store.Store
	Current *access.Current
	// Reload puts the config file in force.
	Reload func() error
	// Idle reports that no turn runs.
	Idle func() bool
	// Warnings is what `roost check` says of a config.
	Warnings func(*config.Config) config.Problems
	// RestoreJob gives a job the terms that it once had, and brings it back if it has been removed.
	RestoreJob func(tx *store.Tx, earlier store.ScheduledJob) error
	// OnChange tells open consoles that their pages are stale.
	OnChange func()

	lastReading atomic.Pointer[reading]
}

// None is the argument of an operation that takes none.
type None = struct{}

func (s *Service) home() config.Home { return s.Current.Config().Home }
func (s *Service) history() history  { return history{s.home()} }

// EditDocument is the admin.ConfigEditor through which other operations change the config file.
func (s *Service) EditDocument(change func(d *config.Document, file *config.Config) error) error {
	home := s.home()
	_, err := s.editConfig(func(text string) (config.Draft, error) {
		document, err := config.OpenDocument(home.ConfigFile, text)
		if err != nil {
			return config.Draft{}, err
		}
		file, err := document.Load(home)
		if err != nil {
			return config.Draft{}, err
		}
		if err := change(document, file); err != nil {
			return config.Draft{}, err
		}
		return config.Draft{Text: document.YAML().Text()}, nil
	})
	return err
}

// conceal takes the secrets of a text out of an error that may quote it.
func (s *Service) conceal(text string, err error) error {
	file, unopened := settings.Open(s.home(), text)
	if unopened != nil {
		return unopened
	}
	return file.Conceal(err)
}

// editConfig saves a change to the config file, records it, and puts it in force. The record is nil if nothing changed.
func (s *Service) editConfig(change func(text string) (config.Draft, error)) (*Record, error) {
	unlock, err := s.history().lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	var before, after string
	_, err = config.EditText(s.home(), func(text string) (config.Draft, error) {
		draft, err := change(text)
		before, after = text, draft.Text
		return draft, err
	})
	if err != nil {
		return nil, s.conceal(before, err)
	}
	if before == after {
		return nil, s.reload()
	}
	record, err := s.recordConfig(before, after)
	if err != nil {
		err = fmt.Errorf("the config file was changed, but that cannot be undone: %w", err)
	}
	return record, errors.Join(err, s.reload())
}

func (s *Service) recordConfig(before, after string) (*Record, error) {
	h := s.history()
	e, err := h.begin("")
	if err != nil {
		return nil, err
	}
	e.Changed = settings.Differences(before, after)
	if len(e.Changed) == 0 {
		e.Changed = []string{filepath.Base(h.home.ConfigFile)}
	}
	if err := os.WriteFile(h.before(e.ID), []byte(before), 0o600); err != nil {
		return nil, err
	}
	return &e.Record, h.commit(e)
}

func (s *Service) reload() error {
	if err := s.Reload(); err != nil {
		return fmt.Errorf("the config file was changed, but is not in force: %w", err)
	}
	return nil
}

// EditFile records a change to a file or folder of the home, which change makes.
func (s *Service) EditFile(file string, change func() error) (Record, error) {
	defer s.OnChange()
	return editFile(s.history(), file, change)
}

func editFile(h history, file string, change func() error) (Record, error) {
	unlock, err := h.lock()
	if err != nil {
		return Record{}, err
	}
	defer unlock()
	target, err := filepath.Rel(h.home.Dir, file)
	if err != nil {
		return Record{}, err
	}
	name := target
	if isLinkToFile(file) {
		// A write goes through a link, so it is the file behind the link that must be kept.
		target, err = filepath.EvalSymlinks(file)
		if err != nil {
			return Record{}, err
		}
	}
	e, err := h.begin(target)
	if err != nil {
		return Record{}, err
	}
	e.Changed = []string{name}
	err = copyTree(h.path(target), h.before(e.ID))
	if err == nil {
		err = change()
	}
	if err != nil {
		return Record{}, errors.Join(err, os.RemoveAll(h.dir(e.ID)))
	}
	return e.Record, h.commit(e)
}

func isLinkToFile(name string) bool {
	if _, err := os.Readlink(name); err != nil {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
