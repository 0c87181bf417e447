package delivery

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"roost/bot/accounts"
	"roost/channels"
	"roost/store"
)

// A chat's previews are sent by the goroutine that sends its replies, and only when it has
// none to send. So they can neither overtake a reply nor race with the one that replaces them.

const (
	previewTimeout = 10 * time.Second
	// previewInterval is the least time between two updates of a preview.
	previewInterval = 1200 * time.Millisecond
)

// updatePreview brings a preview up to date. A failure costs only this update.
func (w *worker) updatePreview(p *chatProgress) {
	err := w.guard(func() error { return w.sendPreview(p) })
	if channels.FailedAs(err, channels.Throttled) {
		p.postpone(max(channels.Classify(err).RetryAfter, previewInterval))
	}
}

func (w *worker) sendPreview(p *chatProgress) error {
	if err := w.Store.AwaitLease(w.crew.ctx); err != nil {
		return err
	}
	draft := p.take(previewInterval)
	text := strings.TrimSpace(draft.Text + "\n\n" + draft.Activity)
	endpoint, enabled := w.Endpoints.Endpoint(p.item.ReplyTo.Account)
	if text == "" || !enabled || !endpoint.Previews {
		return nil
	}
	var (
		preview         store.Preview
		exists, pending bool
		to              channels.Address
	)
	err := w.Store.View(func(tx *store.Tx) (err error) {
		pending = p.item.pending(tx) && tx.Claims().Delivers(p.item.ReplyTo)
		to = tx.Destination(p.item.ReplyTo)
		preview, exists, err = tx.Preview(p.run)
		return err
	})
	if err != nil {
		return err
	}
	exists = exists && endpoint.Knows(preview.Bot)
	if lost := exists && preview.Message == ""; lost || !pending {
		return nil
	}
	if !endpoint.Pacer.TakeSpare(to) {
		p.postpone(previewInterval)
		return nil
	}
	parts := endpoint.Channel.Render(text)
	out := channels.Outgoing{To: to, Part: parts[len(parts)-1], Buttons: []channels.Button{StopButton(p.item.ID)}}
	ctx, cancel := context.WithTimeout(w.crew.ctx, previewTimeout)
	defer cancel()
	if exists {
		return endpoint.Channel.(channels.Editor).Edit(ctx, preview.Message, out)
	}
	return w.openPreview(ctx, endpoint, p, out)
}

// openPreview records a preview before it sends it, so that the reply can find it after a crash.
func (w *worker) openPreview(ctx context.Context, via *accounts.Endpoint, p *chatProgress, out channels.Outgoing) error {
	preview := store.Preview{Run: p.run, At: time.Now(), Bot: via.Bot}
	err := w.Store.Update(func(tx *store.Tx) error {
		if !p.item.pending(tx) {
			return store.ErrTurnOver
		}
		return tx.SavePreview(preview)
	})
	if err != nil {
		return err
	}
	out.Key = previewKey(preview)
	out.Queued = preview.At
	if via.Knows(p.item.Bot) {
		out.ReplyTo = p.item.Quoting
	}
	id, sendErr := via.Channel.Send(ctx, out)
	preview.Message = id
	err = w.retryForever(w.Store.Update, func(tx *store.Tx) error {
		if sendErr != nil && !channels.FailedAs(sendErr, channels.Transient) {
			return tx.DropPreview(p.run) // it surely did not arrive
		}
		return tx.SavePreview(preview)
	})
	return cmp.Or(sendErr, err)
}

// StopArgument is how a Stop button names its turn's item, so that a second press or a late one cannot end the next turn.
const StopArgument = "message:%d"

// StopButton stops the turn that works on an item.
func StopButton(item store.Seq) channels.Button {
	return channels.Button{Label: "Stop", Command: fmt.Sprintf("/stop "+StopArgument, item)}
}
