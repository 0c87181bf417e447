package matrixtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

const (
	maxEventBytes = 65536
	// timelineLimit is less than the adapter asks for, as a homeserver's own limit may be.
	timelineLimit = 20
)

// record is an event of a room, or one for a device.
type record struct {
	position int
	ID       id.EventID      `json:"event_id,omitempty"`
	Type     string          `json:"type"`
	Sender   id.UserID       `json:"sender"`
	StateKey *string         `json:"state_key,omitempty"`
	Time     int64           `json:"origin_server_ts,omitempty"`
	Content  json.RawMessage `json:"content"`
	Redacts  id.EventID      `json:"redacts,omitempty"`
	Unsigned object          `json:"unsigned,omitempty"`
}

func (r *record) relation() event.RelatesTo {
	var content event.ReactionEventContent
	_ = json.Unmarshal(r.Content, &content) // what is no relation relates to nothing
	return content.RelatesTo
}

type stateName struct{ kind, key string }

type room struct {
	public  bool
	events  []*record
	state   map[stateName]*record
	members map[id.UserID]membership
}

// membership is how someone stands to a room, and since which position.
type membership struct {
	is    event.Membership
	since int
}

func (s *standIn) add(r *room, sender id.UserID, kind string, content any) *record {
	raw, _ := json.Marshal(content) // it is JSON already, or a map of strings
	position := s.advance()
	added := &record{
		position: position, ID: id.EventID(fmt.Sprint("$event-", position)), Type: kind, Sender: sender, Time: time.Now().UnixMilli(), Content: raw,
	}
	r.events = append(r.events, added)
	return added
}

func (s *standIn) setState(r *room, sender id.UserID, name stateName, content any) *record {
	added := s.add(r, sender, name.kind, content)
	added.StateKey = &name.key
	if previous := r.state[name]; previous != nil {
		added.Unsigned = object{"prev_content": previous.Content, "replaces_state": previous.ID}
	}
	r.state[name] = added
	return added
}

func (s *standIn) setMember(r *room, sender, user id.UserID, content event.MemberEventContent) {
	content.Displayname = s.accounts[user].name
	added := s.setState(r, sender, stateName{event.StateMember.Type, string(user)}, content)
	if r.members[user].is != content.Membership {
		r.members[user] = membership{content.Membership, added.position}
	}
}

func (s *standIn) rename(c call) any {
	c.name = parse[event.MemberEventContent](c).Displayname
	for _, r := range s.rooms {
		if r.members[c.account.id].is == event.MembershipJoin {
			s.setMember(r, c.account.id, c.account.id, event.MemberEventContent{Membership: event.MembershipJoin})
		}
	}
	return object{}
}

func (s *standIn) createRoom(c call) any {
	request, me := parse[mautrix.ReqCreateRoom](c), c.account.id
	roomID := id.RoomID(fmt.Sprintf("!room%d:%s", len(s.rooms), serverName))
	r := &room{public: request.Preset == "public_chat", state: map[stateName]*record{}, members: map[id.UserID]membership{}}
	s.rooms[roomID] = r
	rule := event.JoinRuleInvite
	if r.public {
		rule = event.JoinRulePublic
	}
	s.setMember(r, me, me, event.MemberEventContent{Membership: event.MembershipJoin})
	s.setState(r, me, stateName{kind: event.StateJoinRules.Type}, object{"join_rule": rule})
	for _, initial := range request.InitialState {
		s.setState(r, me, stateName{kind: initial.Type.Type}, initial.Content.VeryRaw)
	}
	if request.Name != "" {
		s.setState(r, me, stateName{kind: event.StateRoomName.Type}, object{"name": request.Name})
	}
	for _, user := range request.Invite {
		s.setMember(r, me, user, event.MemberEventContent{Membership: event.MembershipInvite, IsDirect: request.IsDirect})
	}
	return object{"room_id": roomID}
}

func (s *standIn) join(c call) any {
	r, me := s.rooms[id.RoomID(c.PathValue("room"))], c.account.id
	if r == nil || !r.public && !r.members[me].is.IsInviteOrJoin() {
		return mautrix.MForbidden
	}
	if r.members[me].is != event.MembershipJoin {
		s.setMember(r, me, me, event.MemberEventContent{Membership: event.MembershipJoin})
	}
	return object{"room_id": c.PathValue("room")}
}

func (s *standIn) leave(c call) any {
	s.setMember(s.rooms[id.RoomID(c.PathValue("room"))], c.account.id, c.account.id, event.MemberEventContent{Membership: event.MembershipLeave})
	return object{}
}

