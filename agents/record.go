package agents

import (
	"errors"
	"time"

	"roost/store"
)

// changes are what a turn has done since it last wrote to the store.
type changes struct {
	messages []store.Message
	spending []store.Spending
}

// save records the turn's progress, with whatever else must be in the same transaction.
func (t *turn) save(also func(*store.Tx) error) error {
	return t.commit(func(tx *store.Tx) (err error) {
		if err := t.flush(tx); err != nil {
			return err
		}
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		t.session, err = tx.Session(t.Run.Session)
		return errors.Join(err, tx.SaveTurn(t.Turn))
	})
}

// commit writes, unless the turn has been ended from outside.
func (t *turn) commit(change func(*store.Tx) error) error {
	now := time.Now()
	t.Worked, t.clock = t.Worked+now.Sub(t.clock), now
	err := t.runner.store.Update(func(tx *store.Tx) error {
		if err := tx.Holds(t.Turn); err != nil {
			return err
		}
		return change(tx)
	})
	if err == nil {
		t.unsaved = changes{}
		t.progressed()
	}
	return err
}

func (t *turn) flush(tx *store.Tx) error {
	if len(t.unsaved.messages) > 0 {
		if err := tx.Append(t.Items[0], t.unsaved.messages...); err != nil {
			return err
		}
	}
	return t.spend(tx)
}

func (t *turn) spend(tx *store.Tx) (err error) {
	for _, spending := range t.unsaved.spending {
		err = errors.Join(err, tx.Spend(spending))
	}
	return err
}

// accountForLeftovers books the tokens of a turn that was interrupted. They were paid for all the same.
func (t *turn) accountForLeftovers() {
	if len(t.unsaved.spending) == 0 {
		return
	}
	err := t.runner.store.Update(func(tx *store.Tx) error {
		run, recorded, err := tx.Run(t.Run.ID)
		if recorded {
			run.Model, run.Usage, run.Steps = t.Run.Model, t.Run.Usage, t.Run.Steps
			err = errors.Join(err, tx.PutRun(run))
		}
		return errors.Join(err, t.spend(tx))
	})
	if err != nil {
		t.runner.log.Error("could not record what an interrupted turn spent", "run", t.Run.ID, "error", err)
	}
}
