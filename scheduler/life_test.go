package scheduler

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
	"roost/store/storetest"
)

// The jobs of a life: one of each kind.
const (
	repeating   config.JobID = "repeating"
	overlapping config.JobID = "overlapping"
	once        config.JobID = "once"
	configured  config.JobID = "configured"
)

func lifeJobs() []config.JobID { return []config.JobID{repeating, overlapping, once, configured} }

// attempt is one try at one due time of a job.
type attempt struct {
	job   config.JobID
	due   int64
	retry int
}

// life puts jobs through random events, playing the operator and the agents, and keeps its own account of what should be.
type life struct {
	*testing.T
	random    *rand.Rand
	store     *store.Store
	scheduler *Scheduler
	stop      context.CancelFunc
	policy    config.Cron
	seen      map[string]int

	begun    map[store.Seq]bool
	held     map[store.Seq]bool // the runs that found their job paused as they began
	attempts map[attempt]bool
	failing  map[config.JobID]bool
	// owed is the time of the one-shot job, until a run for that time has ended for good.
	owed time.Time
}

func TestAJobsLifeKeepsItsInvariants(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := &life{
					T: t, random: rand.New(rand.NewPCG(seed, 13)), store: storetest.Open(t), seen: seen,
					policy: config.Cron{Retries: 2, RetryAfter: config.Duration(5 * time.Second)},
					begun:  map[store.Seq]bool{}, held: map[store.Seq]bool{}, attempts: map[attempt]bool{}, failing: map[config.JobID]bool{},
				}
				l.start()
				defer func() { l.stop(); synctest.Wait() }()
				events := []func(config.JobID){
					l.edit, l.edit, l.pause, l.resume, l.resume, l.runNow, l.wait, l.wait, l.restartOrRemove, l.work, l.work, l.work, l.work, l.work, l.work,
				}
				for range 500 {
					pick(l, events...)(pick(l, append(lifeJobs(), once)...))
					synctest.Wait()
					l.checkInvariants()
				}
			})
		})
	}
	for _, want := range []string{"retry", "recovered", "gave up", "held one-shot", "held, then resumed", "edit with a waiting run", "refused"} {
		if seen[want] == 0 {
			t.Errorf("no seed brings about %q; they do bring about %v", want, seen)
		}
	}
}

func pick[T any](l *life, choices ...T) T { return choices[l.random.IntN(len(choices))] }

func (l *life) seconds(most int) time.Duration {
	return time.Duration(1+l.random.IntN(most)) * time.Second
}

func (l *life) start() {
	ctx, stop := context.WithCancel(l.Context())
	l.stop = stop
	l.scheduler = New(l.store, plainExecutor{l.begun}, slog.New(slog.DiscardHandler))
	go l.scheduler.Run(ctx)
}

// state reads a job, or nil, and its items in the inboxes.
func (l *life) state(id config.JobID) (job *store.ScheduledJob, items []store.Item) {
	err := l.store.View(func(tx *store.Tx) error {
		var err error
		if job, err = tx.Job(id); err != nil {
			return err
		}
		items, err = tx.OpenItems()
		return err
	})
	if err != nil {
		l.Fatal(err)
	}
	items = slices.DeleteFunc(items, func(item store.Item) bool { return item.Origin.Job != id })
	return job, items
}

// update commits a transition even if it refuses, as the cron tool does. It passes over a job that does not exist.
func (l *life) update(id config.JobID, transition func(*store.Tx, *store.ScheduledJob) error) {
	err := l.store.Update(func(tx *store.Tx) error {
		job, err := tx.Job(id)
		if err != nil || job == nil {
			return err
		}
		err = transition(tx, job)
		if invalid.Is(err) {
			l.seen["refused"]++
			return nil
		}
		return err
	})
	if err != nil {
		l.Fatal(err)
	}
}

