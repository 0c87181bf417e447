package discord

import (
	"context"
	"maps"
	"slices"
	"time"

	"roost/channels"
)

const (
	// horizon is how far back a chat with no mark is read.
	horizon = 7 * 24 * time.Hour
	// clockSkew is how far the local clock may be ahead of Discord's.
	clockSkew = time.Minute
	// guildsArrive is the time for guilds to show which of their channels need no reading.
	guildsArrive = 2 * time.Second
)

// intake stores live events, and knows which chats have a gap before them.
// Apart from events and directChats, it belongs to the goroutine in Listen.
type intake struct {
	events      *queue[event]
	directChats *directChats
	directory   directory

	cursors   channels.Cursors // as stored
	connected snowflake        // this session's start
	gaps      map[channels.ChatID]*gap
	paused    time.Time // no history is read before this
	waiting   []liveEvent
	edits     memo[snowflake, time.Time] // the latest that was taken, by message
}

// liveEvent is something that happened in a chat and is not yet stored.
type liveEvent interface {
	chat() channels.ChatID
	// addTo reports false if the event must wait.
	addTo(context.Context, *intake, *batch) (done bool)
}

func newIntake(r *rest, events *queue[event], direct *directChats) *intake {
	return &intake{
		events:      events,
		directChats: direct,
		directory:   directory{rest: r},
		gaps:        map[channels.ChatID]*gap{},
	}
}

// apply suspects a gap in every known chat, since a fresh session replays nothing.
func (r *ready) apply(in *intake, sink channels.Sink) error {
	cursors, err := sink.Cursors()
	if err != nil {
		return err
	}
	now := time.Now()
	in.directory = directory{rest: in.directory.rest, bot: r.User}
	in.connected = snowflakeAt(now)
	in.cursors = channels.Cursors{}
	maps.Copy(in.cursors, cursors)
	for key := range cursors {
		id, ok := chatOfMark(key)
		if !ok {
			continue
		}
		g := &gap{after: readUpTo(cursors, id), due: now.Add(guildsArrive)}
		if cursors[channelMark(id)] == "" {
			g.due = now
			g.markedDirect = true
		}
		in.gaps[id] = g
	}
	return nil
}

// apply settles, from each channel's last message, which ones have a gap.
func (g *guild) apply(in *intake, sink channels.Sink) error {
	in.directory.roles = nil // a bot that is invited again gets a new role
	for _, listed := range slices.Concat(g.Channels, g.Threads) {
		if err := in.correctMark(sink, listed); err != nil {
			return err
		}
		after := readUpTo(in.cursors, listed.ID)
		if after == 0 {
			after = max(in.floor(), snowflakeAt(g.Joined))
		}
		if listed.Type.holdsMessages() && listed.LastMessage > after {
			in.gaps[listed.ID] = &gap{after: after, certain: true, due: time.Now()}
		} else {
			delete(in.gaps, listed.ID)
		}
	}
	return nil
}

// creation is a new message.
type creation struct {
	arrival
	message *message
	// unresolved reports that a look-up for the message has failed.
	unresolved bool
}

func (c *creation) chat() channels.ChatID { return c.message.Channel }

func (c *creation) apply(in *intake, sink channels.Sink) error {
	m := c.message
	if m.Flags&ephemeralFlag != 0 {
		return nil // the echo of the bot's private answer, which is in no history
	}
	if m.ID == 0 || m.Channel == "" {
		b := newBatch()
		b.add(skip(c.envelope(m.Channel), "it is a message whose id or channel could not be read"))
		return in.store(sink, b)
	}
	unseen := readUpTo(in.cursors, m.Channel) == 0 && in.gaps[m.Channel] == nil
	if unseen && m.Guild == "" && parseSnowflake(string(m.Channel)) < in.connected {
		// No guild lists this chat, and bots cannot list their DMs, so this is the first chance to find its gap.
		in.gaps[m.Channel] = &gap{after: in.floor()}
	}
	if g := in.gaps[m.Channel]; g != nil {
		g.hurry()
	}
	in.waiting = append(in.waiting, c)
	return nil
}

