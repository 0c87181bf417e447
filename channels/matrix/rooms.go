package matrix

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

// room is the state of a room at one moment. It does not change once it has been read.
type room struct {
	id   id.RoomID
	name string
	// members has everyone who has ever been in the room or invited to it.
	members    map[id.UserID]event.MemberEventContent
	encryption *event.EncryptionEventContent // nil if it has none
	visibility event.HistoryVisibility
	// partner is the one other person, if nobody else has ever been let in or can come in by themselves.
	partner id.UserID
	// direct reports a room that has a partner, and was made as a direct chat. A room with
	// two members that was not is a group, whose history later members may come to read.
	direct bool
	// formerPartner is the person whose direct chat this was, until the room's reader has acted on its end.
	formerPartner id.UserID
	// privateUntil is the timestamp up to which a group was a direct chat, or zero.
	privateUntil int64
	// visibilityEvent, which may be nil, and memberEvents tell who may read which part of the past.
	visibilityEvent *event.Event
	memberEvents    []*event.Event
	// hiddenUntil is the timestamp up to which some member may not read the room. Only roomToRead sets it.
	hiddenUntil int64
}

var errLeft = errors.New("the bot is no longer in the room")

// decode reads an event's content. Anyone in a room can write any JSON, so a field of the wrong type stays empty.
func decode[Content any](evt *event.Event) (content Content) {
	_ = json.Unmarshal(evt.Content.VeryRaw, &content)
	return content
}

// previousMembership is what a member's event has replaced.
func previousMembership(evt *event.Event) event.MemberEventContent {
	if evt.Unsigned.PrevContent == nil {
		return event.MemberEventContent{}
	}
	return decode[event.MemberEventContent](&event.Event{Content: *evt.Unsigned.PrevContent})
}

// fetchRoom asks the homeserver for a room's present state.
func (s *session) fetchRoom(ctx context.Context, roomID id.RoomID) (*room, error) {
	state, err := mended(s.client.StateAsArray(ctx, roomID))
	if err != nil {
		return nil, err
	}
	r := &room{id: roomID, members: map[id.UserID]event.MemberEventContent{}}
	if r.privateUntil, err = s.privateUntil(roomID); err != nil {
		return nil, err
	}
	r.takeState(state, s.me)
	if r.direct {
		return r, nil
	}
	chats, err := s.directChats(ctx)
	if err != nil {
		return nil, err
	}
	r.direct = slices.Contains(chats[r.partner], roomID)
	if !r.direct {
		r.formerPartner = chats.partnerIn(roomID)
	}
	if r.formerPartner != "" && r.privateUntil == 0 {
		for _, evt := range state { // the change that ended it is no later than the latest
			r.privateUntil = max(r.privateUntil, evt.Timestamp)
		}
	}
	return r, nil
}

// takeState fills in what the events of a room's state say.
func (r *room) takeState(state []*event.Event, me id.UserID) {
	open, invitedByEmail, invitedAsDirect := false, false, false
	for _, evt := range state {
		// Such a person has no membership until they come, and can then read what was written meanwhile.
		invitedByEmail = invitedByEmail || evt.Type == event.StateThirdPartyInvite
		if evt.Type == event.StateMember {
			user := id.UserID(evt.GetStateKey())
			r.members[user] = decode[event.MemberEventContent](evt)
			r.memberEvents = append(r.memberEvents, evt)
			invitedAsDirect = invitedAsDirect || r.members[user].IsDirect || previousMembership(evt).IsDirect
		}
		if evt.GetStateKey() != "" {
			continue
		}
		switch evt.Type {
		case event.StateRoomName:
			r.name = decode[event.RoomNameEventContent](evt).Name
		case event.StateEncryption:
			r.encryption = new(decode[event.EncryptionEventContent](evt))
		case event.StateHistoryVisibility:
			r.visibility, r.visibilityEvent = visibilityOf(evt), evt
		case event.StateJoinRules:
			rule := decode[event.JoinRulesEventContent](evt).JoinRule
			open = rule != event.JoinRuleInvite && rule != event.JoinRuleKnock
		}
	}
	others := slices.DeleteFunc(slices.Collect(maps.Keys(r.members)), func(user id.UserID) bool { return user == me })
	open = open || invitedByEmail || r.visibility == event.HistoryVisibilityWorldReadable
	if len(others) == 1 && !open && r.privateUntil == 0 {
		r.partner, r.direct = others[0], invitedAsDirect
	}
}

// wasPrivate reports an event from before a direct chat became a group. The bot can read it, but those who came later may not.
func (r *room) wasPrivate(evt *event.Event) bool {
	return r.privateUntil != 0 && evt.Timestamp <= r.privateUntil
}

// address is the place of an event in the room, given its relation to others.
func (r *room) address(relation *event.RelatesTo) channels.Address {
	at := channels.Address{
		Account: channels.Account{Platform: channels.Matrix},
		Chat:    channels.ChatID(r.id), Thread: channels.ThreadID(relation.GetThreadParent()),
	}
	if r.direct {
		at.User = channels.UserID(r.partner)
	}
	return at
}

func (r *room) sender(user id.UserID) channels.Sender {
	return channels.Sender{ID: channels.UserID(user), Name: cmp.Or(r.members[user].Displayname, user.Localpart())}
}

// has reports that someone is in the room, or invited to it.
func (r *room) has(user id.UserID) bool { return r.members[user].Membership.IsInviteOrJoin() }

// forEncryption lists who may read what is sent now.
func (r *room) forEncryption() e2ee.Room {
	readers := slices.DeleteFunc(slices.Sorted(maps.Keys(r.members)), func(user id.UserID) bool {
		invited := r.members[user].Membership == event.MembershipInvite
		return !r.has(user) || invited && r.visibility == event.HistoryVisibilityJoined
	})
	return e2ee.Room{ID: r.id, Settings: r.encryption, Readers: readers, Partner: r.partner}
}

// room returns the room's state as of the latest sync, or later. That spares a busy room a request with each message.
// Only the reader may use what it remembers: a sync can lag behind a send, or run in another process.
func (rr *roomReader) room(ctx context.Context) (*room, error) {
	if rr.state != nil {
		return rr.state, nil
	}
	r, err := rr.fetchRoom(ctx, rr.id)
	if err != nil {
		return nil, err
	}
	if !r.has(rr.me) { // Synapse gives a former member the state as they left it
		return nil, channels.Refuse(errLeft)
	}
	if r.formerPartner != "" {
		if err := rr.endPrivacy(ctx, r); err != nil {
			return nil, err
		}
	}
	rr.state = r
	return r, nil
}
