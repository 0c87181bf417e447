package config

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"roost/config/yamledit"
)

// decoder fills structs from a YAML tree. Unlike the library's, it goes on after a
// mistake, remembers lines, expands variables and hands scalars over as they were
// typed, so that a long id is never a number.
//
// A field tagged `inherit:"Name"` is a map whose entries start as copies of the
// struct's field Name. Sections then merge key by key; lists and maps are replaced.
// One tagged `positive:""` refuses zero, which could be read as "none" or as "no limit".
type decoder struct {
	*source
	env    environment
	fields fieldCache
}

type entry struct{ key, value *yaml.Node }

func (d decoder) document(root *yaml.Node, into any) {
	d.expanded = map[string]string{}
	if root != nil && d.checkTyping(root) {
		d.value(root, "", reflect.ValueOf(into).Elem())
	}
}

func (d decoder) value(n *yaml.Node, at path, v reflect.Value) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if v.Type() == reflect.TypeFor[json.RawMessage]() {
		v.SetBytes(d.json(n, at))
		return
	}
	if yamledit.IsNull(n) {
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	_, textual := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case textual && n.Kind == yaml.MappingNode && v.Kind() == reflect.Struct && len(d.fields.of(v.Type())) > 0:
		v.SetZero() // the long form replaces the whole value, as the short form does
		d.section(n, at, v)
	case !textual && v.Kind() == reflect.Struct:
		d.section(n, at, v)
	case !textual && v.Kind() == reflect.Map:
		d.dictionary(n, at, v, reflect.Zero(v.Type().Elem()))
	case !textual && v.Kind() == reflect.Slice:
		d.list(n, at, v)
	case n.Kind != yaml.ScalarNode:
		d.fault(at, "expected a single value; put quotes around text that starts with [ or { or holds \": \"")
	default:
		d.scalar(n.Value, at, v)
	}
}

func (d decoder) section(n *yaml.Node, at path, v reflect.Value) {
	fields := d.fields.of(v.Type())
	var heirs []entry
	for _, e := range d.entries(n, at) {
		field, known := fields[e.key.Value]
		switch {
		case !known:
			d.unknownKey(e.key, at, fields)
		case field.Tag.Get("inherit") != "":
			heirs = append(heirs, e)
		case cutByHash(e):
			d.fault(child(at, e.key.Value), `the text would end at the "#": put quotes around it, or a space after the "#" if that starts a comment`)
		default:
			d.value(e.value, child(at, e.key.Value), v.FieldByIndex(field.Index))
			if _, positive := field.Tag.Lookup("positive"); positive && v.FieldByIndex(field.Index).IsZero() {
				d.fault(child(at, e.key.Value), "must be more than zero")
			}
		}
	}
	for _, e := range heirs {
		field := fields[e.key.Value]
		d.dictionary(e.value, child(at, e.key.Value), v.FieldByIndex(field.Index), v.FieldByName(field.Tag.Get("inherit")))
	}
	if params, isParams := v.Addr().Interface().(*Params); isParams {
		d.checkParams(at, *params)
	}
}

// unknownKey reports a key that a section lacks. The key may be a name and a value with no ": "
// between them. That value may be a secret, so it is left out of the report.
func (d decoder) unknownKey(written *yaml.Node, at path, fields map[string]reflect.StructField) {
	key, _, joined := strings.Cut(strings.ReplaceAll(written.Value, "=", ":"), ":")
	firstWord, _, _ := strings.Cut(key, " ")
	if _, known := fields[firstWord]; known {
		key = firstWord
		joined = true
	}
	d.lines[child(at, key)] = written.Line
	if joined {
		d.fault(child(at, key), `write ": " between a key and its value`)
		return
	}
	d.fault(child(at, key), "unknown key; %s", Suggest(key, slices.Collect(maps.Keys(fields))))
}

// cutByHash reports prose such as "Post it in #general", whose end YAML takes for a comment.
func cutByHash(e entry) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(e.value.LineComment, "#"))
	return e.value.Kind == yaml.ScalarNode && e.value.Style == 0 && (unicode.IsLetter(first) || unicode.IsDigit(first)) &&
		slices.Contains([]string{"prompt", "text", "description", "rules", "task", "subject"}, e.key.Value)
}

