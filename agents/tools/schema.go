package tools

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// plainSchema is the part of a derived schema that models are told. The rest costs tokens in every request,
// and some providers refuse it. The library's own encoder would also take a twentieth of the time to a first answer.
type plainSchema struct {
	Type        string          `json:"type,omitempty"`
	Properties  json.RawMessage `json:"properties,omitempty"`
	Items       json.RawMessage `json:"items,omitempty"`
	Description string          `json:"description,omitempty"`
	Required    []string        `json:"required,omitempty"`
}

// advertised encodes a schema that was derived from a type, less some of its properties.
func advertised(full *jsonschema.Schema, without []string) json.RawMessage {
	plain := plainSchema{Type: full.Type, Description: full.Description, Required: full.Required}
	if n := len(full.Types); n > 0 {
		plain.Type = full.Types[n-1] // the other one is "null"
	}
	if full.Items != nil {
		plain.Items = advertised(full.Items, nil)
	}
	if full.Properties != nil {
		plain.Properties = advertisedProperties(full, without)
	}
	return must(json.Marshal(plain))
}

// advertisedProperties keeps the order of the struct's fields, in which models then write them.
func advertisedProperties(full *jsonschema.Schema, without []string) json.RawMessage {
	object := []byte("{")
	for _, name := range full.PropertyOrder {
		if slices.Contains(without, name) {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = append(object, must(json.Marshal(name))...)
		object = append(object, ':')
		object = append(object, advertised(full.Properties[name], nil)...)
	}
	return append(object, '}')
}
