package delivery

import (
	"time"

	"roost/channels"
	"roost/store"
)

// A turn may run on another node than the one that sends to its chat. It then passes each update on, as a draft.

// draftInterval is the least time between two drafts for a terminal on another node. Each costs a commit.
const draftInterval = 150 * time.Millisecond

// delivers reports that this process is the one to send to an address.
func (d *Dispatcher) delivers(to channels.Address) bool {
	if d.options.Store.Self() == "" {
		return true
	}
	delivers, _ := store.Read(d.options.Store, func(tx *store.Tx) (bool, error) { return tx.Claims().Delivers(to), nil })
	return delivers
}

// update has a turn's progress shown, here or by another node.
func (d *Dispatcher) update(p *chatProgress) {
	if !p.drafts && d.delivers(p.item.ReplyTo) {
		d.queuePreview(p)
		return
	}
	interval := previewInterval
	if p.drafts {
		interval = draftInterval
	}
	draft := p.take(interval)
	_ = d.options.Store.Update(func(tx *store.Tx) error { // a failure costs only this update
		tx.Claims().PassDraft(draft)
		return nil
	})
}

// Show shows a draft that another node has passed on. It does not block.
func (d *Dispatcher) Show(draft store.Draft) {
	to := draft.Item.ReplyTo
	endpoint, enabled := d.options.Endpoints.Endpoint(to.Account)
	if !enabled {
		return
	}
	drafter, drafts := endpoint.Channel.(channels.Drafter)
	switch {
	case !drafts:
		d.queuePreview(&chatProgress{run: draft.Run, item: subject(draft.Item), text: draft.Text, activity: draft.Activity, passedOn: true})
	case draft.Activity != "":
		drafter.DraftActivity(to, draft.Activity)
	default:
		drafter.DraftText(to, draft.Text)
	}
}
