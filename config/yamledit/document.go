// Package yamledit changes values in a YAML file that a person wrote, and keeps the
// comments, blank lines and layout around them, which encoding the tree again would lose.
//
// A change alters the parsed tree and splices the text to match. The new text is
// taken only if it parses to that tree, so a mistake here is a refusal, never a damaged file.
package yamledit

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a YAML text being edited. A change that fails changes nothing.
// In a path, a list's index is its decimal string.
type Document struct {
	text string
	root *yaml.Node
}

var (
	errShared = errors.New("it is shared through a YAML anchor or alias; edit the file by hand")
	errLayout = errors.New("the file's layout there is too unusual; edit it by hand")
)

// Open parses a text that holds at most one document. Unless it is empty, the text must end in a line break.
func Open(text string) (*Document, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if IsNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, fmt.Errorf("a second document starts on line %d", document.Line)
		}
		root = document.Content[0]
	}
	if root == nil {
		root = &yaml.Node{Kind: yaml.MappingNode}
	}
	return &Document{text, root}, nil
}

// Text is the document with the changes made so far.
func (d *Document) Text() string { return d.text }

// Has reports whether the document states the path, even with an empty value.
func (d *Document) Has(path ...string) bool {
	n := d.root
	for _, key := range path {
		n = lookUp(n, key)
		if n == nil {
			return false
		}
	}
	return true
}

// Set puts a value at a path, and creates the sections on the way. The value comes from Encode.
func (d *Document) Set(value *yaml.Node, path ...string) error {
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		return put(l, at, rest, value)
	})
}

// Append adds a value to the list at a path, and creates the list if need be.
func (d *Document) Append(value *yaml.Node, path ...string) error {
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		old := at.node()
		switch {
		case len(rest) > 0 || isEmpty(old):
			return put(l, at, rest, listOf(value))
		case old.Anchor != "" || old.Alias != nil:
			return "", errShared
		case old.Kind == yaml.SequenceNode:
			return l.add(old, value), nil
		case old.Kind == yaml.ScalarNode: // a list of one item, written without brackets
			first := &yaml.Node{Kind: old.Kind, Tag: old.Tag, Style: old.Style, Value: old.Value}
			return l.replace(at, listOf(first, value)), nil
		default:
			return "", errors.New(`it is not a list; start each item with "- "`)
		}
	})
}

// Delete removes a key or a list's item, which must be there.
// A list or section that loses its last item is left as [] or {}.
func (d *Document) Delete(path ...string) error {
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		if len(rest) == 0 {
			return l.remove(at), nil
		}
		old := at.node()
		if slices.Equal(rest, []string{"0"}) && old.Kind == yaml.ScalarNode && !IsNull(old) {
			return l.replace(at, listOf()), nil // a list of one item, written without brackets
		}
		return "", errors.New("the file does not have it")
	})
}

// change runs an operation, which alters the tree and returns the text altered to match.
// That text is taken only if it reads back as that tree.
func (d *Document) change(path []string, operation func(l layout, at place, rest []string) (string, error)) error {
	if len(path) == 0 {
		return errors.New("no key is named")
	}
	// A tight layout fits where the usual one would run into its neighbours.
	for _, tight := range []bool{false, true} {
		wanted, err := Open(d.text)
		if err != nil {
			return err
		}
		at, rest, err := descend(wanted.root, path)
		if err != nil {
			return err
		}
		text, err := operation(newLayout(wanted, tight), at, rest)
		if err != nil {
			return err
		}
		if got, err := Open(text); err == nil && sameTree(got.root, wanted.root) {
			*d = *got
			return nil
		}
	}
	return errLayout
}

// place is where a value stands: at an index of its parent's Content.
type place struct {
	parent *yaml.Node
	index  int
	outer  *place // the parent's own place; nil for the root's
}

func (p place) node() *yaml.Node { return p.parent.Content[p.index] }

// descend follows a path as far as the file has it, and returns the keys left over.
func descend(root *yaml.Node, path []string) (place, []string, error) {
	at := place{parent: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}}
	for ; len(path) > 0; path = path[1:] {
		outer := at
		n := at.node()
		index := indexOf(n, path[0])
		if n.Anchor != "" || n.Alias != nil || index < 0 && lookUp(n, path[0]) != nil {
			return at, nil, errShared
		}
		if index < 0 {
			break
		}
		at = place{n, index, &outer}
	}
	return at, path, nil
}

// put sets a value at the keys below a place, none of which the file has yet.
func put(l layout, at place, keys []string, value *yaml.Node) (string, error) {
	for _, key := range slices.Backward(keys) {
		value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{keyNode(key), value}}
	}
	old := at.node()
	switch {
	case len(keys) == 0 || at.outer != nil && isEmpty(old) && old.Kind != yaml.SequenceNode:
		return l.replace(at, value), nil
	case old.Kind == yaml.MappingNode:
		return l.add(old, value.Content...), nil
	default:
		return "", fmt.Errorf("the value on line %d has no place for %q", old.Line, keys[0])
	}
}

// indexOf finds a key's value in n.Content, or returns -1. Empty items of a list are not counted.
func indexOf(n *yaml.Node, key string) int {
	items := 0
	for i, inner := range n.Content {
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 0 && inner.Value == key:
			return i + 1
		case n.Kind == yaml.SequenceNode && !IsNull(inner):
			if strconv.Itoa(items) == key {
				return i
			}
			items++
		}
	}
	return -1
}

// lookUp finds a key's value through aliases and merges too.
func lookUp(n *yaml.Node, key string) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias
	}
	if i := indexOf(n, key); i >= 0 {
		return n.Content[i]
	}
	if i := indexOf(n, "<<"); i >= 0 && Mergeable(n.Content[i], n) {
		return lookUp(n.Content[i], key)
	}
	return nil
}

// isEmpty reports a value that is missing, null, [] or {}.
func isEmpty(n *yaml.Node) bool { return IsNull(n) || isCollection(n) && len(n.Content) == 0 }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

func sameTree(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Anchor == b.Anchor && IsNull(a) == IsNull(b) && (IsNull(a) || a.Value == b.Value) &&
		slices.EqualFunc(a.Content, b.Content, sameTree)
}

// IsNull reports a value that is left out, or written as null or ~.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Mergeable reports that value, given to the key "<<", is an alias of something above the
// section. Such an alias cannot be the section itself, so following it ends.
func Mergeable(value, section *yaml.Node) bool {
	return value.Alias != nil && value.Alias.Line < section.Line
}

// Newline is the line break that a text uses.
func Newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
