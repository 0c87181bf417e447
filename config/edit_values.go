package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Reference is a variable's name. An edit writes it as "${NAME}", wherever it stands in a value.
type Reference string

const referenceTag = "!reference"

// MarshalYAML marks the name, so that it can be told from text.
func (r Reference) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: referenceTag, Value: string(r)}, nil
}

// nodeOf is the tree that loads as value.
func nodeOf(value any) (*yaml.Node, error) {
	// Encoding passes through text, and only flow style carries every string through it.
	var wrapped yaml.Node
	err := wrapped.Encode(struct {
		Values []any `yaml:"values,flow"`
	}{[]any{value}})
	if err != nil {
		return nil, err
	}
	n := wrapped.Content[1].Content[0]
	if tagged := new(yaml.Node); tagged.Encode(value) == nil && sameTree(tagged, n) {
		n = tagged // which has flow style only where a field's tag asks for it
	}
	escapeTree(n)
	return n, nil
}

func escapeTree(n *yaml.Node) {
	if n.Tag == referenceTag {
		n.Tag, n.Style, n.Value = "!!str", yaml.DoubleQuotedStyle, "${"+n.Value+"}"
	} else {
		n.Value = escape(n.Value)
	}
	for _, inner := range n.Content {
		escapeTree(inner)
	}
}

func keyNode(key string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: escape(key)}
}

func listOf(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// restyle lays a value out on one line, or as people write: sections and
// paragraphs on lines of their own, and lists of words in brackets.
func restyle(n *yaml.Node, oneLine bool) {
	switch {
	case isCollection(n):
		oneLine = oneLine || isFlow(n) || n.Kind == yaml.SequenceNode && !slices.ContainsFunc(n.Content, isCollection)
		n.Style = 0
		if oneLine {
			n.Style = yaml.FlowStyle
		}
		for _, inner := range n.Content {
			restyle(inner, oneLine)
		}
	case !oneLine && strings.Index(n.Value, "\n") > 0 && strings.TrimSpace(n.Value) == strings.TrimSuffix(n.Value, "\n"):
		n.Style = yaml.LiteralStyle
	case strings.ContainsAny(n.Value, lineBreaks) || n.Style != 0:
		n.Style = yaml.DoubleQuotedStyle
	}
}

// render writes a key and its value, or a list's item, with no indentation and no final line break.
func (l layout) render(item []*yaml.Node, flow, oneLine bool) string {
	holder := listOf(item...)
	if len(item) == 2 {
		holder.Kind = yaml.MappingNode
	}
	for _, n := range item {
		restyle(n, flow || oneLine || l.tight)
	}
	if flow {
		holder.Style = yaml.FlowStyle
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(l.indent)
	if encoder.Encode(holder) != nil || encoder.Close() != nil {
		return "" // which fails the check that follows every change
	}
	text := strings.TrimSuffix(out.String(), "\n")
	if flow {
		return text[1 : len(text)-1]
	}
	return text
}
