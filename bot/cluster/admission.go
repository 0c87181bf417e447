package cluster

import (
	"errors"
	"slices"
	"time"

	"roost/internal/invalid"
	"roost/store"
)

// configGrace is how long the nodes get to take in a config that has just been saved.
const configGrace = 5 * time.Second

var errOtherConfig = errors.New("the running nodes have another config")

// Admit checks that this process has the home and the config of the nodes that are running, before it writes anything
// that follows from its own. It reports whether any of them serves. It can take seconds to tell that one is dead.
//
// takeConfig reports whether the process has the config with a digest, which it may load to that end.
func (n *Node) Admit(takeConfig func(digest string) bool) (served bool, err error) {
	for began := time.Now(); ; time.Sleep(lookEvery) {
		if err := n.store.CatchUp(); err != nil {
			return false, err
		}
		if err := n.look(); err != nil {
			return false, err
		}
		live, settled, err := n.lookout.survey()
		if err != nil {
			return false, err
		}
		if !settled {
			continue
		}
		theirs, err := n.ConfigDigest()
		if err != nil {
			return false, err
		}
		if len(live) == 0 || takeConfig(theirs) {
			return slices.ContainsFunc(live, func(node store.Node) bool { return node.Serving }), nil
		}
		if time.Since(began) > configGrace {
			return false, n.otherConfig()
		}
	}
}

func (n *Node) otherConfig() error {
	return invalid.Errorf("%w than %s with %s: every node must read the same two files", errOtherConfig, n.home.ConfigFile, n.home.EnvFile())
}

// survey lists the nodes that are sure to be running in this home. It is not settled while the only ones
// that might be cannot be seen from here: those are either dead, or at work in another copy of the home.
func (l *lookout) survey() (live []store.Node, settled bool, err error) {
	unseen := false
	for _, p := range l.peers {
		switch {
		case p.dead():
		case p.present && p.Home == l.home.Dir:
			live = append(live, p.Node)
		case p.present:
			return nil, false, invalid.Errorf("the node %s has the home at %s: every node must mount it at the same path, not at %s", p.ID, p.Home, l.home.Dir)
		case p.beats > 0:
			return nil, false, invalid.Errorf("%s is not the home that the node %s has: every node must mount the same volume, and file locks must work across it", l.home.Dir, p.ID)
		default:
			unseen = true
		}
	}
	return live, len(live) > 0 || !unseen, nil
}
