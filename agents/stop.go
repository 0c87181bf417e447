package agents

import (
	"context"
	"slices"

	"roost/store"
)

// activity is a session's running Advance.
type activity struct {
	cancel context.CancelFunc
	ended  chan struct{}
	items  []store.Seq // nil until it has chosen them
}

// begin registers before the work is read, so that no stop can fall between the two.
func (r *Runner) begin(ctx context.Context, session store.SessionKey) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[session] = &activity{cancel: cancel, ended: make(chan struct{})}
	return ctx
}

func (r *Runner) claim(turn *store.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[turn.Run.Session].items = turn.ItemIDs
}

func (r *Runner) finish(session store.SessionKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running[session].cancel()
	close(r.running[session].ended)
	delete(r.running, session)
}

// Running reports whether a goroutine is working on an item.
func (r *Runner) Running(item store.Item) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.running[item.Session]
	return a != nil && slices.Contains(a.items, item.ID)
}

// Await returns once no goroutine works on an item that was stopped, so that it writes nothing more.
func (r *Runner) Await(session store.SessionKey, item store.Seq) {
	r.mu.Lock()
	a := r.running[session]
	holds := a != nil && slices.Contains(a.items, item)
	r.mu.Unlock()
	if holds {
		<-a.ended
	}
}

func (r *Runner) interrupt(session store.SessionKey, stopped []store.Item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.running[session]
	if a != nil && (a.items == nil || slices.ContainsFunc(stopped, func(i store.Item) bool { return slices.Contains(a.items, i.ID) })) {
		a.cancel()
	}
}

// Stop ends a session's work on the items that pick accepts, and returns all that it
// ended. pick is told whether an item's turn has begun; a recorded turn ends as a whole.
//
// The stop is part of tx, so it holds through a crash. Cancelling the goroutine only
// saves time and tokens: the store would refuse its next step anyway.
func (r *Runner) Stop(tx *store.Tx, session store.SessionKey, pick func(item store.Item, begun bool) bool) ([]store.Item, error) {
	inbox, err := tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	open, err := tx.OpenTurn(session, inbox)
	if err != nil {
		return nil, err
	}
	var stopped []store.Item
	end := ending{outcome: store.Stopped}
	if open != nil {
		if slices.ContainsFunc(open.Items, func(i store.Item) bool { return pick(i, true) }) {
			t := r.newTurn(open)
			t.wrapUp(end)
			if err := t.conclude(tx, end); err != nil {
				return nil, err
			}
			stopped = slices.Clone(open.Items)
		}
		inbox = slices.DeleteFunc(inbox, func(i store.Item) bool { return slices.Contains(open.ItemIDs, i.ID) })
	}
	// The history can be written only if no other turn goes on in it.
	quiet := open != nil && stopped == nil ||
		slices.ContainsFunc(inbox, func(i store.Item) bool { return r.Running(i) && !pick(i, true) })
	for _, item := range inbox {
		if item.Kind == store.Answer || isChore(item) || !pick(item, r.Running(item)) {
			continue
		}
		queued, err := startTurn(tx, []store.Item{item})
		if err != nil {
			return nil, err
		}
		t := r.newTurn(queued)
		t.say(t.opening(t.Items))
		t.wrapUp(end)
		if quiet {
			t.unsaved.messages = nil
		}
		if err := t.conclude(tx, end); err != nil {
			return nil, err
		}
		stopped = append(stopped, item)
	}
	if len(stopped) > 0 {
		tx.AfterCommit(func() { r.interrupt(session, stopped) })
	}
	return stopped, nil
}
