package teams

import (
	"fmt"
	"slices"

	"roost/store"
)

// event is something that happens to a member.
type event int

const (
	// turnQueued: the member has been given a turn.
	turnQueued event = iota
	// questionOpened: the member has asked for a reply, or has ended a turn with a reply still missing.
	questionOpened
	// mailRead: mail that wakes has been taken from the member's mailbox.
	mailRead
	// turnEnded: the member's turn has ended with an answer, or with nothing to do.
	turnEnded
	// interrupted: the member's turn has failed, or its work has been stopped.
	interrupted
	// removed: the member has been taken out of the team.
	removed
)

// next is the state machine of a member. An event that is not listed for a state changes nothing.
//
//	            turnQueued  questionOpened  mailRead  turnEnded  interrupted  removed
//	idle        working                                                       left
//	working                 asking                    idle       idle         left
//	asking                                  working   waiting    idle         left
//	waiting     asking                      idle                 idle         left
//	left
//
// The lead never asks: it waits by parking its turn (see WaitForTeam), and so stays working.
func next(state store.MemberState, e event) store.MemberState {
	type transition struct {
		from store.MemberState
		on   event
	}
	if state == store.MemberLeft || e == removed {
		return store.MemberLeft
	}
	if e == interrupted {
		return store.MemberIdle
	}
	switch (transition{state, e}) {
	case transition{store.MemberIdle, turnQueued}, transition{store.MemberAsking, mailRead}:
		return store.MemberWorking
	case transition{store.MemberWorking, questionOpened}, transition{store.MemberWaiting, turnQueued}:
		return store.MemberAsking
	case transition{store.MemberAsking, turnEnded}:
		return store.MemberWaiting
	case transition{store.MemberWorking, turnEnded}, transition{store.MemberWaiting, mailRead}:
		return store.MemberIdle
	}
	return state
}

// apply is the only place where a member's state changes.
func apply(m *store.Member, e event) {
	m.State = next(m.State, e)
	if m.State != store.MemberAsking {
		m.Yields = false
	}
	if !m.State.Awake() {
		m.AwaitsApproval = false
		m.TokenDigest = nil // a token is good only while its command runs
	}
}

// waitsFor is whose reply a member waits for, or empty.
func waitsFor(m *store.Member) store.MemberName {
	if !m.State.AwaitsReply() || len(m.Asked) == 0 {
		return ""
	}
	return m.Asked[0]
}

// isFree reports that a member could take up a task.
func isFree(m *store.Member) bool { return m.Task == 0 && !m.State.AwaitsReply() }

// atWork reports that a team has begun, and that one of its members has a turn.
func atWork(team *store.Team) bool {
	awake := func(m store.Member) bool { return m.State.Awake() }
	return !team.Request.Began.IsZero() && slices.ContainsFunc(team.Members, awake)
}

// activity says in a few words what a member who has not left is doing.
func activity(team *store.Team, m *store.Member) string {
	switch {
	case m.Name == team.Lead && team.Request.AsksPerson:
		return "waiting for the person"
	case m.Name == team.Lead && team.Ticket != 0:
		return "waiting for the team"
	case m.AwaitsApproval:
		return "waiting for a call to be approved or answered"
	case m.Gate == store.PlanSubmitted:
		return "waiting for its plan to be approved"
	case m.State.Awake() && m.Task != 0:
		return fmt.Sprintf("working on task %d", m.Task)
	case m.State.Awake():
		return "working"
	case m.State == store.MemberWaiting:
		return "waiting for " + string(waitsFor(m))
	default:
		return "idle"
	}
}
