package agents

import (
	"time"

	"roost/store"
)

// changes are what a turn has done since it last wrote to the store.
type changes struct {
	messages []store.Message
	spending []store.Spending
	// provenance is that of all that the model has been given to read.
	provenance store.Provenance
}

// save records the turn's progress, with whatever else must be in the same transaction. also may be nil.
func (t *turn) save(also func(*store.Tx) error) error {
	return t.commit(func(tx *store.Tx) error {
		if err := t.unsaved.write(tx, &t.Items[0]); err != nil {
			return err
		}
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		session, err := tx.Session(t.Run.Session)
		if err != nil {
			return err
		}
		t.session = session
		return tx.SaveTurn(t.Turn)
	})
}

// commit writes, unless the turn has been ended from outside.
func (t *turn) commit(change func(*store.Tx) error) error {
	now := time.Now()
	t.Worked += now.Sub(t.countedUntil)
	t.countedUntil = now
	err := t.runner.store.Update(func(tx *store.Tx) error {
		if err := tx.Holds(t.Turn); err != nil {
			return err
		}
		return change(tx)
	})
	if err != nil {
		return err
	}
	t.unsaved = changes{}
	t.onCommit()
	return nil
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

// saveUnrecordedSpending books the tokens of a turn that was interrupted. They were paid for all the same.
func (t *turn) saveUnrecordedSpending() {
	if len(t.unsaved.spending) == 0 {
		return
	}
	err := t.runner.store.Update(func(tx *store.Tx) error {
		if err := t.unsaved.writeSpending(tx); err != nil {
			return err
		}
		run, recorded, err := tx.Run(t.Run.ID)
		if err != nil || !recorded {
			return err
		}
		run.Model = t.Run.Model
		run.Usage = t.Run.Usage
		run.Steps = t.Run.Steps
		return tx.PutRun(run)
	})
	if err != nil {
		t.runner.log.Error("could not record what an interrupted turn spent", "run", t.Run.ID, "error", err)
	}
}
