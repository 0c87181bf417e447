package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Encode returns the tree that loads as value.
func Encode(value any) (*yaml.Node, error) {
	// Encoding passes through text, and only flow style carries every string through it.
	var wrapped yaml.Node
	err := wrapped.Encode(struct {
		Values []any `yaml:"values,flow"`
	}{[]any{value}})
	if err != nil {
		return nil, err
	}
	n := wrapped.Content[1].Content[0]
	tagged := new(yaml.Node)
	if tagged.Encode(value) == nil && sameTree(tagged, n) {
		n = tagged // which has flow style only where a field's tag asks for it
	}
	return n, nil
}

func keyNode(key string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}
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