// addTo lets a message go ahead of a gap that cannot be read, and then leaves the mark where it is.
// A message whose look-up fails opens a gap, and waits too, since the history may be hidden.
func (c *creation) addTo(ctx context.Context, in *intake, b *batch) (done bool) {
	m := c.message
	g := in.gaps[m.Channel]
	if c.unresolved && g != nil && !g.parked && !c.overdue() {
		return false // reading the gap retries the look-up, with backoff
	}
	place, err := in.directory.placeOf(ctx, m)
	if err == nil {
		err = in.translate(ctx, place, m, b)
	}
	c.unresolved = err != nil
	switch {
	case hasCode(err, codeUnknownChannel):
		b.add(skip(m.envelope(channel{ID: m.Channel}, member{}), "its channel has been deleted"))
	case err != nil && g == nil:
		in.gaps[m.Channel] = &gap{after: m.ID - 1, certain: true, due: time.Now().Add(firstRetry)}
		return false
	case err != nil && c.hopeless(err) && (g.parked || c.overdue()):
		// Under the event's id, so that history can still supply the message if access returns.
		b.add(c.undescribed(m.Channel, err))
	case err != nil:
		return false
	case g != nil:
		key := aheadMark(m.Channel)
		if in.cursors[key] == "" && b.cursors[key] == "" {
			b.cursors[key] = m.ID.String()
		}
	default:
		b.advance(place, max(m.ID, readUpTo(in.cursors, m.Channel)))
	}
	return true
}

// translate adds a message, live or from history, to a batch.
func (in *intake) translate(ctx context.Context, place channel, m *message, b *batch) error {
	if m.Author.ID == in.directory.bot.ID {
		return nil
	}
	if reason := m.skipReason(); reason != "" {
		b.add(skip(m.envelope(place, member{}), reason))
		return nil
	}
	out, err := in.directory.translate(ctx, place, m)
	if err != nil {
		return err
	}
	in.directChats.note(out.Address)
	b.add(out)
	return nil
}

// floor is where the reading of a chat with no mark begins.
func (in *intake) floor() snowflake {
	return max(parseSnowflake(in.cursors[sinceMark]), snowflakeAt(time.Now().Add(-horizon)))
}

// deliver stores the live events. Those behind a gap wait their turn, unless the gap cannot be read.
func (in *intake) deliver(ctx context.Context, sink channels.Sink) error {
	err := in.events.drain(func(e event) error { return e.apply(in, sink) })
	if err != nil {
		return err
	}
	defer in.directory.forgetMembers()
	var held []liveEvent
	b := newBatch()
	for _, e := range in.waiting {
		g := in.gaps[e.chat()]
		behindGap := g != nil && !g.failing()
		if behindGap || !e.addTo(ctx, in, b) {
			held = append(held, e)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err := in.store(sink, b); err != nil {
		return err
	}
	in.waiting = held
	return nil
}

// batch is what one transaction stores.
type batch struct {
	messages []channels.Message
	cursors  channels.Cursors
	stalled  map[channels.ChatID]bool // chats in which a change waits, which later changes must not overtake
}

func newBatch() *batch {
	return &batch{cursors: channels.Cursors{}, stalled: map[channels.ChatID]bool{}}
}

func (b *batch) add(m channels.Message) { b.messages = append(b.messages, m) }

func (b *batch) advance(place channel, to snowflake) {
	b.cursors[markOf(place)] = max(readUpTo(b.cursors, place.ID), to).String()
}

func (in *intake) store(sink channels.Sink, b *batch) error {
	if len(b.messages)+len(b.cursors) == 0 {
		return nil
	}
	if err := sink.Accept(b.messages, b.cursors); err != nil {
		return err
	}
	maps.Copy(in.cursors, b.cursors)
	return nil
}

func (in *intake) storeCursors(sink channels.Sink, cursors channels.Cursors) error {
	return in.store(sink, &batch{cursors: cursors})
}
