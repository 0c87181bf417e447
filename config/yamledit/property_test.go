package yamledit_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// typist writes random YAML in every style that people use.
type typist struct {
	*rand.Rand
	indent int
	serial int
}

func (g *typist) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *typist) name(prefix string) string {
	g.serial++
	return prefix + strconv.Itoa(g.serial)
}

func (g *typist) text() string {
	pieces := make([]string, g.IntN(5))
	for i := range pieces {
		pieces[i] = g.pick("a", "é", "🦉", " ", "\t", "\n", "\r", "\u2028", "#", ": ", "- ", ",", "'", `"`, `\`, "$", "${", "}", "]", "*", "007", "null", "|")
	}
	return strings.Join(pieces, "")
}

func (g *typist) value(depth int) any {
	switch g.IntN(2 + 2*min(depth, 1)) {
	case 2:
		return []any{g.value(depth - 1), g.value(depth - 1)}[:g.IntN(3)]
	case 3:
		return map[string]any{g.name("n"): g.value(depth - 1), g.name("-1"): g.value(depth - 1)}
	default:
		return g.text()
	}
}

func (g *typist) flow(depth int, margin string) string {
	kind := g.IntN(2 + 2*min(depth, 1))
	if kind < 2 {
		return g.pick("word", "é ü", `"${V} \" ]"`, "'it''s # }'", "-100")
	}
	gap, items := g.pick("", " ", "  # c\n"+margin), make([]string, g.IntN(4))
	for i := range items {
		if items[i] = g.flow(depth-1, margin); kind == 2 {
			items[i] = g.name("k") + ": " + g.pick(items[i], items[i], "")
		}
		items[i] = gap + items[i]
	}
	return "{["[kind-2:kind-1] + strings.Join(items, ",") + gap + "}]"[kind-2:kind-1]
}

func (g *typist) block(depth int, margin string, list bool) string {
	text, inner := "", margin+strings.Repeat(" ", g.indent)
	for range 1 + g.IntN(3) {
		head, end, kind := g.name("k")+":", g.pick("\n", "\n", "   # c\n"), g.IntN(5+3*min(depth, 1))
		if list {
			head = "-"
		}
		text += g.pick("", "", "\n", margin+g.name("# keep ")+".\n") + margin + head
		switch {
		case kind == 0 && !list:
			text += end
		case kind == 1:
			text += " " + g.pick("|", ">", "|-", "|+") + end + inner + "one: 1\n\n" + inner + "- two # text\n"
		case kind == 2:
			text += " one\n" + inner + "two" + end
		case kind < 5:
			text += g.pick(" ", "   ") + g.flow(2, inner) + end
		case kind == 5 && list:
			text += " " + g.name("k") + ": x" + end + g.block(depth-1, margin+"  ", false)
		case kind == 5:
			text += end + g.block(depth-1, margin, true)
		default:
			text += end + g.block(depth-1, inner, kind == 6)
		}
	}
	return text
}

// edit makes a random change to a plain tree, and returns the result and the same change for a Document.
func (g *typist) edit(tree any, path []string) (any, change) {
	value := g.value(2)
	switch tree := tree.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(tree))
		if len(keys) == 0 || g.IntN(5) == 0 {
			key := g.name("n")
			tree[key] = map[string]any{"n": value}
			return tree, func(d document) error { return d.Set(value, append(path, key, "n")...) }
		}
		key, c := g.pick(keys...), change(nil)
		if path = append(path, key); g.IntN(5) == 0 {
			delete(tree, key)
			return tree, func(d document) error { return d.Delete(path...) }
		}
		tree[key], c = g.editOrReplace(tree[key], path)
		return tree, c
	case []any:
		if len(tree) == 0 || g.IntN(3) == 0 {
			return append(tree, value), func(d document) error { return d.Append(value, path...) }
		}
		i, c := g.IntN(len(tree)), change(nil)
		if path = append(path, strconv.Itoa(i)); g.IntN(3) == 0 {
			return slices.Delete(tree, i, i+1), func(d document) error { return d.Delete(path...) }
		}
		tree[i], c = g.editOrReplace(tree[i], path)
		return tree, c
	default:
		return value, func(d document) error { return d.Set(value, path...) }
	}
}

func (g *typist) editOrReplace(tree any, path []string) (any, change) {
	if g.IntN(5) == 0 {
		tree = nil
	}
	return g.edit(tree, path)
}

func TestRandomEditsChangeOnlyWhatTheyName(t *testing.T) {
	g := &typist{Rand: rand.New(rand.NewPCG(1, 2))}
	read := func(text string) map[string]any {
		tree := map[string]any{}
		must(t, yaml.Unmarshal([]byte(text), &tree))
		return tree
	}
	for range 500 {
		g.indent = 2 + g.IntN(3)
		newline := g.pick("\n", "\r\n")
		text := strings.ReplaceAll(g.block(2, "", false), "\n", newline)
		for range 4 {
			old := read(text)
			want, c := g.edit(read(text), nil)
			edited, err := splice(text, c)
			got := read(edited)
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%v\n%s\nbecame\n%s\nwant %#v", err, text, edited, want)
			}
			if strings.Count(edited, "\n") != strings.Count(edited, newline) {
				t.Fatalf("mixed line breaks in %q", edited)
			}
			for key, section := range sections(text) {
				_, kept := got[key]
				untouched := kept && reflect.DeepEqual(old[key], got[key]) && !reflect.DeepEqual(old, got)
				if untouched && !strings.Contains(edited, strings.TrimSpace(section)) {
					t.Fatalf("%s was disturbed in\n%s\nwhich became\n%s", key, text, edited)
				}
			}
			if text = edited; text == "" {
				newline = "\n"
			}
		}
	}
}

// sections cuts out the text of each top-level key.
func sections(text string) map[string]string {
	found, key := map[string]string{}, ""
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line[:1], "kn#") {
			key, _, _ = strings.Cut(line, ":")
		}
		found[key] += line
	}
	return found
}
