package matrix

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/internal/excerpt"
)

// longestReaction bounds a reaction, which on Matrix can be any text.
const longestReaction = 64

// reactionRecord is kept in the vault, since the event that takes a reaction back says only which event it was.
type reactionRecord struct {
	Target id.EventID `json:"target"`
	Emoji  string     `json:"emoji"`
}

func (s *session) reactionEntry(by id.UserID, reaction id.EventID) string {
	return fmt.Sprintf("%s reaction %s %s", s.me, by, reaction)
}

func (rr *roomReader) translateReaction(ctx context.Context, r *room, evt *event.Event, relation *event.RelatesTo) error {
	if relation.GetAnnotationID() == "" {
		return nil
	}
	pressed, err := rr.press(ctx, r, evt, relation)
	if err != nil {
		return err
	}
	if pressed != nil {
		rr.report(*pressed)
		return nil
	}
	record := reactionRecord{Target: relation.EventID, Emoji: excerpt.Marked(relation.Key, longestReaction)}
	value, _ := json.Marshal(record) // it has only strings
	err = rr.vault.Apply([]channels.VaultChange{{
		Name: rr.reactionEntry(evt.Sender, evt.ID), New: value, About: channels.UserID(evt.Sender), Life: channels.LikeReceipts,
	}})
	if err != nil && !errors.Is(err, channels.ErrStale) { // the latter is a sync that has come again
		return err
	}
	rr.report(record.message(channels.Reacted, r, evt))
	return nil
}

// translateRedaction reports a reaction that is taken back. The deletion of anything else changes nothing.
func (rr *roomReader) translateRedaction(r *room, evt *event.Event) error {
	// From room version 11 on, the id is in the content.
	redacted := cmp.Or(evt.Redacts, decode[event.RedactionEventContent](evt).Redacts)
	value, err := rr.vault.Get(rr.reactionEntry(evt.Sender, redacted))
	var record reactionRecord
	if json.Unmarshal(value, &record) == nil {
		rr.report(record.message(channels.Unreacted, r, evt))
	}
	return err
}

func (record reactionRecord) message(kind channels.MessageKind, r *room, evt *event.Event) channels.Message {
	m := r.envelope(evt, nil)
	m.Kind, m.Target, m.Text = kind, channels.MessageID(record.Target), record.Emoji
	return m
}

// React implements channels.Reactor.
func (b *Bot) React(ctx context.Context, at channels.Address, message channels.MessageID, emoji string) error {
	return b.do(ctx, func(s *session) error {
		r, err := s.roomAt(ctx, at)
		if err != nil {
			return err
		}
		if isDiverted(at, r) {
			return channels.Refuse(errors.New("the chat is no longer private"))
		}
		return s.react(ctx, r.id, id.EventID(message), emoji)
	})
}

func (s *session) react(ctx context.Context, roomID id.RoomID, target id.EventID, emoji string) error {
	reaction := event.ReactionEventContent{RelatesTo: event.RelatesTo{Type: event.RelAnnotation, EventID: target, Key: emoji}}
	transaction := fmt.Sprintf("react-%.12x", sha256.Sum256([]byte(string(target)+emoji)))
	_, err := s.client.SendMessageEvent(ctx, roomID, event.EventReaction, reaction, mautrix.ReqSendEvent{TransactionID: transaction})
	if errors.Is(err, mautrix.RespError{ErrCode: "M_DUPLICATE_ANNOTATION"}) {
		return nil
	}
	return err
}
