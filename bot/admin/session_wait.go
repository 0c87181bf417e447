package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Vigil asks to wait for a session, by default for a minute.
type Vigil struct {
	Key     store.SessionKey `json:"key"`
	Timeout config.Duration  `json:"timeout,omitempty"`
}

// Awaited is a session when a wait for it ended.
type Awaited struct {
	SessionInfo
	// Finished is false if the time ran out first.
	Finished bool `json:"finished"`
	// Answer is the agent's last message, once it has finished.
	Answer string `json:"answer,omitempty"`
}

// Wait returns once a session has nothing left to do: no turn, no queue, no sub-agent
// in the foreground or the background, and no result of one that it has yet to read.
func (g *Service) Wait(ctx context.Context, v Vigil) (Awaited, error) {
	timeout := time.After(cmp.Or(v.Timeout.Std(), time.Minute))
	for {
		changed := g.Store.Changed.Next()
		state, err := store.Read(g.Store, func(tx *store.Tx) (Awaited, error) { return g.awaited(tx, v.Key) })
		if state.Finished || err != nil {
			return state, err
		}
		if g.Activity.Idle() {
			return state, invalid.Errorf("the session is %s, and will not go on until the gateway runs: start it with `roost run`", state.State)
		}
		select {
		case <-changed:
		case <-timeout:
			return state, nil
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

func (g *Service) awaited(tx *store.Tx, key store.SessionKey) (Awaited, error) {
	info, err := g.existingSession(tx, key)
	state := Awaited{SessionInfo: info, Finished: info.State == Done}
	if !state.Finished || info.Length == 0 {
		return state, err
	}
	last, unread := tx.History(key, info.Length-1)
	if len(last) > 0 && last[0].Speaker == store.Assistant {
		state.Answer = last[0].Text
	}
	return state, errors.Join(err, unread)
}
