package scheduler

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"roost/config"
	"roost/store"
)

// dueTimes is the oracle. It watches a wall clock, with no cron library and none of the scheduler's code.
// An hourly job (hour -1) is due whenever the minute hand is right; a daily one
// at the first look of each day at which the clock has reached its time.
func dueTimes(zone *time.Location, hour, minute int, from, to time.Time) (times []time.Time) {
	servedOn := ""
	for t := from.Add(-48 * time.Hour); !t.After(to); t = t.Add(15 * time.Minute) {
		wall := t.In(zone)
		due := wall.Minute() == minute
		if day := wall.Format(time.DateOnly); hour >= 0 {
			if due = day != servedOn && wall.Hour()*60+wall.Minute() >= hour*60+minute; due {
				servedOn = day
			}
		}
		if due && t.After(from) {
			times = append(times, t)
		}
	}
	return times
}

type outage struct{ from, until time.Time }

// fate is the oracle's too: a time in an outage runs only if it is the last there, and at most an hour old.
func fate(times []time.Time, i int, outages []outage) (outcome store.Outcome, late bool) {
	for _, o := range outages {
		if times[i].After(o.from) && times[i].Before(o.until) {
			if o.until.Sub(times[i]) > time.Hour || i+1 < len(times) && !times[i+1].After(o.until) {
				return store.Missed, false
			}
			return store.Answered, true
		}
	}
	return store.Answered, false
}

func TestAYearWithRestartsAccountsForEachDueTimeOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("a year of due times is not short")
	}
	from, to := utc("2027-01-01 00:00"), utc("2028-01-01 00:00")
	r := newRig(t, from)
	want := map[config.JobID][]time.Time{}
	for _, name := range []config.ZoneName{"America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "UTC"} {
		zone, err := time.LoadLocation(string(name))
		r.check(err)
		for _, at := range [][2]int{{-1, 0}, {0, 0}, {1, 30}, {1, 45}, {2, 0}, {2, 15}, {2, 30}, {9, 0}} {
			cron := fmt.Sprintf("%d %d * * *", at[1], at[0])
			if at[0] < 0 {
				cron = "0 * * * *"
			}
			id := config.JobID(cron + " " + string(name))
			r.add(id, config.Schedule{Cron: config.CronExpression(cron), Zone: name})
			want[id] = dueTimes(zone, at[0], at[1], from, to)
		}
	}

	var outages []outage
	random := rand.New(rand.NewPCG(5, 2027))
	upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	for r.clock.Before(to.AddDate(0, 0, -7)) {
		r.runFor(upTo(24 * time.Hour))
		down := r.clock
		r.restartAfter(upTo([]time.Duration{time.Second, 2 * time.Hour, 2 * time.Hour, 72 * time.Hour}[random.IntN(4)]))
		outages = append(outages, outage{down, r.clock})
	}
	r.runUntil(to)

	tally := map[string]int{}
	for id, times := range want {
		entries := r.entries(id)
		for i, due := range times {
			outcome, late := fate(times, i, outages)
			if i >= len(entries) || !entries[i].Due.Equal(due) || entries[i].Outcome != outcome || entries[i].Late != late || entries[i].More != 0 {
				t.Fatalf("%s: %s should be %s (late: %t), but the log goes on %+v", id, due, outcome, late, entries[min(i, len(entries)):min(i+2, len(entries))])
			}
			tally[fmt.Sprint(outcome, " late=", late)]++
		}
		if len(entries) != len(times) {
			t.Errorf("%s: %d entries for %d due times", id, len(entries), len(times))
		}
	}
	if t.Log(len(outages), "restarts:", tally); len(tally) != 3 {
		t.Error("the seed does not bring about all three fates")
	}
}

// These zones also change at midnight, by two hours, and for Ramadan.
func TestEveryTimeOfDayMatchesTheOracleWhereClocksAreOdd(t *testing.T) {
	if testing.Short() {
		t.Skip("trying every time of day is not short")
	}
	from, to := utc("2028-01-01 00:00"), utc("2029-01-02 00:00")
	for _, name := range []config.ZoneName{"America/Havana", "Antarctica/Troll", "Africa/Casablanca", "Pacific/Chatham", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(string(name))
		if err != nil {
			t.Fatal(err)
		}
		for _, hour := range []int{-1, 0, 1, 2, 3} {
			for _, minute := range []int{0, 45} {
				cron := fmt.Sprintf("%d %d * * *", minute, hour)
				if hour < 0 {
					cron = fmt.Sprintf("%d * * * *", minute)
				}
				job := &store.ScheduledJob{}
				job.Schedule = config.Schedule{Cron: config.CronExpression(cron), Zone: name}
				want := dueTimes(zone, hour, minute, from, to)
				if err := reschedule(job, from); err != nil || !slices.EqualFunc(Upcoming(job, len(want)), want, time.Time.Equal) {
					t.Errorf("%q in %s differs from the oracle (%v)", cron, name, err)
				}
			}
		}
	}
}
