package agents

import (
	"log/slog"
	"time"

	"roost/store"
)

// journal is a turn's record and its session's history, with what of them is yet to be stored.
type journal struct {
	*store.Turn
	store *store.Store
	log   *slog.Logger

	session store.Session
	history []store.Message // from the session's floor on, unsaved messages included
	unsaved changes

	countedUntil time.Time // the end of the time in Worked
	// onCommit is called whenever a step has been recorded.
	onCommit func()
}

func (r *Runner) newJournal(stored *store.Turn, now time.Time) journal {
	return journal{Turn: stored, store: r.store, log: r.log, countedUntil: now, onCommit: func() {}}
}

// changes are what a turn has done since it last wrote to the store.
type changes struct {
	messages []store.Message
	spending []store.Spending
	// provenance is that of all that the model has been given to read.
	provenance store.Provenance
}

func (j *journal) loadHistory() error {
	return j.store.View(func(tx *store.Tx) error {
		session, err := tx.Session(j.Run.Session)
		if err != nil {
			return err
		}
		j.session = session
		history, err := tx.History(j.Run.Session, session.Floor)
		j.history = forModel(history)
		return err
	})
}

// say adds to the history. The message is stored with the next step.
func (j *journal) say(message store.Message) {
	message = audienceOf(j.Turn).mark(message)
	j.history = append(j.history, message)
	j.unsaved.messages = append(j.unsaved.messages, message)
}

// save records the turn's progress, with whatever else must be in the same transaction. also may be nil.
func (j *journal) save(also func(*store.Tx) error) error {
	return j.commit(func(tx *store.Tx) error {
		if err := j.unsaved.write(tx, &j.Items[0]); err != nil {
			return err
		}
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		session, err := tx.Session(j.Run.Session)
		if err != nil {
			return err
		}
		j.session = session
		return tx.SaveTurn(j.Turn)
	})
}

// saveWait records how the turn waits for its model, with whatever else must be in the same transaction. also may be nil.
// Unlike save, it does not count as the turn's progress.
func (j *journal) saveWait(also func(*store.Tx) error) error {
	return j.update(func(tx *store.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return tx.PutTurn(j.Turn)
	})
}

// update writes, unless the turn has been ended from outside.
func (j *journal) update(change func(*store.Tx) error) error {
	return j.store.Update(func(tx *store.Tx) error {
		if err := tx.Holds(j.Turn); err != nil {
			return err
		}
		return change(tx)
	})
}

// commit is update for a step, which takes all that was unsaved with it.
func (j *journal) commit(change func(*store.Tx) error) error {
	now := time.Now()
	j.Worked += now.Sub(j.countedUntil)
	j.countedUntil = now
	store.Prefetch(j.store, j.unsaved.spending, j.book)
	if err := j.update(change); err != nil {
		return err
	}
	j.unsaved = changes{}
	j.onCommit()
	return nil
}

// book stands for a step's writes when their rows are prefetched.
func (j *journal) book(tx *store.Tx, spending store.Spending) error {
	return changes{messages: j.unsaved.messages, spending: []store.Spending{spending}}.write(tx, &j.Items[0])
}

func (c changes) write(tx *store.Tx, by *store.Item) error {
	// The messages are marked as exposed if the session is, so the provenance goes first.
	if err := tx.Absorb(*by, c.provenance); err != nil {
		return err
	}
	if len(c.messages) > 0 {
		if err := tx.Append(*by, c.messages...); err != nil {
			return err
		}
	}
	return c.writeSpending(tx)
}

func (c changes) writeSpending(tx *store.Tx) error {
	for _, spending := range c.spending {
		if err := tx.Spend(spending); err != nil {
			return err
		}
	}
	return nil
}

// saveSpending comes before each model call, so that a crash can take only that call's cost with it.
// Mostly there is nothing to do: a turn's first call follows none, and a step with tools has been saved.
func (j *journal) saveSpending() error {
	if len(j.unsaved.spending) == 0 {
		return nil
	}
	return j.saveAccounts(j.Run, j.unsaved.spending)
}

// saveAccounts stores the run and all unsaved spending. Unlike save, it does not count as the turn's progress.
func (j *journal) saveAccounts(run store.Run, spending []store.Spending) error {
	err := j.update(func(tx *store.Tx) error {
		if err := (changes{spending: spending}).writeSpending(tx); err != nil {
			return err
		}
		return tx.PutRun(run)
	})
	if err != nil {
		return err
	}
	j.Run = run
	j.unsaved.spending = nil
	return nil
}

// saveUnrecordedSpending books the tokens of a turn that was interrupted. They were paid for all the same.
func (j *journal) saveUnrecordedSpending() {
	if len(j.unsaved.spending) == 0 {
		return
	}
	err := j.store.Update(func(tx *store.Tx) error {
		if err := j.unsaved.writeSpending(tx); err != nil {
			return err
		}
		run, recorded, err := tx.Run(j.Run.ID)
		if err != nil || !recorded {
			return err
		}
		run.Model = j.Run.Model
		run.Usage = j.Run.Usage
		run.Steps = j.Run.Steps
		return tx.PutRun(run)
	})
	if err != nil {
		j.log.Error("could not record what an interrupted turn spent", "run", j.Run.ID, "error", err)
	}
}
