package coerce

import (
	"encoding/json"
	"slices"
	"strings"
)

// WithoutFillers drops the optional arguments that a model gave only because the schema lists them: an empty value, a zero,
// a word such as "none", or the argument's own description. In the literal arguments, only what is blank is dropped.
//
// It is for tools to which such a value means the same as none. The arguments must have been through Arguments.
func WithoutFillers(arguments string, schemaJSON json.RawMessage, literal []string) string {
	var given map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &given) != nil {
		return arguments
	}
	root := parseSchema(schemaJSON)
	changed := false
	for name, raw := range given {
		if slices.Contains(root.Required, name) {
			continue
		}
		v := value(raw)
		isLiteral := slices.Contains(literal, name)
		if v.kind() == array && !isLiteral {
			v = v.withoutEmptyElements()
		}
		switch {
		case v == `""`, root.property(name).isDescribedBy(v), !isLiteral && v.isFiller():
			delete(given, name)
			changed = true
		case v != value(raw):
			given[name] = json.RawMessage(v)
			changed = true
		}
	}
	if !changed {
		return arguments
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // people read the arguments that they approve
	if encoder.Encode(given) != nil {
		return arguments
	}
	return strings.TrimSpace(out.String())
}

func (s *schema) isDescribedBy(v value) bool {
	return s != nil && s.Description != "" && strings.EqualFold(v.content(), s.Description)
}

// isFiller reports a value that says nothing.
func (v value) isFiller() bool {
	fillers := []string{"", "0", "0.0", "[]", "{}", "false", "null", "nil", "none", "n/a", "undefined", "not specified", "string"}
	return slices.Contains(fillers, strings.ToLower(v.content()))
}

// withoutEmptyElements drops the fillers from a list, but for "0", which may be a name.
func (v value) withoutEmptyElements() value {
	var list []json.RawMessage
	_ = json.Unmarshal([]byte(v), &list) // a value is valid JSON
	var kept []string
	for _, element := range list {
		if e := value(element); e == `"0"` || !e.isFiller() && !e.hasOnlyFillers() {
			kept = append(kept, string(e))
		}
	}
	if len(kept) == len(list) && len(list) > 0 {
		return v
	}
	return value("[" + strings.Join(kept, ",") + "]")
}

// hasOnlyFillers reports an object that says nothing.
func (v value) hasOnlyFillers() bool {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(v), &fields) != nil {
		return false
	}
	for _, field := range fields {
		if !value(field).isFiller() {
			return false
		}
	}
	return true
}
