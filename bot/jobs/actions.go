package jobs

import (
	"roost/internal/invalid"
	"roost/store"
)

// action is something that the operator and people in chat can do to a job, given only its id.
type action func(*store.Tx, *store.ScheduledJob) error

func (s *Service) pause(tx *store.Tx, job *store.ScheduledJob) error {
	return s.scheduler.Pause(tx, job, "on request")
}

func (s *Service) resume(tx *store.Tx, job *store.ScheduledJob) error {
	if _, lost := recheckCreator(tx, s.current.Policy(), job.JobTerms); lost != "" {
		return invalid.Errorf("job %s cannot be resumed, because its creator has lost access: %s", job.ID, lost)
	}
	return s.scheduler.Resume(tx, job)
}

func (s *Service) remove(tx *store.Tx, job *store.ScheduledJob) error {
	if err := checkNotInConfig(job); err != nil {
		return err
	}
	return s.scheduler.Remove(tx, job)
}

// checkNotInConfig refuses a change that the next sync with the config file would undo.
func checkNotInConfig(job *store.ScheduledJob) error {
	if job.Source.InFile() {
		return invalid.Errorf("job %s is defined in the config file, so change or remove it there", job.ID)
	}
	return nil
}
