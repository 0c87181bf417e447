package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/channels"
	"roost/store"
)

// preparation is what came of preparing some of a turn's items.
type preparation struct {
	// taken counts the items that fit in one message. The rest wait in the inbox.
	taken   int
	changed []store.Item
	notices []store.Reply
	// finished has the results of the items that need no model.
	finished []Prepared
	// caller is that of the last item.
	caller *tools.Caller
}

// open prepares the turn's items and puts them in the history. If none of them needs a model, the turn ends here.
func (t *turn) open(ctx context.Context) (*ending, error) {
	// Reading attachments may cost money too.
	if countAttachments(t.Items) > 0 {
		if end, err := store.Read(t.runner.store, t.limits().dailyReached); end != nil || err != nil {
			return end, err
		}
	}
	isLone := len(t.Items) == 1
	prepared, err := t.prepare(ctx, t.Items)
	if err != nil {
		return nil, err
	}
	t.opened = true
	t.keepItems(prepared.taken)
	t.Run.Sender = t.Principal().From.Sender
	if !t.Run.InChat() && t.Run.Input == "" { // a team member learns its input only now
		t.Run.Input = t.Items[0].Text
	}
	if len(prepared.finished) == len(t.Items) {
		return prepared.ending(), nil
	}
	if t.Run.Trigger == store.Teamwork { // its team may have started the member's conversation afresh
		if err := t.loadHistory(); err != nil {
			return nil, err
		}
	}
	t.absorbItems(t.Items)
	t.say(userMessageAt(t.config, t.Items, time.Now()))
	if len(prepared.changed)+len(prepared.notices) > 0 {
		return nil, t.save(prepared.record)
	}
	if isLone && t.Run.InChat() && prepared.caller.Team == nil {
		t.preparer = prepared.caller
	}
	return nil, nil
}

// steer brings in what the requester has written since the turn began, so that a correction is not left until it ends.
func (t *turn) steer(ctx context.Context) error {
	if !t.Run.InChat() {
		return nil
	}
	inbox, err := t.editedInbox()
	if err != nil {
		return err
	}
	later := followUps(t.Turn, inbox)
	if len(later) == 0 {
		return nil
	}
	t.Items = slices.Concat(t.Items, later)
	t.ItemIDs = idsOf(t.Items)
	t.runner.inFlight.claim(t.Turn)

	joined := t.Items[len(t.Items)-len(later):]
	prepared, err := t.prepare(ctx, joined)
	if err != nil {
		return err
	}
	t.keepItems(len(t.Items) - len(joined) + prepared.taken)
	t.absorbItems(joined[:prepared.taken])
	t.say(userMessageAt(t.config, asFollowUps(t.Turn, joined[:prepared.taken]), time.Now()))
	return t.save(prepared.record)
}

// asFollowUps keeps the model from being invited to stay silent on a request, because its afterthought has no mention.
func asFollowUps(turn *store.Turn, joined []store.Item) []store.Item {
	if turn.Overheard() {
		return joined
	}
	joined = slices.Clone(joined)
	for i := range joined {
		if joined[i].Attention == store.Overheard {
			joined[i].Attention = ""
		}
	}
	return joined
}

// keepItems leaves all but the turn's first n items to a later turn.
func (t *turn) keepItems(n int) {
	if n == len(t.Items) {
		return
	}
	t.Items = t.Items[:n]
	t.ItemIDs = idsOf(t.Items)
	t.runner.inFlight.claim(t.Turn)
}

// followUps picks the messages that a turn's requester has sent since, in the same place and before any reset.
func followUps(turn *store.Turn, inbox []store.Item) []store.Item {
	principal := turn.Principal()
	reset := false
	later := itemsWhere(inbox, func(item *store.Item) bool {
		reset = reset || item.Kind == store.Reset
		sameSource := item.From.Sender == principal.From.Sender && item.From.Role == principal.From.Role && item.ReplyTo == principal.ReplyTo
		return !reset && item.Kind.Traits().FromPerson && sameSource && !slices.Contains(turn.ItemIDs, item.ID)
	})
	if len(later) == 0 {
		return nil
	}
	return batch(later)
}

// editedInbox reads the inbox, after applying the edits that have come since the last step.
func (j *journal) editedInbox() ([]store.Item, error) {
	readInbox := func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(j.Run.Session) }
	inbox, err := store.Read(j.store, readInbox)
	if err != nil {
		return nil, err
	}
	edits := ofKind(inbox, store.Edit)
	if len(edits) == 0 {
		return inbox, nil
	}
	if err := j.save(func(tx *store.Tx) error { return applyEdits(tx, j.Run.Session, edits, j.ItemIDs) }); err != nil {
		return nil, err
	}
	if err := j.loadHistory(); err != nil {
		return nil, err
	}
	return store.Read(j.store, readInbox)
}

// prepare has the handlers prepare items, which are changed in place. The items' attachments share one
// part of the model's window. Once the unpacked items fill the window, the rest are left for a later turn.
func (t *turn) prepare(ctx context.Context, items []store.Item) (*preparation, error) {
	var all preparation
	files := countAttachments(items)
	if files > 0 || len(items) > 1 {
		t.primary().learnWindow(ctx)
	}
	tokens := 0
	for i := range items {
		caller, err := t.callerFor(&items[i])
		if err != nil {
			return nil, err
		}
		if files > 1 {
			caller.PageSize = t.primary().window().shareOfFiles(files)
		}
		prepared, err := t.runner.prepareItem(ctx, caller)
		if err != nil {
			return nil, err
		}
		items[i] = caller.Item
		all.add(caller, prepared)
		if prepared.Outcome == "" && len(items) > 1 {
			tokens += model.EstimateMessage(userMessageOf(t.config, items[i:i+1]))
			if i > 0 && tokens > t.primary().window().batchRoom() {
				break
			}
		}
		all.taken++
	}
	return &all, nil
}

func (p *preparation) add(caller *tools.Caller, prepared Prepared) {
	p.caller = caller
	if prepared.Changed {
		p.changed = append(p.changed, caller.Item)
	}
	if prepared.Text != "" {
		p.notices = append(p.notices, Notice(caller.Item, prepared.Text))
	}
	if prepared.Outcome != "" {
		p.finished = append(p.finished, prepared)
	}
}

func countAttachments(items []store.Item) int {
	count := 0
	for i := range items {
		count += len(items[i].Attachments)
	}
	return count
}

// prepareItem passes the caller's item to its kind's handler, unless nobody in the session can take it.
func (r *Runner) prepareItem(ctx context.Context, c *tools.Caller) (Prepared, error) {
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

func (p *preparation) ending() *ending {
	first := p.finished[0]
	end := &ending{outcome: first.Outcome, text: first.Text, cause: first.Cause, forget: true}
	for _, other := range p.finished[1:] {
		if !strings.Contains(end.text, other.Text) {
			end.text += "\n" + other.Text
		}
	}
	return end
}

func (p *preparation) record(tx *store.Tx) error {
	for _, item := range p.changed {
		if !tx.Pending(item) { // it was left for a later turn, and has been stopped since
			continue
		}
		if err := tx.UpdateItem(item); err != nil {
			return err
		}
	}
	for _, notice := range p.notices {
		if err := tx.Post(notice); err != nil {
			return err
		}
	}
	return nil
}

// Notice is a short message to an item's sender ahead of the answer.
func Notice(item store.Item, text string) store.Reply {
	notice := store.ReplyTo(item, text)
	notice.Tone = channels.Interim
	return notice
}
