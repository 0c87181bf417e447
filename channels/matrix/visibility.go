package matrix

import (
	"cmp"
	"context"
	"slices"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	hiddenPost   = "message from before a member of this room could read it"
	hiddenSender = "someone"
	// maxReplaced is how many earlier versions of one state event are looked up.
	maxReplaced = 20
)

// restricts reports a visibility under which a new member cannot read the past.
func restricts(visibility event.HistoryVisibility) bool {
	return visibility == event.HistoryVisibilityJoined || visibility == event.HistoryVisibilityInvited
}

func visibilityOf(evt *event.Event) event.HistoryVisibility {
	return decode[event.HistoryVisibilityEventContent](evt).HistoryVisibility
}

// roomToRead is roomAt for a reader of the room's past.
func (s *session) roomToRead(ctx context.Context, at channels.Address) (*room, error) {
	r, err := s.roomAt(ctx, at)
	if err != nil {
		return nil, err
	}
	r.hiddenUntil = s.hiddenUntil(ctx, r)
	return r, nil
}

// hiddenUntil returns the timestamp up to which a group hides its events from some member, or zero.
// Every member counts, and not only the one who asks, since all of them see the answer.
// What the homeserver will not tell makes the timestamp later, and never earlier.
func (s *session) hiddenUntil(ctx context.Context, r *room) int64 {
	if r.direct || r.visibilityEvent == nil {
		return 0
	}
	if restricts(r.visibility) {
		return s.latestArrival(ctx, r)
	}
	// An event keeps the visibility under which it was sent.
	opened := r.visibilityEvent
	for range maxReplaced {
		if opened.Unsigned.PrevContent == nil {
			return 0
		}
		previous := s.replaced(ctx, r.id, opened)
		if previous == nil || restricts(visibilityOf(previous)) {
			break
		}
		opened = previous
	}
	return min(opened.Timestamp, s.latestArrival(ctx, r))
}

// latestArrival returns the timestamp from which the newest member can read the room.
func (s *session) latestArrival(ctx context.Context, r *room) (latest int64) {
	reads := func(member event.MemberEventContent) bool {
		return member.Membership == event.MembershipJoin ||
			member.Membership == event.MembershipInvite && r.visibility == event.HistoryVisibilityInvited
	}
	newestFirst := func(a, b *event.Event) int { return cmp.Compare(b.Timestamp, a.Timestamp) }
	for _, evt := range slices.SortedFunc(slices.Values(r.memberEvents), newestFirst) {
		if evt.Timestamp <= latest {
			break
		}
		user := id.UserID(evt.GetStateKey())
		// Someone who is invited to a room that shares its past will read the answer once they join.
		if user == s.me || !reads(r.members[user]) && (restricts(r.visibility) || !r.has(user)) {
			continue
		}
		// A change of name or picture is written as another join.
		for i := 0; i < maxReplaced && reads(previousMembership(evt)); i++ {
			previous := s.replaced(ctx, r.id, evt)
			if previous == nil {
				break
			}
			evt = previous
		}
		latest = max(latest, evt.Timestamp)
	}
	return latest
}

// replaced returns the state event whose place one has taken, or nil if the homeserver does not give it.
func (s *session) replaced(ctx context.Context, roomID id.RoomID, evt *event.Event) *event.Event {
	previous, _ := s.event(ctx, roomID, evt.Unsigned.ReplacesState) // the callers then hide more
	return previous
}
