package agents_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/store"
	"roost/store/storetest"
)

const delayNotice = "My answer is delayed, because the model provider is not answering. " +
	"I will keep trying for a day, so there is no need to ask again; /stop cancels."

func down(modeltest.Request) modeltest.Reply {
	return modeltest.Reply{Status: http.StatusServiceUnavailable}
}

// advanceUntil runs the session as its alarms would, without their pauses.
func advanceUntil(t *testing.T, r *agentstest.Rig, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(20 * time.Second); !done(); {
		if err := r.Advance(t.Context(), agentstest.Session); err != nil || time.Now().After(limit) {
			t.Fatal("the session does not get there:", err)
		}
	}
}

func idle(r *agentstest.Rig) func() bool {
	return func() bool { return len(agentstest.Read(r, (*store.Tx).OpenItems)) == 0 }
}

// editDelay changes the record of the session's delayed turn.
func editDelay(r *agentstest.Rig, change func(*store.Delay)) {
	r.Update(func(tx *store.Tx) error {
		inbox, err := tx.Inbox(agentstest.Session)
		if err != nil {
			return err
		}
		turn, err := tx.OpenTurn(agentstest.Session, inbox)
		if err != nil {
			return err
		}
		change(turn.Delay)
		return tx.SaveTurn(turn)
	})
}

func TestAnOutageUsesUpNeitherStepsNorCrashes(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "budget: {stepsPerTurn: 2}")
	r.Model.Script(down)
	r.Say("ann", "first")
	r.Run()
	r.Say("ann", "second")
	for range 8 {
		r.Restart()
		asked := len(r.Model.Requests())
		advanceUntil(t, r, func() bool { return len(r.Model.Requests()) > asked })
	}
	r.Model.Script(obey)
	advanceUntil(t, r, idle(r))
	r.ExpectReplies(delayNotice, "re ann (ann): first", "re ann (ann): second")
}

func TestRetryAfterHoldsBackEveryChatThroughARestart(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}}
	})
	for chat := range 10 {
		item := agentstest.Message("ann", "hello")
		item.Session = store.SessionOf("main", fmt.Sprint(chat))
		r.Enqueue(item)
		r.Run()
		r.Restart()
		r.Run()
	}
	if asked, told := len(r.Model.Requests()), len(r.Replies()); asked != 2 || told != 10 {
		t.Errorf("%d requests for a model and its fallback, and %d notices for ten chats", asked, told)
	}
}

func TestADelayedTurnEndsAfterADayOrWhenStopped(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Model.Script(down)
	r.Say("ann", "stopped")
	r.Run()
	expect(t, "stopped", r.Stop(ifBegun), "stopped")
	r.Say("ann", "too late")
	r.Run()
	r.Replies()
	editDelay(r, func(delay *store.Delay) { delay.Since = delay.Since.Add(-24 * time.Hour) })
	advanceUntil(t, r, idle(r))
	if replies := r.Replies(); len(replies) != 1 || !strings.Contains(replies[0], "can't reach the model") {
		t.Errorf("the replies are %q", replies)
	}
}
