package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const (
	// A node waits for the database for as long as it takes, so an outage fails no turn. One that is told to stop cannot.
	servingPatience = 100 * 365 * 24 * time.Hour
	leavingPatience = 2 * time.Second
	rejoinPause     = time.Second
)

// Node is this process's place in the cluster.
//
// Its life is a series of terms. A term begins when the node joins, and ends when its lease runs
// out or it finds that it was replaced. All work then stops before the node joins again.
type Node struct {
	store   *store.Store
	home    config.Home
	log     *slog.Logger
	lookout lookout

	// These are set by Start.
	work     Work
	record   store.Node
	withdraw func()
	leave    context.CancelFunc
	leaving  <-chan struct{}

	beat  int
	ready atomic.Bool
	done  chan struct{}
	err   error // why the node has ended; read it once done is closed
}

// New makes a Node, which is not one of the cluster until Start.
func New(s *store.Store, home config.Home, log *slog.Logger) *Node {
	return &Node{store: s, home: home, log: log, lookout: lookout{home: home, self: s.Self()}, done: make(chan struct{})}
}

// Description is what a node says of itself when it joins.
type Description struct {
	URL, Version string
	Serving      bool
}

// Start joins the cluster, and keeps the node at work until Leave. Admit must have passed.
func (n *Node) Start(work Work, d Description) error {
	sweep(n.home)
	inode, withdraw, err := showPresence(n.home, n.store.Self())
	if err != nil {
		return err
	}
	n.work = work
	n.record = store.Node{ID: n.store.Self(), URL: d.URL, Version: d.Version, Serving: d.Serving, Started: time.Now(), Home: n.home.Dir, Inode: inode}
	leaving, leave := context.WithCancel(context.Background())
	n.leaving = leaving.Done()
	first, err := n.adoptConfigAndJoin()
	if err != nil {
		leave()
		withdraw()
		return err
	}
	n.store.SetPatience(servingPatience)
	n.withdraw, n.leave = withdraw, leave
	go n.run(first)
	return nil
}

// Leave hands the node's work over, and returns once it has stopped. It returns why the node had to stop, if it did so by itself.
func (n *Node) Leave() error {
	if n.leave == nil {
		return nil
	}
	n.store.SetPatience(leavingPatience)
	n.leave()
	<-n.done
	return n.err
}

// Ended is closed once the node no longer serves, and will not again.
func (n *Node) Ended() <-chan struct{} { return n.done }

// Ready reports that the node holds its lease, and is not about to leave.
func (n *Node) Ready() bool { return n.ready.Load() }

func (n *Node) run(t *term) {
	defer close(n.done)
	defer n.withdraw()
	for t != nil {
		var final bool
		if final, n.err = t.serve(); final {
			break
		}
		t, n.err = n.rejoin()
	}
	// If this fails, the others see the lock go, and take over as after a crash.
	if err := n.store.Update(func(tx *store.Tx) error { return tx.Cluster().Leave() }); err != nil && !errors.Is(err, store.ErrReplaced) {
		n.log.Warn("could not tell the other nodes that this one has stopped", "error", err)
	}
}

// rejoin returns no term if the node is to leave, or can never join again.
func (n *Node) rejoin() (*term, error) {
	for {
		select {
		case <-n.leaving:
			return nil, nil
		default:
		}
		t, err := n.adoptConfigAndJoin()
		if err == nil {
			n.log.Info("this node is at work again")
			return t, nil
		}
		if errors.Is(err, store.ErrTooNew) || invalid.Is(err) {
			return nil, err
		}
		select {
		case <-time.After(rejoinPause):
		case <-n.leaving:
		}
	}
}

// adoptConfigAndJoin allows for an edit that the others have taken in before this node, or have yet to.
func (n *Node) adoptConfigAndJoin() (*term, error) {
	for began := time.Now(); ; {
		t, refusal := n.join()
		if !errors.Is(refusal, errOtherConfig) {
			return t, refusal
		}
		switch err := n.adoptConfig(); {
		case err == nil:
			continue
		case time.Since(began) < configGrace:
		case errors.Is(err, ErrMidEdit):
			return nil, err
		default:
			return nil, refusal
		}
		select {
		case <-time.After(lookEvery):
		case <-n.leaving:
			return nil, ErrMidEdit
		}
		if err := n.look(); err != nil { // the others may have died
			return nil, err
		}
	}
}

// ConfigDigest identifies the config that the nodes have in force, as far as this one has heard.
func (n *Node) ConfigDigest() (string, error) {
	return store.Read(n.store, func(tx *store.Tx) (string, error) { return tx.Cluster().ConfigDigest() })
}

func (n *Node) adoptConfig() error {
	digest, err := n.ConfigDigest()
	if err != nil {
		return err
	}
	return n.work.AdoptConfig(digest)
}

func (n *Node) look() error {
	r, err := store.Read(n.store, readRoll)
	if err == nil {
		n.lookout.look(r, time.Now())
	}
	return err
}

// join begins a term.
func (n *Node) join() (*term, error) {
	var replaced bool
	var began time.Time
	p := n.nextPulse()
	record := n.record
	record.ConfigDigest = p.state.ConfigDigest
	err := n.store.Join(func(tx *store.Tx) error {
		began = tx.Now()
		c := tx.Cluster()
		replaced = !c.Has(n.record.ID)
		if err := p.evict(tx); err != nil {
			return err
		}
		if err := n.agreeOnConfig(c, p.state.ConfigDigest); err != nil {
			return err
		}
		if err := c.Add(record, p.state.Slots); err != nil {
			return err
		}
		return p.write(tx)
	})
	if err != nil {
		return nil, err
	}
	if replaced {
		n.work.HangUp()
	}
	n.store.Missed() // the term begins with a look at all of the node's work
	t := newTerm(n, began)
	if err := t.begin(); err != nil {
		return nil, err
	}
	return t, nil
}

// agreeOnConfig makes a lone node's config the cluster's, and refuses another node's that differs.
func (n *Node) agreeOnConfig(c store.Cluster, digest string) error {
	theirs, err := c.ConfigDigest()
	if err != nil {
		return err
	}
	for id := range c.Beats() {
		if id != n.record.ID && theirs != digest {
			return n.otherConfig()
		}
	}
	return c.SetConfigDigest(digest)
}