// edit adds a job, or rewords it and perhaps reschedules it.
func (l *life) edit(id config.JobID) {
	before, items := l.state(id)
	terms := store.JobTerms{ID: id, Source: store.FromCommand, Created: time.Now()}
	terms.CatchUp = config.Duration(2 * time.Minute)
	terms.Overlap = id == overlapping
	if before != nil {
		terms = before.JobTerms
	}
	terms.Prompt = fmt.Sprint("prompt ", l.random.Int())
	rescheduled := before == nil || l.random.IntN(3) == 0 || Finished(before) && len(items) == 0
	if rescheduled && id == once {
		l.owed = time.Now().Add(l.seconds(20))
		terms.At = config.Moment(l.owed.Format(time.RFC3339))
	} else if rescheduled {
		terms.Every = config.Duration(30*time.Second + l.seconds(200))
	}
	if slices.ContainsFunc(items, func(item store.Item) bool { return !l.begun[item.ID] }) {
		l.seen["edit with a waiting run"]++
	}
	disabled := l.random.IntN(4) == 0
	err := l.store.Update(func(tx *store.Tx) error {
		job, err := tx.Job(id)
		switch {
		case err != nil:
		case id == configured:
			terms.Source = store.FromConfig
			_, err = l.scheduler.Sync(tx, []ConfigJob{{JobTerms: terms, Disabled: disabled}})
		case job == nil:
			_, err = l.scheduler.Add(tx, terms)
		default:
			err = l.scheduler.Change(tx, job, terms)
		}
		return err
	})
	if err != nil {
		l.Fatal(err)
	}
	after, _ := l.state(id)
	if !rescheduled && before.Paused == after.Paused && !after.Next.Equal(before.Next) {
		l.Fatalf("rewording %s moved it from %s to %s", id, before.Next, after.Next)
	}
	if id == configured && disabled != (after.Paused == disabledInConfig) {
		l.Fatalf("disabled is %t, but the job's pause is %q", disabled, after.Paused)
	}
}

func (l *life) pause(id config.JobID) {
	l.update(id, func(tx *store.Tx, job *store.ScheduledJob) error { return l.scheduler.Pause(tx, job, "asked") })
}

func (l *life) resume(id config.JobID) {
	before, _ := l.state(id)
	l.update(id, l.scheduler.Resume)
	synctest.Wait()
	after, _ := l.state(id)
	if before == nil {
		return
	}
	if (after.Paused != "") != (before.Paused == disabledInConfig) {
		l.Fatalf("resuming %s from %q left it at %q", id, before.Paused, after.Paused)
	}
	if id != once && before.Next.Before(time.Now()) && after.Logged != before.Logged {
		l.Fatalf("%s made up for a time that fell in its pause", id)
	}
}

func (l *life) runNow(id config.JobID) { l.update(id, l.scheduler.RunNow) }

func (l *life) wait(id config.JobID) {
	before, _ := l.state(id)
	time.Sleep(l.seconds(40))
	synctest.Wait()
	after, _ := l.state(id)
	if before != nil && before.Paused != "" && after.Logged != before.Logged {
		l.Fatalf("%s fell due while it was paused", id)
	}
}

func (l *life) restartOrRemove(id config.JobID) {
	if l.random.IntN(3) > 0 {
		l.stop()
		synctest.Wait()
		time.Sleep(l.seconds(600))
		l.start()
		return
	}
	l.update(id, l.scheduler.Remove)
	delete(l.failing, id)
	maps.DeleteFunc(l.attempts, func(a attempt, _ bool) bool { return a.job == id })
	if id == once {
		l.owed = time.Time{}
	}
}

// work begins one of a job's runs, or ends one that has begun. Other events can come between the two.
func (l *life) work(id config.JobID) {
	job, items := l.state(id)
	items = slices.DeleteFunc(items, func(item store.Item) bool { return item.HoldUntil.After(time.Now()) })
	if len(items) == 0 {
		return
	}
	item := pick(l, items...)
	if !l.begun[item.ID] {
		l.begun[item.ID] = true
		l.held[item.ID] = job.Paused != "" && !item.Firing.Manual
		return
	}
	end := Ending{Item: item, Outcome: pick(l, store.Answered, store.Failed, store.Failed, store.Limited), Repeatable: l.random.IntN(4) > 0}
	if l.held[item.ID] {
		end = Ending{Item: item, Outcome: store.Stopped, HeldByPause: true}
	}
	var news News
	var retried bool
	l.update(id, func(tx *store.Tx, job *store.ScheduledJob) error {
		var err error
		if news, err = l.scheduler.EndRun(tx, job, end, l.policy); err != nil {
			return err
		}
		retried = slices.ContainsFunc(job.Open, func(run store.OpenRun) bool {
			return run.Due.Equal(item.Firing.Due) && run.Manual == item.Firing.Manual && run.Retry == item.Firing.Retry+1
		})
		return tx.Retire(item.Session, item)
	})
	if end.HeldByPause {
		l.noteHeld(job, item)
	} else {
		l.checkEnding(id, end, news, retried)
	}
}

