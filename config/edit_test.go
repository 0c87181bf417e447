package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"roost/config"
)

type change = func(*config.Document) error

func set(value any, path string) change {
	return func(d *config.Document) error { return d.Set(value, strings.Split(path, ".")...) }
}

func add(value any, path string) change {
	return func(d *config.Document) error { return d.Append(value, strings.Split(path, ".")...) }
}

func remove(path string) change {
	return func(d *config.Document) error { return d.Delete(strings.Split(path, ".")...) }
}

func TestEditsTouchNothingElse(t *testing.T) {
	type section = map[string]any
	for name, c := range map[string]struct {
		before string
		change change
		after  string
	}{
		"empty file":         {"", set("x", "a.b"), "a:\n  b: x\n"},
		"only comments":      {"# hi\n", set("x", "a"), "# hi\na: x\n"},
		"aligned value":      {"é:    old   # why\nb: 1\n", set("new", "é"), "é:    new   # why\nb: 1\n"},
		"id":                 {"a: 1\n", set("900000000000000001", "-100"), "a: 1\n\"-100\": \"900000000000000001\"\n"},
		"reference":          {"a: 1\n", set(section{"k": config.Reference("KEY"), "t": "${KEY}"}, "a"), "a:\n  k: \"${KEY}\"\n  t: $${KEY}\n"},
		"wide indentation":   {"a:\n    b: 1\n\n# c\nc: 2\n", set("x", "a.d.e"), "a:\n    b: 1\n    d:\n        e: x\n\n# c\nc: 2\n"},
		"deep comment":       {"a:\n  b: 1\n  # c: 2\n", set("x", "d"), "a:\n  b: 1\n  # c: 2\nd: x\n"},
		"empty value":        {"a:   # why\nb: 1\n", set("x", "a.c"), "a:   # why\n  c: x\nb: 1\n"},
		"empty section":      {"a: {} # why\n", set("x", "a.c"), "a: # why\n  c: x\n"},
		"flow section":       {"a: {b: '}', c: \"\\\"\" } # why\n", set("x, y", "a.d"), "a: {b: '}', c: \"\\\"\", d: 'x, y' } # why\n"},
		"flow without value": {"a: {b, c: }\n", set("x", "a.b"), "a: {b: x, c: }\n"},
		"flow stays flow":    {"a: {b: 1}\n", set(section{"c": 2}, "a"), "a: {c: 2}\n"},
		"after a paragraph":  {"a: |\n  one\n  # two\n\nb: 1\n", set("x", "a"), "a: x\n\nb: 1\n"},
		"kept blank lines":   {"a: |+\n  one\n\n", set("x", "b"), "a: |+\n  one\n\nb: x\n"},
		"new paragraph":      {"a: old # why\n", set("one\n\ntwo\n", "a"), "a: | # why\n  one\n\n  two\n"},
		"comment in the way": {"a: old\n  # why\n", set("one\ntwo", "a"), "a: \"one\\ntwo\"\n  # why\n"},
		"folded plain value": {"a: one\n  two\n", set("x", "b"), "a: one\n  two\nb: x\n"},
		"Windows":            {"a:\r\n  b: 1\r\n", set("x", "a.c.d"), "a:\r\n  b: 1\r\n  c:\r\n    d: x\r\n"},
		"beside an anchor":   {"a: &x\n  - 1\nb: *x\n", set("x", "c"), "a: &x\n  - 1\nb: *x\nc: x\n"},

		"new list":          {"a: 1\n", add("x", "b"), "a: 1\nb: [x]\n"},
		"a tag's style":     {"", add(config.Binding{Agent: "a", Match: config.Match{Channel: "slack"}}, "b"), "b:\n  - agentId: a\n    match: {channel: slack}\n"},
		"list of flow":      {"a:\n  - {b: 1}  # why\nc: 1\n", add(section{"b": 2}, "a"), "a:\n  - {b: 1}  # why\n  - {b: 2}\nc: 1\n"},
		"unindented list":   {"a:\n- b: 1\n", add(section{"b": 2, "c": 3}, "a"), "a:\n- b: 1\n- b: 2\n  c: 3\n"},
		"one item per line": {"a: [\n  1  # one\n]\n", add(2, "a"), "a: [\n  1,  # one\n  2\n]\n"},
		"bare item":         {"a: 1 # why\n", add("2", "a"), "a: [1, \"2\"] # why\n"},

		"delete a section":   {"# a\na:\n  b: 1 # b\n\n# c\nc: 2\n", remove("a"), "# a\n\n# c\nc: 2\n"},
		"delete beside dash": {"a:\n  - b: 1\n    c: 2\n", remove("a.0.b"), "a:\n  - c: 2\n"},
		"delete last item":   {"a: # why\n  - x\nb: 1\n", remove("a.0"), "a: [] # why\nb: 1\n"},
		"delete in brackets": {"a: [1, 2, 3]\n", remove("a.1"), "a: [1, 3]\n"},
		"delete at the end":  {"a: {b: 1, c: 2}\n", remove("a.c"), "a: {b: 1}\n"},
		"delete past a gap":  {"a:\n  -\n  - x\n  - z\n", remove("a.0"), "a:\n  -\n  - z\n"},
		"delete a bare item": {"a: x\n", remove("a.0"), "a: []\n"},
	} {
		if got, err := config.Splice(c.before, c.change); err != nil || got != c.after {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.after)
		}
	}
}

