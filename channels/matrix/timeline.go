package matrix

import (
	"context"
	"iter"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	// pageSize is how many events are asked for at once.
	pageSize = 100
	// relatedPageSize is less, since Dendrite on SQLite silently drops all but twenty of a page of relations.
	relatedPageSize = 20
)

// pages yields a room's events from a token on. Backwards, the empty token is the room's end.
func (s *session) pages(ctx context.Context, roomID id.RoomID, from string, direction mautrix.Direction) iter.Seq2[[]*event.Event, error] {
	return paged(from, func(from string) ([]*event.Event, string, error) {
		page, err := mended(s.client.Messages(ctx, roomID, from, "", direction, nil, pageSize))
		if err != nil {
			return nil, "", err
		}
		return page.Chunk, page.End, nil
	})
}

// latestFirst yields a room's events, from its end.
func (s *session) latestFirst(ctx context.Context, roomID id.RoomID) iter.Seq2[*event.Event, error] {
	return eventsOf(roomID, s.pages(ctx, roomID, "", mautrix.DirectionBackward))
}

// related yields the events that have a relation to one, latest first.
func (s *session) related(ctx context.Context, roomID id.RoomID, to id.EventID, relation event.RelationType) iter.Seq2[*event.Event, error] {
	return eventsOf(roomID, paged("", func(from string) ([]*event.Event, string, error) {
		request := &mautrix.ReqGetRelations{RelationType: relation, Dir: mautrix.DirectionBackward, From: from, Limit: relatedPageSize}
		page, err := mended(s.client.GetRelations(ctx, roomID, to, request))
		if err != nil {
			return nil, "", err
		}
		return page.Chunk, page.NextBatch, nil
	}))
}

// paged calls fetch with each token that it returns. A page may be empty without being the last.
func paged(token string, fetch func(token string) (page []*event.Event, next string, err error)) iter.Seq2[[]*event.Event, error] {
	return func(yield func([]*event.Event, error) bool) {
		for {
			page, next, err := fetch(token)
			if !yield(page, err) || next == "" || next == token {
				return
			}
			token = next
		}
	}
}

func eventsOf(roomID id.RoomID, pages iter.Seq2[[]*event.Event, error]) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, evt := range page {
				evt.RoomID = roomID
				if !yield(evt, nil) {
					return
				}
			}
		}
	}
}

// isRedacted reports an event that has been deleted.
func isRedacted(evt *event.Event) bool {
	return evt.Unsigned.RedactedBecause != nil || len(evt.Content.Raw) == 0 && evt.Type != event.EventRedaction
}

// read reports the events of a stretch, in order.
func (rr *roomReader) read(ctx context.Context, unread stretch) error {
	switch {
	case rr.invited != nil:
		return rr.readNewRoom(ctx, *rr.invited)
	case unread.isOpen():
		return rr.readToEnd(ctx, unread.since)
	default:
		return rr.readSync(ctx, unread.since, unread.joined)
	}
}

// readToEnd may report what an earlier attempt has, or the next sync will. The sink drops that.
func (rr *roomReader) readToEnd(ctx context.Context, since string) error {
	rr.state = nil // the events may be later than the latest sync
	if err := rr.checkPrivacy(ctx); err != nil {
		return err
	}
	return rr.readGap(ctx, since, nil)
}

// readSync reports the room's part of the sync that followed a token.
func (rr *roomReader) readSync(ctx context.Context, since string, joined *mautrix.SyncJoinedRoom) error {
	if changesState(joined) {
		if err := rr.checkPrivacy(ctx); err != nil {
			return err
		}
	}
	events := joined.Timeline.Events
	// Someone may have signed in as the bot and joined a room, whose timeline then starts with its past.
	if joinedAt := slices.IndexFunc(events, rr.isOwnJoin); joinedAt >= 0 {
		return rr.readEvents(ctx, events[joinedAt:])
	}
	if joined.Timeline.Limited {
		if err := rr.skipIfRefused(rr.readGap(ctx, since, events)); err != nil {
			return err
		}
	}
	return rr.readEvents(ctx, events)
}

// skipIfRefused gives a receipt to events that the homeserver will not hand over, as in a room that the
// bot has since been thrown out of. To try again would hold up the room for ever. It returns any other error.
func (rr *roomReader) skipIfRefused(err error) error {
	if !refused(err) {
		return err
	}
	gap := channels.Message{Address: (&room{id: rr.id}).address(nil), ID: channels.MessageID("gap-" + rr.since)}
	rr.report(skipped(gap, "it stands for messages that the homeserver would not hand over: "+err.Error()))
	return nil
}

// readGap reports the events from a token up to a sync's timeline, or with none to the room's end, a page at a time.
func (rr *roomReader) readGap(ctx context.Context, since string, timeline []*event.Event) error {
	inTimeline := func(evt *event.Event) bool {
		return slices.ContainsFunc(timeline, func(other *event.Event) bool { return other.ID == evt.ID })
	}
	for page, err := range rr.pages(ctx, rr.id, since, mautrix.DirectionForward) {
		if err != nil {
			return err
		}
		if end := slices.IndexFunc(page, inTimeline); end >= 0 {
			return rr.readFetched(ctx, page[:end])
		}
		if err := rr.readFetched(ctx, page); err != nil {
			return err
		}
		if err := rr.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readFetched is readEvents for those that no sync has brought. They may be later than the state that the reader remembers.
func (rr *roomReader) readFetched(ctx context.Context, events []*event.Event) error {
	if slices.ContainsFunc(events, isState) {
		rr.state = nil
	}
	return rr.readEvents(ctx, events)
}

func (rr *roomReader) readEvents(ctx context.Context, events []*event.Event) error {
	for _, evt := range events {
		if evt.Sender == rr.me || isState(evt) || isRedacted(evt) {
			continue
		}
		evt.RoomID = rr.id
		if err := rr.readEvent(ctx, evt); err != nil {
			return err
		}
	}
	return nil
}
