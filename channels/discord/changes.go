package discord

import (
	"cmp"
	"context"
	"time"

	"roost/channels"
)

// changeRetry is the least wait before a change's failed look-up is tried again.
const changeRetry = 2 * time.Second

// change is a live event that history does not record, so it waits in memory for its look-ups.
type change struct {
	arrival
	in      channels.ChatID
	retryAt time.Time
	// report adds the change to a batch, if the change is worth reporting.
	report func(context.Context, *directory, *batch) error
}

func (c *change) chat() channels.ChatID { return c.in }

func (c *change) addTo(ctx context.Context, in *intake, b *batch) (done bool) {
	if b.stalled[c.in] || time.Now().Before(c.retryAt) {
		b.stalled[c.in] = true
		return false
	}
	err := c.report(ctx, &in.directory, b)
	if err != nil && c.hopeless(err) {
		b.add(c.undescribed(c.in, err))
		return true
	}
	if err != nil {
		c.retryAt = time.Now().Add(max(changeRetry, channels.Classify(err).RetryAfter))
		b.stalled[c.in] = true
		return false
	}
	return true
}

// update is a message after any change to it.
type update struct {
	arrival
	*message
}

// apply keeps only a person's edit. Discord also sends an update when it adds a
// preview, a pin or a thread, and then repeats the time of the last edit, if there was one.
func (u *update) apply(in *intake, _ channels.Sink) error {
	edited, err := time.Parse(time.RFC3339, u.Edited)
	isNew := err == nil && edited.After(in.edits[u.ID]) && edited.After(in.connected.time().Add(-clockSkew))
	if !isNew || u.skipReason() != "" || u.Channel == "" {
		return nil
	}
	in.edits.put(u.ID, edited)
	report := func(ctx context.Context, d *directory, b *batch) error {
		place, err := d.placeOf(ctx, u.message)
		if err != nil {
			return err
		}
		out, err := d.translate(ctx, place, u.message)
		if err != nil {
			return err
		}
		out.Kind = channels.Edited
		out.Sent = edited
		b.add(out)
		return nil
	}
	in.waiting = append(in.waiting, &change{arrival: u.arrival, in: u.Channel, report: report})
	return nil
}

// reaction is one that was added or removed.
type reaction struct {
	arrival
	kind    channels.MessageKind
	User    channels.UserID    `json:"user_id"`
	Channel channels.ChatID    `json:"channel_id"`
	Message channels.MessageID `json:"message_id"`
	Emoji   emoji              `json:"emoji"`
	// A removal has neither of these.
	Author channels.UserID `json:"message_author_id"`
	Member *member         `json:"member"`
}

func (r *reaction) apply(in *intake, _ channels.Sink) error {
	if r.Author != "" {
		in.directory.authors.put(r.Message, r.Author)
	}
	if r.User != in.directory.bot.ID {
		in.waiting = append(in.waiting, &change{arrival: r.arrival, in: r.Channel, report: r.report})
	}
	return nil
}

// report keeps only a person's reaction to one of the bot's messages.
func (r *reaction) report(ctx context.Context, d *directory, b *batch) error {
	if r.User == "" || r.Channel == "" || r.Message == "" {
		b.add(skip(r.envelope(r.Channel), "it is a reaction that could not be read"))
		return nil
	}
	author, err := d.author(ctx, r.Channel, r.Message)
	if err != nil || author != d.bot.ID {
		return err
	}
	place, err := d.channel(ctx, r.Channel)
	if err != nil {
		return err
	}
	membership, err := d.member(ctx, place.Guild, r.User, r.Member)
	if err != nil {
		return err
	}
	person := membership.User
	if person.ID == "" {
		person, err = d.user(ctx, r.User)
		if err != nil {
			return err
		}
	}
	if person.Bot {
		return nil
	}
	out := r.stamp(envelope(place, person, membership))
	out.Kind = r.kind
	out.Target = r.Message
	out.Text = cmp.Or(r.Emoji.String(), ":emoji:")
	b.add(out)
	return nil
}

// newThread is the news that a thread was started, or that the bot was added to one.
type newThread struct {
	arrival
	channel
	Owner channels.UserID `json:"owner_id"`
}

func (t *newThread) apply(in *intake, sink channels.Sink) error {
	out := t.stamp(envelope(t.channel, user{ID: t.Owner}, member{}))
	b := newBatch()
	b.add(skip(out, "it only announces a thread"))
	return in.store(sink, b)
}

// renaming is any event that may have changed the name of a channel or a role.
type renaming struct{}

func (renaming) apply(in *intake, _ channels.Sink) error {
	in.directory.channelNames = nil
	in.directory.roles = nil
	return nil
}