func TestRefusedEditsLeaveTheFile(t *testing.T) {
	const text = "agents:\n  entries:\n    a: &a {prompt: hi, tools: {deny: [exec]}}\n    b: *a\n    c:\n      <<: *a\n  default: a\n"
	for cause, c := range map[string]change{
		"a.prompt: cannot be changed: it is shared":     set("x", "agents.entries.a.prompt"),
		"b.prompt: cannot be changed: it is shared":     set("x", "agents.entries.b.prompt"),
		"c.tools.deny: cannot be changed: it is shared": add("x", "agents.entries.c.tools.deny"),
		"by hand":                        remove("agents.entries.a"),
		"does not have it":               remove("agents.entries.d"),
		"not a list":                     add("x", "agents"),
		`line 7 has no place for "name"`: set("x", "agents.default.name"),
		`there is no agent "d"`:          set("d", "agents.default"),
		"thought better":                 func(d *config.Document) error { return errors.Join(d.Delete("agents"), errors.New("thought better")) },
	} {
		home := homeWith(t, text, "")
		_, err := config.Edit(home, c)
		wantError(t, err, cause)
		wantFile(t, home.ConfigFile, text, 0o644)
	}
}

func TestHas(t *testing.T) {
	_, err := config.Splice("a: &a {b: [x], c: }\nd:\n  <<: *a\n", func(d *config.Document) error {
		for path, want := range map[string]bool{"a.b.0": true, "a.c": true, "d.b": true, "a.b.1": false, "a.c.d": false, "x": false} {
			if d.Has(strings.Split(path, ".")...) != want {
				t.Errorf("Has(%s) is not %v", path, want)
			}
		}
		return nil
	})
	must(t, err)
}

func TestEditKeepsHowTheFileWasSaved(t *testing.T) {
	for _, save := range []func(string) (string, error){
		unicode.UTF8.NewEncoder().String,
		unicode.UTF8BOM.NewEncoder().String,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		before, _ := save("gateway: {maxConcurrent: 1}\r\n# café")
		after, _ := save("gateway: {maxConcurrent: 2}\r\n# café")
		home := homeWith(t, before, "")
		_, err := config.Edit(home, set(2, "gateway.maxConcurrent"))
		must(t, err)
		wantFile(t, home.ConfigFile, after, 0o644)
	}
}

func TestEditFollowsALink(t *testing.T) {
	target, home := homeWith(t, "gateway:\n  maxConcurrent: 1", "").ConfigFile, homeWith(t, "", "")
	must(t, os.Symlink(target, home.ConfigFile))
	_, err := config.Edit(home, set("UTC", "gateway.timezone"))
	must(t, err)
	wantFile(t, target, "gateway:\n  maxConcurrent: 1\n  timezone: UTC\n", 0o644)
}

func TestEditsAtOnceAllLand(t *testing.T) {
	home := config.HomeAt(filepath.Join(homeWith(t, "", "").Dir, "new"))
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if _, err := config.Edit(home, set("hi", fmt.Sprintf("agents.entries.a%d.prompt", i))); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	c, err := config.Load(home)
	must(t, err)
	same(t, len(c.Agents.Entries), 8)
	info, err := os.Stat(home.ConfigFile)
	must(t, err)
	same(t, info.Mode(), 0o600)
}

func TestSetVariables(t *testing.T) {
	home := homeWith(t, "", "# keys\r\nexport A=old  # why\r\nB=\"two\r\nA=lines\"\r\nC='a #b'\r\nD=stays")
	must(t, config.SetVariables(home, map[string]string{"A": "1:a-b", "B": "$b c", "C": "it's\n", "E": ""}))
	const want = "# keys\r\nexport A=1:a-b  # why\r\nB='$b c'\r\nC=\"it's\\n\"\r\nD=stays\r\nE=\r\n"
	wantFile(t, home.EnvFile(), want, 0o600)

	wantError(t, config.SetVariables(home, map[string]string{"A": "x", "B=C": "x"}), "variable's name")
	wantError(t, config.SetVariables(home, map[string]string{"A": "x", "B": "\n\\"}), "cannot hold the value of B")
	wantFile(t, home.EnvFile(), want, 0o600)
}

func wantFile(t *testing.T, file, text string, mode os.FileMode) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	same(t, string(data), text)
	info, err := os.Stat(file)
	must(t, err)
	same(t, info.Mode(), mode)
}
