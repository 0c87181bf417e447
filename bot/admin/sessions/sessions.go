// Package sessions says what a session is doing.
package sessions

import (
	"slices"

	"roost/config"
	"roost/store"
)

// State is what a session is doing.
type State string

const (
	Done             State = "done"
	Working          State = "working"
	AwaitingChildren State = "waiting for sub-agents"
	AwaitingTeam     State = "waiting for its team"
	AwaitingAnswer   State = "waiting for an answer"
	AwaitingApproval State = "waiting for approval"
	AwaitingModel    State = "waiting for the model"
)

// Info is a session and what it is doing.
type Info struct {
	store.Session
	Agent config.AgentID `json:"agent"`
	State State          `json:"state"`
}

// Describe reads a session, which need not exist.
func Describe(tx *store.Tx, key store.SessionKey) (Info, error) {
	session, err := tx.Session(key)
	if err != nil {
		return Info{}, err
	}
	state, err := stateOf(tx, key)
	if err != nil {
		return Info{}, err
	}
	return Info{Session: session, Agent: key.Agent(), State: state}, nil
}

func stateOf(tx *store.Tx, key store.SessionKey) (State, error) {
	turn, err := tx.OpenTurn(key, nil)
	if err != nil {
		return "", err
	}
	if turn != nil && turn.Parked() {
		return parkedState(turn), nil
	}
	if turn != nil && turn.Delay != nil {
		return AwaitingModel, nil
	}
	if tx.InboxSize(key) > 0 {
		return Working, nil
	}
	subtasks, err := tx.Subtasks(key)
	if err != nil {
		return "", err
	}
	if len(subtasks) > 0 {
		return AwaitingChildren, nil
	}
	return Done, nil
}

func parkedState(turn *store.Turn) State {
	inToolCall := turn.Calls[0].ID != ""
	hasDeadline := func(call store.Call) bool { return !call.Wait.Until.IsZero() }
	switch {
	case !inToolCall && turn.Run.Member != "":
		return AwaitingTeam
	case !inToolCall:
		return AwaitingAnswer
	case slices.ContainsFunc(turn.Calls, hasDeadline):
		return AwaitingApproval
	default:
		return AwaitingChildren
	}
}
