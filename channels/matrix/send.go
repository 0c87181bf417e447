package matrix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

const (
	// A send that may have arrived is looked for among so many events, and until so long before it was queued.
	searchedEvents = 1000
	clockSkew      = 5 * time.Minute

	typingLasts = 30 * time.Second
	typingRenew = 20 * time.Second
)

// Send implements channels.Channel.
func (b *Bot) Send(ctx context.Context, out channels.Outgoing) (sent channels.MessageID, err error) {
	err = b.do(ctx, func(s *session) error {
		posted, err := s.post(ctx, out, func(*room) (content, error) { return textOf(out.Part), nil })
		sent = channels.MessageID(posted)
		return err
	})
	return sent, err
}

func textOf(part channels.Part) content {
	var c content
	c.MsgType, c.Body = event.MsgText, part.Plain
	if part.Markup != part.Plain {
		c.Format, c.FormattedBody = event.FormatHTML, part.Markup
	}
	c.BeeperLinkPreviews = []*event.BeeperLinkPreview{} // asks apps not to fetch the addresses in it
	return c
}

// finish adds what every post has.
func (s *session) finish(c *content, out channels.Outgoing) {
	c.Mentions = &event.Mentions{} // an empty list pings nobody, whatever the text says
	c.Stamp = stamp{By: s.me, Key: out.Key, Buttons: buttonsOf(out.Buttons)}
	c.addLegend()
}

// post sends what compose makes for the room, unless an earlier attempt has.
func (s *session) post(ctx context.Context, out channels.Outgoing, compose func(*room) (content, error)) (id.EventID, error) {
	for {
		posted, err := s.tryPost(ctx, out, compose)
		if !errors.Is(err, errRoomChanged) {
			return posted, err
		}
	}
}

var errRoomChanged = errors.New("the room has changed meanwhile")

// confirm reads a room again after something slow, such as an upload. It fails with errRoomChanged
// if what was made for the room may no longer go there as it is.
func (s *session) confirm(ctx context.Context, before *room) (*room, error) {
	now, err := s.fetchRoom(ctx, before.id)
	if err != nil {
		return nil, err
	}
	if now.partner != before.partner || before.encryption == nil && now.encryption != nil {
		return nil, errRoomChanged
	}
	return now, nil
}

func (s *session) tryPost(ctx context.Context, out channels.Outgoing, compose func(*room) (content, error)) (id.EventID, error) {
	r, out, err := s.destination(ctx, out)
	if err != nil {
		return "", err
	}
	posted, err := s.findSent(ctx, r, out)
	if err != nil {
		return "", err
	}
	if posted == "" {
		c, err := compose(r)
		if err != nil {
			return "", err
		}
		if c.MsgType.IsMedia() || out.MaybeSent {
			if r, err = s.confirm(ctx, r); err != nil {
				return "", err
			}
		}
		s.finish(&c, out)
		c.RelatesTo = relationOf(out)
		if posted, err = s.send(ctx, r, &c, out.Key); err != nil {
			return "", err
		}
	}
	s.offerButtons(ctx, r.id, posted, buttonsOf(out.Buttons))
	return posted, nil
}

func relationOf(out channels.Outgoing) *event.RelatesTo {
	if out.To.Thread == "" && out.ReplyTo == "" {
		return nil
	}
	relation := &event.RelatesTo{}
	root := id.EventID(out.To.Thread)
	if out.ReplyTo != "" && id.EventID(out.ReplyTo) != root {
		relation.SetReplyTo(id.EventID(out.ReplyTo))
	}
	if root != "" {
		relation.SetThread(root, root) // an app without threads shows a reply to the root
	}
	return relation
}

// findSent looks for an attempt that may have arrived. The key is also the transaction's id,
// but homeservers forget those: Dendrite when it restarts, and all with a new access token.
func (s *session) findSent(ctx context.Context, r *room, out channels.Outgoing) (id.EventID, error) {
	if !out.MaybeSent || out.Key == "" {
		return "", nil
	}
	searched := 0
	for evt, err := range s.latestFirst(ctx, r.id) {
		if err != nil {
			return "", err
		}
		if evt.Sender == s.me && decode[content](evt).Stamp.Key == out.Key {
			return evt.ID, nil
		}
		searched++
		if searched == searchedEvents || evt.Sender == s.me && time.UnixMilli(evt.Timestamp).Before(out.Queued.Add(-clockSkew)) {
			break
		}
	}
	return "", nil
}

