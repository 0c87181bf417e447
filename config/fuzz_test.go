package config_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"roost/config"
)

func FuzzAConfigLoadsOrSaysWhereItIsWrong(f *testing.F) {
	example, err := os.ReadFile("testdata/roost.yaml")
	must(f, err)
	f.Add(example)
	f.Add([]byte("agents: {defaults: &d {model: a/b}, entries: {x: {<<: *d}, y: *d}}\npeople: {p: {ids: [\"slack:1\"]}}"))
	f.Add([]byte("cron: {jobs: {j: {every: 1h, text: \"${A:-b}\"}}}\nhooks: {h: {secret: abcdefghi, prompt: \"{{body}}\"}}"))
	home := homeWith(f, "", "")
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := config.Parse(home, text)
		if err != nil {
			if !strings.Contains(err.Error(), "roost.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		if len(c.Agents.Entries) == 0 {
			t.Error("it loaded with no agent")
		}
		for id := range c.Agents.Entries {
			if id == "" || strings.ContainsAny(string(id), `/\`) || id == ".." {
				t.Errorf("the agent %q cannot have a folder", id)
			}
		}
	})
}

func FuzzDurationsAndHoursSurviveBeingWritten(f *testing.F) {
	for _, seed := range []string{"90s", "2d 1h30m", "65535d2562047h", "10h0m0.5s", "08:00-22:00", "22:00 - 24:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var d, sameD config.Duration
		if d.UnmarshalText([]byte(text)) == nil {
			if err := sameD.UnmarshalText([]byte(d.String())); err != nil || d != sameD || d < 0 {
				t.Errorf("%q is %d, but is written %s: %v", text, d, d, err)
			}
		}
		var h, sameH config.Hours
		if h.UnmarshalText([]byte(text)) == nil {
			must(t, sameH.UnmarshalText([]byte(h.String())))
			same(t, sameH, h)
		}
	})
}

func FuzzATemplateFillsEachFieldOnce(f *testing.F) {
	f.Add("Triage {{body.issue.title}} {{ header.X-Event }}}", "{{body}}")
	f.Add("{{header.authorization}} {{", "")
	f.Fuzz(func(t *testing.T, template, value string) {
		fields := 0
		bare, unfit := config.Template(template).Fill(func(field config.Field) string {
			if name, _ := field.Header(); strings.EqualFold(name, "Authorization") {
				t.Errorf("%q reads the secret", template)
			}
			fields++
			return ""
		})
		filled, err := config.Template(template).Fill(func(config.Field) string { return value })
		if (err == nil) != (unfit == nil) || err == nil && len(filled) != len(bare)+fields*len(value) {
			t.Errorf("%q with %q gives %q: %v", template, value, filled, errors.Join(err, unfit))
		}
	})
}
