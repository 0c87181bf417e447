package store

import (
	"errors"
	"regexp"
	"testing"
)

func TestAJobThatIsEditedWhileItRunsMentionsItsNewFiles(t *testing.T) {
	s := fresh(t)
	must(t, s.Update(func(tx *Tx) error {
		job := &ScheduledJob{JobTerms: JobTerms{ID: "report"}}
		err := tx.PutJob(job)
		job.Open, job.Prompt = []OpenRun{{}}, "Read /attachments/prices.csv"
		return errors.Join(err, tx.PutJob(job))
	}))
	found, err := s.Mentions(t.Context(), regexp.MustCompile(`/attachments/[\w.]+`))
	must(t, err)
	same(t, found["/attachments/prices.csv"], true)
}
