package admin

import (
	"cmp"
	"context"
	"time"

	"roost/bot/admin/sessions"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// WaitRequest asks to wait for a session, by default for a minute.
type WaitRequest struct {
	Key     store.SessionKey `json:"key"`
	Timeout config.Duration  `json:"timeout,omitempty"`
}

// WaitResult is a session when a wait for it ended.
type WaitResult struct {
	sessions.Info
	// Finished is false if the wait timed out.
	Finished bool `json:"finished"`
	// Answer is the agent's last message, once it has finished.
	Answer string `json:"answer,omitempty"`
}

// Wait returns once a session has nothing left to do: no turn, no queue, no sub-agent
// in the foreground or the background, and no unread result of a sub-agent.
func (s Sessions) Wait(ctx context.Context, request WaitRequest) (WaitResult, error) {
	timeout := time.After(cmp.Or(request.Timeout.Std(), time.Minute))
	for {
		changed := s.Store.Changed.Next()
		result, err := store.Read(s.Store, request.check)
		if err != nil || result.Finished {
			return result, err
		}
		if s.Activity.Idle() {
			return result, invalid.Errorf("the session is %s, and will not go on until the gateway runs: start it with `roost run`", result.State)
		}
		select {
		case <-changed:
		case <-timeout:
			return result, nil
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}

func (r WaitRequest) check(tx *store.Tx) (WaitResult, error) {
	info, err := existingSession(tx, r.Key)
	if err != nil {
		return WaitResult{}, err
	}
	result := WaitResult{Info: info, Finished: info.State == sessions.Done}
	if !result.Finished || info.Length == 0 {
		return result, nil
	}
	last, err := tx.History(r.Key, info.Length-1)
	if err != nil {
		return WaitResult{}, err
	}
	if len(last) > 0 && last[0].Speaker == store.Assistant {
		result.Answer = last[0].Text
	}
	return result, nil
}
