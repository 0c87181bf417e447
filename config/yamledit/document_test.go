package yamledit_test

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"roost/config/yamledit"
)

// document takes plain values where a Document takes nodes.
type document struct{ *yamledit.Document }

func (d document) Set(value any, path ...string) error {
	n, err := yamledit.Encode(value)
	if err != nil {
		return err
	}
	return d.Document.Set(n, path...)
}

func (d document) Append(value any, path ...string) error {
	n, err := yamledit.Encode(value)
	if err != nil {
		return err
	}
	return d.Document.Append(n, path...)
}

type change = func(document) error

func set(value any, path string) change {
	return func(d document) error { return d.Set(value, strings.Split(path, ".")...) }
}

func add(value any, path string) change {
	return func(d document) error { return d.Append(value, strings.Split(path, ".")...) }
}

func remove(path string) change {
	return func(d document) error { return d.Delete(strings.Split(path, ".")...) }
}

// splice returns the text after a change.
func splice(text string, c change) (string, error) {
	d, err := yamledit.Open(text)
	if err != nil {
		return "", err
	}
	err = c(document{d})
	return d.Text(), err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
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
		if got, err := splice(c.before, c.change); err != nil || got != c.after {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.after)
		}
	}
}

func TestHas(t *testing.T) {
	_, err := splice("a: &a {b: [x], c: }\nd:\n  <<: *a\n", func(d document) error {
		for path, want := range map[string]bool{"a.b.0": true, "a.c": true, "d.b": true, "a.b.1": false, "a.c.d": false, "x": false} {
			if d.Has(strings.Split(path, ".")...) != want {
				t.Errorf("Has(%s) is not %v", path, want)
			}
		}
		return nil
	})
	must(t, err)
}

func FuzzAnEditChangesOneValueOrIsRefused(f *testing.F) {
	f.Add("a:\n  b: 1 # why\nc: [1, 2]\n", "b", "new")
	f.Add("a: {x: 'y'}\nd: |\n  text\n", "k: #", "two\nlines")
	f.Add("# only\n", "é", "- yes")
	type section = map[string]any
	f.Fuzz(func(t *testing.T, before, key, value string) {
		var want, got section
		before += "\n"
		if yaml.Unmarshal([]byte(before), &want) != nil || !reflect.DeepEqual(want, reread(before)) {
			return
		}
		after, err := splice(before, func(d document) error { return d.Set(value, "a", key) })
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
