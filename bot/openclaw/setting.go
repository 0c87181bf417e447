package openclaw

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"roost/internal/invalid"
)

// setting is a value in one of OpenClaw's files. It remembers whether it was read, so
// that whatever the conversion never looked at can be listed. A nil setting is an absent one.
type setting struct {
	*findings
	path string

	fields map[string]*setting // set for an object
	items  []*setting          // set for an array
	scalar string
	quoted bool // the scalar is a string, not a number or a boolean

	entered    bool // the conversion looked at some of its fields or items
	read       bool // the conversion dealt with all of it
	overridden bool // a more specific setting takes its place
}

// findings are shared by all the settings of an installation.
type findings struct {
	variables variables
	left      []Omission
	faults    []error
}

func (f *findings) omit(what, reason string) {
	if omission := (Omission{what, reason}); !slices.Contains(f.left, omission) {
		f.left = append(f.left, omission)
	}
}

// settingOf builds the tree for a decoded value.
func (f *findings) settingOf(path string, value any) *setting {
	s := &setting{findings: f, path: path}
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		s.fields = map[string]*setting{}
		for key, inner := range value {
			if field := f.settingOf(strings.TrimPrefix(path+"."+key, "."), inner); field != nil {
				s.fields[key] = field
			}
		}
	case []any:
		s.items = []*setting{}
		for i, inner := range value {
			if item := f.settingOf(fmt.Sprintf("%s[%d]", path, i), inner); item != nil {
				s.items = append(s.items, item)
			}
		}
	case string:
		s.scalar = value
		s.quoted = true
	default:
		s.scalar = fmt.Sprint(value)
	}
	return s
}

func (s *setting) isObject() bool { return s != nil && s.fields != nil }

// get follows keys, with dots between them.
func (s *setting) get(keys string) *setting {
	for key := range strings.SplitSeq(keys, ".") {
		s = s.field(key)
	}
	return s
}

func (s *setting) field(key string) *setting {
	if !s.isObject() {
		return nil
	}
	s.entered = true
	return s.fields[key]
}

// each yields an object's fields, by key.
func (s *setting) each() iter.Seq2[string, *setting] {
	return func(yield func(string, *setting) bool) {
		if s == nil {
			return
		}
		s.entered = true
		if s.fields == nil {
			s.fault("expected an object")
		}
		for _, key := range slices.Sorted(maps.Keys(s.fields)) {
			if !yield(key, s.fields[key]) {
				return
			}
		}
	}
}

func (s *setting) isEmpty() bool {
	return s == nil || len(s.fields)+len(s.items)+len(s.scalar) == 0
}

// list is an array's items. Anything else is a list of one.
func (s *setting) list() []*setting {
	switch {
	case s == nil:
		return nil
	case s.items == nil:
		return []*setting{s}
	}
	s.entered = true
	return s.items
}

// raw is a value as it was written.
func (s *setting) raw() string {
	if s == nil {
		return ""
	}
	s.read = true
	if s.fields != nil || s.items != nil {
		s.fault("expected a single value")
	}
	return s.scalar
}

// text is a value with its variables filled in.
func (s *setting) text() string {
	if s == nil {
		return ""
	}
	text, unset := s.variables.expand(s.raw())
	if unset != "" {
		s.fault("%s is not set: export it, and import again", unset)
	}
	return strings.TrimSpace(text)
}

func (s *setting) texts() (texts []string) {
	for _, item := range s.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// oneOf is a text from a fixed set, the first of which is the default.
func (s *setting) oneOf(allowed ...string) string {
	if s == nil {
		return allowed[0]
	}
	text := s.text()
	if !slices.Contains(allowed, text) {
		s.fault("%q is not one of %s", text, strings.Join(allowed, ", "))
	}
	return text
}

func (s *setting) isTrue() bool  { return s.oneOf("false", "true") == "true" }
func (s *setting) isFalse() bool { return s.oneOf("true", "false") == "false" }

func (s *setting) number() float64 {
	if s == nil {
		return 0
	}
	n, err := strconv.ParseFloat(s.text(), 64)
	if err != nil || n < 0 {
		s.fault("expected a number, in decimal digits")
	}
	return n
}

// markRead marks settings as read, with all that they hold, so that they are not listed as left behind.
func markRead(settings ...*setting) {
	for _, s := range settings {
		if s != nil {
			s.read = true
		}
	}
}

// leaveBehind lists a setting as left behind.
func (s *setting) leaveBehind(format string, args ...any) {
	if s != nil {
		s.read = true
		s.remark(format, args...)
	}
}

// remark lists a setting that came over only in part.
func (s *setting) remark(format string, args ...any) {
	if s != nil {
		s.omit(s.path, fmt.Sprintf(format, args...))
	}
}

// fault stops the import.
func (s *setting) fault(format string, args ...any) {
	err := invalid.Errorf("%s: %s", s.path, fmt.Sprintf(format, args...))
	if !slices.ContainsFunc(s.faults, func(known error) bool { return known.Error() == err.Error() }) {
		s.faults = append(s.faults, err)
	}
}

// listUnread lists as left behind every setting that the conversion did not read.
func (s *setting) listUnread() {
	switch {
	case s.read:
	case s.entered:
		for _, inner := range slices.Concat(s.items, slices.Collect(maps.Values(s.fields))) {
			inner.listUnread()
		}
	case !s.overridden:
		s.leaveBehind("%s", reasonFor(s.path))
	}
}

// layers are objects that inherit from one another, the most specific first.
type layers []*setting

// get finds the nearest setting under any of the keys, which are spellings of one thing.
func (l layers) get(spellings ...string) (nearest *setting) {
	for _, layer := range l {
		for _, keys := range spellings {
			if s := layer.get(keys); nearest == nil {
				nearest = s
			} else if s != nil {
				s.overridden = true
			}
		}
	}
	return nearest
}
