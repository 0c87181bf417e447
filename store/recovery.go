package store

import (
	"errors"
)

// Keys of the meta table.
const (
	cleanStop  = "cleanStop"  // present if the last gateway left work unfinished on purpose
	singledOut = "singledOut" // the id of the suspect that ran last
)

// Suspend notes that whatever is unfinished was left so on purpose.
func (tx *Tx) Suspend() error {
	if len(tx.BusySessions()) == 0 {
		return tx.err
	}
	return metaTable.put(tx, key(cleanStop), 1)
}

// Suspect reports that an item has failed too often for chance. Suspects run one at a time.
func (i Item) Suspect() bool { return i.Failures >= 2 }

// SingleOut notes which suspect is about to run.
func (tx *Tx) SingleOut(item Item) error { return metaTable.put(tx, key(singledOut), int(item.ID)) }

// Resume wakes all unfinished work. After a crash, it counts a failure against each turn
// that may have been running, so that one that brings the process down cannot do so for ever.
// Of the suspects that is only the one singled out, so bystanders are never set aside with it.
func (tx *Tx) Resume() error {
	crashed := !metaTable.has(tx, key(cleanStop))
	running, _, err := metaTable.get(tx, key(singledOut))
	if err != nil {
		return err
	}
	for _, session := range tx.BusySessions() {
		turn, _, noTurn := turnsTable.get(tx, keyOf(session))
		item, _, noItem := inboxTable.first(tx, keyOf(session))
		if err := errors.Join(noTurn, noItem); err != nil {
			return err
		}
		if !crashed || turn.Parked() || item.Suspect() && item.ID != Seq(running) {
			tx.wake(item)
		} else if err := tx.CountFailure(session); err != nil {
			return err
		}
	}
	for _, chat := range outboxTable.firstParts(tx) {
		tx.announce(ChatKey(chat))
	}
	return errors.Join(metaTable.delete(tx, key(cleanStop)), metaTable.delete(tx, key(singledOut)))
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
	return nil
}

// Backlog is how much is unfinished.
type Backlog struct {
	Items    int `json:"items"`
	Replies  int `json:"replies"`
	SetAside int `json:"setAside"`
}

// Backlog counts the inbox, the outbox and what was given up on.
func (tx *Tx) Backlog() Backlog {
	return Backlog{inboxTable.count(tx, nil), outboxTable.count(tx, nil), asideRepliesTable.count(tx, nil) + asideItemsTable.count(tx, nil)}
}
