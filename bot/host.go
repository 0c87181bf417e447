package bot

import (
	"context"
	"errors"
	"fmt"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/teams"
	"roost/agents/tools"
	"roost/bot/access"
	"roost/bot/alerts"
	"roost/bot/conversation"
	"roost/bot/delivery"
	"roost/bot/jobs"
	"roost/bot/metrics"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// host is the gateway as the turn loop sees it.
type host struct {
	current    *access.Current
	alerts     *alerts.Service
	dispatcher *delivery.Dispatcher
	meters     *metrics.Meters
	chats      *conversation.Handler
	tasks      *delegation.Desk
	teams      *teams.Service
	jobs       *jobs.Service
}

func (h *host) Recheck(tx *store.Tx, item store.Item) (config.Role, string) {
	return h.current.Recheck(tx, item)
}

func (h *host) StartProgress(turn *store.Turn) agents.Progress {
	return h.dispatcher.StartProgress(turn)
}

func (h *host) OwnerChats(tx *store.Tx) ([]channels.Address, error) { return h.alerts.OwnerChats(tx) }

func (h *host) Teams() agents.Coordinator { return h.teams }

func (h *host) Prepare(ctx context.Context, c *tools.Caller) (changed bool, settled *agents.Settled, err error) {
	if c.Item.Kind == store.Job {
		return h.jobs.Prepare(ctx, c)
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
	return h.chats.Prepare(ctx, c)
}

func (h *host) Conclude(tx *store.Tx, turn *store.Turn, text string) error {
	c, run := h.current.Config(), &turn.Run
	tx.AfterCommit(func() { h.meters.Turn(run) })
	if run.Outcome == store.Limited || run.Outcome == store.Failed {
		salvage, err := delegation.Salvage(tx, turn)
		if text += salvage; err != nil {
			return err
		}
	}
	// Nobody is left to read what the children that it waited for would say.
	_, err := h.tasks.Abandon(tx, c, run.Session, func(task store.Item) bool { return task.Brief.ParentRun == run.ID && !task.Brief.Background })
	if err = errors.Join(err, h.alerts.WatchProviders(tx, *run)); err != nil {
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
		return h.tasks.Return(tx, c, turn, text)
	case store.Job:
		return h.jobs.Finish(tx, turn, text)
	default:
		return h.chats.Finish(tx, turn, text)
	}
}
