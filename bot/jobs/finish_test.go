package jobs

import (
	"strings"
	"testing"
	"time"

	"roost/agents"
	"roost/config"
	"roost/store"
)

func failure() agents.Prepared {
	return agents.Prepared{Outcome: store.Failed, Text: "The model is down.\npartial output"}
}

func answer(text string) agents.Prepared { return agents.Prepared{Outcome: store.Answered, Text: text} }

// benInPrivate is a creator whose access is checked before each run.
func benInPrivate() store.Creator {
	creator := ben()
	creator.Identity.User = "2"
	creator.In = directChat("2")
	return creator
}

func (r rig) addOneShot(id config.JobID) {
	r.Helper()
	_, err := r.Add(r.T.Context(), Change{ID: id, At: new(config.Moment("1m")), Prompt: new("remind")})
	insist(r.T, err)
}

func TestRetriesBackOffAndAOneShotJobSaysWhenItGivesUp(t *testing.T) {
	withRig(t, "", func(r rig) {
		r.addOneShot("tea")
		r.wait(time.Minute)
		for _, want := range []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute} {
			session := r.onlyRun().Session
			r.finish(failure())
			if retry := r.onlyRun(); time.Until(retry.HoldUntil) != want || retry.Session == session {
				r.Fatalf("want a retry after %s in a fresh session, got %+v", want, retry)
			}
			r.wait(want)
		}
		r.finish(failure())
		r.expectSent(directChat("1"), "failed: The model is down.\n\nI will try again", "It will not be repeated")
		if runs := r.queued(); len(runs) > 0 {
			r.Errorf("it goes on: %+v", runs)
		}
	})
}

func TestTheCreatorHearsOnceOfFailuresAndOnceOfRecovery(t *testing.T) {
	withRig(t, "cron: {retries: 0}", func(r rig) {
		family := group("telegram", "-5", "")
		r.put("news", benInPrivate(), family)
		for _, end := range []agents.Prepared{failure(), failure(), answer("rain"), answer("**NO_REPLY**"), answer("sun")} {
			r.wait(time.Hour)
			r.finish(end)
		}
		r.expectSent(directChat("2"), "This run will not be repeated", "works again")
		r.expectSent(family, "rain", "sun")
		r.expectSent(directChat("1"))
	})
}

func TestWhichFailuresAreRetried(t *testing.T) {
	for name, test := range map[string]struct {
		outcome store.Outcome
		step    store.Step
		took    time.Duration
		retries int
	}{
		"a model's failure":        {store.Failed, store.Step{Model: "a/b"}, 0, 1},
		"after a side effect":      {store.Failed, store.Step{Tool: "exec"}, 0, 0},
		"at a limit":               {store.Limited, store.Step{Model: "a/b"}, 0, 0},
		"just before the next run": {store.Failed, store.Step{Model: "a/b"}, time.Hour - 10*time.Second, 0},
	} {
		withRig(t, "", func(r rig) {
			r.put("news", benInPrivate(), directChat("2"))
			r.wait(time.Hour + test.took)
			r.finish(agents.Prepared{Outcome: test.outcome}, test.step)
			if retries := len(r.queued()); retries != test.retries {
				r.Errorf("%s: %d retries", name, retries)
			}
		})
	}
}

func TestUndeliveredOutputIsReportedOnceAndNotToTheBrokenChat(t *testing.T) {
	withRig(t, "", func(r rig) {
		r.put("news", benInPrivate(), directChat("2"))
		for _, problem := range []string{"blocked", "blocked", ""} {
			r.wait(time.Hour)
			r.finish(answer("rain"))
			reply := r.expectSent(directChat("2"), "rain")[0]
			reply.Problem = problem
			ours, err := store.Write(r.store, func(tx *store.Tx) (bool, error) { return r.ReplyFinished(tx, reply) })
			if err != nil || !ours {
				r.Fatal(ours, err)
			}
		}
		r.expectSent(directChat("1"), "could not deliver")
		r.expectSent(directChat("2"), "reaches")
	})
}

func TestAOneShotJobThatAPauseHeldBackRunsOnceResumed(t *testing.T) {
	for _, resumedBeforeTheRunEnds := range []bool{false, true} {
		withRig(t, "", func(r rig) {
			ref := Ref{ID: "tea"}
			resume := func() {
				_, err := r.Resume(r.T.Context(), ref)
				insist(r.T, err)
			}
			r.addOneShot(ref.ID)
			r.wait(time.Minute)
			_, err := r.Pause(r.T.Context(), ref)
			insist(r.T, err)
			held := r.prepare()
			if resumedBeforeTheRunEnds {
				resume()
			}
			r.finish(held)
			resume()
			r.wait(0)
			if again := r.prepare(); held.Outcome != store.Stopped || again.Outcome != "" {
				r.Errorf("first %+v, then %+v", held, again)
			}
		})
	}
}

func TestAJobIsPausedWhenItsCreatorLosesAccess(t *testing.T) {
	withRig(t, "", func(r rig) {
		r.put("news", benInPrivate(), directChat("2"))
		r.wait(time.Hour)
		if prepared := r.prepare(); prepared.Outcome != "" {
			r.Fatalf("with access: %+v", prepared)
		}
		r.current.Set(parseConfig(r.T, strings.Replace(baseConfig, "ben: {", "ben: {role: guest, ", 1)))
		r.finish(r.prepare())
		r.expectSent(directChat("1"), "is paused, because its creator has lost access")
		if _, err := r.Resume(r.T.Context(), Ref{ID: "news"}); err == nil || r.show("news").State != Paused {
			r.Errorf("it was resumed: %v", err)
		}
	})
}

func TestAnEditReachesAWaitingRetryButNotARunThatHasBegun(t *testing.T) {
	withRig(t, "", func(r rig) {
		reword := func(prompt string) store.Item {
			_, err := r.Edit(r.T.Context(), Change{ID: "news", Prompt: &prompt})
			insist(r.T, err)
			return r.onlyRun()
		}
		r.put("news", benInPrivate(), directChat("2"))
		r.wait(time.Hour)
		r.finish(failure())
		if retry := reword("second"); retry.Text != "second" || retry.HoldUntil.After(time.Now()) {
			r.Errorf("the retry is %+v", retry)
		}
		if begun := reword("third"); begun.Text != "second" {
			r.Errorf("the run that had begun is %+v", begun)
		}
	})
}
