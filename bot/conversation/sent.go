package conversation

import (
	"roost/agents/exposure"
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// NoteSent lets the agent know in a chat what it has sent there from other work, should someone reply.
// occasion stands in the history where a person's message would.
func NoteSent(tx *store.Tx, c *config.Config, by store.Item, to channels.Address, occasion, text string) error {
	chat, err := tx.FirstChatID(to)
	if err != nil {
		return err
	}
	to.Chat = chat
	provenance, err := exposure.OfModelText(tx, by, text)
	if err != nil {
		return err
	}
	provenance = provenance.With(by.Provenance) // a text that is sent as it is passes no model
	// Where each mention starts a conversation of its own, only the chatter is common to them.
	if to.Traits().MentionStartsThread && !to.Direct() && to.Thread == "" {
		remark := store.Remark{
			Author: string(by.Agent), Sender: store.OwnSender, Text: excerpt.Marked(text, maxRemarkBytes), At: tx.Now(),
			Trusted: !provenance.Exposed, Links: provenance.Links, For: by.From.Sender,
		}
		if err := tx.Overhear(to, remark); err != nil {
			return err
		}
	}
	return tx.Enqueue(store.Item{
		Kind: store.Note, Session: access.SessionAt(c, by.Agent, to, access.PersonAt(c, to)), Agent: by.Agent, At: tx.Now(), From: by.From,
		Provenance: provenance,
		Messages:   []store.Message{{Speaker: store.User, Text: occasion}, {Speaker: store.Assistant, Text: text}},
	})
}