func (d decoder) dictionary(n *yaml.Node, at path, v, start reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range d.entries(n, at) {
		key := reflect.New(v.Type().Key()).Elem()
		value := reflect.New(v.Type().Elem()).Elem()
		value.Set(start)
		d.scalar(e.key.Value, child(at, e.key.Value), key)
		d.value(e.value, child(at, e.key.Value), value)
		v.SetMapIndex(key, value)
	}
}

func (d decoder) list(n *yaml.Node, at path, v reflect.Value) {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items = []*yaml.Node{n} // one item needs no brackets
	}
	items = slices.DeleteFunc(slices.Clone(items), yamledit.IsNull)
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.lines[at.index(i)] = item.Line
		d.value(item, at.index(i), v.Index(i))
	}
}

// entries lists a mapping's keys, with those that "<<" merges in.
func (d decoder) entries(n *yaml.Node, at path) []entry {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind != yaml.MappingNode {
		if !yamledit.IsNull(n) {
			d.lines[at] = n.Line
			d.fault(at, `expected keys with values, like "key: value"`)
		}
		return nil
	}
	var all, merged []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		e := entry{pair[0], pair[1]}
		if e.key.Tag == "!!merge" && yamledit.Mergeable(e.value, n) {
			merged = d.entries(e.value, at)
			continue
		}
		d.lines[child(at, e.key.Value)] = e.key.Line
		if first, twice := seen[e.key.Value]; twice {
			d.fault(child(at, e.key.Value), "already set on line %d; join the two", first)
		}
		seen[e.key.Value] = e.key.Line
		all = append(all, e)
	}
	return append(all, slices.DeleteFunc(merged, func(e entry) bool { return seen[e.key.Value] > 0 })...)
}

func (d decoder) scalar(written string, at path, v reflect.Value) {
	text, unset := d.env.expand(written)
	if text != written {
		d.expanded[text] = written
	}
	secret := v.Type() == reflect.TypeFor[Secret]()
	for _, name := range unset {
		if !isVariableName(name) {
			d.fault(at, "only a variable's name goes inside ${...}; write $${ for the text ${")
			continue
		}
		report := d.fault
		if secret {
			report = d.lacks
		}
		report(at, "%s is not set: export it, or add it to the .env file in Roost's home", name)
	}
	if secret {
		v.SetZero() // a secret that is unset must not fall back on an inherited one
		text = strings.TrimSpace(text)
	}
	if len(unset) == 0 {
		if err := setScalar(v, text); err != nil {
			d.fault(at, "%v", err)
		}
	}
}

func setScalar(v reflect.Value, text string) error {
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		if text == "" || yaml.Unmarshal([]byte(text), v.Addr().Interface()) != nil {
			return fmt.Errorf("%q is not true or false", text)
		}
	case reflect.Int:
		n, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 62)
		if err != nil {
			return fmt.Errorf("%q is not a whole number: write digits only, like 2000000", text)
		}
		v.SetInt(int64(n))
	case reflect.Float64:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || !(n >= 0) || math.IsInf(n, 0) {
			return fmt.Errorf("%q is not an amount: write it like 2.50", text)
		}
		v.SetFloat(n)
	default:
		return errors.ErrUnsupported
	}
	return nil
}

// fieldsOf indexes a struct's tagged fields by key, those of `,inline` fields among them.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case option == "inline":
			for key, inner := range fieldsOf(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields[key] = inner
			}
		case key != "" && key != "-":
			fields[key] = field
		}
	}
	return fields
}

// decodeFile fills into from a file other than the config. The source is for the checks that follow.
func decodeFile[T any](file string, text []byte, env environment, into *T) (*source, error) {
	s := &source{file: file, lines: map[path]int{}}
	root, err := s.parse(text)
	if err != nil {
		return s, err
	}
	decoder{s, env, fieldCache{}}.document(root, into)
	return s, s.faults.err()
}
