package store

import "time"

var (
	asideItemsTable   = table[AsideItem]{rows{name: "stuck", counted: true}} // key: id
	asideRepliesTable = table[Reply]{rows{name: "aside", counted: true}}     // key: id
)

func asideTables() []declaration {
	return []declaration{{
		table:     asideItemsTable,
		retention: deleteIf(asideItemsTable, func(p *pruning, _ key, i AsideItem) bool { return p.expired(i.Since, p.keep.SetAside) }),
		erasure:   eachRow(asideItemsTable, eraseAsideItem),
		shown:     everyRow(asideItemsTable.rows),
	}, {
		table:     asideRepliesTable,
		retention: deleteIf(asideRepliesTable, func(p *pruning, _ key, r Reply) bool { return p.expired(r.Queued, p.keep.SetAside) }),
		erasure:   eraseReplies(asideRepliesTable),
	}}
}

// AsideItem is an item that failed too often.
type AsideItem struct {
	Item
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
}

func (tx *Tx) setAside(turn *Turn) error {
	for _, item := range turn.Items {
		if err := tx.SetItemAside(AsideItem{Item: item, Since: turn.Run.Ended, Cause: turn.Run.Cause}); err != nil {
			return err
		}
	}
	return nil
}

// SetItemAside keeps an item that never reached an inbox.
func (tx *Tx) SetItemAside(item AsideItem) error {
	return asideItemsTable.put(tx, idKey(item.ID), item)
}

// ItemsSetAside lists the items that were given up on, newest first.
func (tx *Tx) ItemsSetAside(limit int) ([]AsideItem, error) {
	return asideItemsTable.list(tx, before(nil, Latest), limit, nil)
}

// DropAside forgets the item or the reply with an id, if one was set aside.
func (tx *Tx) DropAside(id Seq) error {
	if err := asideItemsTable.delete(tx, idKey(id)); err != nil {
		return err
	}
	return asideRepliesTable.delete(tx, idKey(id))
}

// RetryItem puts an item that was set aside at the end of its queue, as a new run.
func (tx *Tx) RetryItem(item Item) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	if err := tx.DropAside(item.ID); err != nil {
		return err
	}
	if err := receiptsTable.edit(tx, idKey(item.ID), func(r *Receipt) { r.Run = id }); err != nil {
		return err
	}
	item.ID = id
	item.Failures = 0
	return tx.Enqueue(item)
}

// RetryReply queues what has not arrived of a reply that was set aside.
func (tx *Tx) RetryReply(reply Reply) error {
	if err := tx.DropAside(reply.ID); err != nil {
		return err
	}
	reply.Problem = ""
	if err := tx.Post(reply); err != nil {
		return err
	}
	return runsTable.edit(tx, idKey(reply.Run), func(r *Run) { r.Delivery = Delivery{} })
}

// RepliesSetAside lists the replies that could not be delivered, newest first.
func (tx *Tx) RepliesSetAside(limit int) ([]Reply, error) {
	return asideRepliesTable.list(tx, before(nil, Latest), limit, nil)
}

func eraseAsideItem(e *erasure, tx *Tx, k key, item AsideItem) error {
	if e.Owns(item.Item) {
		e.count(tx, &e.Pending, 1)
		return asideItemsTable.delete(tx, k)
	}
	if e.dropRemarks(tx, &item.Context, &item.Events) {
		return asideItemsTable.put(tx, k, item)
	}
	return nil
}
