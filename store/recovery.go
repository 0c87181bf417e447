package store

// Keys of the meta table.
const (
	cleanStopKey   = "cleanStop"  // present if the last gateway left work unfinished on purpose
	runningItemKey = "singledOut" // the id of the quarantined item that ran last, followed by the node's name if there is one
)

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
// the others are not set aside with it.
func (tx *Tx) countCrash(node NodeID, sessions []SessionKey) error {
	running, _, err := metaTable.get(tx, key(runningItemKey+node))
	if err != nil {
		return err
	}
	for _, session := range sessions {
		turn, _, err := turnsTable.get(tx, keyOf(session))
		if err != nil {
			return err
		}
		item, found, err := inboxTable.first(tx, keyOf(session))
		if err != nil {
			return err
		}
		if !found || turn.Parked() || turn.Delay != nil || item.Quarantined() && item.ID != Seq(running) {
			continue
		}
		item.Failures++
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
