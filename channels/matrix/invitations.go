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

// invitationIn finds the bot's invitation in a room's part of a sync, or returns nil.
func (l *listener) invitationIn(invitedTo *mautrix.SyncInvitedRoom) *invitation {
	state := invitedTo.State.Events
	i := slices.IndexFunc(state, l.isOwnInvitation)
	if i < 0 {
		return nil
	}
	return &invitation{From: state[i].Sender, Direct: decode[event.MemberEventContent](state[i]).IsDirect, Token: l.since}
}

// answerInvitation follows one that the gateway welcomes, and declines any other.
func (rr *roomReader) answerInvitation(ctx context.Context, invited invitation) error {
	welcome, err := rr.judge(invited)
	if err != nil {
		return err
	}
	if welcome {
		rr.follow(invited)
	} else {
		_ = rr.leave(ctx, rr.id) // an invitation that stays open does no harm
	}
	return nil
}

func (rr *roomReader) follow(invited invitation) {
	rr.invited = &invited
	rr.note(invitationCursor, string(rr.id), invited)
}

func (rr *roomReader) joinIsDue(now time.Time) bool {
	return rr.invited != nil && !now.Before(rr.invited.Next)
}

// judge reports whether an invitation is welcome. If not, it gives it a receipt.
func (rr *roomReader) judge(invited invitation) (welcome bool, err error) {
	reason, err := rr.sink.Declines(invited.message(rr.id))
	if err != nil || reason == "" {
		return err == nil, err
	}
	rr.abandon(invited, "it is an invitation that the bot has declined: "+reason)
	return false, nil
}

func (s *session) leave(ctx context.Context, roomID id.RoomID) error {
	_, err := s.client.LeaveRoom(ctx, roomID, &mautrix.ReqLeave{Reason: "This bot joins only the rooms that its owner allows."})
	return err
}

// staysInGroup judges a group that the bot has entered as a direct chat, and leaves it if it is not welcome.
// Otherwise a stranger could choose a group for the bot, which the entry "*" would admit.
func (rr *roomReader) staysInGroup(ctx context.Context, invited invitation) (bool, error) {
	invited.Direct = false
	welcome, err := rr.judge(invited)
	if err != nil || welcome {
		return welcome, err
	}
	return false, rr.leave(ctx, rr.id)
}

func (rr *roomReader) abandon(invited invitation, reason string) {
	m := invited.message(rr.id)
	m.Reason = reason
	rr.report(m)
	rr.forgetInvitation()
}

func (rr *roomReader) forgetInvitation() {
	rr.invited = nil
	rr.dropNote(invitationCursor, string(rr.id))
}

// join makes one attempt. It fails only if the store does.
func (rr *roomReader) join(ctx context.Context, invited invitation) error {
	if invited.Attempts == joinAttempts {
		rr.abandon(invited, "it is an invitation to a room whose homeserver did not let the bot in")
		return nil
	}
	// Without the invitation's note, a crash after the join would lose what was written before it.
	if err := rr.flush(ctx); err != nil {
		return err
	}
	rr.joining.Store(rr.id, true)
	defer rr.joining.Delete(rr.id)
	var err error
	if invited.Direct {
		err = rr.addDirectChat(ctx, invited.From)
	}
	if errors.Is(err, errTooManyChats) {
		_ = rr.leave(ctx, rr.id) // an invitation that stays open does no harm
	}
	if err == nil && invited.Direct {
		if err := rr.countIfStranger(ctx, invited.From); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = rr.client.JoinRoomByID(ctx, rr.id)
	}
	if refused(err) {
		rr.abandon(invited, fmt.Sprintf("it is an invitation to a room that the bot could not join: %v", err))
		return nil
	}
	// An attempt counts only once it has ended, so after a crash it is made again at once.
	invited.Attempts++
	invited.Next = time.Now().Add(time.Duration(invited.Attempts) * joinPause)
	rr.follow(invited)
	return nil
}

// readNewRoom reports what has been written since the invitation. Apps send a first message along with that.
func (rr *roomReader) readNewRoom(ctx context.Context, invited invitation) error {
	r, err := rr.fetchRoom(ctx, rr.id)
	if err != nil {
		return err
	}
	if invited.Direct && !r.direct { // only now can the bot see that it is a group
		stays, err := rr.staysInGroup(ctx, invited)
		if err != nil {
			return err
		}
		if err := rr.markDirect(ctx, invited.From, rr.id, false); err != nil || !stays {
			return err
		}
	}
	events, err := rr.eventsSinceInvitation(ctx)
	if err != nil {
		return err
	}
	if err := rr.readFetched(ctx, events); err != nil {
		return err
	}
	rr.forgetInvitation()
	return nil
}

// eventsSinceInvitation returns those since the bot joined if the invitation is too far back, or hidden.
func (rr *roomReader) eventsSinceInvitation(ctx context.Context) ([]*event.Event, error) {
	var events []*event.Event
	joinedAt := -1
	for evt, err := range rr.latestFirst(ctx, rr.id) {
		if err != nil {
			return nil, err
		}
		if rr.isOwnInvitation(evt) {
			joinedAt = -1
			break
		}
		if joinedAt < 0 && rr.isOwnJoin(evt) {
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
