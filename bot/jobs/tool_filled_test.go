package jobs

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"roost/config"
)

// tryFilled calls the tool as a small model does: each argument that is not among the fields gets the filler.
func (r rig) tryFilled(filler, fields string) string {
	r.Helper()
	var schema struct {
		Properties map[string]struct{ Description string }
	}
	insist(r.T, json.Unmarshal(r.Tool().Schema(), &schema))
	arguments := map[string]any{}
	for name, property := range schema.Properties {
		arguments[name] = json.RawMessage(filler)
		if filler == "description" {
			arguments[name] = property.Description
		}
	}
	arguments["action"], arguments["text"] = "add", "Take the pizza out"
	insist(r.T, json.Unmarshal([]byte("{"+fields+"}"), &arguments))
	encoded, err := json.Marshal(arguments)
	insist(r.T, err)
	return r.run(string(encoded))
}

// run takes a call through all of the tool's own checks.
func (r rig) run(arguments string) string {
	r.Helper()
	accepted, err := r.Tool().Accept(arguments)
	insist(r.T, err)
	var args cronArgs
	if err := json.Unmarshal([]byte(accepted), &args); err != nil {
		return err.Error()
	}
	if _, err := args.change(); err != nil {
		return err.Error()
	}
	result := r.callCron(message("ben", config.Member, directChat("2")), args)
	return result.Text + result.Refusal
}

const pizzaAt0020 = "to this chat, active. Next: Sat 2000-01-01 00:20 UTC."

func TestArgumentsThatAreOnlyFilledInAreLeftOut(t *testing.T) {
	withRig(t, "cron: {maxPerPerson: 100}", func(r rig) {
		for _, filler := range []string{`""`, `" "`, `null`, `0`, `"0"`, `false`, `[]`, `{}`, `"none"`, `"N/A"`, `"null"`, `"string"`, "description"} {
			if answer := r.tryFilled(filler, `"at": "20m from now"`); !strings.Contains(answer, pizzaAt0020) || !strings.Contains(answer, "Take the pizza out") {
				r.Errorf("filled with %s: %s", filler, answer)
			}
		}
	})
}

func TestArgumentsThatSayOneThingTwiceAreTaken(t *testing.T) {
	const weekdays, daily = "Next: Mon 2000-01-03 07:00 UTC, Tue 2000-01-04 07:00 UTC", "Next: Sat 2000-01-01 07:00 UTC, Sun 2000-01-02 07:00 UTC"
	withRig(t, "cron: {maxPerPerson: 100}", func(r rig) {
		for _, c := range [][2]string{
			{`"at": "20m", "every": "once", "schedule": "once"`, pizzaAt0020},
			{`"at": "20m", "every": "0m", "schedule": "in 20 minutes"`, pizzaAt0020},
			{`"at": "in 20m", "every": "20m from now"`, pizzaAt0020},
			{`"schedule": "20m from now"`, pizzaAt0020},
			{`"at": "20m", "id": "1", "to": "user", "timezone": "user's timezone", "activeHours": "all day"`, pizzaAt0020},
			{`"at": "20m", "id": "1", "to": "myself", "prompt": "Remind me to take the pizza out"`, pizzaAt0020},
			{`"at": "20m", "action": "", "prompt": "take the pizza out."`, pizzaAt0020},
			{`"at": "20m", "action": "set", "text": "none", "prompt": "Look up the weather"`, `"Look up the weather"`},
			{`"schedule": "tomorrow 9am"`, "Next: Sun 2000-01-02 09:00 UTC."},
			{`"at": "07:00", "schedule": "0 7 * * 1-5"`, weekdays},
			{`"at": "7am", "every": "weekday", "schedule": "0 7 * * 1-5"`, weekdays},
			{`"every": "0 7 * * 1-5", "schedule": "0 7 * * 1-5"`, weekdays},
			{`"at": "07:00", "every": "1d", "schedule": "0 7 * * *", "activeHours": "00:00-00:00"`, daily},
			{`"at": "07:00", "every": "1d", "schedule": "daily"`, daily},
			{`"at": "07:00", "every": "daily", "schedule": "07:00"`, daily},
			{`"at": "Monday 07:00", "every": "Monday", "schedule": "0 7 * * 1"`, "Next: Mon 2000-01-03 07:00 UTC, Mon 2000-01-10 07:00 UTC"},
			{`"every": "2h", "schedule": "0 */2 * * *"`, "Next: Sat 2000-01-01 02:00 UTC, Sat 2000-01-01 04:00 UTC"},
		} {
			if answer := r.tryFilled(`""`, c[0]); !strings.Contains(answer, c[1]) {
				r.Errorf("%s gave %q, want %q", c[0], answer, c[1])
			}
		}
	})
}

// A small model cannot apply a rule, but it can copy a call.
func TestArgumentsThatDisagreeAreAnsweredWithCallsThatWork(t *testing.T) {
	withRig(t, "cron: {maxPerPerson: 100}", func(r rig) {
		for fields, choices := range map[string]int{
			`"at": "20m from now", "every": "2h", "schedule": "0 7 * * 1-5", "activeHours": "08:00-22:00"`:                       3,
			`"at": "2000-03-05 09:00", "schedule": "0 9 5 3 *"`:                                                                  2,
			`"at": "20m", "watch": "https://example.com"`:                                                                        1,
			`"at": "18:00", "schedule": "0 7 * * *"`:                                                                             2,
			`"at": "tomorrow 09:00", "schedule": "0 9 * * *"`:                                                                    2,
			`"at": "Tuesday 07:00", "schedule": "0 7 * * 1"`:                                                                     2,
			`"at": "07:00", "every": "1d", "schedule": "0 7 * * 1"`:                                                              3,
			`"every": "Monday", "schedule": "0 7 * * 2"`:                                                                         1,
			`"at": "20m", "schedule": "soon"`:                                                                                    1,
			`"at": "20m", "prompt": "Order another"`:                                                                             2,
			`"at": "20m", "watch": "https://example.com", "check": "echo pizza"`:                                                 1,
			`"at": "20m", "every": "2h", "schedule": "0 7 * * 1-5", "prompt": "Order another", "watch": "URL", "check": "false"`: 2,
		} {
			answer := r.tryFilled(`""`, fields)
			calls := regexp.MustCompile(`(?m): (\{"action":"add".*\})$`).FindAllStringSubmatch(answer, -1)
			if strings.HasPrefix(answer, "Saved") || len(calls) < choices {
				r.Errorf("%s gave %q, want %d calls to choose from", fields, answer, choices)
			}
			for _, call := range calls {
				if second := r.run(call[1]); !strings.HasPrefix(second, "Saved") {
					r.Errorf("%s suggested %s, which gave %q", fields, call[1], second)
				}
			}
		}
	})
}
