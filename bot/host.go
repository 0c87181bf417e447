package bot

import (
	"context"
	"errors"
	"fmt"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/tools"
	"roost/channels"
	"roost/store"
)

// host is the gateway as the store and the turn loop see it.
type host struct{ *Gateway }

func (h host) InboxReady(session store.SessionKey, sender store.Sender) {
	h.lanes.wake(session, sender)
}

func (h host) OutboxReady(chat store.ChatKey) { h.courier.wake(chat) }

func (h host) Teams() agents.Coordinator { return h.teams }

func (h host) Prepare(ctx context.Context, c *tools.Caller) (changed bool, settled *agents.Settled, err error) {
	if c.Item.Kind == store.Job {
		return h.prepareJob(ctx, c)
	}
	if c.Team != nil {
		if settled, err = h.teams.Prepare(ctx, c); settled != nil || err != nil || c.Item.Kind == store.Teamwork {
			return c.Team.Repo != nil, settled, err // only merging work into a worktree adds to what the team has stored
		}
	}
	if c.Agent().Profile != "" {
		text := fmt.Sprintf("%s is an outside command, which works only as a member of a team.", c.Item.Agent)
		return false, &agents.Settled{Outcome: store.Failed, Text: text, Cause: "the agent has a profile"}, nil
	}
	if c.Item.Joining != nil {
		changed = true
		h.readThread(ctx, &c.Item)
	}
	if len(c.Item.Attachments) > 0 {
		changed = true
		settled, err = h.unpack(ctx, c)
	}
	return changed, settled, err
}

func (h host) Conclude(tx *store.Tx, turn *store.Turn, text string) error {
	c, run := h.Config(), &turn.Run
	tx.AfterCommit(func() { h.meters.turn(run) })
	if run.Outcome == store.Limited || run.Outcome == store.Failed {
		salvage, err := delegation.Salvage(tx, turn)
		if text += salvage; err != nil {
			return err
		}
	}
	// Nobody is left to read what the children that it waited for would say.
	_, err := h.desk.Abandon(tx, c, run.Session, func(task store.Item) bool { return task.Brief.ParentRun == run.ID && !task.Brief.Background })
	if err = errors.Join(err, h.watchProvider(tx, *run)); err != nil {
		return err
	}
	if text, err = h.teams.Conclude(tx, turn, text); err != nil {
		return err
	}
	if !run.InChat() {
		run.Output = text
	}
	switch run.Trigger {
	case store.Teamwork:
		return nil
	case store.Task:
		return h.desk.Return(tx, c, turn, text)
	case store.Job:
		return h.concludeJob(tx, turn, text)
	default:
		return answer(tx, turn, text)
	}
}

// answer queues a turn's text for the chat that asked.
func answer(tx *store.Tx, turn *store.Turn, text string) error {
	if _, previewed, err := tx.Preview(turn.Run.ID); text == "" && !previewed {
		return err
	}
	reply := store.ReplyTo(turn.Items[len(turn.Items)-1], text)
	reply.Run = turn.Run.ID
	more, err := moreToCome(tx, turn)
	if more {
		reply.Tone = channels.Interim
	} else if turn.Run.Outcome != store.Answered {
		reply.Tone = channels.Apology
	}
	return errors.Join(err, tx.Post(reply))
}
