package browser_test

import (
	"sync"
	"testing"
	"time"

	"roost/agents/tools/browser"
	"roost/agents/tools/browser/browsertest"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// runErrands does what the user's node would, until the test ends.
func (u *user) runErrands() *user {
	s := u.caller.Store
	var running sync.WaitGroup
	u.Cleanup(running.Wait)
	running.Go(func() {
		for u.Context().Err() == nil {
			changed := s.Signal(store.ErrandsChanged).Next()
			errands, _ := store.Read(s, func(tx *store.Tx) ([]store.Errand, error) { return tx.Errands().Own() })
			for _, errand := range errands {
				if errand.BrowsersOf != nil {
					u.pool.CloseAllOf(*errand.BrowsersOf)
				} else {
					u.pool.Yield(errand.WantedProfile)
				}
				_ = s.Update(func(tx *store.Tx) error { return tx.Errands().Finish(errand) })
			}
			select {
			case <-changed:
			case <-u.Context().Done():
			}
		}
	})
	return u
}

func TestAProfileIsOpenOnOneNodeAtATime(t *testing.T) {
	shop := browsertest.NewShop(t)
	alone := newUser(t, "", shop)
	first, second := storetest.OpenNodes(t)
	here, there := alone.on(first).runErrands(), alone.on(second).runErrands()

	here.signIn(shop.URL, "ana")
	there.open(shop.URL).sees("Hello, ana")
	here.do("read").sees("no page is open")

	alone.check(browser.Prune(alone.caller.Config.Home, time.Now().Add(time.Hour)))
	if kept := alone.stored("for.ana/*/data"); len(kept) != 1 {
		t.Errorf("a profile that is open must not be pruned: %v", kept)
	}

	here.do("reset")
	there.do("read").sees("no page is open")
	there.open(shop.URL).sees("Please sign in")

	alone.check(here.pool.CloseEverywhere(store.Person{Listed: []config.PersonID{"ana"}}))
	there.do("read").sees("no page is open")
}
