package admin

import (
	"cmp"
	"context"

	"roost/bot/access"
	"roost/bot/admin/sessions"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Sessions is the conversations and their histories.
type Sessions struct {
	Store    *store.Store
	Current  *access.Current
	Activity Activity
}

// SessionQuery selects sessions.
type SessionQuery struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Limit int            `json:"limit,omitempty"`
}

// List returns conversations by key, and then the sessions of tasks.
func (s Sessions) List(_ context.Context, q SessionQuery) ([]sessions.Info, error) {
	var prefix store.SessionKey
	if q.Agent != "" {
		prefix = store.SessionOf(q.Agent)
	}
	return store.Read(s.Store, func(tx *store.Tx) ([]sessions.Info, error) {
		found, err := tx.Sessions(string(prefix), cmp.Or(q.Limit, defaultLimit))
		if err != nil {
			return nil, err
		}
		infos := make([]sessions.Info, len(found))
		for i, session := range found {
			if infos[i], err = sessions.Describe(tx, session.Key); err != nil {
				return nil, err
			}
		}
		return infos, nil
	})
}

// SessionRef names a session.
type SessionRef struct {
	Key store.SessionKey `json:"key"`
	// Whole includes the messages that the model no longer sees.
	Whole bool `json:"whole,omitempty"`
}

// Transcript is a session with its messages.
type Transcript struct {
	sessions.Info
	Messages []store.Message `json:"messages"`
}

// Transcript reads a session's history.
func (s Sessions) Transcript(_ context.Context, ref SessionRef) (Transcript, error) {
	return store.Read(s.Store, func(tx *store.Tx) (Transcript, error) {
		info, err := existingSession(tx, ref.Key)
		if err != nil {
			return Transcript{}, err
		}
		from := info.Floor
		if ref.Whole {
			from = 0
		}
		messages, err := tx.History(ref.Key, from)
		return Transcript{Info: info, Messages: messages}, err
	})
}

// Delete erases a session's history, and what its tasks were told and answered.
func (s Sessions) Delete(_ context.Context, ref SessionRef) (sessions.Info, error) {
	// The search may be long, so it must not hold up the writes.
	requests, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Seq, error) { return tx.Delegations(ref.Key) })
	if err != nil {
		return sessions.Info{}, err
	}
	return store.Write(s.Store, func(tx *store.Tx) (sessions.Info, error) {
		info, err := existingSession(tx, ref.Key)
		if err != nil {
			return sessions.Info{}, err
		}
		if info.State != sessions.Done {
			return sessions.Info{}, invalid.Errorf("the session is %s: let it finish, or /stop it first", info.State)
		}
		for _, request := range requests {
			if err := tx.EraseTasks(request); err != nil {
				return sessions.Info{}, err
			}
		}
		return info, tx.DeleteSession(ref.Key)
	})
}

func existingSession(tx *store.Tx, key store.SessionKey) (sessions.Info, error) {
	info, err := sessions.Describe(tx, key)
	if err != nil {
		return sessions.Info{}, err
	}
	if info.State == sessions.Done && info.Length == 0 && info.Updated.IsZero() {
		return sessions.Info{}, invalid.Errorf("there is no session %q; `roost sessions list` shows them", key)
	}
	return info, nil
}
