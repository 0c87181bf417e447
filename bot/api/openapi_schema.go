package api

import (
	"encoding"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/bot/api/openai"
)

// schemas describes Go types as encoding/json treats them. Each named struct is described once.
type schemas map[string]*jsonschema.Schema

// direction matters because every field of a request may be left out.
type direction string

const (
	inbound  direction = "Input"
	outbound direction = ""
)

func (s schemas) of(t reflect.Type, d direction) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[time.Duration]():
		return &jsonschema.Schema{Type: "integer", Description: "nanoseconds"}
	case t == reflect.TypeFor[openai.Content](), t == reflect.TypeFor[openai.Input]():
		return &jsonschema.Schema{Types: []string{"string", "array", "null"}, Items: s.of(t.Elem(), d)}
	case t == reflect.TypeFor[openai.ImageURL]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, s.object(t, d)}}
	case t.Kind() == reflect.Pointer:
		return s.of(t.Elem(), d)
	case t.Kind() == reflect.Interface, t.Implements(reflect.TypeFor[json.Marshaler]()):
		return &jsonschema.Schema{Description: "any JSON"}
	case t.Kind() == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t == reflect.TypeFor[[]byte]():
		return &jsonschema.Schema{Type: "string"}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case zero.CanInt(), zero.CanUint():
		return &jsonschema.Schema{Type: "integer"}
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return &jsonschema.Schema{Type: "array", Items: s.of(t.Elem(), d)}
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: s.of(t.Elem(), d)}
	case t.Name() == "":
		return s.object(t, d)
	}
	name := path.Base(t.PkgPath()) + "." + t.Name() + string(d)
	if s[name] == nil {
		s[name] = &jsonschema.Schema{} // first, for the sake of types that contain themselves
		s[name] = s.object(t, d)
		if d == inbound && refusesUnknownFields(t) {
			s[name].AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // which is written as false
		}
	}
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

// refusesUnknownFields holds for all arguments but those of /v1, whose clients send much that Roost has no use for.
func refusesUnknownFields(t reflect.Type) bool {
	return t.PkgPath() != reflect.TypeFor[openai.ChatRequest]().PkgPath()
}

// object goes through embedded structs level by level, since the shallowest field of a name wins.
func (s schemas) object(t reflect.Type, d direction) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	type layer struct {
		reflect.Type
		optional bool
	}
	for layers := []layer{{t, d == inbound}}; len(layers) > 0; layers = layers[1:] {
		for field := range layers[0].Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			kind := field.Type.Kind()
			switch {
			case field.Anonymous && name == "" && kind == reflect.Struct:
				layers = append(layers, layer{field.Type, layers[0].optional})
				continue
			case field.Anonymous && name == "" && kind == reflect.Pointer:
				layers = append(layers, layer{field.Type.Elem(), true})
				continue
			case name == "":
				name = field.Name
			}
			if name == "-" || !field.IsExported() || object.Properties[name] != nil {
				continue
			}
			schema := s.of(field.Type, d)
			omitted := strings.Contains(options, "omit")
			if !omitted && d == outbound && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, kind) {
				schema = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{schema, {Type: "null"}}}
			}
			object.Properties[name] = schema
			object.PropertyOrder = append(object.PropertyOrder, name)
			if !omitted && !layers[0].optional {
				object.Required = append(object.Required, name)
			}
		}
	}
	return object
}
