package matrix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	// joinAttempts is how often the bot tries to join a room, with a longer pause each time.
	joinAttempts = 5
	joinPause    = 30 * time.Second
	// sinceInvitation is how many events of a new room are searched for the invitation.
	sinceInvitation = 1000
)

// invitation is one that the bot is following, until a sync shows it in the room.
type invitation struct {
	From     id.UserID `json:"from"`
	Direct   bool      `json:"direct,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Next     time.Time `json:"next,omitzero"`
	// Token is that of the sync which brought it. It tells one invitation to a room from the next.
	Token string `json:"token"`
}

func (invited invitation) message(roomID id.RoomID) channels.Message {
	r := room{id: roomID, partner: invited.From, direct: invited.Direct}
	return channels.Message{
		Kind: channels.Skipped, Address: r.address(nil), Sender: r.sender(invited.From),
		ID: channels.MessageID("invitation-" + invited.Token),
	}
}

func (s *session) isOwnMembership(evt *event.Event, membership event.Membership) bool {
	return evt.Type == event.StateMember && evt.GetStateKey() == string(s.me) && decode[event.MemberEventContent](evt).Membership == membership
}

func (s *session) isOwnInvitation(evt *event.Event) bool {
	// The inviter's homeserver writes the list of an invitation's events, so that may have a null.
	return evt != nil && s.isOwnMembership(evt, event.MembershipInvite)
}

// isOwnJoin is false for a change of the bot's name or picture, which is written as another join.
func (s *session) isOwnJoin(evt *event.Event) bool {
	return s.isOwnMembership(evt, event.MembershipJoin) && previousMembership(evt).Membership != event.MembershipJoin
}

// answerInvitations declines those that the gateway does not welcome, and joins the other rooms.
func (l *listener) answerInvitations(ctx context.Context, rooms mautrix.RespSyncRooms) error {
	for roomID, invitedTo := range rooms.Invite {
		state := invitedTo.State.Events
		i := slices.IndexFunc(state, l.isOwnInvitation)
		if i < 0 || rooms.Join[roomID] != nil {
			continue
		}
		invited := invitation{From: state[i].Sender, Direct: decode[event.MemberEventContent](state[i]).IsDirect, Token: l.since}
		welcome, err := l.judge(roomID, invited)
		if err != nil {
			return err
		}
		if welcome {
			l.invitations[roomID] = invited
		} else {
			_ = l.leave(ctx, roomID) // an invitation that stays open does no harm
		}
	}
	for roomID, invited := range l.invitations {
		// A room with a backlog has been joined, and its invitation must last until it has been read.
		if _, behind := l.backlogs[roomID]; behind || time.Now().Before(invited.Next) {
			continue
		}
		if err := l.join(ctx, roomID, invited); err != nil {
			return err
		}
	}
	return nil
}

// judge reports whether an invitation is welcome. If not, it gives it a receipt.
func (l *listener) judge(roomID id.RoomID, invited invitation) (welcome bool, err error) {
	reason, err := l.sink.Declines(invited.message(roomID))
	if err != nil || reason == "" {
		return err == nil, err
	}
	l.abandon(roomID, invited, "it is an invitation that the bot has declined: "+reason)
	return false, nil
}

func (s *session) leave(ctx context.Context, roomID id.RoomID) error {
	_, err := s.client.LeaveRoom(ctx, roomID, &mautrix.ReqLeave{Reason: "This bot joins only the rooms that its owner allows."})
	return err
}

// staysInGroup judges a group that the bot has entered as a direct chat, and leaves it if it is not welcome.
// Otherwise a stranger could choose a group for the bot, which the entry "*" would admit.
func (l *listener) staysInGroup(ctx context.Context, roomID id.RoomID, invited invitation) (bool, error) {
	invited.Direct = false
	welcome, err := l.judge(roomID, invited)
	if err != nil || welcome {
		return welcome, err
	}
	return false, l.leave(ctx, roomID)
}

func (l *listener) abandon(roomID id.RoomID, invited invitation, reason string) {
	m := invited.message(roomID)
	m.Reason = reason
	l.report(m)
	l.forgetInvitation(roomID)
}

func (l *listener) forgetInvitation(roomID id.RoomID) {
	delete(l.invitations, roomID)
	l.dropNote(invitationCursor, string(roomID))
}

// join makes one attempt. It fails only if the store or the whole account does, so that a room's server that is down holds up no other chat.
func (l *listener) join(ctx context.Context, roomID id.RoomID, invited invitation) error {
	if invited.Attempts == joinAttempts {
		l.abandon(roomID, invited, "it is an invitation to a room whose homeserver did not let the bot in")
		return nil
	}
	invited.Attempts++
	invited.Next = time.Now().Add(time.Duration(invited.Attempts) * joinPause)
	l.invitations[roomID] = invited
	l.note(invitationCursor, string(roomID), invited)
	// Without the note, a crash after the join would lose what was written before it.
	if err := l.flush(); err != nil {
		return err
	}
	var err error
	if invited.Direct {
		err = l.addDirectChat(ctx, invited.From, roomID)
	}
	if errors.Is(err, errTooManyChats) {
		_ = l.leave(ctx, roomID) // an invitation that stays open does no harm
	}
	if err == nil && invited.Direct {
		if err := l.countIfStranger(ctx, roomID, invited.From); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = l.client.JoinRoomByID(ctx, roomID)
	}
	if refused(err) {
		l.abandon(roomID, invited, fmt.Sprintf("it is an invitation to a room that the bot could not join: %v", err))
	}
	return nil
}

// readNewRoom reports what has been written since the invitation. Apps send a first message along with that.
func (l *listener) readNewRoom(ctx context.Context, roomID id.RoomID, invited invitation) error {
	r, err := l.fetchRoom(ctx, roomID)
	if err != nil {
		return err
	}
	if invited.Direct && !r.direct { // only now can the bot see that it is a group
		stays, err := l.staysInGroup(ctx, roomID, invited)
		if err != nil {
			return err
		}
		if err := l.markDirect(ctx, invited.From, roomID, false); err != nil || !stays {
			return err
		}
	}
	events, err := l.eventsSinceInvitation(ctx, roomID)
	if err != nil {
		return err
	}
	if err := l.readEvents(ctx, roomID, events); err != nil {
		return err
	}
	l.forgetInvitation(roomID)
	return nil
}

// eventsSinceInvitation returns those since the bot joined if the invitation is too far back, or hidden.
func (l *listener) eventsSinceInvitation(ctx context.Context, roomID id.RoomID) ([]*event.Event, error) {
	var events []*event.Event
	joinedAt := -1
	for evt, err := range l.latestFirst(ctx, roomID) {
		if err != nil {
			return nil, err
		}
		if l.isOwnInvitation(evt) {
			joinedAt = -1
			break
		}
		if joinedAt < 0 && l.isOwnJoin(evt) {
			joinedAt = len(events)
		}
		events = append(events, evt)
		if joinedAt >= 0 && len(events) > joinedAt+sinceInvitation {
			break
		}
	}
	if joinedAt >= 0 {
		events = events[:joinedAt]
	}
	slices.Reverse(events)
	return events, nil
}
