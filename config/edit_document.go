package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is a config file being edited. A change rewrites only the text that it is
// about, and one that fails changes nothing. In a path, a list's index is its decimal string.
type Document struct {
	file string
	text string
	root *yaml.Node
}

var (
	errShared = errors.New("it is shared through a YAML anchor or alias; edit the file by hand")
	errLayout = errors.New("the file's layout there is too unusual; edit it by hand")
)

func openDocument(file, text string) (*Document, error) {
	root, err := (&source{file: file}).parse([]byte(text))
	if root == nil {
		root = &yaml.Node{Kind: yaml.MappingNode}
	}
	return &Document{file, text, root}, err
}

// Has reports whether the file states the path, even with an empty value.
func (d *Document) Has(path ...string) bool {
	n := d.root
	for _, key := range path {
		if n = lookUp(n, key); n == nil {
			return false
		}
	}
	return true
}

// Set puts a value at a path, and creates the sections on the way.
// Strings are kept as text: see Reference.
func (d *Document) Set(value any, path ...string) error {
	n, err := nodeOf(value)
	if err != nil {
		return err
	}
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		return put(l, at, rest, n)
	})
}

// Append adds a value to the list at a path, and creates the list if need be.
func (d *Document) Append(value any, path ...string) error {
	n, err := nodeOf(value)
	if err != nil {
		return err
	}
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		switch old := at.node(); {
		case len(rest) > 0 || vacant(old):
			return put(l, at, rest, listOf(n))
		case old.Anchor != "" || old.Alias != nil:
			return "", errShared
		case old.Kind == yaml.SequenceNode:
			return l.add(old, n), nil
		case old.Kind == yaml.ScalarNode: // one item needs no brackets
			return l.replace(at, listOf(&yaml.Node{Kind: old.Kind, Tag: old.Tag, Style: old.Style, Value: old.Value}, n)), nil
		default:
			return "", errors.New(`it is not a list; start each item with "- "`)
		}
	})
}

// Delete removes a key or a list's item, which must be there. A list or section that
// loses its last item is left as [] or {}, since an absent one would mean "the default".
func (d *Document) Delete(path ...string) error {
	return d.change(path, func(l layout, at place, rest []string) (string, error) {
		switch old := at.node(); {
		case len(rest) == 0:
			return l.remove(at), nil
		case slices.Equal(rest, []string{"0"}) && old.Kind == yaml.ScalarNode && !isNull(old):
			return l.replace(at, listOf()), nil
		default:
			return "", errors.New("the file does not have it")
		}
	})
}

// change runs an operation, which alters the tree and returns the text altered to match.
// That text is taken only if it reads back as that tree.
func (d *Document) change(path []string, operation func(l layout, at place, rest []string) (string, error)) error {
	refuse := func(err error) error {
		return Problems{{File: d.file, Key: strings.Join(path, "."), Message: "cannot be changed: " + err.Error()}}
	}
	if len(path) == 0 {
		return refuse(errors.New("no key is named"))
	}
	// A tight layout fits where the usual one would run into its neighbours.
	for _, tight := range []bool{false, true} {
		wanted, err := openDocument(d.file, d.text)
		if err != nil {
			return err
		}
		at, rest, err := descend(wanted.root, path)
		if err != nil {
			return refuse(err)
		}
		text, err := operation(newLayout(wanted, tight), at, rest)
		if err != nil {
			return refuse(err)
		}
		if got, err := openDocument(d.file, text); err == nil && sameTree(got.root, wanted.root) {
			*d = *got
			return nil
		}
	}
	return refuse(errLayout)
}

// place is where a value stands: at an index of its parent's Content.
type place struct {
	parent *yaml.Node
	index  int
	outer  *place // the parent's own place; nil for the root's
}

func (p place) node() *yaml.Node { return p.parent.Content[p.index] }

// descend follows a path as far as the file has it, and returns the keys left over.
func descend(root *yaml.Node, path []string) (at place, rest []string, err error) {
	at = place{parent: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}}
	for ; len(path) > 0; path = path[1:] {
		outer, n := at, at.node()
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
	switch old := at.node(); {
	case len(keys) == 0 || at.outer != nil && vacant(old) && old.Kind != yaml.SequenceNode:
		return l.replace(at, value), nil
	case old.Kind == yaml.MappingNode:
		return l.add(old, value.Content...), nil
	default:
		return "", fmt.Errorf("the value on line %d has no place for %q", old.Line, keys[0])
	}
}

// indexOf finds a key's value in n.Content, or returns -1. Like loading, it does not count empty items.
func indexOf(n *yaml.Node, key string) int {
	items := 0
	for i, inner := range n.Content {
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 0 && inner.Value == escape(key):
			return i + 1
		case n.Kind == yaml.SequenceNode && !isNull(inner):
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
	if i := indexOf(n, "<<"); i >= 0 && mergeable(n.Content[i], n) {
		return lookUp(n.Content[i], key)
	}
	return nil
}

// vacant reports a value that is missing, null, [] or {}.
func vacant(n *yaml.Node) bool { return isNull(n) || isCollection(n) && len(n.Content) == 0 }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

func sameTree(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Anchor == b.Anchor && isNull(a) == isNull(b) && (isNull(a) || a.Value == b.Value) &&
		slices.EqualFunc(a.Content, b.Content, sameTree)
}
