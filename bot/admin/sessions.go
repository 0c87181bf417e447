package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/config"
	"roost/store"
)

// defaultLimit is how many rows a listing has unless asked for more.
const defaultLimit = 50

// SessionState is what a session is doing.
type SessionState string

const (
	Done             SessionState = "done"
	Working          SessionState = "working"
	AwaitingChildren SessionState = "waiting for sub-agents"
	AwaitingTeam     SessionState = "waiting for its team"
	AwaitingAnswer   SessionState = "waiting for an answer"
	AwaitingApproval SessionState = "waiting for approval"
)

// SessionInfo is a session and what it is doing.
type SessionInfo struct {
	store.Session
	Agent config.AgentID `json:"agent"`
	State SessionState   `json:"state"`
}

// DescribeSession says what a session is doing.
func DescribeSession(tx *store.Tx, key store.SessionKey) (SessionInfo, error) {
	session, err := tx.Session(key)
	info := SessionInfo{Session: session, Agent: key.Agent(), State: Done}
	errands, unread := tx.Errands(key)
	turn, unopened := tx.OpenTurn(key, nil)
	parked := turn != nil && turn.Parked()
	switch {
	case !parked && tx.InboxSize(key) > 0:
		info.State = Working
	case parked && turn.Calls[0].ID == "" && turn.Run.Member != "":
		info.State = AwaitingTeam
	case parked && turn.Calls[0].ID == "":
		info.State = AwaitingAnswer
	case parked && slices.ContainsFunc(turn.Calls, func(c store.Call) bool { return !c.Wait.Until.IsZero() }):
		info.State = AwaitingApproval
	case parked || len(errands) > 0:
		info.State = AwaitingChildren
	}
	return info, errors.Join(err, unread, unopened)
}

// SessionQuery selects sessions.
type SessionQuery struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Limit int            `json:"limit,omitempty"`
}

// Sessions lists conversations by key, and then the sessions of tasks.
func (g *Service) Sessions(_ context.Context, q SessionQuery) ([]SessionInfo, error) {
	var prefix store.SessionKey
	if q.Agent != "" {
		prefix = store.SessionOf(q.Agent)
	}
	return store.Read(g.Store, func(tx *store.Tx) ([]SessionInfo, error) {
		sessions, err := tx.Sessions(string(prefix), cmp.Or(q.Limit, defaultLimit))
		infos := make([]SessionInfo, len(sessions))
		for i := 0; i < len(sessions) && err == nil; i++ {
			infos[i], err = DescribeSession(tx, sessions[i].Key)
		}
		return infos, err
	})
}

type SessionRef struct {
	Key store.SessionKey `json:"key"`
	// Whole includes the messages that the model no longer sees.
	Whole bool `json:"whole,omitempty"`
}

// Transcript is a session with its messages.
type Transcript struct {
	SessionInfo
	Messages []store.Message `json:"messages"`
}

func (g *Service) Transcript(_ context.Context, ref SessionRef) (Transcript, error) {
	return store.Read(g.Store, func(tx *store.Tx) (t Transcript, err error) {
		if t.SessionInfo, err = g.existingSession(tx, ref.Key); err != nil {
			return t, err
		}
		from := t.Floor
		if ref.Whole {
			from = 0
		}
		t.Messages, err = tx.History(ref.Key, from)
		return t, err
	})
}

// DeleteSession erases a session's history, and what its tasks were told and answered.
func (g *Service) DeleteSession(_ context.Context, ref SessionRef) (SessionInfo, error) {
	// The search goes through every request that had help, so it must not hold up the writes.
	requests, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Seq, error) { return tx.Delegations(ref.Key) })
	if err != nil {
		return SessionInfo{}, err
	}
	return store.Write(g.Store, func(tx *store.Tx) (SessionInfo, error) {
		info, err := g.existingSession(tx, ref.Key)
		if err != nil {
			return info, err
		}
		if info.State != Done {
			return info, errors.New("the session is " + string(info.State) + ": let it finish, or /stop it first")
		}
		for _, request := range requests {
			err = errors.Join(err, tx.EraseTasks(request))
		}
		return info, errors.Join(err, tx.DeleteSession(ref.Key))
	})
}

func (g *Service) existingSession(tx *store.Tx, key store.SessionKey) (SessionInfo, error) {
	info, err := DescribeSession(tx, key)
	if err == nil && info.State == Done && info.Length == 0 && info.Updated.IsZero() {
		err = fmt.Errorf("there is no session %q; `roost sessions list` shows them", key)
	}
	return info, err
}
