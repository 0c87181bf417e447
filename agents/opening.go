package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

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
	inbox, err := store.Read(t.runner.store, func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(t.Run.Session) })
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
	if len(later) == 0 || err != nil {
		return err
	}
	later = batch(later)
	for _, item := range later {
		t.Items, t.ItemIDs = append(t.Items, item), append(slices.Clip(t.ItemIDs), item.ID)
	}
	t.runner.claim(t.Turn)
	_, err = t.take(ctx, t.Items[len(t.Items)-len(later):], true)
	return err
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
		edited, settled, err := t.runner.host.Prepare(ctx, caller)
		if err != nil {
			return nil, err
		}
		if items[i] = caller.Item; edited {
			changed = append(changed, caller.Item)
		}
		if settled != nil {
			notices = append(notices, Notice(item, settled.Text))
		}
		if settled != nil && settled.Outcome != "" {
			ends = append(ends, ending{outcome: settled.Outcome, text: settled.Text, cause: settled.Cause, forget: true})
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

// opening is the user message that items make. It ends with the time, which is
// stored with it: the clock always comes last, and nothing before it ever changes.
func (t *turn) opening(items []store.Item) store.Message {
	var (
		sections []string
		images   []store.Image
	)
	for _, item := range items {
		if len(item.Context) > 0 {
			lines := []string{"[Said here earlier, not to you]"}
			for _, remark := range item.Context {
				lines = append(lines, attributed(remark.Author, remark.Sender, remark.Text))
			}
			sections = append(sections, strings.Join(append(lines, nowToYou), "\n"))
		}
		if item.Kind == store.Chat && !item.ReplyTo.Direct() {
			item.Text = attributed(item.From.Name, item.From.Sender, item.Text)
		}
		sections, images = append(sections, item.Text), append(images, item.Images...)
		if item.Brief != nil && item.Brief.Schema != nil {
			sections = append(sections, "Answer only with JSON that fits this schema: "+string(item.Brief.Schema))
		}
	}
	return store.Message{Speaker: store.User, Text: paragraphs(append(sections, t.clockOf(items[len(items)-1]))...), Images: images}
}

const nowToYou = "[Now, to you]"

// Spoken undoes opening: it is a user message without what was overheard before it and the clock after it.
func Spoken(text string) string {
	if _, own, found := strings.Cut(text, "\n"+nowToYou+"\n\n"); found {
		text = own
	}
	if i := strings.LastIndex(text, "\n\n["); i >= 0 && strings.HasSuffix(text, "]") {
		return text[:i]
	}
	return text
}

func (t *turn) clockOf(item store.Item) string {
	zone := item.Origin.Zone.Or(t.config.ZoneOf(item.From.Person()))
	return clockText(item.At.In(zone.Location()))
}

func clockText(at time.Time) string {
	text := at.Format("[Monday 2006-01-02 15:04 -07:00")
	if name := at.Location().String(); name != "Local" {
		text += " " + name
	}
	return text + "]"
}

// attributed says who said what, so that neither a name nor a line of text can pass for someone else's message.
func attributed(name string, sender store.Sender, text string) string {
	const longest = 64
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("():", r) })
	return fmt.Sprintf("%s (%s): %s", tools.Clip(strings.Join(words, " "), longest), sender, strings.ReplaceAll(text, "\n", "\n  "))
}
