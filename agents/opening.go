package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/store"
)

// open prepares the turn's items and puts them in the history.
func (t *turn) open(ctx context.Context) (*ending, error) {
	// Preparing may cost money too.
	if slices.ContainsFunc(t.Items, func(i store.Item) bool { return len(i.Attachments) > 0 }) {
		if limit, err := store.Read(t.runner.store, t.dailyLimitReached); limit != nil || err != nil {
			return limit, err
		}
	}
	end, err := t.take(ctx, t.Items, false)
	if t.fresh = false; t.Run.Trigger == store.Teamwork {
		t.Run.Input = t.Items[0].Text
	}
	return end, err
}

// steer brings in what the requester has written since the turn began, so that a correction is not left until it ends.
func (t *turn) steer(ctx context.Context) error {
	lead := t.Lead()
	if !t.Run.InChat() {
		return nil
	}
	inbox, err := t.editedInbox()
	if err != nil {
		return err
	}
	var later []store.Item
	for _, item := range inbox {
		if item.Kind == store.Reset {
			break
		}
		same := item.From.Sender == lead.From.Sender && item.From.Role == lead.From.Role && item.ReplyTo == lead.ReplyTo
		if item.Kind == store.Chat && same && !slices.Contains(t.ItemIDs, item.ID) {
			later = append(later, item)
		}
	}
	if len(later) == 0 {
		return nil
	}
	later = batch(later)
	for _, item := range later {
		t.Items, t.ItemIDs = append(t.Items, item), append(slices.Clip(t.ItemIDs), item.ID)
	}
	t.runner.claim(t.Turn)
	_, err = t.take(ctx, t.Items[len(t.Items)-len(later):], true)
	return err
}

// editedInbox reads the inbox, after applying the edits that have come since the last step.
func (t *turn) editedInbox() ([]store.Item, error) {
	readInbox := func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(t.Run.Session) }
	inbox, err := store.Read(t.runner.store, readInbox)
	if err != nil {
		return nil, err
	}
	edits := slices.DeleteFunc(slices.Clone(inbox), func(item store.Item) bool { return item.Kind != store.Edit })
	if len(edits) == 0 {
		return inbox, nil
	}
	if err := t.save(func(tx *store.Tx) error { return applyEdits(tx, t.Run.Session, edits, t.ItemIDs) }); err != nil {
		return nil, err
	}
	if err := t.load(); err != nil {
		return nil, err
	}
	return store.Read(t.runner.store, readInbox)
}

// take has the host prepare some of the turn's items, and adds them to the history as one
// message. A turn whose first items are all settled without a model ends there.
func (t *turn) take(ctx context.Context, items []store.Item, midway bool) (*ending, error) {
	var (
		changed []store.Item
		notices []store.Reply
		ends    []ending
	)
	for i, item := range items {
		caller, err := t.callerFor(&items[i])
		if err != nil {
			return nil, err
		}
		prepared, err := t.runner.prepare(ctx, caller)
		if err != nil {
			return nil, err
		}
		if items[i] = caller.Item; prepared.Changed {
			changed = append(changed, caller.Item)
		}
		if prepared.Text != "" {
			notices = append(notices, Notice(item, prepared.Text))
		}
		if prepared.Outcome != "" {
			ends = append(ends, ending{outcome: prepared.Outcome, text: prepared.Text, cause: prepared.Cause, forget: true})
		}
	}
	if len(ends) == len(items) && !midway {
		for _, other := range ends[1:] {
			if !strings.Contains(ends[0].text, other.text) {
				ends[0].text += "\n" + other.text
			}
		}
		return &ends[0], nil
	}
	t.say(t.opening(items))
	if len(changed)+len(notices) == 0 && !midway {
		return nil, nil
	}
	return nil, t.save(func(tx *store.Tx) (err error) {
		for _, item := range changed {
			err = errors.Join(err, tx.UpdateItem(item))
		}
		for _, notice := range notices {
			err = errors.Join(err, tx.Post(notice))
		}
		return err
	})
}

// prepare passes the caller's item to its kind's handler, unless nobody in the session can take it.
func (r *Runner) prepare(ctx context.Context, c *tools.Caller) (Prepared, error) {
	isRequest := c.Item.Kind.Traits().Request
	if isRequest && c.Team != nil {
		prepared, err := r.parts.Teams.TakeRequest(c)
		if err != nil || prepared.Outcome != "" {
			return prepared, err
		}
	}
	if isRequest && c.Agent().Profile != "" {
		text := fmt.Sprintf("%s is an outside command, which works only as a member of a team.", c.Item.Agent)
		return Prepared{Outcome: store.Failed, Text: text, Cause: "the agent has a profile"}, nil
	}
	return r.parts.Handlers[c.Item.Kind].Prepare(ctx, c)
}
