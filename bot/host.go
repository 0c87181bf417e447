package bot

import (
	"context"

	"roost/channels"
	"roost/store"
)

// host is the gateway as the store and the turn loop see it.
type host struct{ *Gateway }

func (h host) InboxReady(session store.SessionKey, sender store.Sender) {
	h.lanes.wake(session, sender)
}

func (h host) OutboxReady(chat store.ChatKey) { h.courier.wake(chat) }

func (h host) Attend(item store.Item) (done func()) {
	ctx, done := context.WithCancel(context.Background())
	if account := h.accounts.find(item.ReplyTo.Account); account != nil && item.Kind == store.Chat {
		if typist, ok := account.Channel.(channels.Typist); ok {
			go typist.Type(ctx, item.ReplyTo, item.Message)
		}
	}
	return done
}

func (h host) Conclude(tx *store.Tx, turn *store.Turn, text string) error {
	if text == "" {
		return nil
	}
	reply := store.ReplyTo(turn.Items[len(turn.Items)-1], text)
	reply.Run = turn.Run.ID
	if turn.Run.Outcome != store.Answered {
		reply.Tone = channels.Apology
	}
	return tx.Post(reply)
}
