package store

import "time"

var (
	deadItemsTable   = table[DeadItem]{rows{name: "stuck", counted: true}} // key: id
	deadRepliesTable = table[Reply]{rows{name: "aside", counted: true}}    // key: id
)

func deadLetterTables() []declaration {
	return []declaration{{
		table:     deadItemsTable,
		retention: deleteIf(deadItemsTable, func(p *pruning, _ key, i DeadItem) bool { return p.expired(i.Since, p.keep.SetAside) }),
		erasure:   eachRow(deadItemsTable, eraseDeadItem),
		shown:     everyRow(deadItemsTable.rows),
	}, {
		table:     deadRepliesTable,
		retention: deleteIf(deadRepliesTable, func(p *pruning, _ key, r Reply) bool { return p.expired(r.Queued, p.keep.SetAside) }),
		erasure:   eraseReplies(deadRepliesTable),
	}}
}

// DeadItem is an item that was given up on.
type DeadItem struct {
	Item
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
}

func (tx *Tx) setAside(turn *Turn) error {
	for _, item := range turn.Items {
		if err := tx.AddDeadItem(DeadItem{Item: item, Since: turn.Run.Ended, Cause: turn.Run.Cause}); err != nil {
			return err
		}
	}
	return nil
}

// AddDeadItem keeps an item for the operator to retry.
func (tx *Tx) AddDeadItem(item DeadItem) error {
	return deadItemsTable.put(tx, idKey(item.ID), item)
}

// DeadItems lists the items that were given up on, newest first.
func (tx *Tx) DeadItems(limit int) ([]DeadItem, error) {
	return deadItemsTable.list(tx, before(nil, Latest), limit, nil)
}

// DeadDelivery finds the run for a webhook's delivery, if that was given up on.
func (tx *Tx) DeadDelivery(delivery string) (DeadItem, bool, error) {
	items, err := deadItemsTable.list(tx, before(nil, Latest), 1, func(item DeadItem) bool { return item.Delivery == delivery })
	if err != nil || len(items) == 0 {
		return DeadItem{}, false, err
	}
	return items[0], true, nil
}

// DropDeadLetter forgets the item or the reply with an id, if one was set aside.
func (tx *Tx) DropDeadLetter(id Seq) error {
	if err := deadItemsTable.delete(tx, idKey(id)); err != nil {
		return err
	}
	return deadRepliesTable.delete(tx, idKey(id))
}

// RetryItem puts an item that was set aside at the end of its queue, as a new run.
func (tx *Tx) RetryItem(item Item) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	if err := tx.DropDeadLetter(item.ID); err != nil {
		return err
	}
	if err := receiptsTable.edit(tx, idKey(item.ID), func(r *Receipt) { r.Run = id }); err != nil {
		return err
	}
	item.ID = id
	item.Failures = 0
	item.Crash = Crash{}
	return tx.Enqueue(item)
}

// RetryReply queues what has not arrived of a reply that was set aside.
func (tx *Tx) RetryReply(reply Reply) error {
	if err := tx.DropDeadLetter(reply.ID); err != nil {
		return err
	}
	reply.Problem = ""
	if err := tx.Post(reply); err != nil {
		return err
	}
	return runsTable.edit(tx, idKey(reply.Run), func(r *Run) { r.Delivery = Delivery{} })
}

// DeadReplies lists the replies that could not be delivered, newest first.
func (tx *Tx) DeadReplies(limit int) ([]Reply, error) {
	return deadRepliesTable.list(tx, before(nil, Latest), limit, nil)
}

func eraseDeadItem(e *erasure, tx *Tx, k key, item DeadItem) error {
	if e.Owns(item.Item) {
		e.count(tx, &e.Pending, 1)
		return deadItemsTable.delete(tx, k)
	}
	if e.dropRemarks(tx, &item.Context, &item.Events) {
		return deadItemsTable.put(tx, k, item)
	}
	return nil
}
