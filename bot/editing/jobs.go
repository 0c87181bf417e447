package editing

import (
	"bytes"
	"encoding/json"
	"fmt"

	"roost/config"
	"roost/store"
)

// jobEdit is the change or the removal of a job that is not in the config.
type jobEdit struct {
	Before store.ScheduledJob `json:"before"`
	// After is the job's terms as the edit left them, or null if it removed the job.
	After json.RawMessage `json:"after"`
}

// EditJob records what a transaction does to the terms of a stored job. The record is nil if that is nothing.
func (s *Service) EditJob(id config.JobID, change func(*store.Tx) error) (*Record, error) {
	return s.editStore(func(tx *store.Tx) (entry, error) {
		before, err := tx.Job(id)
		if err != nil {
			return entry{}, err
		}
		if err := change(tx); err != nil {
			return entry{}, err
		}
		after, err := storedTerms(tx, id)
		return entry{Job: &jobEdit{Before: *before, After: after}}, err
	})
}

func storedTerms(tx *store.Tx, id config.JobID) (json.RawMessage, error) {
	job, err := tx.Job(id)
	if err != nil || job == nil {
		return json.RawMessage("null"), err
	}
	return json.Marshal(job.JobTerms)
}

func (e *jobEdit) names() []string {
	if before, err := json.Marshal(e.Before.JobTerms); err == nil && bytes.Equal(before, e.After) {
		return nil
	}
	return []string{fmt.Sprintf("the job %s", e.Before.ID)}
}

func (e *jobEdit) stands(tx *store.Tx) (bool, error) {
	terms, err := storedTerms(tx, e.Before.ID)
	return bytes.Equal(terms, e.After), err
}

func (e *jobEdit) undo(s *Service, tx *store.Tx) error { return s.RestoreJob(tx, e.Before) }