// inRoom lets only a room's members through.
func (s *standIn) inRoom(handle func(call, *room) any) func(call) any {
	return func(c call) any {
		r := s.rooms[id.RoomID(c.PathValue("room"))]
		if r == nil || r.members[c.account.id].is != event.MembershipJoin {
			return mautrix.MForbidden.WithMessage("You are not in this room.")
		}
		return handle(c, r)
	}
}

func (s *standIn) invite(c call, r *room) any {
	s.setMember(r, c.account.id, parse[mautrix.ReqInviteUser](c).UserID, event.MemberEventContent{Membership: event.MembershipInvite})
	return object{}
}

func state(_ call, r *room) any { return slices.Collect(maps.Values(r.state)) }

func (s *standIn) putState(c call, r *room) any {
	return object{"event_id": s.setState(r, c.account.id, stateName{c.PathValue("type"), c.PathValue("key")}, json.RawMessage(c.body)).ID}
}

func (s *standIn) send(c call, r *room) any {
	// A homeserver measures canonical JSON, which escapes less than Go does. Three characters make the difference.
	escapes := bytes.Count(c.body, []byte(`\u003`)) + bytes.Count(c.body, []byte(`\u0026`))
	if len(c.body)-5*escapes > maxEventBytes {
		return mautrix.MTooLarge
	}
	if c.transactions[c.URL.Path] == "" {
		c.transactions[c.URL.Path] = s.add(r, c.account.id, c.PathValue("type"), json.RawMessage(c.body)).ID
	}
	return object{"event_id": c.transactions[c.URL.Path]}
}

func (r *room) find(eventID string) *record {
	if i := slices.IndexFunc(r.events, func(e *record) bool { return e.ID == id.EventID(eventID) }); i >= 0 {
		return r.events[i]
	}
	return nil
}

func (s *standIn) redact(c call, r *room) any {
	target := r.find(c.PathValue("event"))
	if target == nil {
		return mautrix.MNotFound
	}
	redaction := s.add(r, c.account.id, event.EventRedaction.Type, object{})
	redaction.Redacts = target.ID
	target.Content, target.Unsigned = json.RawMessage("{}"), object{"redacted_because": redaction}
	return object{"event_id": redaction.ID}
}

func oneEvent(c call, r *room) any {
	if found := r.find(c.PathValue("event")); found != nil {
		return found
	}
	return mautrix.MNotFound
}

// page takes some events from the request's token on. A token stands just after the position that it names.
func page(c call, events []*record) (chunk []*record, next string) {
	forward, from := c.URL.Query().Get("dir") == "f", number(c, "from", math.MaxInt)
	chunk = slices.DeleteFunc(slices.Clone(events), func(e *record) bool { return e.position > from != forward })
	if !forward {
		slices.Reverse(chunk)
	}
	limit := number(c, "limit", 10)
	switch {
	case len(chunk) <= limit:
		return chunk, ""
	case forward:
		return chunk[:limit], strconv.Itoa(chunk[limit-1].position)
	default:
		return chunk[:limit], strconv.Itoa(chunk[limit].position)
	}
}

func messages(c call, r *room) any {
	chunk, next := page(c, r.events)
	return object{"chunk": chunk, "end": next}
}

func relations(c call, r *room) any {
	chunk, next := page(c, slices.DeleteFunc(slices.Clone(r.events), func(e *record) bool {
		return string(e.relation().EventID) != c.PathValue("event") || string(e.relation().Type) != c.PathValue("relation")
	}))
	return object{"chunk": chunk, "next_batch": next}
}

func (s *standIn) syncRooms(c call, since int, answer object) (news bool) {
	joined, invited := object{}, object{}
	for roomID, r := range s.rooms {
		member := r.members[c.account.id]
		if member.is == event.MembershipInvite && member.since > since {
			invited[string(roomID)] = object{"invite_state": object{"events": []*record{r.state[stateName{event.StateMember.Type, string(c.account.id)}]}}}
		}
		events := r.events
		if member.since <= since { // a room that is new to the device comes with its past
			first, _ := slices.BinarySearchFunc(events, since+1, func(e *record, position int) int { return e.position - position })
			events = events[first:]
		}
		if member.is == event.MembershipJoin && len(events) > 0 {
			timeline := object{"events": events[max(0, len(events)-timelineLimit):], "limited": len(events) > timelineLimit}
			joined[string(roomID)] = object{"timeline": timeline}
		}
	}
	answer["rooms"] = object{"join": joined, "invite": invited}
	return len(joined)+len(invited) > 0
}
