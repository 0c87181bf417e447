package config

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// json converts a value that Roost passes on without knowing its shape.
func (d decoder) json(n *yaml.Node, at path) json.RawMessage {
	// The library refuses aliases that hold themselves or multiply without bound, which the walk would follow.
	if err := n.Decode(new(any)); err != nil {
		d.fault(at, "%v", err)
		return nil
	}
	encoded, err := json.Marshal(d.untyped(n, at))
	if err != nil {
		d.fault(at, "cannot be sent as JSON: %v", err)
	}
	return encoded
}

// untyped keeps numbers, booleans and nulls. Keys and all other scalars, dates among them, are text.
func (d decoder) untyped(n *yaml.Node, at path) any {
	switch n.Kind {
	case yaml.AliasNode:
		return d.untyped(n.Alias, at)
	case yaml.MappingNode:
		object := map[string]any{}
		for _, e := range d.entries(n, at) {
			object[e.key.Value] = d.untyped(e.value, child(at, e.key.Value))
		}
		return object
	case yaml.SequenceNode:
		array := make([]any, len(n.Content))
		for i, item := range n.Content {
			array[i] = d.untyped(item, at.index(i))
		}
		return array
	default:
		return d.untypedScalar(n, at)
	}
}

func (d decoder) untypedScalar(n *yaml.Node, at path) any {
	switch n.ShortTag() {
	case "!!int", "!!float", "!!bool", "!!null":
		var value any
		if err := n.Decode(&value); err != nil {
			d.fault(at, "%v", err)
		}
		return value
	default:
		text, unset := d.env.expand(n.Value)
		for _, name := range unset {
			d.fault(at, "%s is not set: export it, or add it to the .env file in Roost's home", name)
		}
		return text
	}
}
