package scheduler

import (
	"testing"
	"time"

	"roost/config"
	"roost/store"
)

func FuzzAnAcceptedScheduleMovesForwardWithinItsHours(f *testing.F) {
	f.Add("*/15 1-3 * 3,10 0", "01:00-03:30", "", uint8(1), uint32(0))
	f.Add("0 0 29 2 *", "", "", uint8(2), uint32(90_000_000))
	f.Add("@daily", "22:00-06:00", "", uint8(3), uint32(7))
	f.Add("", "", "2027-03-28 01:30", uint8(1), uint32(0))
	zones := []config.ZoneName{"UTC", "Europe/Lisbon", "Australia/Lord_Howe", "America/Santiago"}
	f.Fuzz(func(t *testing.T, expression, hours, at string, zone uint8, seconds uint32) {
		job := &store.ScheduledJob{}
		job.Schedule = config.Schedule{Cron: config.CronExpression(expression), At: config.Moment(at), Zone: zones[int(zone)%len(zones)]}
		if job.Hours.UnmarshalText([]byte(hours)) != nil || job.Schedule.Check() != nil {
			return
		}
		last := time.Unix(1_800_000_000+int64(seconds/4), 0)
		err := reschedule(job, last)
		times := Upcoming(job, 5)
		if at != "" {
			if err == nil && len(times) != 1 {
				t.Errorf("%q is due at %v", at, times)
			}
			return
		}
		if err != nil || len(times) != 5 {
			t.Fatalf("%s is due at %v: %v", job.Schedule, times, err)
		}
		for _, due := range times {
			if !due.After(last) || !job.Hours.Contain(due) {
				t.Errorf("%s is due at %s, after %s", job.Schedule, due, last)
			}
			last = due
		}
	})
}
