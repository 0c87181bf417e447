package store

import (
	"cmp"
	"slices"
)

// Keys of the meta table.
const (
	cleanStopKey   = "cleanStop"  // present if the last gateway left work unfinished on purpose
	runningItemKey = "singledOut" // the id of the quarantined item that ran last, followed by the node's name if there is one
)

// Crash is the death of a process that had an item's turn to run. It is zero if there has been none.
type Crash struct {
	// Number counts the item's crashes, from 1. Unlike Failures it never goes down.
	Number int `json:"number"`
	// Ahead is how many older turns the process had. With enough of them, this one was only waiting for a slot.
	Ahead int `json:"ahead,omitempty"`
}

// Suspend notes that whatever is unfinished was left so on purpose.
func (tx *Tx) Suspend() error {
	if len(tx.BusySessions()) == 0 {
		return tx.err
	}
	return metaTable.put(tx, key(cleanStopKey), 1)
}

// Quarantined reports that an item has failed too often for chance. Quarantined items run one at a time.
func (i *Item) Quarantined() bool { return i.Failures >= 2 }

// MarkRunning notes which quarantined item is about to run.
func (tx *Tx) MarkRunning(item Item) error {
	return metaTable.put(tx, key(runningItemKey+tx.store.Self()), int(item.ID))
}

// Resume wakes all unfinished work, in a store that is not shared.
func (tx *Tx) Resume() error {
	if !metaTable.has(tx, key(cleanStopKey)) {
		if err := tx.countCrash("", tx.BusySessions()); err != nil {
			return err
		}
	}
	if err := tx.wakeWhere(func(Item) bool { return true }); err != nil {
		return err
	}
	if err := tx.announceOutbox(); err != nil {
		return err
	}
	if err := metaTable.delete(tx, key(cleanStopKey)); err != nil {
		return err
	}
	return metaTable.delete(tx, key(runningItemKey))
}

// countCrash counts a failure against each turn that may have been running in a process's sessions, so that one that brings
// processes down cannot do so for ever. Among quarantined items, only the one that was running gets a failure, so that
// the others are not set aside with it. Each such turn also learns of the crash, so that it can book the model call that it lost.
func (tx *Tx) countCrash(node NodeID, sessions []SessionKey) error {
	running, _, err := metaTable.get(tx, key(runningItemKey+node))
	if err != nil {
		return err
	}
	var open []Item
	for _, session := range sessions {
		turn, _, err := turnsTable.get(tx, keyOf(session))
		if err != nil {
			return err
		}
		item, found, err := inboxTable.first(tx, keyOf(session))
		if err != nil {
			return err
		}
		if !found || turn.Resting() || item.Quarantined() && item.ID != Seq(running) {
			continue
		}
		open = append(open, item)
	}
	slices.SortFunc(open, func(a, b Item) int { return cmp.Compare(a.ID, b.ID) })
	ahead := 0
	for _, item := range open {
		item.Failures++
		if item.Kind.Traits().StartsTurn && !tx.Now().Before(item.HoldUntil) {
			item.Crash = Crash{Number: item.Crash.Number + 1, Ahead: ahead}
			ahead++
		}
		if err := tx.UpdateItem(item); err != nil {
			return err
		}
	}
	return tx.err
}

// ResumeTerminalTasks wakes the tasks and teamwork that a terminal left unfinished. Their
// parents and leads wait for them, and so does every later message in that conversation.
func (tx *Tx) ResumeTerminalTasks() error {
	return tx.wakeWhere(func(item Item) bool {
		return (item.Kind == Task || item.Kind == Teamwork) && item.ReplyTo.Traits().Local
	})
}

// ResumeTeam wakes all that a team left unfinished, or was given while no gateway ran.
func (tx *Tx) ResumeTeam(team TeamName) error {
	return tx.wakeWhere(func(item Item) bool { return item.Origin.Team == team })
}

func (tx *Tx) wakeWhere(next func(Item) bool) error {
	for _, session := range tx.BusySessions() {
		item, _, err := inboxTable.first(tx, keyOf(session))
		if err != nil {
			return err
		}
		if next(item) {
			tx.wake(item)
		}
	}
	return tx.err
}

// Backlog is how much is unfinished.
type Backlog struct {
	Items    int `json:"items"`
	Replies  int `json:"replies"`
	SetAside int `json:"setAside"`
}

// Backlog counts the inbox, the outbox and what was given up on.
func (tx *Tx) Backlog() Backlog {
	return Backlog{
		Items:    inboxTable.size(tx),
		Replies:  outboxTable.size(tx),
		SetAside: deadRepliesTable.size(tx) + deadItemsTable.size(tx),
	}
}
