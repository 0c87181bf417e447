package config_test

import (
	"testing"
	"time"

	"roost/config"
)

func TestJobsAndHooksThatCannotRunAreRefused(t *testing.T) {
	job := func(keys string) string { return "cron: {jobs: {a: {" + keys + "}}}" }
	hook := func(keys string) string { return "hooks: {a: {secret: long-enough, " + keys + "}}" }
	for _, c := range []struct{ text, want string }{
		{job(`text: x, schedule: "0 0 30 2 *"`), `cron.jobs.a.schedule: "0 0 30 2 *" can never fire`},
		{job(`text: x, schedule: ", * * * *"`), "can never fire"},
		{job(`text: x, schedule: "0 3 * * *", activeHours: 08:00-22:00`), "never fire within activeHours"},
		{job(`text: x, schedule: "TZ=UTC"`), "use timezone"},
		{job(`text: x, schedule: "@every -5s"`), "use every"},
		{job(`text: x, schedule: "0 7 * * 8"`), `weekday: "8" is not from 0 to 7`},
		{job(`text: x, schedule: "0 7 * * 1#6"`), "a week from 1 to 5"},
		{job(`text: x, schedule: "0 7 * * 2", every: 2w`), "exactly one of schedule"},
		{job(`text: x, every: 2w, at: 2027-01-05T03:00, activeHours: 08:00-22:00`), "never fire within activeHours"},
		{job(`watch: example.com, every: 1h`), "cron.jobs.a.watch: give a full URL"},
		{job(`watch: "https://example.com", at: 2027-01-05T03:00`), "only for jobs that repeat"},
		{job(`watch: "https://example.com", check: date, every: 1h`), "not both"},
		{job(`text: x, schedule: "0 7 * *"`), "not a cron expression"},
		{job(`text: x, every: 10ms`), "cron.jobs.a.every: must be at least 1s"},
		{job(`text: x, every: 1h, activeHours: 8-22`), "like 08:00-22:00"},
		{job(`text: x, at: tomorrow`), "not a date and time"},
		{job(`text: x, at: 2027-02-30T09:00:00Z`), "not a date and time"},
		{job(`text: x, every: 1h, timezone: Lisbon`), "not a time zone"},
		{job(`text: x`), "exactly one of schedule"},
		{job(`text: x, prompt: y, every: 1h`), "exactly one of prompt and text"},
		{job(`text: x, every: 1h, agentId: mian`), `did you mean "main"`},
		{"agents: {entries: {a: {}, b: {}}}\n" + job(`text: x, every: 1h`), "cron.jobs.a.agentId: there is no default agent"},
		{"agents: {entries: {a: {}, b: {}}}\n" + hook(`prompt: x`), "hooks.a.agentId: there is no default agent"},
		{job(`prompt: x, every: 1h, model: nowhere/m`), `has no "nowhere"`},
		{job(`text: x, every: 1h, to: {channel: slack, peer: {kind: group, id: C1}}`), "cron.jobs.a.to: channels has no slack account"},
		{"cron: {jobs: {7: {text: x, every: 1h}}}", "put a letter"},
		{hook(`prompt: "{{title}}"`), "not a part of a request"},
		{hook(`prompt: "a {{body"`), "lacks its }}"},
		{hook(`prompt: "a {{header.authorization}}"`), "holds the secret"},
		{hook(`prompt: x, match: {body.a: []}`), "no request can match"},
		{"hooks: {a: {secret: short, prompt: x}}", "too easy to guess"},
		{"hooks: {a: {prompt: x}}", "needs a secret"},
	} {
		loaded, err := config.Load(homeWith(t, c.text, "ROOST_MODEL=ollama/qwen3"))
		if err == nil {
			err = loaded.Ready()
		}
		wantError(t, err, c.want)
	}
}

func TestAJobGetsItsDefaults(t *testing.T) {
	c, err := config.Load(homeWith(t, `
gateway: {timezone: Asia/Kolkata}
cron: {jobs: {leap: {schedule: "0 0 29 2 *", prompt: x, model: ollama/small}, past: {at: 2020-01-01T09:00:00Z, text: x}}}`, ""))
	must(t, err)
	job := c.Cron.Jobs["leap"]
	same(t, []string{string(job.Zone), job.CatchUp.String()}, []string{"Asia/Kolkata", "1h"})
	same(t, job.Enabled && c.Models.Providers["ollama"].BaseURL != "", true)
}

func TestAMomentThatTheClockSkipsIsNotEarly(t *testing.T) {
	for zone, c := range map[config.ZoneName][2]string{
		"America/New_York": {"2027-03-14 02:30", "03:30"},
		"Europe/Lisbon":    {"2027-03-28T01:30", "02:30"},
		"Asia/Kolkata":     {"2027-03-28T01:30:00.5Z", "07:00"},
	} {
		location := zone.Or(config.Zone{}).Location()
		at, err := config.Moment(c[0]).In(location)
		must(t, err)
		same(t, at.In(location).Format(time.TimeOnly), c[1]+":00")
	}
}
