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

// Runners says which node runs each busy session. In a store that is not shared, the one process runs all, and nothing is written.
type Runners struct{ tx *Tx }

// Runners gives the operations on the owners of sessions.
func (tx *Tx) Runners() Runners { return Runners{tx} }

// Of is the node that owns a session, if any does. A failure is left in the transaction.
func (r Runners) Of(session SessionKey) NodeID {
	if r.tx.alone() {
		return ""
	}
	node, _, _ := runnersTable.get(r.tx, keyOf(session))
	return node
}

// Runs reports that this process may work on a session.
func (r Runners) Runs(session SessionKey) bool { return r.Of(session) == r.tx.self() }

// SessionsOf lists the sessions that a node owns. A failure is left in the transaction.
func (r Runners) SessionsOf(node NodeID) []SessionKey {
	var sessions []SessionKey
	for k, runner := range runnersTable.records(r.tx, under(nil)) {
		if runner == node {
			sessions = append(sessions, SessionKey(k.parts()[0]))
		}
	}
	return sessions
}

// HandOver gives this node's sessions to the others, but for those that it is still at work on.
func (r Runners) HandOver(atWork map[SessionKey]bool) error {
	for _, session := range r.SessionsOf(r.tx.self()) {
		if atWork[session] {
			continue
		}
		if err := r.free(session); err != nil {
			return err
		}
		if err := r.tx.Wake(session); err != nil {
			return err
		}
	}
	return r.tx.err
}

// Resize changes how many slots for turns this node has.
func (r Runners) Resize(slots int) error {
	if !slotsTable.has(r.tx, keyOf(r.tx.self())) {
		return r.tx.err
	}
	return r.setSlots(slots)
}

func (r Runners) setSlots(slots int) error {
	return slotsTable.put(r.tx, keyOf(r.tx.self()), slots-len(r.SessionsOf(r.tx.self())))
}

// vacancy is a node that takes work.
type vacancy struct {
	node NodeID
	// free is negative if sessions wait for a slot.
	free int
}

func (r Runners) vacancies() []vacancy {
	var vacancies []vacancy
	for k, free := range slotsTable.records(r.tx, under(nil)) {
		vacancies = append(vacancies, vacancy{NodeID(k.parts()[0]), free})
	}
	return vacancies
}

// assign returns the owner of an item's session, which it chooses if there is none yet. With no node to choose it returns "".
func (r Runners) assign(item Item) NodeID {
	if node := r.Of(item.Session); node != "" {
		return node
	}
	node := r.place(item)
	if node != "" { // a failure is left in the transaction
		_ = runnersTable.put(r.tx, keyOf(item.Session), node)
		_ = slotsTable.edit(r.tx, keyOf(node), func(free *int) { *free-- })
	}
	return node
}

func (r Runners) free(session SessionKey) error {
	node := r.Of(session)
	if node == "" {
		return r.tx.err
	}
	if err := runnersTable.delete(r.tx, keyOf(session)); err != nil {
		return err
	}
	return slotsTable.edit(r.tx, keyOf(node), func(free *int) { *free++ })
}

// place chooses a node for a session. One person's work with one agent keeps to one node, where their browser and
// their MCP connections are, unless that node is full. A program's request stays where it is awaited.
func (r Runners) place(item Item) NodeID {
	vacancies := r.vacancies()
	if len(vacancies) == 0 {
		return r.selfIfStaying()
	}
	if usual := r.usualFor(item, vacancies); usual.free > 0 {
		return usual.node
	}
	return slices.MaxFunc(vacancies, func(a, b vacancy) int { return cmp.Compare(a.free, b.free) }).node
}

func (r Runners) usualFor(item Item, vacancies []vacancy) (usual vacancy) {
	awaitedHere := item.Origin.Unattended && item.ReplyTo.Traits().Fleeting
	affinity := affinityOf(item)
	var heaviest []byte
	for _, v := range vacancies {
		if awaitedHere && v.node == r.tx.self() {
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
func (r Runners) selfIfStaying() NodeID {
	if node, found, _ := nodesTable.get(r.tx, keyOf(r.tx.self())); found && !node.Leaving {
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
