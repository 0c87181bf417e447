// Package coerce gives a tool call's arguments the JSON types that its schema asks for.
//
// Only a value with one meaning is converted. Any other stays as it is, for the tool to refuse.
// Values are moved as text, so that no number loses a digit.
package coerce

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"roost/internal/invalid"
)

// maxDepth ends the descent into a schema that refers to itself.
const maxDepth = 32

// kind is a JSON type, as a schema names it.
type kind string

const (
	object  kind = "object"
	array   kind = "array"
	text    kind = "string"
	number  kind = "number"
	integer kind = "integer"
	boolean kind = "boolean"
	null    kind = "null"
)

// value is valid JSON without white space around it.
type value string

func parse(source string) (value, bool) {
	return value(strings.TrimSpace(source)), json.Valid([]byte(source))
}

func (v value) kind() kind {
	switch v[0] {
	case '{':
		return object
	case '[':
		return array
	case '"':
		return text
	case 't', 'f':
		return boolean
	case 'n':
		return null
	default:
		return number
	}
}

// content is the text of a string, and any other value as it is written.
func (v value) content() string {
	var content string
	if v.kind() != text || json.Unmarshal([]byte(v), &content) != nil {
		return string(v)
	}
	return strings.TrimSpace(content)
}

// unwrapped is the JSON that a string holds, however often it was encoded, or else the value itself.
func (v value) unwrapped() value {
	for v.kind() == text {
		inner, ok := parse(v.content())
		if !ok {
			break
		}
		v = inner
	}
	return v
}

// Arguments converts what it can, and changes nothing in its own results.
// It fails only for a field that is given twice with different values.
func Arguments(arguments string, schemaJSON json.RawMessage) (string, error) {
	given, ok := parse(arguments)
	if !ok {
		return arguments, nil
	}
	given = given.unwrapped()
	if given.kind() == null {
		return "{}", nil
	}
	if given.kind() != object {
		return arguments, nil
	}
	root := parseSchema(schemaJSON)
	fitted, err := fitter{root: root}.fields(given, root)
	return string(fitted), err
}

// fitter fits values to the parts of one schema.
type fitter struct {
	root  *schema
	depth int
}

func (f fitter) fit(v value, s *schema) (value, error) {
	f.depth++
	if f.depth > maxDepth {
		return v, nil
	}
	options := f.root.options(s, 0)
	if slices.ContainsFunc(options, func(o option) bool { return o.kind == "" }) {
		return v, nil
	}
	fitting := slices.DeleteFunc(slices.Clone(options), func(o option) bool { return o.kind != v.kind() })
	if len(fitting) == 1 {
		return f.inside(v, fitting[0].schema)
	}
	if len(fitting) > 1 || v.kind() == null {
		return v, nil
	}
	var meanings []value
	for _, o := range options {
		converted, ok := convert(v, o.kind)
		if !ok {
			continue
		}
		converted, err := f.inside(converted, o.schema)
		if err != nil {
			return v, err
		}
		if !slices.Contains(meanings, converted) {
			meanings = append(meanings, converted)
		}
	}
	if len(meanings) != 1 {
		return v, nil
	}
	return meanings[0], nil
}

// inside fits what an object or a list holds.
func (f fitter) inside(v value, s *schema) (value, error) {
	switch v.kind() {
	case object:
		return f.fields(v, s)
	case array:
		return f.elements(v, s)
	default:
		return v, nil
	}
}

// fields keeps the order in which the model wrote an object.
func (f fitter) fields(v value, s *schema) (value, error) {
	decoder := json.NewDecoder(strings.NewReader(string(v)))
	if _, err := decoder.Token(); err != nil {
		return v, err
	}
	var members []string
	seen := map[string]json.RawMessage{}
	changed := false
	for decoder.More() {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return v, err
		}
		name, _ := token.(string)
		key := strings.TrimLeft(string(v[start:decoder.InputOffset()]), ", \t\r\n")
		var given json.RawMessage
		if err := decoder.Decode(&given); err != nil {
			return v, err
		}
		if earlier, repeated := seen[name]; repeated && !bytes.Equal(earlier, given) {
			return v, invalid.Errorf("%q is given twice, with different values", name)
		}
		seen[name] = given
		fitted, err := f.fit(value(given), s.property(name))
		if err != nil {
			return v, err
		}
		changed = changed || fitted != value(given)
		members = append(members, key+":"+string(fitted))
	}
	if !changed {
		return v, nil
	}
	return value("{" + strings.Join(members, ",") + "}"), nil
}

func (f fitter) elements(v value, s *schema) (value, error) {
	var list []json.RawMessage
	if err := json.Unmarshal([]byte(v), &list); err != nil {
		return v, err
	}
	var elements []string
	changed := false
	for _, given := range list {
		fitted, err := f.fit(value(given), s.Items)
		if err != nil {
			return v, err
		}
		changed = changed || fitted != value(given)
		elements = append(elements, string(fitted))
	}
	if !changed {
		return v, nil
	}
	return value("[" + strings.Join(elements, ",") + "]"), nil
}

// convert gives a value another type, if that leaves no doubt about its meaning.
func convert(v value, to kind) (value, bool) {
	inner := v.unwrapped()
	switch to {
	case text:
		return value(strconv.Quote(string(v))), v.kind() == number || v.kind() == boolean
	case integer:
		return wholeNumber(inner)
	case boolean:
		switch strings.ToLower(inner.content()) {
		case "true", "1":
			return "true", true
		case "false", "0":
			return "false", true
		}
		return v, false
	case array:
		if inner.kind() == array {
			return inner, true
		}
		// A string that only looks like a list, or like nothing, may or may not be meant as one element.
		content := v.content()
		looksLikeList := strings.HasPrefix(content, "[") && strings.HasSuffix(content, "]")
		return "[" + v + "]", content != "" && inner.kind() != null && !looksLikeList
	default:
		return inner, inner.kind() == to
	}
}

// wholeNumber drops a fraction of zeros, as in 5.0.
func wholeNumber(v value) (value, bool) {
	whole, fraction, _ := strings.Cut(string(v), ".")
	return value(whole), v.kind() == number && strings.Trim(fraction, "0") == "" && !strings.ContainsAny(whole, "eE")
}
