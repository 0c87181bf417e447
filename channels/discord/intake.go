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

// intake stores live messages, and knows which chats have a gap before them.
// Apart from events, it belongs to the goroutine in Listen.
type intake struct {
	events    eventQueue
	directory directory

	since     snowflake          // the account's first connection
	connected snowflake          // this session's start
	read      map[chat]snowflake // as in the stored marks
	gaps      map[chat]*gap
	paused    time.Time // no history is read before this
	waiting   []message // live, and not yet stored
}

func newIntake(r *rest) *intake {
	return &intake{
		events:    eventQueue{arrived: make(chan struct{}, 1)},
		directory: directory{rest: r},
		read:      map[chat]snowflake{},
		gaps:      map[chat]*gap{},
	}
}

// apply suspects a gap in every known chat, since a fresh session replays nothing.
func (r *ready) apply(in *intake, sink channels.Sink) error {
	marks, err := sink.Marks()
	if err != nil {
		return err
	}
	now := time.Now()
	in.directory = directory{rest: in.directory.rest, bot: r.User}
	in.since, in.connected = parseSnowflake(marks[sinceMark]), snowflakeAt(now)
	clear(in.read)
	for key, value := range marks {
		c, ok := chatOfMark(key)
		if !ok {
			continue
		}
		in.read[c] = parseSnowflake(value)
		in.gaps[c] = &gap{after: in.read[c], due: now}
		if !c.direct {
			in.gaps[c].due = now.Add(guildsArrive)
		}
	}
	return nil
}

// apply settles, from each channel's last message, which ones have a gap.
func (g *guild) apply(in *intake, _ channels.Sink) error {
	in.directory.botRoles = nil // a bot that is invited again gets a new role
	for _, listed := range slices.Concat(g.Channels, g.Threads) {
		c := chat{id: listed.ID}
		after, marked := in.read[c]
		if !marked {
			after = max(in.floor(), snowflakeAt(g.Joined))
		}
		if listed.Type.holdsMessages() && listed.LastMessage > after {
			in.gaps[c] = &gap{after: after, certain: true, due: time.Now()}
		} else {
			delete(in.gaps, c)
		}
	}
	return nil
}

func (m *message) apply(in *intake, _ channels.Sink) error {
	c := m.chat()
	_, marked := in.read[c]
	if c.direct && !marked && in.gaps[c] == nil && parseSnowflake(string(c.id)) < in.connected {
		// Bots cannot list their DMs, so this is the first chance to find one begun in a gap.
		in.gaps[c] = &gap{after: in.floor()}
	}
	if g := in.gaps[c]; g != nil {
		g.hurry()
	}
	in.waiting = append(in.waiting, *m)
	return nil
}

// chat is right for live messages only: history names no guild.
func (m *message) chat() chat { return chat{id: m.Channel, direct: m.Guild == ""} }

// floor is where the reading of a chat with no mark begins.
func (in *intake) floor() snowflake { return max(in.since, snowflakeAt(time.Now().Add(-horizon))) }

// deliver stores the live messages. Those behind a gap wait their turn, unless the
// gap cannot be read: then they go ahead, and the mark stays where it is.
func (in *intake) deliver(ctx context.Context, sink channels.Sink) error {
	if err := in.events.drain(func(e event) error { return e.apply(in, sink) }); err != nil {
		return err
	}
	var held []message
	var batch batch
	for _, m := range in.waiting {
		c := m.chat()
		g := in.gaps[c]
		if g != nil && !g.failing() {
			held = append(held, m)
			continue
		}
		switch err := batch.add(ctx, &in.directory, c, m); {
		case ctx.Err() != nil:
			return ctx.Err()
		case g != nil:
		case err != nil:
			// The message is in the history, from which it is read when the look-up works.
			in.gaps[c] = &gap{after: m.ID - 1, certain: true, due: time.Now().Add(firstRetry)}
			held = append(held, m)
		default:
			batch.advance(c, max(m.ID, in.read[c]))
		}
	}
	if err := in.store(sink, batch); err != nil {
		return err
	}
	in.waiting = held
	return nil
}

// batch is what one transaction stores.
type batch struct {
	messages []channels.Message
	read     map[chat]snowflake
}

func (b *batch) add(ctx context.Context, d *directory, c chat, m message) error {
	if !m.fromPerson() {
		return nil
	}
	translated, err := d.complete(ctx, c, m)
	if err == nil {
		b.messages = append(b.messages, translated)
	}
	return err
}

func (b *batch) advance(c chat, to snowflake) {
	if b.read == nil {
		b.read = map[chat]snowflake{}
	}
	b.read[c] = max(b.read[c], to)
}

func (in *intake) store(sink channels.Sink, b batch) error {
	if len(b.messages)+len(b.read) == 0 {
		return nil
	}
	marks := channels.Marks{}
	for c, id := range b.read {
		marks[c.mark()] = id.String()
	}
	if err := sink.Accept(b.messages, marks); err != nil {
		return err
	}
	maps.Copy(in.read, b.read)
	return nil
}
