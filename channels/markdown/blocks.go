package markdown

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/util"
)

// walker flattens a parsed tree into a document.
type walker struct {
	*builder
	source []byte
	root   ast.Node
	limit  int // the size of a message
	room   int // bytes that repeated link targets and table labels may still add
	depth  int // of lists
	inCell bool
	linked map[string]bool // labels in use; nil until a definition asks
}

// flatten returns what source shows, or false if that costs too much.
func flatten(source string, limit int) (document, bool) {
	w := walker{builder: &builder{}, source: []byte(source), limit: limit, room: roomFor(source)}
	var ok bool
	if w.root, ok = parse(w.source); !ok {
		return document{}, false
	}
	w.text.Grow(len(source))
	w.blocks(w.root, format{}, 2)
	return w.document(), w.room >= 0
}

func roomFor(source string) int { return 64<<10 + 16*len(source) }

// repeat makes room for text that the source holds once but the reply may show many times.
func (w *walker) repeat(size int) bool {
	w.room = max(w.room-size, -1)
	return w.room >= 0
}

// blocks writes the children of parent with so many newlines between them.
func (w *walker) blocks(parent ast.Node, f format, gap int) {
	for n := range parent.Children() {
		if n != parent.FirstChild() {
			w.separate(gap)
		}
		w.block(n, f)
	}
}

func (w *walker) block(n ast.Node, f format) {
	switch n := n.(type) {
	case *ast.Heading:
		f.style |= bold
		if w.depth == 0 {
			f.heading = n.Level
		}
		w.inlines(n, f)
	case *ast.Blockquote:
		// Quotes within quotes are flattened: no platform nests them.
		f.quoted = true
		w.separate(1)
		w.blocks(n, f, 2)
	case *ast.List:
		w.list(n, f)
	case *ast.CodeBlock:
		w.code(n.Value.Str(w.source), language(n.Info.Bytes(w.source)))
	case *ast.ThematicBreak:
		w.write("──────────", f)
	case *ast.LinkReferenceDefinition:
		w.definition(n, f)
	case *tables.Table:
		w.table(n, f)
	default:
		w.inlines(n, f)
	}
}

func (w *walker) code(text, language string) {
	if !isBlank(text) {
		w.separate(1)
		w.write(strings.Trim(text, "\n"), format{role: codeBlock, language: language})
	}
}

// language returns a fence's language if every platform would take it for one.
func language(info []byte) string {
	name, _, _ := bytes.Cut(info, []byte(" "))
	odd := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("+-_.#", r) }
	if len(name) > 32 || bytes.ContainsFunc(name, odd) {
		return ""
	}
	return string(name)
}

func (w *walker) list(list *ast.List, f format) {
	gap := 2
	if list.IsTight {
		gap = 1
	}
	outer := w.indent
	bullet := [...]string{"• ", "◦ "}[w.depth%2]
	w.depth++
	next, previous := list.Start, -1
	for item := range list.Children() {
		if item != list.FirstChild() {
			w.separate(gap)
		}
		marker, look := bullet, f
		if list.IsOrdered() {
			// The author's numbers stand, unless they only repeat: "1. 1. 1." counts up.
			written := w.number(item)
			if written == next || written == previous {
				look.role = listNumber
			} else {
				next = written
			}
			marker = strconv.Itoa(next) + ". "
			next, previous = next+1, written
		}
		box := checkBox(item)
		if list.IsOrdered() || box == "" {
			w.write(marker, look)
		}
		w.write(box, f)
		w.indent = outer + "   "
		w.blocks(item, f, gap)
		w.indent = outer
	}
	w.depth--
}

// number returns the number that an ordered item has in the source.
func (w *walker) number(item ast.Node) int {
	number := 0
	for _, c := range bytes.TrimLeft(w.source[item.Pos():], " \t") {
		if c < '0' || c > '9' {
			break
		}
		number = number*10 + int(c-'0')
	}
	return number
}

// checkBox returns the box of a task, or "" for any other list item.
func checkBox(item ast.Node) string {
	status, ok := extension.TaskStatusOf(item)
	switch {
	case !ok:
		return ""
	case status == extension.TaskStatusCompleted:
		return "☑ "
	}
	return "☐ "
}

// definition shows a link definition that no link uses, such as a footnote or a source.
func (w *walker) definition(n *ast.LinkReferenceDefinition, f format) {
	if w.linked == nil {
		w.linked = map[string]bool{}
		w.findLinks(w.root)
	}
	if !w.linked[util.ToLinkReference(n.Label.Bytes(w.source))] {
		w.write(strings.TrimSpace("["+n.Label.Str(w.source)+"]: "+n.Destination.Str(w.source)+" "+n.Title.Str(w.source)), f)
	}
}

func (w *walker) findLinks(parent ast.Node) {
	for n := range parent.Children() {
		var reference *ast.ReferenceLink
		switch n := n.(type) {
		case *ast.Link:
			reference = n.Reference
		case *ast.Image:
			reference = n.Reference
		}
		if reference != nil {
			w.linked[util.ToLinkReference(reference.Value.Bytes(w.source))] = true
		}
		w.findLinks(n)
	}
}
