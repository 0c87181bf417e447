package agents_test

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/store"
	"roost/store/kv"
	"roost/store/kv/bolt"
	"roost/store/storetest"
)

const stoppedNote = "assistant: (Stopped on request, before answering.)"

// hookedDB calls a hook, once, before its next read transaction.
type hookedDB struct {
	*bolt.DB
	beforeRead atomic.Pointer[func()]
}

func (db *hookedDB) BeginRead() (kv.Tx, error) {
	if hook := db.beforeRead.Swap(nil); hook != nil {
		(*hook)()
	}
	return db.DB.BeginRead()
}

func openHooked(t *testing.T) (*store.Store, *hookedDB) {
	t.Helper()
	file, err := bolt.Open(filepath.Join(t.TempDir(), "roost.db"), bolt.Options{NoSync: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	db := &hookedDB{DB: file}
	s, err := store.New(db, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s, db
}

// duringFirstCall runs act while the model works on its first request.
func duringFirstCall(r *agentstest.Rig, act func()) {
	var once sync.Once
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		once.Do(act)
		return obey(request)
	})
}

func TestAStopThatInterruptsItsOwnWakeUpStrandsNothing(t *testing.T) {
	s, db := openHooked(t)
	r := agentstest.New(t, s, "")
	r.Model.Script(obey)
	r.Say("ann", "one")
	r.Say("bob", "two")

	// The stop's wake-up has been used for this very call of Advance by the time that the stop interrupts it.
	stop := func() {
		r.Stop(sentBy("ann"))
		r.TakeWakeUps()
	}
	db.beforeRead.Store(&stop)
	r.Run()
	r.ExpectReplies("re bob (bob): two")
}

func TestAStopBeforeAnyReadOfATurnLeavesOneOutcomeAndASoundHistory(t *testing.T) {
	for n := 1; ; n++ {
		s, db := openHooked(t)
		ran := 0
		r := agentstest.New(t, s, "", tool("act", tools.External, func(*tools.Caller) tools.Result {
			ran++
			return tools.Textf("acted")
		}))
		r.Model.Script(obey)
		id := r.Say("ann", "use act")

		var stopped []string
		reads := 0
		var hook func()
		hook = func() {
			reads++
			if reads < n {
				db.beforeRead.Store(&hook)
				return
			}
			stopped = r.Stop(sentBy("ann"))
		}
		db.beforeRead.Store(&hook)
		r.Run()
		db.beforeRead.Store(nil)
		if len(stopped) == 0 {
			if n < 5 {
				t.Fatalf("the turn had only %d reads", n-1)
			}
			r.ExpectReplies("re acted")
			return
		}

		run := agentstest.Read(r, func(tx *store.Tx) (store.Run, error) {
			run, _, err := tx.Run(id)
			return run, err
		})
		if history := r.History(); run.Outcome != store.Stopped || ran > 1 || history[len(history)-1] != stoppedNote {
			t.Errorf("read %d: outcome %q, %d runs of the tool, history %q", n, run.Outcome, ran, history)
		}
		// The model refuses a history in which a call lacks its result.
		r.Say("bob", "next")
		r.Run()
		r.ExpectReplies("re bob (bob): next")
	}
}

func TestAStopEndsTheRunningTurnAndNotAMessageThatCameLater(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	duringFirstCall(r, func() {
		r.Say("bob", "two")
		expect(t, "stopped", r.Stop(ifBegun), "one")
	})
	r.Say("ann", "one")
	r.Run()
	r.ExpectReplies("re bob (bob): two")
	expect(t, "history", r.History(), "user: ann (ann): one", stoppedNote, "user: bob (bob): two", "assistant: re bob (bob): two")
}

func TestMessagesThatWaitedForTheLastTurnBeginTogether(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	duringFirstCall(r, func() {
		r.Say("bob", "two")
		r.Say("cat", "three")
	})
	r.Say("ann", "one")
	if err := r.Advance(t.Context(), agentstest.Session); err != nil {
		t.Fatal(err)
	}
	r.Say("dan", "four")
	expect(t, "stopped", r.Stop(ifBegun), "two", "three")
}

func TestADebouncedMessageHasNotBegun(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	held := agentstest.Message("ann", "one")
	held.HoldUntil = time.Now().Add(time.Hour)
	r.Enqueue(held)
	expect(t, "stopped", r.Stop(ifBegun))
}

func TestStoppingAQueuedMessageLeavesTheRunningTurnAndItsHistoryAlone(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	duringFirstCall(r, func() {
		r.Say("bob", "two")
		expect(t, "stopped", r.Stop(sentBy("bob")), "two")
	})
	r.Say("ann", "one")
	r.Run()
	r.ExpectReplies("re ann (ann): one")
	expect(t, "history", r.History(), "user: ann (ann): one", "assistant: re ann (ann): one")
	if calls := len(r.Model.Requests()); calls != 1 {
		t.Errorf("the model was called %d times", calls)
	}
}

func TestStoppingOneMessageOfABatchLeavesTheOtherAnswered(t *testing.T) {
	for stopper, want := range map[store.Sender]string{"ann": "re bob (bob): two", "bob": "re ann (ann): one"} {
		r := agentstest.New(t, storetest.Open(t), "")
		duringFirstCall(r, func() { r.Stop(sentBy(stopper)) })
		r.Say("ann", "one")
		r.Say("bob", "two")
		r.Run()
		r.ExpectReplies(want)
	}
}

func TestAStopWhileAToolRunsDropsItsCommit(t *testing.T) {
	var r *agentstest.Rig
	r = agentstest.New(t, storetest.Open(t), "", tool("post", tools.Stored, func(c *tools.Caller) tools.Result {
		r.Stop(ifBegun)
		return posting(c)
	}))
	r.Model.Script(obey)
	r.Say("ann", "use post")
	r.Run()
	r.ExpectReplies()
	expect(t, "history", r.History(), "user: ann (ann): use post", "assistant: ", "tool: Not run: the turn ended first.", stoppedNote)
}

func TestDiscardKeepsAMessageOutOfTheHistory(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Say("ann", "a secret")
	r.Update(func(tx *store.Tx) error {
		_, err := r.Runner.Discard(tx, agentstest.Session, ifBegun)
		return err
	})
	r.Run()
	r.ExpectReplies()
	expect(t, "history", r.History())
}
