package bot

import (
	"context"
	"time"

	"roost/channels"
	"roost/store"
)

// A chat's previews are sent by the goroutine that sends its replies, and only when it has
// none to send. So they can neither overtake a reply nor race with the one that replaces them.

const (
	previewTimeout = 10 * time.Second
	previewRest    = 1200 * time.Millisecond
)

// offer hands the courier a stage that has something new to show.
func (c *courier) offer(s *stage) {
	chat := store.ChatOf(s.item.ReplyTo)
	c.mu.Lock()
	c.stages[chat] = append(c.stages[chat], s)
	c.mu.Unlock()
	c.wake(chat)
}

func (c *courier) nextStage(chat store.ChatKey) *stage {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.stages[chat]
	if len(waiting) == 0 || c.closing.Err() != nil {
		delete(c.stages, chat)
		return nil
	}
	c.stages[chat] = waiting[1:]
	return waiting[0]
}

// show brings a preview up to date. A failure costs only this update.
func (c *courier) show(s *stage) {
	text, via := s.take(previewRest), c.carrier(s.item.ReplyTo.Account)
	editor, edits := via.channel.(channels.Editor)
	var (
		preview       store.Preview
		exists, going bool
	)
	err := c.store.View(func(tx *store.Tx) (err error) {
		preview, exists, err = tx.Preview(s.run)
		going = tx.Pending(s.item)
		return err
	})
	if err != nil || !going || !edits || text == "" || exists && preview.Message == "" {
		return
	}
	if !via.spare(s.item.ReplyTo) {
		s.postpone(previewRest)
		return
	}
	parts := via.channel.Render(text)
	out := channels.Outgoing{To: s.item.ReplyTo, Part: parts[len(parts)-1], Buttons: []channels.Button{stopButton(s.item)}}
	ctx, cancel := context.WithTimeout(c.ctx, previewTimeout)
	defer cancel()
	if exists {
		err = editor.Edit(ctx, preview.Message, out)
	} else {
		err = c.openPreview(ctx, via.channel, s, out)
	}
	if failure := channels.Classify(err); err != nil && failure.Kind == channels.Throttled {
		s.postpone(max(failure.RetryAfter, previewRest))
	}
}

func (c *courier) openPreview(ctx context.Context, channel outlet, s *stage, out channels.Outgoing) error {
	preview := store.Preview{Run: s.run, At: time.Now()}
	err := c.store.Update(func(tx *store.Tx) error {
		if !tx.Pending(s.item) {
			return store.ErrTurnOver
		}
		return tx.SavePreview(preview)
	})
	if err != nil {
		return err
	}
	out.Key, out.Queued, out.ReplyTo = previewKey(preview), preview.At, store.ReplyTo(s.item, "").Quoting
	preview.Message, err = channel.Send(ctx, out)
	c.insist(c.store.Update, func(tx *store.Tx) error {
		if err != nil && channels.Classify(err).Kind != channels.Transient {
			return tx.DropPreview(s.run) // it surely did not arrive
		}
		return tx.SavePreview(preview)
	})
	return err
}

func previewKey(p store.Preview) string { return sendKey(p.At, p.Run, 0) }
