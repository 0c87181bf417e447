package coerce

import (
	"encoding/json"
	"slices"
	"strings"
)

// schema is what a JSON Schema says about types and arguments. A nil schema allows anything.
type schema struct {
	Type        json.RawMessage    `json:"type"` // one kind or a list
	Description string             `json:"description"`
	Required    []string           `json:"required"`
	Properties  map[string]*schema `json:"properties"`
	Additional  *schema            `json:"additionalProperties"`
	Items       *schema            `json:"items"`
	AnyOf       []*schema          `json:"anyOf"`
	OneOf       []*schema          `json:"oneOf"`
	AllOf       []*schema          `json:"allOf"`
	Ref         string             `json:"$ref"`
	Defs        map[string]*schema `json:"$defs"`
	Definitions map[string]*schema `json:"definitions"`
}

func parseSchema(source json.RawMessage) *schema {
	var s schema
	_ = json.Unmarshal(source, &s) // a part in another shape, such as `true`, stays empty and so converts nothing
	return &s
}

func (s *schema) property(name string) *schema {
	if property, listed := s.Properties[name]; listed {
		return property
	}
	return s.Additional
}

// option is one type that a schema allows. Its kind is empty if the schema allows any.
type option struct {
	kind   kind
	schema *schema
}

// options lists the types that a part of the schema s allows.
func (s *schema) options(part *schema, depth int) []option {
	const maxNesting = 4
	if part == nil || depth > maxNesting {
		return []option{{}}
	}
	var options []option
	for _, k := range part.kinds() {
		options = append(options, option{k, part})
	}
	if len(options) > 0 {
		return options
	}
	branches := slices.Concat(part.AnyOf, part.OneOf)
	if len(part.AllOf) == 1 {
		branches = append(branches, part.AllOf[0])
	}
	if name, local := strings.CutPrefix(part.Ref, "#/$defs/"); local {
		branches = append(branches, s.Defs[name])
	}
	if name, local := strings.CutPrefix(part.Ref, "#/definitions/"); local {
		branches = append(branches, s.Definitions[name])
	}
	if len(branches) == 0 {
		return []option{{}}
	}
	for _, branch := range branches {
		options = append(options, s.options(branch, depth+1)...)
	}
	return options
}

func (s *schema) kinds() []kind {
	var one kind
	if json.Unmarshal(s.Type, &one) == nil {
		return []kind{one}
	}
	var list []kind
	_ = json.Unmarshal(s.Type, &list) // without a type there are none
	return list
}
