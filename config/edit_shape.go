package config

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"roost/channels"
)

// Kind is what sort of value a key takes.
type Kind string

// A section has fixed keys, and a map has the operator's own. Roost passes JSON on unread.
const (
	SectionKind Kind = "section"
	MapKind     Kind = "map"
	ListKind    Kind = "list"
	TextKind    Kind = "text"
	SecretKind  Kind = "secret"
	BooleanKind Kind = "boolean"
	NumberKind  Kind = "number"
	JSONKind    Kind = "json"
)

// Shape describes a part of the config file. It is derived from the types that the file is
// loaded into, so a new key can be edited, and a new secret is hidden, with no more said.
type Shape struct {
	Kind Kind `json:"kind"`
	// Type is the Go type's name, such as AgentID, by which a form can offer values.
	Type    string   `json:"type,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Keys are those of a section, in order.
	Keys []Key `json:"keys,omitempty"`
	// Short, if set, is the key of a section that a single value in the section's place stands for.
	Short string `json:"short,omitempty"`
	// Items describes the values of a list or a map.
	Items *Shape `json:"items,omitempty"`
	// Inherits, for a map whose entries start as copies of a section, leads to that section from the one around the map.
	Inherits []string `json:"inherits,omitzero"`
}

// Key is a key of a section.
type Key struct {
	Name  string `json:"name"`
	Shape *Shape `json:"shape"`
}

// FileShape describes the whole file.
func FileShape() *Shape { return shapeOf(reflect.TypeFor[Config]()) }

func shapeOf(t reflect.Type) *Shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	shape := &Shape{Kind: TextKind, Type: t.Name()}
	reader, textual := reflect.New(t).Interface().(encoding.TextUnmarshaler)
	switch {
	case t == reflect.TypeFor[Secret]():
		shape.Kind = SecretKind
	case t == reflect.TypeFor[json.RawMessage]():
		shape.Kind = JSONKind
	case t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0:
		shape.Kind = SectionKind
		shape.Keys = keysOf(t)
		if textual {
			shape.Short = shape.Keys[0].Name
		}
	case textual:
		shape.Choices = choicesOf(reader)
	case t.Kind() == reflect.Map:
		shape.Kind = MapKind
		shape.Items = shapeOf(t.Elem())
	case t.Kind() == reflect.Slice:
		shape.Kind = ListKind
		shape.Items = shapeOf(t.Elem())
	case t.Kind() == reflect.Bool:
		shape.Kind = BooleanKind
	case t.Kind() == reflect.Int, t.Kind() == reflect.Float64:
		shape.Kind = NumberKind
	}
	return shape
}

func keysOf(section reflect.Type) []Key {
	fields := fieldsOf(section)
	inOrder := func(a, b string) int { return slices.Compare(fields[a].Index, fields[b].Index) }
	var keys []Key
	for _, name := range slices.SortedFunc(maps.Keys(fields), inOrder) {
		shape := shapeOf(fields[name].Type)
		if source, inherits := section.FieldByName(fields[name].Tag.Get("inherit")); inherits {
			switch key := source.Tag.Get("yaml"); key {
			case "-": // the file cannot state it
			case ",inline":
				shape.Inherits = []string{}
			default:
				shape.Inherits = []string{key}
			}
		}
		keys = append(keys, Key{name, shape})
	}
	return keys
}

// choicesOf lists the values that a type takes, if they are few.
func choicesOf(reader encoding.TextUnmarshaler) []string {
	switch reader.(type) {
	case *Role:
		return []string{Guest.String(), Member.String(), Owner.String()}
	case *channels.PeerKind:
		return []string{string(channels.Direct), string(channels.Group)}
	}
	refusal, _ := errors.AsType[choiceError](reader.UnmarshalText(nil))
	return refusal.choices
}

// Below describes the value of a key or an index, or returns nil if there can be none.
func (s *Shape) Below(key string) *Shape {
	switch {
	case s == nil:
		return nil
	case s.Kind == JSONKind:
		return s
	case s.Kind == ListKind:
		if _, err := strconv.ParseUint(key, 10, 31); err != nil {
			return nil
		}
	}
	for _, known := range s.Keys {
		if known.Name == key {
			return known.Shape
		}
	}
	return s.Items
}

// Values is the config in the form of its file, with what is inherited or a default filled in, and without
// what is zero. It is made of maps, slices and strings, for JSON. A secret is only its placeholder.
func (c *Config) Values() any { return fieldCache{}.valuesOf(reflect.ValueOf(c)) }

// BriefValues is Values, except that an agent has only the keys in which it differs from agents.defaults, with nil for one that it lacks.
// Among many agents, most of Values is copies of those.
func (c *Config) BriefValues() any {
	known := fieldCache{}
	defaults := reflect.ValueOf(c.Agents.Defaults)
	entries := map[string]any{}
	for id, agent := range c.Agents.Entries {
		own := map[string]any{}
		entry := reflect.ValueOf(agent)
		for key, field := range known.of(entry.Type()) {
			if value := entry.FieldByIndex(field.Index); !reflect.DeepEqual(value.Interface(), defaults.FieldByIndex(field.Index).Interface()) {
				own[key] = known.valuesOf(value)
			}
		}
		entries[string(id)] = own
	}
	rest := *c
	rest.Agents.Entries = nil
	values := rest.Values().(map[string]any)
	values["agents"].(map[string]any)["entries"] = entries // the defaults are never zero
	return values
}

// fieldCache spares a walk over many entries from listing the same type's fields for each.
type fieldCache map[reflect.Type]map[string]reflect.StructField

func (known fieldCache) of(t reflect.Type) map[string]reflect.StructField {
	if known[t] == nil {
		known[t] = fieldsOf(t)
	}
	return known[t]
}

func (known fieldCache) valuesOf(v reflect.Value) any {
	if v.IsZero() {
		return nil
	}
	v = reflect.Indirect(v)
	if raw, isRaw := v.Interface().(json.RawMessage); isRaw {
		return string(raw)
	}
	if printable, ok := v.Interface().(fmt.Stringer); ok && (v.Kind() != reflect.Struct || len(known.of(v.Type())) == 0) {
		return printable.String()
	}
	entries := map[string]any{}
	switch v.Kind() {
	case reflect.Struct:
		for key, field := range known.of(v.Type()) {
			if value := known.valuesOf(v.FieldByIndex(field.Index)); value != nil {
				entries[key] = value
			}
		}
		return entries
	case reflect.Map:
		for key, value := range v.Seq2() {
			entries[fmt.Sprint(key)] = known.valuesOf(value)
		}
		return entries
	case reflect.Slice:
		items := []any{}
		for _, item := range v.Seq2() {
			items = append(items, known.valuesOf(item))
		}
		return items
	case reflect.Float64:
		return strconv.FormatFloat(v.Float(), 'f', -1, 64)
	default:
		return fmt.Sprint(v)
	}
}