func (l *life) noteHeld(job *store.ScheduledJob, item store.Item) {
	if job.ID != once {
		return
	}
	l.seen["held one-shot"]++
	if job.Paused == "" {
		l.seen["held, then resumed"]++
	}
	// The time is claimed anew, so its retries are counted anew.
	if item.Firing.Retry > 0 {
		maps.DeleteFunc(l.attempts, func(a attempt, _ bool) bool { return a.job == once })
	}
}

func (l *life) checkEnding(id config.JobID, end Ending, news News, retried bool) {
	firing := end.Item.Firing
	if this := (attempt{id, firing.Due.Unix(), firing.Retry}); !firing.Manual {
		if l.attempts[this] {
			l.Fatalf("%+v ran twice", this)
		}
		l.attempts[this] = true
	}
	if retried {
		l.seen["retry"]++
		if !firing.Manual && (end.Outcome != store.Failed || !end.Repeatable || firing.Retry >= l.policy.Retries) {
			l.Fatalf("%s was retried after %+v, at retry %d", id, end, firing.Retry)
		}
	}
	if id == once && !firing.Manual && !retried && firing.Due.Equal(l.owed) {
		l.owed = time.Time{}
	}

	failed := end.Outcome != store.Answered
	switch news {
	case Recovered:
		l.seen["recovered"]++
	case GaveUp:
		l.seen["gave up"]++
	default:
	}
	rightNews := (news != NoNews) == (failed != l.failing[id]) && (news == Recovered) == (!failed && l.failing[id])
	if news == GaveUp {
		rightNews = id == once && failed
	}
	if !rightNews {
		l.Fatalf("%s: news %d after %s, with failing %t", id, news, end.Outcome, l.failing[id])
	}
	l.failing[id] = failed
}

func (l *life) checkInvariants() {
	for _, id := range lifeJobs() {
		job, items := l.state(id)
		if job == nil {
			if len(items) > 0 {
				l.Fatalf("the removed job %s has left runs behind: %+v", id, items)
			}
			continue
		}
		if problem := l.problemWith(job, items); problem != "" {
			l.Fatalf("at %s, %s %s:\n%+v", time.Now(), id, problem, job)
		}
	}
}

func (l *life) problemWith(job *store.ScheduledJob, items []store.Item) string {
	for _, item := range items {
		if !slices.ContainsFunc(job.Open, func(run store.OpenRun) bool { return run.Run == item.ID }) {
			return "has a queued run that it does not know of"
		}
		if !l.begun[item.ID] && item.Text != job.Prompt {
			return "has a waiting run with outdated terms"
		}
	}
	owedRunIsOpen := slices.ContainsFunc(items, func(item store.Item) bool { return !item.Firing.Manual && item.Firing.Due.Equal(l.owed) })
	switch {
	case len(job.Open) != len(items):
		return "has an open run that is in no inbox"
	case job.Failing != l.failing[job.ID]:
		return "is wrong about failing"
	case job.Paused == "" && !job.Next.IsZero() && !job.Next.After(time.Now()):
		return "is overdue"
	case job.ID != once && job.Next.IsZero():
		return "will never run again"
	case job.ID != once && !job.Overlap && len(items) > 1:
		return "overlaps itself"
	case job.Expires.IsZero() == Finished(job):
		return "should expire if, and only if, it is finished"
	case job.ID == once && !l.owed.IsZero() && !job.Next.Equal(l.owed) && !owedRunIsOpen:
		return "has lost its time, " + l.owed.String()
	default:
		return ""
	}
}
