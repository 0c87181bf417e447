package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
	"roost/internal/cmdline"
)

// node builds the tree for a value that came as JSON.
func (e editor) node(value any, at Path, shape *config.Shape) (*yaml.Node, error) {
	switch value := value.(type) {
	case map[string]any:
		return e.section(value, at, shape)
	case []any:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		if shape.Below("0") == nil || shape.Kind == config.MapKind {
			return nil, at.problem("is not a list")
		}
		for i, item := range value {
			n, err := e.node(item, at.with(strconv.Itoa(i)), shape.Below("0"))
			if err != nil {
				return nil, err
			}
			list.Content = append(list.Content, n)
		}
		return list, nil
	case string:
		if shape.Kind == config.ListKind {
			return e.node([]any{value}, at, shape)
		}
		return e.scalar(value, at, shape)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}, nil
	default: // a number or a boolean
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}, nil
	}
}

// section has its keys in the order of the manual, or else of the alphabet.
func (e editor) section(entries map[string]any, at Path, shape *config.Shape) (*yaml.Node, error) {
	if short, only := entries[shape.Short].(string); only && shape.Short != "" && len(entries) == 1 {
		return e.scalar(short, at, shape)
	}
	rank := func(name string) int {
		return slices.IndexFunc(shape.Keys, func(key config.Key) bool { return key.Name == name })
	}
	inOrder := func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }
	section := mapping()
	for _, key := range slices.SortedFunc(maps.Keys(entries), inOrder) {
		if shape.Below(key) == nil {
			return nil, unknownKey(at.with(key), shape)
		}
		n, err := e.node(entries[key], at.with(key), shape.Below(key))
		if err != nil {
			return nil, err
		}
		section.Content = append(section.Content, plainText(key), n)
	}
	return section, nil
}

func (e editor) scalar(text string, at Path, shape *config.Shape) (*yaml.Node, error) {
	old := e.yaml.Get(at...)
	if shape.Kind == config.SecretKind && text == storedSecret {
		if old == nil {
			return nil, at.problem("has no secret to keep: give one")
		}
		return clone(old), nil
	}
	if shape.Kind == config.SecretKind && onlyRefers(text) {
		return plainText(text), nil
	}
	typed := text
	text, unknown := e.mask.restore(typed)
	if unknown != "" {
		return nil, at.problem(unknown + " stands for no secret of this file")
	}
	shown := e.mask.hideUnder(at[len(at)-1], text)
	if at.inArguments() {
		if strings.Contains(typed, storedSecret) {
			return nil, at.problem(storedSecret + " stands for a value that cannot be copied: type the value, or its variable")
		}
		shown = e.mask.hideArgument(cmdline.Split("", []string{text})[0])
	}
	if moved := e.mask.uncovered(typed, shown); moved != "" && shape.Kind != config.SecretKind {
		return nil, at.problem(moved + " " + wouldShow)
	}
	n := plainText(escape(text, e.variablesAround(at)))
	if (shape.Kind == config.NumberKind || shape.Kind == config.BooleanKind) && text != "" && strings.Trim(text, "0123456789._truefals") == "" {
		n.Tag = "" // written without quotes
	}
	return n, nil
}

// variablesAround names the variables that the value at a path uses, or for an item, those of its list.
func (e editor) variablesAround(at Path) []string {
	var names []string
	if list := e.yaml.Get(at[:len(at)-1]...); list != nil && list.Kind == yaml.SequenceNode {
		for _, item := range yamledit.Entries(list) {
			names = append(names, variablesIn(item.Value)...)
		}
	}
	if old := e.yaml.Get(at...); old != nil {
		names = append(names, variablesIn(old.Value)...)
	}
	return names
}

// escape keeps typed text from being read as variables, except those that the value already used.
func escape(text string, kept []string) string {
	text = strings.ReplaceAll(text, "${", "$${")
	for _, name := range kept {
		text = strings.NewReplacer("$${"+name+"}", "${"+name+"}", "$${"+name+":-", "${"+name+":-").Replace(text)
	}
	return text
}

// plainText quotes what the loader would otherwise take for a slip in typing.
func plainText(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if strings.ContainsAny(text, "$“”„‘’\u00a0\u2007\u202f\u200b\u3000") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func mapping(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: keysAndValues}
}

// clone copies a value of a file that loads, without its comments and anchors.
func clone(n *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Style: n.Style, Value: n.Value}
	for key, inner := range yamledit.Entries(n) {
		if n.Kind == yaml.MappingNode {
			copied.Content = append(copied.Content, plainText(key))
		}
		copied.Content = append(copied.Content, clone(inner))
	}
	return copied
}
