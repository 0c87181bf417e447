package agents

import (
	"slices"

	"roost/store"
)

// Stop ends a session's work on the items that pick accepts, and returns all that it ended.
// pick is told whether an item's turn has begun, as Begun judges it. A recorded turn ends as a whole.
//
// The stop is part of tx, so it holds through a crash. Cancelling the goroutine only
// saves time and tokens: the store would refuse its next step anyway.
func (r *Runner) Stop(tx *store.Tx, session store.SessionKey, pick func(item store.Item, begun bool) bool) ([]store.Item, error) {
	return r.stop(tx, session, pick, true)
}

// Discard is Stop for items whose words must not be kept: it puts no item in the history that was not there yet.
func (r *Runner) Discard(tx *store.Tx, session store.SessionKey, pick func(item store.Item, begun bool) bool) ([]store.Item, error) {
	return r.stop(tx, session, pick, false)
}

// Await returns once no goroutine of any node works on an item that was stopped, so that it writes nothing more.
func (r *Runner) Await(session store.SessionKey, item store.Seq) {
	r.inFlight.wait(session, item)
	r.store.AwaitErrands(func(errand store.Errand) bool { return slices.Contains(errand.Stopped, item) })
}

// Interrupt cancels this process's work on items that another has stopped, and returns once that has ended.
func (r *Runner) Interrupt(session store.SessionKey, stopped []store.Seq) {
	r.inFlight.interrupt(session, stopped)
	for _, item := range stopped {
		r.inFlight.wait(session, item)
	}
}

func (r *Runner) stop(tx *store.Tx, session store.SessionKey, pick func(store.Item, bool) bool, addToHistory bool) ([]store.Item, error) {
	inbox, err := tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	stored, err := tx.OpenTurn(session, inbox)
	if err != nil {
		return nil, err
	}
	begun, err := Begun(tx, session)
	if err != nil {
		return nil, err
	}
	picked := func(item store.Item) bool {
		return item.Kind.Traits().StartsTurn && pick(item, slices.Contains(begun, item.ID))
	}

	runner := tx.Runners().Of(session) // the stop may leave the session with none
	var stopped []store.Item
	queue := queueOf(inbox)
	// While a turn goes on, nothing else may be added to the history, so stopped items are left out of it.
	// A turn without a record works on the head of the queue, and goes on unless that item is picked.
	turnGoesOn := len(queue) > 0 && queue[0].Kind.Traits().StartsTurn && !picked(queue[0])
	if stored != nil {
		queue = slices.DeleteFunc(queue, func(item store.Item) bool { return slices.Contains(stored.ItemIDs, item.ID) })
		turnGoesOn = !slices.ContainsFunc(stored.Items, picked)
		if !turnGoesOn {
			if err := r.stopRecorded(tx, stored); err != nil {
				return nil, err
			}
			stopped = slices.Clone(stored.Items)
		}
	}
	for _, item := range queue {
		if !picked(item) {
			continue
		}
		if err := r.stopUnrecorded(tx, item, addToHistory && !turnGoesOn); err != nil {
			return nil, err
		}
		stopped = append(stopped, item)
	}
	if len(stopped) == 0 {
		return nil, nil
	}
	tx.AfterCommit(func() { r.inFlight.interrupt(session, idsOf(stopped)) })
	return stopped, tx.Errands().Ask(runner, store.Errand{Session: session, Stopped: idsOf(stopped)})
}

func (r *Runner) closerOf(tx *store.Tx, stopped *store.Turn) closer {
	return closer{journal: new(r.newJournal(stopped, tx.Now())), config: r.setup.Load().config, runner: r}
}

func (r *Runner) stopRecorded(tx *store.Tx, stored *store.Turn) error {
	c := r.closerOf(tx, stored)
	if c.Unspoken != "" { // its answer stands, and only the voice note is stopped
		return c.retire(tx)
	}
	end := ending{outcome: store.Stopped}
	c.wrapUp(end, tx.Now())
	return c.conclude(tx, end)
}

func (r *Runner) stopUnrecorded(tx *store.Tx, item store.Item, addToHistory bool) error {
	started, err := startTurn(tx, []store.Item{item})
	if err != nil {
		return err
	}
	if err := resumeAccounts(tx, started); err != nil {
		return err
	}
	c := r.closerOf(tx, started)
	end := ending{outcome: store.Stopped}
	c.say(userMessageOf(c.config, c.Items))
	c.wrapUp(end, tx.Now())
	if !addToHistory {
		c.unsaved = changes{}
	}
	return c.conclude(tx, end)
}
