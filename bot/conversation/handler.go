// Package conversation is what is particular to a turn that talks with people:
// how their messages are put to the model, and how its words, files and reactions reach their chat.
package conversation

import (
	"context"
	"log/slog"
	"slices"

	"roost/agents"
	"roost/agents/tools"
	"roost/bot/accounts"
	"roost/channels"
	"roost/store"
)

// Endpoints are the accounts that messages came through.
type Endpoints interface {
	Endpoint(channels.Account) (*accounts.Endpoint, bool)
}

// Attachments reads the files of a caller's item into its text.
type Attachments interface {
	Unpack(context.Context, *tools.Caller) (agents.Prepared, error)
}

// Handler prepares and finishes the turns for people's messages, and for the reports that follow them.
type Handler struct {
	Endpoints   Endpoints
	Attachments Attachments
	Log         *slog.Logger
}

// Prepare fetches what intake could not, since intake does no I/O: a thread's earlier posts, and attachments.
func (h *Handler) Prepare(ctx context.Context, c *tools.Caller) (agents.Prepared, error) {
	joining := c.Item.Joining != nil
	if joining {
		h.readThread(ctx, c.Config, &c.Item)
	}
	if len(c.Item.Attachments) == 0 {
		return agents.Prepared{Changed: joining}, nil
	}
	return h.Attachments.Unpack(ctx, c)
}

// Finish queues a turn's text for the chat that asked. With no text, it only has the preview taken away.
func (h *Handler) Finish(tx *store.Tx, turn *store.Turn, text string) error {
	_, previewed, err := tx.Preview(turn.Run.ID)
	if err != nil {
		return err
	}
	if text == "" && !previewed {
		return nil
	}
	more, err := moreToCome(tx, turn)
	if err != nil {
		return err
	}
	reply := store.ReplyTo(turn.Items[len(turn.Items)-1], text)
	reply.Run = turn.Run.ID
	reply.For = turn.SoleSender()
	reply.Urgent = text == "" // so that a preview is gone before /stop is answered
	switch {
	case more:
		reply.Tone = channels.Interim
	case turn.Run.Outcome != store.Answered:
		reply.Tone = channels.Apology
	}
	return tx.Post(reply)
}

// moreToCome reports that background tasks will have more to say at a turn's reply address.
func moreToCome(tx *store.Tx, turn *store.Turn) (bool, error) {
	to := turn.Principal().ReplyTo
	subtasks, err := tx.Subtasks(turn.Run.Session)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(subtasks, func(e store.Subtask) bool { return e.Item.ReplyTo == to }) {
		return true, nil
	}
	if tx.InboxSize(turn.Run.Session) <= len(turn.Items) { // nothing else waits, so nothing need be decoded
		return false, nil
	}
	inbox, err := tx.Inbox(turn.Run.Session)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(inbox, func(item store.Item) bool {
		return item.Kind == store.Report && item.ReplyTo == to && !slices.Contains(turn.ItemIDs, item.ID)
	}), nil
}
