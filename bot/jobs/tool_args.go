package jobs

import (
	"fmt"
	"strings"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/internal/spoken"
)

// cronArgs is the cron tool's schema. A test tries every example that follows a "like".
type cronArgs struct {
	Action   string `json:"action" jsonschema:"add, list, edit, pause, resume, run or remove"`
	ID       string `json:"id,omitempty" jsonschema:"from list"`
	Text     string `json:"text,omitempty" jsonschema:"message to send as is; best for reminders"`
	Prompt   string `json:"prompt,omitempty" jsonschema:"or a task for you then, without this chat"`
	At       string `json:"at,omitempty" jsonschema:"one local time, like 20m from now, 18:00, tomorrow 09:00 or YYYY-MM-DD 09:00"`
	Every    string `json:"every,omitempty" jsonschema:"repeat, like 2h, 1d or other Tuesday; at sets the first run"`
	Schedule string `json:"schedule,omitempty" jsonschema:"repeat by cron, like 0 7 * * 1-5, 0 9 L * * (last day) or 0 9 * * 1#2 (2nd Monday)"`
	Zone     string `json:"timezone,omitempty" jsonschema:"only if asked"`
	Hours    string `json:"activeHours,omitempty" jsonschema:"only if asked, like 08:00-22:00"`
	Watch    string `json:"watch,omitempty" jsonschema:"URL; run only when that page changes"`
	Check    string `json:"check,omitempty" jsonschema:"shell command; run only when its output changes"`
	To       string `json:"to,omitempty" jsonschema:"another person's name"`
}

// defaultWatchInterval is how often a page is read if the model does not say.
const defaultWatchInterval = config.Duration(time.Hour)

// verb is the action, for which models also use other words.
func (args cronArgs) verb() string {
	switch verb := strings.ToLower(strings.TrimSpace(args.Action)); verb {
	case "create", "new", "set", "schedule", "remind", "reminder", "watch":
		return "add"
	case "":
		if args.ID == "" && args.Text+args.Prompt != "" {
			return "add"
		}
		return verb
	case "update", "change", "move", "reschedule":
		return "edit"
	case "delete", "cancel":
		return "remove"
	case "show", "get", "status":
		return "list"
	default:
		return verb
	}
}

// job is the id, without the marks that models copy with it.
func (args cronArgs) job() config.JobID { return config.JobID(strings.Trim(args.ID, "`# ")) }

// page is the address to watch, from which people leave out the scheme.
func (args cronArgs) page() config.PageURL {
	page := strings.TrimSpace(args.Watch)
	if page != "" && !strings.Contains(page, "://") {
		page = "https://" + page
	}
	return config.PageURL(page)
}

// change reads the arguments. If they disagree, its error has calls to choose from.
func (args cronArgs) change() (Change, error) {
	if verb := args.verb(); verb != "add" && verb != "edit" {
		return Change{ID: args.job()}, nil
	}
	args = args.withoutRepeats()
	change, err := args.read()
	if err != nil {
		return Change{}, invalid.Errorf("%w%s", err, args.choices())
	}
	return change, nil
}

func (args cronArgs) read() (Change, error) {
	change := Change{ID: args.job()}
	change.person = args.To
	change.Text = optional[string](args.Text)
	change.Check = optional[string](args.Check)
	change.Watch = optional[config.PageURL](string(args.page()))
	change.Prompt = optional[string](args.Prompt)
	if change.Text != nil && change.Prompt != nil {
		return Change{}, invalid.Errorf("give text for a message that is sent as is, or prompt for a task, but not both")
	}
	if change.Check != nil && change.Watch != nil {
		return Change{}, invalid.Errorf("give watch or check only to wait for a change, and never both")
	}
	change.Zone = optional[config.ZoneName](args.Zone)
	if err := args.setTimes(&change); err != nil {
		return Change{}, err
	}
	repeats := change.Cron != nil || change.Every != nil
	if args.verb() == "add" && change.Watch != nil && !repeats {
		if change.At != nil && change.Text != nil {
			return Change{}, invalid.Errorf("a reminder for one time takes no watch. To watch that page, also give every, like 1h")
		}
		change.Every = new(defaultWatchInterval)
		repeats = true
	}
	if args.Hours != "" && (repeats || change.At == nil) { // beside one exact time, hours say nothing
		change.Hours = new(config.Hours)
		if err := change.Hours.UnmarshalText([]byte(args.Hours)); err != nil {
			return Change{}, err
		}
	}
	return change, nil
}

// setTimes reads at, every and schedule.
func (args cronArgs) setTimes(change *Change) error {
	at, every, schedule := args.At, args.Every, args.Schedule
	if days, named := spoken.Days(every); named && schedule == "" {
		first, ok := spoken.At("today "+at, time.Time{}) // a second day is refused
		if !ok {
			return invalid.Errorf("also give at, with only the time of day, like 09:00")
		}
		at, every, schedule = "", "", fmt.Sprintf("%d %d * * %s", first.Minute(), first.Hour(), days)
	}
	if schedule != "" {
		change.Cron = new(config.CronExpression(schedule))
		if err := refuseCronTraps(*change.Cron); err != nil {
			return err
		}
	}
	if every != "" {
		repetition, ok := spoken.Every(every)
		if !ok || repetition.Interval == 0 {
			return invalid.Errorf(`every: %q is not an interval like 30m, 2h, 1d or 2w. For weekdays or months use schedule, like "0 9 * * 1-5" or "0 9 1 * *"`, every)
		}
		change.Every = new(config.Duration(repetition.Interval))
		if repetition.On != "" {
			var err error
			if at, err = onWeekday(at, repetition.On); err != nil {
				return err
			}
		}
	}
	if schedule != "" && (every != "" || at != "") {
		return invalid.Errorf("schedule cannot go with at or every. For one time give only at; for every other week give every 2w, and the first run in at")
	}
	change.At = optional[config.Moment](at)
	return nil
}

// onWeekday gives the first run of "every Tuesday" its weekday, unless it has a day already.
func onWeekday(at, weekday string) (string, error) {
	if at == "" {
		return "", invalid.Errorf("also give at, with the time of day, like 09:00")
	}
	if _, ok := spoken.At(weekday+" "+at, time.Time{}); ok {
		return weekday + " " + at, nil
	}
	first, err := config.Moment(at).In(time.UTC)
	if err == nil && !strings.HasPrefix(strings.ToLower(first.Weekday().String()), weekday) {
		return "", invalid.Errorf("at: %s is not on that weekday, but on a %s. Give only the time of day, like 09:00", at, first.Weekday())
	}
	return at, nil
}

// refuseCronTraps refuses the valid expressions that models write when they mean something else.
func refuseCronTraps(expression config.CronExpression) error {
	spec, err := expression.Parse()
	if err != nil {
		return invalid.Errorf("schedule: %w. For one time, use at", err)
	}
	if spec.EitherDay() {
		return invalid.Errorf(`schedule: %q would run on those dates and also on those weekdays. Put * for one of the two; a month's first Monday is "0 9 * * 1#1"`, expression)
	}
	fields := strings.Fields(string(expression))
	if first, _, stepped := strings.Cut(fields[len(fields)-1], "/"); stepped && !strings.ContainsAny(first, "*-") {
		return invalid.Errorf("schedule: %q steps through the days of each week. For every other week give every 2w, and the first run in at", expression)
	}
	return nil
}

// optional is nil for an argument that the model left out.
func optional[S ~string](text string) *S {
	if text == "" {
		return nil
	}
	return new(S(text))
}
