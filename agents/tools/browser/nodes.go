package browser

import (
	"context"
	"errors"
	"time"

	"roost/internal/filelock"
	"roost/store"
)

// Two browsers on one profile would damage it, so whoever opens or deletes a profile holds its lock.
// A lock is not a claim in the store, because a browser runs on while its node is frozen or cut off.

const (
	// handoverPatience outlasts the step that another node's browser may be in.
	handoverPatience = 90 * time.Second
	// askEvery is how often the other nodes are asked again, since a third may have been quicker.
	askEvery = 2 * time.Second
)

var errOpenElsewhere = errors.New("this person's browser is open on another node, which has not closed it: use web_fetch, or try again later")

// lock waits for a profile, which it asks the other nodes to close.
func lock(ctx context.Context, s *store.Store, dir profileDir) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, handoverPatience, errOpenElsewhere)
	defer cancel()
	unlock, err = filelock.Try(dir.lockFile())
	for errors.Is(err, filelock.ErrHeld) {
		if err := s.Update(func(tx *store.Tx) error { return tx.Errands().AskOthers(store.Errand{WantedProfile: string(dir)}) }); err != nil {
			return nil, err
		}
		round, cancel := context.WithTimeoutCause(ctx, askEvery, filelock.ErrHeld)
		unlock, err = filelock.Wait(round, dir.lockFile())
		cancel()
	}
	return unlock, err
}

// Yield closes the browser of a profile that another node wants, as soon as no call uses it.
func (p *Pool) Yield(dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, in := range p.open {
		if in.dir != profileDir(dir) {
			continue
		}
		in.wanted = true
		if in.users == 0 {
			in.stop(errShutDown)
		}
	}
}

// CloseEverywhere is CloseAllOf on every node.
func (p *Pool) CloseEverywhere(person store.Person) error {
	if err := p.store.Update(func(tx *store.Tx) error { return tx.Errands().AskOthers(store.Errand{BrowsersOf: &person}) }); err != nil {
		return err
	}
	p.CloseAllOf(person)
	p.store.AwaitErrands(func(errand store.Errand) bool { return errand.BrowsersOf != nil })
	return nil
}
