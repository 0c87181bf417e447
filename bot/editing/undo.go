package editing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"roost/config"
	"roost/config/settings"
	"roost/internal/invalid"
	"roost/store"
)

// History lists the latest edits, newest first.
func (s *Service) History(context.Context, None) ([]Record, error) {
	h := s.history()
	unlock, err := h.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	entries, err := h.entries()
	if err != nil {
		return nil, err
	}
	records := []Record{}
	for i, e := range entries {
		e.Undoable, err = s.undoable(entries, i)
		if err != nil {
			return nil, err
		}
		records = append(records, e.Record)
	}
	return records, nil
}

// undoable reports that an entry is its target's latest, and that the target is still as the edit left it.
func (s *Service) undoable(entries []entry, i int) (bool, error) {
	if edit := entries[i].stored(); edit != nil {
		return store.Read(s.Store, edit.stands)
	}
	if slices.ContainsFunc(entries[:i], func(later entry) bool { return later.stored() == nil && later.Target == entries[i].Target }) {
		return false, nil
	}
	digest, err := s.history().digest(entries[i].Target)
	return digest == entries[i].Result, err
}

// EditRef names an edit by its record's id. Zero stands for the latest.
type EditRef struct {
	ID int64 `json:"id,omitempty"`
}

// Undo puts back what an edit replaced, unless that would lose a later change.
func (s *Service) Undo(_ context.Context, ref EditRef) (Record, error) {
	defer s.OnChange()
	h := s.history()
	unlock, err := h.lock()
	if err != nil {
		return Record{}, err
	}
	defer unlock()
	entries, err := h.entries()
	if err != nil {
		return Record{}, err
	}
	i := slices.IndexFunc(entries, func(e entry) bool { return ref.ID == 0 || e.ID == ref.ID })
	if i < 0 {
		return Record{}, invalid.Errorf("there is no such edit to undo: it may have been undone already")
	}
	e := entries[i]
	undoable, err := s.undoable(entries, i)
	if err != nil {
		return Record{}, err
	}
	if !undoable {
		return Record{}, e.overtaken()
	}
	e.Undoable = false
	switch {
	case e.ofConfig():
		return e.Record, s.undoConfig(e)
	case e.stored() != nil:
		return e.Record, s.undoStored(e)
	default:
		return e.Record, h.undoFile(e)
	}
}

func (s *Service) undoConfig(e entry) error {
	h := s.history()
	before, err := os.ReadFile(h.before(e.ID))
	if err != nil {
		return err
	}
	var undone string
	_, err = config.EditText(h.home, func(text string) (config.Draft, error) {
		undone = text
		file, err := settings.Open(h.home, text)
		if err != nil {
			return config.Draft{}, err
		}
		if err := file.Expect(settings.Version(e.Result)); err != nil {
			return config.Draft{}, err
		}
		draft := config.Draft{Text: string(before)}
		_, err = s.judge(file, draft)
		return draft, err
	})
	if err != nil {
		return s.conceal(string(before), err)
	}
	return errors.Join(s.reload(), h.drop(e, undone))
}

func (h history) undoFile(e entry) error {
	target := h.path(e.Target)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	if err := copyTree(h.before(e.ID), target); err != nil {
		return err
	}
	return h.drop(e, "")
}
