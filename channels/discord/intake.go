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
	events    *queue[event]
	directory directory

	marks     channels.Marks // as stored
	connected snowflake      // this session's start
	gaps      map[chat]*gap
	paused    time.Time // no history is read before this
	waiting   []message // live, and not yet stored
}

func newIntake(r *rest, events *queue[event]) *intake {
	return &intake{
		events:    events,
		directory: directory{rest: r},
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
	in.marks, in.connected = channels.Marks{}, snowflakeAt(now)
	maps.Copy(in.marks, marks)
	for key, value := range marks {
		c, ok := chatOfMark(key)
		if !ok {
			continue
		}
		in.gaps[c] = &gap{after: parseSnowflake(value), due: now}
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
		after := in.read(c)
		if after == 0 {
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
	if c.direct && in.read(c) == 0 && in.gaps[c] == nil && parseSnowflake(string(c.id)) < in.connected {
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

// read is the message up to which a chat has no gap, or zero if it has no mark.
func (in *intake) read(c chat) snowflake { return parseSnowflake(in.marks[c.mark()]) }

// floor is where the reading of a chat with no mark begins.
func (in *intake) floor() snowflake {
	return max(parseSnowflake(in.marks[sinceMark]), snowflakeAt(time.Now().Add(-horizon)))
}

// deliver stores the live messages. Those behind a gap wait their turn, unless the
// gap cannot be read: then they go ahead, and the mark stays where it is.
func (in *intake) deliver(ctx context.Context, sink channels.Sink) error {
	if err := in.events.drain(func(e event) error { return e.apply(in, sink) }); err != nil {
		return err
	}
	var held []message
	batch := batch{marks: channels.Marks{}}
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
			if key := c.aheadMark(); in.marks[key] == "" && batch.marks[key] == "" {
				batch.marks[key] = m.ID.String()
			}
		case err != nil:
			// The message is in the history, from which it is read when the look-up works.
			in.gaps[c] = &gap{after: m.ID - 1, certain: true, due: time.Now().Add(firstRetry)}
			held = append(held, m)
		default:
			batch.advance(c, max(m.ID, in.read(c)))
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
	marks    channels.Marks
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

func (b *batch) read(c chat) snowflake { return parseSnowflake(b.marks[c.mark()]) }

func (b *batch) advance(c chat, to snowflake) { b.marks[c.mark()] = max(b.read(c), to).String() }

func (in *intake) store(sink channels.Sink, b batch) error {
	if len(b.messages)+len(b.marks) == 0 {
		return nil
	}
	if err := sink.Accept(b.messages, b.marks); err != nil {
		return err
	}
	maps.Copy(in.marks, b.marks)
	return nil
}
