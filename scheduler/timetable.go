package scheduler

import (
	"sort"
	"time"

	"github.com/robfig/cron/v3"

	"roost/config"
	"roost/store"
)

// timetable is a schedule with its zone loaded and its cron expression parsed.
type timetable struct {
	config.Schedule
	zone *time.Location
	spec *cron.SpecSchedule
}

// zones caches loaded zones, so that the jobs of one batch do not each load their own.
type zones map[config.ZoneName]*time.Location

func (z zones) timetable(s config.Schedule) (timetable, error) {
	if z[s.Zone] == nil {
		zone, err := s.Zone.Load()
		if err != nil {
			return timetable{}, err
		}
		z[s.Zone] = zone.Location()
	}
	if s.Cron == "" {
		return timetable{Schedule: s, zone: z[s.Zone]}, nil
	}
	spec, err := s.Cron.Parse()
	if err != nil {
		return timetable{}, err
	}
	return timetable{Schedule: s, zone: z[s.Zone], spec: spec}, nil
}

// Upcoming lists up to n of a job's next due times, in its zone. An unreadable schedule has none.
func Upcoming(job *store.ScheduledJob, n int) []time.Time {
	times := []time.Time{}
	t, err := zones{}.timetable(job.Schedule)
	if err != nil {
		return times
	}
	for due := job.Next; !due.IsZero() && len(times) < n; due = t.after(due) {
		times = append(times, due.In(t.zone))
	}
	return times
}

// first is the first due time of a schedule that starts now.
func (t timetable) first(now time.Time) (time.Time, error) {
	if t.At != "" {
		return t.At.In(t.zone)
	}
	return t.after(now.Truncate(time.Millisecond)), nil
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

// matchAfter finds the cron expression's next time. The library mishandles changes to and
// from daylight saving time, so it is only ever asked about a zone with a fixed offset.
//
// A job for every hour follows the clock wherever the clock goes. Any other job has fixed times:
// a time that the clock skips is due at the jump, and a time that the clock repeats is due only once.
func (t timetable) matchAfter(last time.Time) time.Time {
	const everyHour = 1<<24 - 1
	fixedTimes := t.spec.Hour&everyHour != everyHour
	offset := t.offset(last)
	for {
		due := t.spec.Next(last.In(time.FixedZone("", int(offset.Seconds()))))
		if due.IsZero() {
			return time.Time{}
		}
		if t.offset(due) != offset { // the clocks change before the match, so search again from the change
			change := t.changeBetween(last, due, offset)
			skipped := t.offset(change) - offset
			if fixedTimes && due.Before(change.Add(skipped)) {
				return change
			}
			last = change.Add(-time.Second)
			offset = t.offset(change)
			continue
		}
		if !fixedTimes || !t.repeated(due) {
			return due
		}
		last = due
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
