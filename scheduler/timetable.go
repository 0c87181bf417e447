package scheduler

import (
	"sort"
	"time"

	"github.com/robfig/cron/v3"

	"roost/config"
	"roost/store"
)

// timetable is a schedule that is ready to be asked.
type timetable struct {
	config.Schedule
	zone *time.Location
	spec *cron.SpecSchedule
}

// zones spares each job of a batch from loading its own.
type zones map[config.ZoneName]*time.Location

func (z zones) timetable(s config.Schedule) (t timetable, err error) {
	if z[s.Zone] == nil {
		zone, err := s.Zone.Load()
		if err != nil {
			return t, err
		}
		z[s.Zone] = zone.Location()
	}
	t = timetable{Schedule: s, zone: z[s.Zone]}
	if s.Cron != "" {
		t.spec, err = s.Cron.Parse()
	}
	return t, err
}

// Plan sets the first due time of a job whose schedule is new. That of a one-shot job may have passed.
func Plan(job *store.ScheduledJob, now time.Time) error {
	t, err := zones{}.timetable(job.Schedule)
	if err != nil {
		return err
	}
	job.Next, job.Expires = t.after(now.Truncate(time.Millisecond)), time.Time{}
	if job.At != "" {
		job.Next, err = job.At.In(t.zone)
	}
	return err
}

// Upcoming lists up to n of a job's next due times, in its zone.
func Upcoming(job *store.ScheduledJob, n int) []time.Time {
	times := []time.Time{}
	t, err := zones{}.timetable(job.Schedule)
	for due := job.Next; err == nil && !due.IsZero() && len(times) < n; due = t.after(due) {
		times = append(times, due.In(t.zone))
	}
	return times
}

// after is the due time that follows last, or zero if there is none.
func (t timetable) after(last time.Time) time.Time {
	switch {
	case t.Every != 0:
		// An interval that ends outside the active hours is stretched to their start.
		due := last.Add(t.Every.Std())
		for !t.active(due) {
			due = due.Truncate(time.Minute).Add(time.Minute)
		}
		return due
	case t.spec != nil:
		due := t.matchAfter(last)
		for !due.IsZero() && !t.active(due) {
			due = t.matchAfter(due)
		}
		return due
	}
	return time.Time{}
}

func (t timetable) active(at time.Time) bool { return t.Hours.Contain(at.In(t.zone)) }

// matchAfter finds the expression's next time. The library goes wrong when the clocks
// change, so it is only ever asked about a zone with one offset.
//
// A job for every hour follows the clock wherever that goes. Any other has fixed times:
// one that the clock skips is due as it jumps, and one that it repeats only the first time.
func (t timetable) matchAfter(last time.Time) time.Time {
	const everyHour = 1<<24 - 1
	fixed := t.spec.Hour&everyHour != everyHour
	for offset := t.offset(last); ; {
		due := t.spec.Next(last.In(time.FixedZone("", int(offset.Seconds()))))
		switch {
		case due.IsZero():
			return time.Time{}
		case t.offset(due) != offset:
			change := t.changeBetween(last, due, offset)
			if gap := t.offset(change) - offset; fixed && due.Before(change.Add(gap)) {
				return change
			}
			last, offset = change.Add(-time.Second), t.offset(change)
		case fixed && t.repeated(due):
			last = due
		default:
			return due
		}
	}
}

func (t timetable) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// changeBetween finds the second at which the zone leaves an offset.
func (t timetable) changeBetween(from, to time.Time, offset time.Duration) time.Time {
	second := func(i int) time.Time { return time.Unix(from.Unix()+1+int64(i), 0) }
	return second(sort.Search(int(to.Unix()-from.Unix()), func(i int) bool { return t.offset(second(i)) != offset }))
}

// repeated reports that the clock has shown this time before.
func (t timetable) repeated(at time.Time) bool {
	earlier := t.offset(at.Add(-24 * time.Hour))
	setBack := earlier - t.offset(at)
	return setBack > 0 && t.offset(at.Add(-setBack)) == earlier
}
