// Package settings reads and changes the config file for people who may not see its secrets: by path, or as text.
//
// All that it returns has the secrets hidden, and all that it saves has new secrets moved to .env.
package settings

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"roost/config"
	"roost/config/yamledit"
)

// Path leads to a value in the file. A list's index is its decimal string.
type Path []string

// ParsePath reads a path as problems name it, like bindings[2].match. A key that holds a dot goes in brackets too.
func ParsePath(text string) Path {
	var path Path
	for text != "" {
		end := strings.IndexAny(text+".", ".[")
		key, rest := text[:end], text[end:]
		if end == 0 && text[0] == '[' {
			key, rest, _ = strings.Cut(text[1:], "]")
		}
		path = append(path, key)
		text = strings.TrimPrefix(rest, ".")
	}
	return path
}

// String names a path as the loader's problems do.
func (p Path) String() string {
	var out strings.Builder
	shape := config.FileShape()
	for i, key := range p {
		switch {
		case shape != nil && shape.Kind == config.ListKind:
			out.WriteString("[" + key + "]")
		case i > 0:
			out.WriteString("." + key)
		default:
			out.WriteString(key)
		}
		shape = shape.Below(key)
	}
	return out.String()
}

func (p Path) with(keys ...string) Path { return slices.Concat(p, keys) }

func (p Path) under(keys ...string) bool {
	return len(p) >= len(keys) && slices.Equal(p[:len(keys)], keys)
}

func (p Path) problem(message string) error {
	return config.Problems{{Key: p.String(), Message: message}}
}

// Check refuses a path that no config can have.
func (p Path) Check() error {
	_, err := p.shapes()
	return err
}

// shapes describes the file, and then the value at each step of the path.
func (p Path) shapes() ([]*config.Shape, error) {
	const deepest = 32
	if len(p) > deepest {
		return nil, p[:1].problem("the path has more than " + strconv.Itoa(deepest) + " keys")
	}
	shapes := []*config.Shape{config.FileShape()}
	for i, key := range p {
		shape := shapes[i].Below(key)
		if shape == nil {
			return nil, unknownKey(p[:i+1], shapes[i])
		}
		shapes = append(shapes, shape)
	}
	return shapes, nil
}

func unknownKey(at Path, around *config.Shape) error {
	if around.Kind == config.ListKind {
		return at.problem("a list's items have numbers, from 0")
	}
	var known []string
	for _, key := range around.Keys {
		known = append(known, key.Name)
	}
	return at.problem("unknown key; " + config.Suggest(at[len(at)-1], known))
}

// place is a value in the file. Its shape is nil if it has no business there.
type place struct {
	path  Path
	node  *yaml.Node
	shape *config.Shape
	// around is the shape of the section, map or list that holds it.
	around *config.Shape
}

func (p place) is(kind config.Kind) bool { return p.shape != nil && p.shape.Kind == kind }

// holdsSecrets reports a map or a list of secrets, such as env.
func (p place) holdsSecrets() bool {
	return p.shape != nil && p.shape.Items != nil && p.shape.Items.Kind == config.SecretKind
}

// places lists every value of a document, each section before what it holds.
func places(d *yamledit.Document) []place {
	// What aliases share is listed once for each shape, so that they can neither loop nor multiply.
	type use struct {
		node  *yaml.Node
		shape *config.Shape
	}
	seen := map[use]bool{}
	var all []place
	var visit func(place)
	visit = func(p place) {
		if p.is(config.ListKind) && p.node.Kind != yaml.SequenceNode {
			p.shape = p.shape.Items // one item needs no brackets
		}
		if seen[use{p.node, p.shape}] || yamledit.IsNull(p.node) {
			return
		}
		seen[use{p.node, p.shape}] = true
		all = append(all, p)
		for key, inner := range yamledit.Entries(p.node) {
			shape := p.shape.Below(key)
			if p.is(config.SecretKind) {
				shape = p.shape // a secret that was put in brackets by mistake
			}
			visit(place{path: p.path.with(key), node: inner, shape: shape, around: p.shape})
		}
	}
	visit(place{node: d.Get(), shape: config.FileShape()})
	return all
}
