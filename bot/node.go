package bot

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"roost/bot/accounts"
	"roost/bot/cluster"
	"roost/store"
)

// NodeID is the gateway's name among the nodes, or "" if its store is not shared.
func (g *Gateway) NodeID() store.NodeID { return g.store.Self() }

// Ready reports that the gateway takes requests. A node does not while it is cut off or leaving.
func (g *Gateway) Ready() bool { return g.node == nil || g.node.Ready() }

// Ended is closed if the gateway stops serving by itself, as a node must that no longer fits its cluster. Close says why.
func (g *Gateway) Ended() <-chan struct{} {
	if g.node == nil {
		return nil
	}
	return g.node.Ended()
}

// CatchUp has the gateway see all that any node has done so far, a change of the config included.
func (g *Gateway) CatchUp() error {
	if g.node == nil {
		return nil
	}
	if err := g.store.CatchUp(); err != nil {
		return err
	}
	return g.followConfig()
}

// takeConfig is AdoptConfig for a gateway that is still opening. The files may have been edited since its config was loaded.
func (g *Gateway) takeConfig(digest string) bool {
	if g.Config().Digest() == digest {
		return true
	}
	loaded := g.loadConfig()
	if loaded.problem != nil || loaded.files.Digest() != digest {
		return false
	}
	g.current.Set(loaded.config)
	return true
}

// followConfig puts in force the latest config that this node has heard of.
func (g *Gateway) followConfig() error {
	digest, err := g.node.ConfigDigest()
	if err == nil {
		_ = nodeWork{g}.AdoptConfig(digest) // the node leaves if this goes on failing
	}
	return err
}

// advance is the lanes' work. Another node may have accepted a message for an agent, or from a person, that only a newer config has.
func (g *Gateway) advance(ctx context.Context, session store.SessionKey) (again time.Time, err error) {
	if g.node != nil {
		if err := g.followConfig(); err != nil {
			return time.Time{}, err
		}
	}
	return g.runner.Advance(ctx, session)
}

// ServingNodeURL is where one of the nodes that serve can be reached, or "" if there is none.
func (g *Gateway) ServingNodeURL() (string, error) {
	if g.node == nil {
		return "", nil
	}
	members, err := g.node.Members()
	for _, member := range members {
		if member.State == cluster.Serving {
			return member.URL, nil
		}
	}
	return "", err
}

// nodeWork is the gateway as a cluster.Work.
type nodeWork struct{ *Gateway }

// Begin first clears the requests of the nodes that it has evicted, or it would run their turns for nobody.
func (w nodeWork) Begin(ctx context.Context) error {
	w.clearLeftovers()
	return w.beginShift(ctx)
}

func (w nodeWork) Attend(owned []store.Resource) {
	w.attend(func(r store.Resource) bool { return slices.Contains(owned, r) })
	if !slices.Contains(owned, store.Chores) {
		return
	}
	// The change may be that a node has gone.
	w.shift.background.Go(func() {
		w.clearLeftovers()
		if err := w.takeUpLeftWork(); err != nil {
			w.log.Error("could not take up the work that a node has left", "error", err)
		}
	})
}

func (w nodeWork) YieldBots() {
	var sending sync.WaitGroup
	sending.Go(func() { w.dispatcher.Yield(sendGrace) })
	w.stopListening()
	sending.Wait()
}

func (w nodeWork) YieldSessions() (atWork map[store.SessionKey]bool, ended <-chan struct{}) {
	ended = w.store.Changed.Next() // the lanes raise it
	return w.lanes.Close(), ended
}

func (w nodeWork) End() { w.endShift() }

// Run passes over an errand that it does not know, which a later release may have sent during an upgrade.
func (w nodeWork) Run(errand store.Errand) {
	switch {
	case errand.Session != "":
		w.runner.Interrupt(errand.Session, errand.Stopped)
	case errand.EndedLogin != "":
		w.mcp.Forget(errand.EndedLogin)
	case errand.WantedProfile != "":
		w.browsers.Yield(errand.WantedProfile)
	case errand.BrowsersOf != nil:
		w.browsers.CloseAllOf(*errand.BrowsersOf)
	}
}

func (w nodeWork) HangUp() { w.Local.Terminal.HangUp() }

func (w nodeWork) HearOf(bots []accounts.Health) { w.Accounts.HearOf(bots) }

func (w nodeWork) Now() cluster.State {
	c := w.Config()
	state := cluster.State{ConfigDigest: c.Digest(), Slots: c.Gateway.MaxConcurrent, Lines: w.Local.Terminal.Lines()}
	state.Bots = w.Accounts.Listening()
	state.Turns, state.TurnsWaiting = w.lanes.Busy()
	state.Retries = w.dispatcher.Retries()
	state.Accounts = enabledAccounts(c)
	return state
}

// AdoptConfig does not wait for the files to settle, since another node has put the same text in force.
func (w nodeWork) AdoptConfig(digest string) error {
	if w.Config().Digest() == digest {
		return nil
	}
	w.reloading.Lock()
	defer w.reloading.Unlock()
	if w.Config().Digest() == digest {
		return nil
	}
	loaded := w.loadConfig()
	same := loaded.files.Digest() == digest
	switch {
	case loaded.changing, !same && loaded.problem != nil:
		return cluster.ErrMidEdit
	case !same:
		return errors.New("the files here have another text")
	case loaded.problem != nil:
		return loaded.problem
	}
	return w.putInForce(loaded.config)
}
