package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"roost/config"
	"roost/store"
)

var noon = utc("2027-06-01 12:00")

func every(d time.Duration) config.Schedule { return config.Schedule{Every: config.Duration(d)} }

func (r *rig) expect(id config.JobID, want string) {
	r.Helper()
	var words []string
	for _, e := range r.entries(id) {
		word := e.Due.UTC().Format("15:04")
		if e.Outcome != store.Answered && e.Outcome != "" {
			word += "/" + string(e.Outcome)
		}
		if e.Late {
			word += "/late"
		}
		if e.More > 0 {
			word += fmt.Sprint("+", e.More)
		}
		words = append(words, word)
	}
	if got := strings.Join(words, " "); got != want {
		r.Errorf("%s: got %q, want %q", id, got, want)
	}
}

func TestAOneShotJobRunsHoweverLateAndIsLaterDeleted(t *testing.T) {
	r := newRig(t, noon)
	r.add("once", config.Schedule{At: "2027-06-01 09:00", Zone: "America/New_York"})
	r.add("filed", config.Schedule{At: "2020-01-01T08:00:00Z"}, func(j *store.ScheduledJob) { j.Source = store.FromConfig })
	r.restartAfter(72 * time.Hour)
	r.runFor(24 * time.Hour)
	r.expect("once", "13:00/late")
	r.runFor(keepFinished)
	r.expect("once", "")
	r.expect("filed", "08:00/late")
}

func TestARestoredJobRunsNoTimeTwiceAndLosesNoReminder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, time.Now())
		r.add("done", config.Schedule{At: "2000-01-01T00:30:00Z"})
		r.add("owed", config.Schedule{At: "2000-01-01T02:00:00Z"})
		r.add("hourly", config.Schedule{Cron: "0 * * * *", Zone: "UTC"})
		r.runFor(90 * time.Minute)
		removed, err := store.Write(r.store, func(tx *store.Tx) ([]*store.ScheduledJob, error) {
			jobs, err := tx.Jobs(store.AllJobs, -1, nil)
			for _, job := range jobs {
				err = errors.Join(err, r.Remove(tx, job))
			}
			return jobs, err
		})
		r.check(err)
		r.restartAfter(time.Hour)
		time.Sleep(time.Until(r.clock)) // for the transactions' clock
		for _, job := range removed {
			r.check(r.store.Update(func(tx *store.Tx) error { return r.Restore(tx, *job) }))
		}
		r.runFor(time.Hour)
		r.expect("done", "")
		r.expect("owed", "02:00/late")
		r.expect("hourly", "03:00")
	})
}

func TestAJobOverlapsItselfOnlyIfItAsksTo(t *testing.T) {
	r := newRig(t, noon)
	r.slow = true
	r.add("patient", every(time.Minute))
	r.add("eager", every(time.Minute), func(j *store.ScheduledJob) { j.Overlap = true })
	r.runFor(4 * time.Minute)
	r.expect("patient", "12:01 12:02/skipped+2")
	r.expect("eager", "12:01 12:02 12:03 12:04")
}

func TestActiveHoursHoldEvenForCatchingUp(t *testing.T) {
	r := newRig(t, noon)
	var hours config.Hours
	r.check(hours.UnmarshalText([]byte("22:00-01:00")))
	r.add("cron", config.Schedule{Cron: "30 * * * *", Hours: hours})
	r.add("interval", config.Schedule{Every: config.Duration(100 * time.Minute), Hours: hours})
	r.runFor(12 * time.Hour)
	r.restartAfter(70 * time.Minute)
	r.runFor(21 * time.Hour)
	r.expect("cron", "22:30 23:30 00:30/missed")
	r.expect("interval", "22:00 23:40 22:00")
}

func TestALongOutageLeavesAShortLog(t *testing.T) {
	r := newRig(t, noon)
	r.add("often", every(time.Second))
	r.restartAfter(time.Hour)
	r.runFor(0)
	if entries := r.entries("often"); len(entries) != maxListed+2 || len(entries)+entries[0].More != 3600 {
		t.Errorf("%d entries, of which the first is %+v", len(entries), entries[0])
	}
	r.restartAfter(50 * 365 * 24 * time.Hour)
	r.runFor(0)
	if entries := r.entries("often"); !entries[len(entries)-1].Due.Equal(r.clock) {
		t.Errorf("it has only come to %s", entries[len(entries)-1].Due)
	}
}

func TestAClockThatIsSetBackRepeatsNothingAndStrandsNothing(t *testing.T) {
	r := newRig(t, noon)
	r.add("daily", config.Schedule{Cron: "0 13 * * *"})
	r.runFor(50 * time.Hour)
	const three = "13:00 13:00 13:00"
	for _, wrong := range []time.Time{r.clock.Add(-5 * time.Hour), r.clock.Add(-26*time.Hour + 90*time.Minute), time.Unix(0, 0)} {
		right := r.clock
		r.clock = wrong
		r.runFor(time.Minute)
		r.clock = right
		r.runFor(0)
		r.expect("daily", three)
	}

	right := r.clock
	r.clock = r.clock.AddDate(0, 0, 3)
	r.runFor(0)
	r.clock = right
	r.runFor(24 * time.Hour)
	if entries := r.entries("daily"); !entries[len(entries)-1].Due.Equal(utc("2027-06-04 13:00")) {
		t.Errorf("after the clock was put right: %+v", entries)
	}
}

func TestTheTimerFiresOnTimeAndNoticesASuspend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var suspended, looks atomic.Int64
		r := newRig(t, time.Now())
		r.now = func() time.Time { looks.Add(1); return time.Now().Add(time.Duration(suspended.Load())) }
		ctx, stop := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer stop()
		go r.Run(ctx)
		pass := func(d time.Duration) { time.Sleep(d); synctest.Wait() }

		pass(0)
		looks.Store(0)
		if pass(time.Hour); looks.Load() != 0 {
			t.Error("it woke with no jobs")
		}
		r.clock = time.Now()
		r.add("job", every(3*time.Hour+time.Second), func(j *store.ScheduledJob) { j.Overlap = true })
		r.store.Signal(store.JobsChanged).Raise()
		pass(3*time.Hour + time.Second - 1)
		r.expect("job", "")
		pass(1)
		r.expect("job", "04:00")
		suspended.Store(int64(3*time.Hour + 30*time.Minute))
		pass(longestSleep)
		r.expect("job", "04:00 07:00/late")
	})
}
