package store

import (
	"errors"
	"time"
)

// AsideItem is an item that failed too often.
type AsideItem struct {
	Item
	Since time.Time `json:"since"`
	Cause string    `json:"cause"`
}

func (tx *Tx) setAside(turn *Turn) (err error) {
	for _, item := range turn.Items {
		err = errors.Join(err, asideItemsTable.put(tx, idKey(item.ID), AsideItem{item, turn.Run.Ended, turn.Run.Cause}))
	}
	return err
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
	return errors.Join(asideItemsTable.delete(tx, idKey(id)), asideRepliesTable.delete(tx, idKey(id)))
}

// RetryItem puts an item that was set aside at the end of its queue, as a new run.
func (tx *Tx) RetryItem(item Item) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	err = errors.Join(tx.DropAside(item.ID), receiptsTable.edit(tx, idKey(item.ID), func(r *Receipt) { r.Run = id }))
	item.ID, item.Failures = id, 0
	return errors.Join(err, tx.Enqueue(item))
}

// RetryReply queues what has not arrived of a reply that was set aside.
func (tx *Tx) RetryReply(reply Reply) error {
	reply.Problem = ""
	return errors.Join(
		tx.DropAside(reply.ID), tx.Post(reply),
		runsTable.edit(tx, idKey(reply.Run), func(r *Run) { r.Delivery = Delivery{} }),
	)
}

// RepliesSetAside lists the replies that could not be delivered, newest first.
func (tx *Tx) RepliesSetAside(limit int) ([]Reply, error) {
	return asideRepliesTable.list(tx, before(nil, Latest), limit, nil)
}