// send puts a message in a room, encrypted if the room is. With no key, it is a new transaction.
func (s *session) send(ctx context.Context, r *room, c *content, key string) (id.EventID, error) {
	kind, payload, err := s.seal(ctx, r, c)
	if err != nil {
		return "", err
	}
	sent, err := s.client.SendMessageEvent(ctx, r.id, kind, payload, mautrix.ReqSendEvent{TransactionID: key})
	if err != nil {
		return "", err
	}
	return sent.EventID, nil
}

func (s *session) seal(ctx context.Context, r *room, c *content) (event.Type, *event.Content, error) {
	if r.encryption == nil || explainsSilence(c) {
		return event.EventMessage, &event.Content{Parsed: c}, nil
	}
	sealed, err := s.device.Encrypt(ctx, r.forEncryption(), event.EventMessage, c)
	if errors.Is(err, e2ee.ErrNotBuilt) || errors.Is(err, e2ee.ErrForeignKeys) {
		err = channels.Refuse(fmt.Errorf("the room is encrypted, and %w; `roost doctor` says what to do", err))
	}
	// The key stays readable, so that findSent need decrypt nothing.
	outside := map[string]any{stampField: stamp{By: s.me, Key: c.Stamp.Key}}
	return event.EventEncrypted, &event.Content{Parsed: sealed, Raw: outside}, err
}

// explainsSilence reports a notice that the bot cannot encrypt.
func explainsSilence(c *content) bool {
	return slices.ContainsFunc([]string{needsOtherBuild, needsOtherToken}, func(notice string) bool {
		return c.Body == strings.ReplaceAll(notice, "`", "") && c.FormattedBody == render(notice)[0].Markup
	})
}

// Edit implements channels.Editor.
func (b *Bot) Edit(ctx context.Context, message channels.MessageID, out channels.Outgoing) error {
	return b.do(ctx, func(s *session) error {
		r, err := s.roomAt(ctx, out.To)
		if err != nil {
			return err
		}
		// A homeserver would take the edit of a message that is gone or elsewhere, and no app would show it.
		// One that is not found in the chat that the address names is only too new for Dendrite to know.
		original := id.EventID(message)
		_, err = s.event(ctx, r.id, original)
		if tooNew := errors.Is(err, mautrix.MNotFound) && !isDiverted(out.To, r); err != nil && !tooNew {
			return err
		}
		replacement := textOf(out.Part)
		out.Key = ""
		s.finish(&replacement, out)
		edit := content{Replacement: &replacement, Stamp: stamp{By: s.me}}
		edit.MsgType, edit.Body, edit.Mentions = event.MsgText, "* "+replacement.Body, &event.Mentions{}
		edit.GetRelatesTo().SetReplace(original)
		if _, err := s.send(ctx, r, &edit, ""); err != nil {
			return err
		}
		s.offerButtons(ctx, r.id, original, replacement.Stamp.Buttons)
		return nil
	})
}

// Delete implements channels.Editor.
func (b *Bot) Delete(ctx context.Context, at channels.Address, message channels.MessageID) error {
	return b.do(ctx, func(s *session) error {
		// The message is in the chat that the address names, unless that had stopped being private when it was sent.
		if at.Chat != "" {
			if err := s.redact(ctx, id.RoomID(at.Chat), id.EventID(message)); err != nil || !at.Direct() {
				return err
			}
		}
		r, err := s.roomAt(ctx, at)
		switch {
		case errors.Is(err, errNoDirectChat), err == nil && at.Chat == channels.ChatID(r.id):
			return nil
		case err != nil:
			return err
		default:
			return s.redact(ctx, r.id, id.EventID(message))
		}
	})
}

func (s *session) redact(ctx context.Context, roomID id.RoomID, eventID id.EventID) error {
	_, err := s.client.RedactEvent(ctx, roomID, eventID)
	if errors.Is(err, mautrix.MNotFound) {
		return nil
	}
	return err
}

// Type implements channels.Typist.
func (b *Bot) Type(ctx context.Context, at channels.Address, _ channels.MessageID) time.Duration {
	s, err := b.signIn(ctx)
	if err != nil || at.Chat == "" {
		return 0
	}
	// The request is not cut short, or the homeserver might take it after the one that ends the typing.
	lasting, roomID := context.WithoutCancel(ctx), id.RoomID(at.Chat)
	_, _ = s.client.UserTyping(lasting, roomID, true, typingLasts)
	// A message does not take the indicator down. The next call takes over this duty.
	release := context.AfterFunc(ctx, func() { _, _ = s.client.UserTyping(lasting, roomID, false, 0) })
	time.AfterFunc(typingRenew, func() { release() })
	return typingRenew
}
