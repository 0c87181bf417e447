package editing

import (
	"fmt"

	"roost/store"
)

// storedEdit is an edit that was made in the store, and not to a file.
type storedEdit interface {
	// names says what was changed. It is empty if nothing was.
	names() []string
	// stands reports that nothing has changed since which an undo would overwrite.
	stands(*store.Tx) (bool, error)
	undo(*Service, *store.Tx) error
}

// stored is nil for the edit of a file.
func (e entry) stored() storedEdit {
	switch {
	case e.Revoked != nil:
		return e.Revoked
	case e.Job != nil:
		return e.Job
	default:
		return nil
	}
}

// editStore commits a change, and records the entry that it returns. The record is nil if nothing was changed.
func (s *Service) editStore(change func(*store.Tx) (entry, error)) (*Record, error) {
	h := s.history()
	unlock, err := h.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	e, err := store.Write(s.Store, change)
	if err != nil || len(e.stored().names()) == 0 {
		return nil, err
	}
	defer s.OnChange()
	begun, err := h.begin("")
	if err == nil {
		e.Record = begun.Record
		e.Changed = e.stored().names()
		err = h.commit(e)
	}
	if err != nil {
		return nil, fmt.Errorf("the change was made, but cannot be undone: %w", err)
	}
	return &e.Record, nil
}

// undoStored looks again whether the edit stands, since chats change the store without the history's lock.
func (s *Service) undoStored(e entry) error {
	err := s.Store.Update(func(tx *store.Tx) error {
		stands, err := e.stored().stands(tx)
		if err != nil {
			return err
		}
		if !stands {
			return e.overtaken()
		}
		return e.stored().undo(s, tx)
	})
	if err != nil {
		return err
	}
	return s.history().drop(e, "")
}
