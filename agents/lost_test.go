package agents_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/store"
	"roost/store/storetest"
)

func spentToday(r *agentstest.Rig) store.Usage {
	return agentstest.Read(r, func(tx *store.Tx) (store.Usage, error) {
		return tx.SpentByAgent(store.DayOf(time.Now(), r.Config.Gateway.Timezone), "main")
	})
}

// dieInCall advances a session, and ends its process during the first model call that the replies do not answer.
// It returns what had been booked at that moment.
func dieInCall(t *testing.T, r *agentstest.Rig, replies ...modeltest.Reply) store.Usage {
	t.Helper()
	process, die := context.WithCancel(t.Context())
	defer die()
	booked := make(chan store.Usage, 1)
	r.Model.Script(func(modeltest.Request) modeltest.Reply {
		if len(replies) > 0 {
			reply := replies[0]
			replies = replies[1:]
			return reply
		}
		booked <- spentToday(r)
		die()
		return modeltest.Reply{Hold: t.Context().Done()}
	})
	if err := r.Advance(process, agentstest.Session); err != nil || process.Err() == nil {
		t.Fatalf("the turn did not come to its call: %v, %q", err, r.Replies())
	}
	r.Model.Script(obey)
	return <-booked
}

func TestACallThatACrashCutsOffIsBookedOnceAsAnEstimate(t *testing.T) {
	for failing := range 4 { // the commit that fails after the restart, if any
		s, faults := storetest.OpenFaulty(t)
		r := agentstest.New(t, s, "budget: {stepsPerTurn: 1}")
		id := r.Say("ann", "hello")
		dieInCall(t, r)
		r.Restart()
		faults.FailCommit(failing)
		r.Runner.SkipStartupGrace()
		r.Try()
		faults.FailCommit(0)
		r.ExpectReplies("re ann (ann): hello")

		spent, run := spentToday(r), runOf(r, id)
		if answered := len(r.Model.Requests()) - 1; spent.LostCalls != 1 || spent.Calls != answered+1 || !strings.HasPrefix(spent.String(), "about ") {
			t.Errorf("commit %d: %d calls were answered, and the day has %+v", failing, answered, spent)
		}
		if len(run.Lost) != 1 || run.Usage.LostCalls != 1 {
			t.Fatalf("commit %d: the run is %+v", failing, run)
		}
		if asked, booked := len(r.Model.Requests()[0].Body)/4, run.Lost[0].Usage.Input; booked < asked/2 || booked > 2*asked {
			t.Errorf("commit %d: the lost request had %d tokens, and the run is %+v", failing, asked, run)
		}
	}
}

func TestEachCallOfACrashLoopIsBooked(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	id := r.Say("ann", "hello")
	for crashes := range 5 {
		if booked := dieInCall(t, r); booked.LostCalls != crashes {
			t.Fatalf("after %d crashes the day has %+v", crashes, booked)
		}
		r.Restart()
		r.Runner.SkipStartupGrace()
	}
	r.Run()
	if spent, run := spentToday(r), runOf(r, id); spent.LostCalls != 5 || run.Usage != spent || run.Outcome != store.SetAside {
		t.Errorf("the day has %+v, and the run is %+v", spent, run)
	}
}

func TestACrashLoopEndsAtTheBudget(t *testing.T) {
	for _, budget := range []string{"tokensPerDay", "tokensPerTurn"} {
		r := agentstest.New(t, storetest.Open(t), fmt.Sprintf("budget: {%s: 500}", budget))
		r.Say("ann", "hello")
		dieInCall(t, r)
		r.Restart()
		r.Run()
		if replies := strings.Join(r.Replies(), " "); len(r.Model.Requests()) != 1 || !strings.Contains(replies, "budget limit") {
			t.Errorf("%s: %d calls, and the replies %q", budget, len(r.Model.Requests()), replies)
		}
	}
}

func TestAFinishedCallIsBookedBeforeTheNextBegins(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	id := r.Say("ann", "hello")
	booked := dieInCall(t, r, modeltest.Reply{Text: store.Silence}) // the model is then told that it must answer
	if booked.Calls != 1 || booked.Estimated {
		t.Errorf("during the second call the day has %+v", booked)
	}
	r.Restart()
	r.Run()
	if spent, run := spentToday(r), runOf(r, id); spent.Calls != 3 || spent.LostCalls != 1 || run.Usage != spent {
		t.Errorf("the day has %+v, and the run %+v", spent, run.Usage)
	}
}

func TestATurnThatWasCallingNoModelIsNotCharged(t *testing.T) {
	for name, before := range map[string]func(*agentstest.Rig, context.Context){
		"it was in a tool": func(r *agentstest.Rig, process context.Context) {
			r.Say("ann", "use act")
			_ = r.Advance(process, agentstest.Session)
		},
		"it waited for a slot": func(r *agentstest.Rig, _ context.Context) {
			r.Config.Gateway.MaxConcurrent = 1
			ahead := agentstest.Message("ben", "hello")
			ahead.Session, ahead.Agent = "expert/group", "expert"
			r.Enqueue(ahead)
			r.Say("ann", "hello")
		},
		"it was stopped cleanly": func(r *agentstest.Rig, _ context.Context) {
			r.Say("ann", "hello")
			dieInCall(t, r)
			r.Update((*store.Tx).Suspend)
		},
	} {
		process, die := context.WithCancel(t.Context())
		r := agentstest.New(t, storetest.Open(t), "", tool("act", tools.External, func(*tools.Caller) tools.Result {
			die()
			return tools.Textf("done")
		}))
		r.Model.Script(obey)
		before(r, process)
		r.Restart()
		r.Run()
		if spent := spentToday(r); spent.Calls == 0 || spent.LostCalls != 0 {
			t.Errorf("%s: the day has %+v", name, spent)
		}
	}
}

func TestACrashLoopAfterAnOutageEnds(t *testing.T) {
	for name, deadline := range map[string]time.Time{"a message": {}, "work with a deadline": time.Now().Add(time.Hour)} {
		r := agentstest.New(t, storetest.Open(t), "")
		item := agentstest.Message("ann", "hello")
		item.Deadline = deadline
		id := r.Enqueue(item)
		r.Model.Script(down)
		r.Run()
		r.Restart()
		editDelay(r, func(delay *store.Delay) { delay.Downtimes = nil })
		for range 5 {
			dieInCall(t, r)
			r.Restart()
			r.Runner.SkipStartupGrace()
		}
		r.Run()
		if spent, run := spentToday(r), runOf(r, id); spent.LostCalls != 5 || run.Outcome != store.SetAside {
			t.Errorf("%s: the day has %+v, and the run is %+v", name, spent, run)
		}
	}
}
