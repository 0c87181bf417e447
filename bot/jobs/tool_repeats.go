package jobs

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"roost/config"
	"roost/internal/spoken"
)

// Small models fill in every argument of the cron tool. This file drops those that add nothing to the others.

// withoutRepeats leaves out what only states a default or repeats another argument,
// and moves a time that is in the wrong argument. It keeps whatever could change the meaning.
func (args cronArgs) withoutRepeats() cronArgs {
	if isOneOf(args.Zone, "local", "local time", "default", "auto", "user", "user's timezone") { // the person's zone, and not the machine's
		args.Zone = ""
	}
	if args.verb() == "add" && isOneOf(args.Hours, "all day", "always", "any", "24/7", "00:00-00:00", "00:00-23:59", "00:00-24:00") {
		args.Hours = ""
	}
	if args.Text != "" && onlyReminds(args.Prompt, args.Text) {
		args.Prompt = ""
	}
	if saysOnce(args.Every) || !isInterval(args.Every) && sameDelay(args.Every, args.At) {
		args.Every = ""
	}
	if saysOnce(args.Schedule) || sameTime(args.Schedule, args.At) {
		args.Schedule = ""
	}
	switch {
	case isCron(args.Every) && (args.Schedule == "" || args.Schedule == args.Every):
		args.Every, args.Schedule = "", args.Every
	case saysHowOften(args.Schedule) && (args.Every == "" || sameInterval(args.Every, args.Schedule)):
		args.Every, args.Schedule = args.Schedule, ""
	case args.At == "" && saysWhen(args.Schedule):
		args.At, args.Schedule = args.Schedule, ""
	}
	if runs := sampleRuns(args.Schedule); runs != nil && runsAt(runs, args.At) && runsEvery(runs, args.Every) {
		args.At, args.Every = "", ""
	}
	return args
}

func isOneOf(text string, words ...string) bool {
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(text)))
}

// onlyReminds reports a prompt that asks for no more than a text's being sent.
func onlyReminds(prompt, text string) bool {
	prompt = strings.ToLower(strings.Trim(prompt, " .!"))
	text = strings.ToLower(strings.Trim(text, " .!"))
	return prompt == text || strings.HasPrefix(prompt, "remind") && strings.HasSuffix(prompt, text)
}

func saysOnce(text string) bool {
	repetition, ok := spoken.Every(text)
	return ok && repetition.Interval == 0 || isOneOf(text, "once", "one time", "one-time", "never", "no", "no repeat")
}

func isCron(text string) bool {
	_, err := config.CronExpression(text).Parse()
	return err == nil
}

func isInterval(text string) bool {
	_, ok := spoken.Every(text)
	return ok
}

// saysHowOften reports words such as "daily" and "every 2h". A bare "2h" might as well mean once.
func saysHowOften(text string) bool {
	lower := strings.ToLower(text)
	return isInterval(text) && !isCron(text) && (strings.Contains(lower, "every") || strings.HasSuffix(lower, "ly"))
}

// saysWhen reports words such as "in 2h" and "tomorrow 9am". A bare "2h" or "9am" might as well repeat.
func saysWhen(text string) bool {
	_, isDelay := spoken.Delay(text)
	_, isTime := spoken.At(text, sampleStart())
	return isDelay && !isInterval(text) || isTime && !recurs(text)
}

// recurs reports a time that comes again, such as "09:00" or "Monday 09:00".
func recurs(at string) bool {
	first, ok := spoken.At(at, sampleStart())
	second, _ := spoken.At(at, first)
	return ok && second.After(first) && !strings.Contains(strings.ToLower(at), "tomorrow") && !strings.Contains(strings.ToLower(at), "next")
}

func sameDelay(a, b string) bool {
	first, isDelay := spoken.Delay(a)
	second, _ := spoken.Delay(b)
	return isDelay && first == second
}

func sameTime(a, b string) bool {
	first, isTime := spoken.At(a, sampleStart())
	second, _ := spoken.At(b, sampleStart())
	return sameDelay(a, b) || isTime && first.Equal(second) && recurs(a) == recurs(b)
}

func sameInterval(a, b string) bool {
	first, ok := spoken.Every(a)
	second, _ := spoken.Every(b)
	return ok && first == second
}

// sampleStart stands in for the present, where only the pattern of some times matters.
func sampleStart() time.Time { return time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC) }

// sampleRuns lists enough runs of a cron expression to show its pattern, or none if it is no such expression.
func sampleRuns(expression string) []time.Time {
	const enough = 32
	spec, err := config.CronExpression(expression).Parse()
	if err != nil {
		return nil
	}
	var runs []time.Time
	for next := spec.Next(sampleStart()); !next.IsZero() && len(runs) < enough; next = spec.Next(next) {
		runs = append(runs, next)
	}
	return runs
}

// runsAt reports that at is empty, or names a time of day or of the week that is among the runs.
func runsAt(runs []time.Time, at string) bool {
	return at == "" || recurs(at) && slices.ContainsFunc(runs, func(run time.Time) bool {
		next, _ := spoken.At(at, run.Add(-time.Minute))
		return next.Equal(run)
	})
}

// runsEvery reports that every is empty, or says how the runs are spaced.
func runsEvery(runs []time.Time, every string) bool {
	if every == "" {
		return true
	}
	timeOfDay := strconv.Itoa(runs[0].Minute()) + " " + strconv.Itoa(runs[0].Hour())
	if days, named := spoken.Days(every); named {
		return slices.EqualFunc(runs, sampleRuns(timeOfDay+" * * "+days), time.Time.Equal)
	}
	repetition, ok := spoken.Every(every)
	if !ok || !strings.HasPrefix(strings.ToLower(runs[0].Weekday().String()), repetition.On) {
		return false
	}
	for i := 1; i < len(runs); i++ {
		if runs[i].Sub(runs[i-1]) != repetition.Interval {
			return false
		}
	}
	return true
}
