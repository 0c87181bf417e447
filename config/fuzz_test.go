package config_test

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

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

func FuzzAnEditChangesOneValueOrIsRefused(f *testing.F) {
	f.Add("a:\n  b: 1 # why\nc: [1, 2]\n", "b", "new")
	f.Add("a: {x: 'y'}\nd: |\n  text\n", "k: #", "two\nlines")
	f.Add("# only\n", "é", "- yes")
	type section = map[string]any
	f.Fuzz(func(t *testing.T, before, key, value string) {
		var want, got section
		// Edit ends the text with a line break, and doubles a "$" that would start a variable.
		if before += "\n"; yaml.Unmarshal([]byte(before), &want) != nil || strings.Contains(key+value, "$") || !reflect.DeepEqual(want, reread(before)) {
			return
		}
		after, err := config.Splice(before, func(d *config.Document) error { return d.Set(value, "a", key) })
		inner, isSection := want["a"].(section)
		if err != nil || want["a"] != nil && !isSection {
			return
		}
		must(t, yaml.Unmarshal([]byte(after), &got))
		changed, _ := got["a"].(section)
		if changed[key] != value {
			t.Fatalf("%q is not set to %q in %q", key, value, after)
		}
		delete(changed, key)
		delete(inner, key)
		delete(want, "a")
		delete(got, "a")
		if len(inner)+len(changed) > 0 && !reflect.DeepEqual(inner, changed) || len(want)+len(got) > 0 && !reflect.DeepEqual(want, got) {
			t.Errorf("more than %q changed from %q to %q", key, before, after)
		}
	})
}

// reread finds the documents that do not equal themselves, as those with a NaN.
func reread(text string) (again map[string]any) {
	_ = yaml.Unmarshal([]byte(text), &again) // the caller has read it once
	return again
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
