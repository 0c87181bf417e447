package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
)

var (
	// runnersTable has the one node that may run a session, for as long as that has anything in its inbox.
	runnersTable = table[NodeID]{rows{name: "runners"}} // key: session
	// slotsTable has the nodes that take work, each with its slots for turns, less the sessions that it owns.
	slotsTable = table[int]{rows{name: "slots"}} // key: node
)

// RunnerOf is the node that owns a session, if any does. A failure is left in the transaction.
func (c Cluster) RunnerOf(session SessionKey) NodeID {
	if c.alone() {
		return ""
	}
	node, _, _ := runnersTable.get(c.tx, keyOf(session))
	return node
}

// Runs reports that this process may work on a session.
func (c Cluster) Runs(session SessionKey) bool { return c.RunnerOf(session) == c.self() }

// SessionsOf lists the sessions that a node owns. A failure is left in the transaction.
func (c Cluster) SessionsOf(node NodeID) []SessionKey {
	var sessions []SessionKey
	for k, runner := range runnersTable.records(c.tx, under(nil)) {
		if runner == node {
			sessions = append(sessions, SessionKey(k.parts()[0]))
		}
	}
	return sessions
}

// HandOver gives this node's sessions to the others, but for those that it is still at work on.
func (c Cluster) HandOver(atWork map[SessionKey]bool) error {
	for _, session := range c.SessionsOf(c.self()) {
		if atWork[session] {
			continue
		}
		if err := c.freeSession(session); err != nil {
			return err
		}
		if err := c.tx.Wake(session); err != nil {
			return err
		}
	}
	return c.tx.err
}

// Resize changes how many slots for turns this node has.
func (c Cluster) Resize(slots int) error {
	if !slotsTable.has(c.tx, keyOf(c.self())) {
		return c.tx.err
	}
	return c.setSlots(slots)
}

func (c Cluster) setSlots(slots int) error {
	return slotsTable.put(c.tx, keyOf(c.self()), slots-len(c.SessionsOf(c.self())))
}

// vacancy is a node that takes work.
type vacancy struct {
	node NodeID
	// free is negative if sessions wait for a slot.
	free int
}

func (c Cluster) freeSlots() []vacancy {
	var vacancies []vacancy
	for k, free := range slotsTable.records(c.tx, under(nil)) {
		vacancies = append(vacancies, vacancy{NodeID(k.parts()[0]), free})
	}
	return vacancies
}

// runnerFor returns the owner of an item's session, which it chooses if there is none yet. With no node to choose it returns "".
func (c Cluster) runnerFor(item Item) NodeID {
	if node := c.RunnerOf(item.Session); node != "" {
		return node
	}
	node := c.place(item)
	if node != "" { // a failure is left in the transaction
		_ = runnersTable.put(c.tx, keyOf(item.Session), node)
		_ = slotsTable.edit(c.tx, keyOf(node), func(free *int) { *free-- })
	}
	return node
}

func (c Cluster) freeSession(session SessionKey) error {
	node := c.RunnerOf(session)
	if node == "" {
		return c.tx.err
	}
	if err := runnersTable.delete(c.tx, keyOf(session)); err != nil {
		return err
	}
	return slotsTable.edit(c.tx, keyOf(node), func(free *int) { *free++ })
}

// place chooses a node for a session. One person's work with one agent keeps to one node, where their browser and
// their MCP connections are, unless that node is full. A program's request stays where it is awaited.
func (c Cluster) place(item Item) NodeID {
	vacancies := c.freeSlots()
	if len(vacancies) == 0 {
		return c.selfIfStaying()
	}
	if usual := c.usualFor(item, vacancies); usual.free > 0 {
		return usual.node
	}
	return slices.MaxFunc(vacancies, func(a, b vacancy) int { return cmp.Compare(a.free, b.free) }).node
}

func (c Cluster) usualFor(item Item, vacancies []vacancy) (usual vacancy) {
	awaitedHere := item.Origin.Unattended && item.ReplyTo.Traits().Fleeting
	affinity := affinityOf(item)
	var heaviest []byte
	for _, v := range vacancies {
		if awaitedHere && v.node == c.self() {
			return v
		}
		if w := weight(affinity, v.node); bytes.Compare(w, heaviest) > 0 {
			usual = v
			heaviest = w
		}
	}
	return usual
}

// selfIfStaying lets `roost chat` run its own turns while no node serves.
func (c Cluster) selfIfStaying() NodeID {
	if node, found, _ := nodesTable.get(c.tx, keyOf(c.self())); found && !node.Leaving {
		return node.ID
	}
	return ""
}

func affinityOf(item Item) string {
	if len(item.From.Scopes) == 0 {
		return string(item.Session)
	}
	return string(item.Agent) + " " + string(item.From.Scopes[0])
}

// weight is for rendezvous hashing: when a node comes or goes, only its own share of the people moves.
func weight(affinity string, node NodeID) []byte {
	sum := sha256.Sum256([]byte(affinity + " " + string(node)))
	return sum[:]
}
