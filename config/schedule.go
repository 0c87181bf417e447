package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"roost/internal/invalid"
)

// Schedule says when a job is due. Exactly one of Cron, Every and At is set.
type Schedule struct {
	Cron  CronExpression `yaml:"schedule" json:"schedule,omitempty"`
	Every Duration       `yaml:"every" json:"every,omitempty" positive:""`
	At    Moment         `yaml:"at" json:"at,omitempty"`
	Zone  ZoneName       `yaml:"timezone" json:"timezone,omitempty"`
	Hours Hours          `yaml:"activeHours" json:"activeHours,omitzero"`
}

func (s Schedule) String() string {
	text := string(s.Cron)
	switch {
	case s.At != "":
		text = "once"
	case s.Every != 0:
		text = "every " + s.Every.String()
	}
	if s.Hours != (Hours{}) {
		text += " within " + s.Hours.String()
	}
	return text
}

// Check refuses a schedule that is malformed or can never fire.
func (s Schedule) Check() error {
	if _, err := s.Zone.Load(); err != nil {
		return keyError{"timezone", err}
	}
	switch {
	case countTrue(s.Cron != "", s.Every != 0, s.At != "") != 1:
		return invalid.Errorf("a job needs exactly one of schedule, every and at")
	case s.Every != 0 && s.Every.Std() < time.Second:
		return keyError{"every", invalid.Errorf("must be at least 1s")}
	case s.At != "" && s.Hours != Hours{}:
		return keyError{"activeHours", invalid.Errorf("is only for jobs that repeat")}
	case s.At != "":
		_, err := s.At.In(time.UTC)
		return inKey("at", err)
	case s.Cron != "":
		return inKey("schedule", s.checkCron())
	}
	return nil
}

func (s Schedule) checkCron() error {
	spec, err := s.Cron.Parse()
	if err != nil {
		return err
	}
	// The library looks five years ahead, which from here takes in a 29 February.
	if spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return invalid.Errorf("%q can never fire: no date and time fits it", s.Cron)
	}
	for minute := range minutesPerDay {
		if spec.Hour>>(minute/60)&1 == 1 && spec.Minute>>(minute%60)&1 == 1 && s.Hours.cover(minute) {
			return nil
		}
	}
	return invalid.Errorf("%q can never fire within activeHours %s", s.Cron, s.Hours)
}

func countTrue(conditions ...bool) int {
	n := 0
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// CronExpression has five fields, or is a name like @daily.
type CronExpression string

// Parse reads the expression. The result follows the zone of the time that it is asked about.
func (e CronExpression) Parse() (*cron.SpecSchedule, error) {
	if strings.Contains(string(e), "TZ=") { // the library panics on some of these
		return nil, invalid.Errorf("%q names a zone: use timezone for that", e)
	}
	parsed, err := cron.ParseStandard(strings.TrimSpace(string(e)))
	if err != nil {
		return nil, invalid.Errorf(`%q is not a cron expression (%w): write minute, hour, day, month and weekday (0-6), like "0 7 * * 1-5"`, e, err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, invalid.Errorf("%q is an interval: use every for that", e)
	}
	return spec, nil
}

// Moment is a date and time, in the job's zone unless it states an offset.
type Moment string

// In reads the moment.
func (m Moment) In(zone *time.Location) (time.Time, error) {
	text := strings.Replace(strings.TrimSpace(string(m)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.Unix() > 0 {
			// For a time that the clock skips, the library may pick the hour before.
			written, _ := time.Parse(layout, text)
			shown, _ := time.Parse(layout, t.Format(layout))
			return t.Add(max(0, written.Sub(shown).Truncate(time.Minute))), nil
		}
	}
	return time.Time{}, invalid.Errorf("%q is not a date and time: write it like 2027-03-01T09:00 or 2027-03-01T09:00:00Z", m)
}

// ZoneName is a Zone that has not been loaded. Stored jobs use it, since loading a zone for each job read would be slow.
type ZoneName string

// Name is how records refer to the zone.
func (z Zone) Name() ZoneName { return ZoneName(z.String()) }

// Load finds the zone.
func (n ZoneName) Load() (Zone, error) {
	var z Zone
	err := z.UnmarshalText([]byte(n))
	return z, err
}

// Or returns the zone, or fallback if none is named.
func (n ZoneName) Or(fallback Zone) Zone {
	if z, err := n.Load(); n != "" && err == nil {
		return z
	}
	return fallback
}

const minutesPerDay = 24 * 60

// Hours is a part of each day, written 08:00-22:00. It may span midnight, and leaves
// out its end. The zero value is the whole day.
type Hours struct{ from, until int } // minutes after midnight

func (h Hours) cover(minute int) bool {
	if h.from < h.until {
		return h.from <= minute && minute < h.until
	}
	return h.from <= minute || minute < h.until
}

// Contain reports whether t is within the hours, by the clock of its own zone.
func (h Hours) Contain(t time.Time) bool { return h.cover(t.Hour()*60 + t.Minute()) }

func (h Hours) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", h.from/60, h.from%60, h.until/60, h.until%60)
}

// MarshalText writes what UnmarshalText reads.
func (h Hours) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads FROM-UNTIL. Empty text is the whole day.
func (h *Hours) UnmarshalText(text []byte) error {
	var ends [2]int
	if len(text) > 0 {
		from, until, _ := strings.Cut(strings.ReplaceAll(string(text), "24:00", "00:00"), "-")
		for i, end := range []string{from, until} {
			clock, err := time.Parse("15:04", strings.TrimSpace(end))
			if err != nil {
				return invalid.Errorf("%q is not a range of hours: write it like 08:00-22:00", text)
			}
			ends[i] = clock.Hour()*60 + clock.Minute()
		}
	}
	*h = Hours{ends[0], ends[1]}
	return nil
}
