package cluster

import (
	"encoding/json"
	"log/slog"

	"roost/bot/delivery"
	"roost/store"
)

// pulse is one beat, with the upkeep that shares its commit.
type pulse struct {
	number int
	state  State
	dead   verdict
	// closedLines are this node's claims on requests that have ended.
	closedLines []store.Resource
	log         *slog.Logger
}

func (n *Node) nextPulse() pulse {
	// The claims are read before the lines, since a line is opened before it is claimed. After a failure they wait for the next beat.
	claimed, _ := store.Read(n.store, func(tx *store.Tx) ([]store.Resource, error) { return tx.Claims().Of(n.store.Self()), nil })
	n.beat++
	p := pulse{number: n.beat, state: n.work.Now(), dead: n.lookout.verdict(), log: n.log}
	open := map[store.Resource]bool{}
	for _, at := range p.state.Lines {
		open[store.LineResource(at)] = true
	}
	for _, r := range claimed {
		if r.IsLine() && !open[r] {
			p.closedLines = append(p.closedLines, r)
		}
	}
	return p
}

func (p pulse) evict(tx *store.Tx) error {
	evicted, err := p.dead.carryOut(tx.Cluster())
	for _, id := range evicted {
		tx.AfterCommit(func() { p.log.Warn("a node has died, and the others take over its work", "node", id) })
	}
	return err
}

func (p pulse) write(tx *store.Tx) error {
	p.state.Retries = delivery.StillQueued(tx, p.state.Retries)
	report, err := json.Marshal(p.state.Report)
	if err != nil {
		return err
	}
	if err := tx.Cluster().Beat(p.number, report); err != nil {
		return err
	}
	for _, line := range p.closedLines {
		if err := tx.Claims().ReleaseLine(line); err != nil {
			return err
		}
	}
	return tx.Claims().AssignBots(p.state.Accounts)
}
