package markdown

import (
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
)

// Node is formatted text as data, from which a page can be built without parsing any markup.
type Node struct {
	// Tag is the name that HTML has for it. Plain text has none.
	Tag  string `json:"tag,omitempty"`
	Text string `json:"text,omitempty"`
	// Href is a link's web or mail address, and Start a list's first number.
	Href     string `json:"href,omitempty"`
	Start    int    `json:"start,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Tree is Render for a web page. Tags in the source stay text, and an image becomes a link to it.
func Tree(source string) []Node {
	const longestAddress = 4096
	source = clean(source)
	w := walker{source: []byte(source), limit: longestAddress, room: roomFor(source)}
	if root, ok := parse(w.source); ok {
		if nodes := w.nodes(root, 0); w.room >= 0 {
			return nodes
		}
	}
	return []Node{{Tag: "pre", Text: source}}
}

func (w *walker) nodes(parent ast.Node, depth int) (nodes []Node) {
	if depth > 4*maxDepth { // styles within styles have no bound of their own
		w.room = -1
		return nil
	}
	var words strings.Builder // the parser cuts text wherever a mark might have been
	flush := func() {
		if words.Len() > 0 {
			nodes = append(nodes, linkified(words.String(), w.limit)...)
			words.Reset()
		}
	}
	if parent.PreviousSibling() == nil {
		words.WriteString(checkBox(parent.Parent()))
	}
	for n := range parent.Children() {
		switch n := n.(type) {
		case *ast.Text:
			if words.WriteString(unescape(n.Value.Bytes(w.source))); n.SoftLineBreak() || n.HardLineBreak() {
				words.WriteByte('\n')
			}
		case *ast.AutoLink:
			words.WriteString(w.autoLink(n))
		case *tables.TableBody:
			nodes = append(nodes, w.nodes(n, depth)...)
		default:
			flush()
			nodes = append(nodes, w.node(n, w.nodes(n, depth+1)))
		}
	}
	flush()
	return nodes
}

func (w *walker) node(n ast.Node, inner []Node) Node {
	node := Node{Children: inner}
	switch n := n.(type) {
	case *ast.CodeBlock:
		return Node{Tag: "pre", Text: n.Value.Str(w.source)}
	case *ast.CodeSpan:
		return Node{Tag: "code", Text: w.codeSpan(n)}
	case *ast.Link:
		return w.anchor(n.Destination.Bytes(w.source), inner)
	case *ast.Image:
		return w.anchor(n.Destination.Bytes(w.source), inner)
	case *ast.Heading:
		node.Tag = "h" + strconv.Itoa(n.Level)
	case *ast.Paragraph:
		if list, ok := n.Parent().Parent().(*ast.List); !ok || !list.IsTight {
			node.Tag = "p"
		}
	case *ast.List:
		node.Tag, node.Start = map[bool]string{false: "ul", true: "ol"}[n.IsOrdered()], n.Start
	case *tables.TableCell:
		node.Tag = map[bool]string{false: "td", true: "th"}[n.Parent().Kind() == tables.KindTableHeader]
	default:
		node.Tag = map[ast.NodeKind]string{
			ast.KindEmphasis: "em", ast.KindStrong: "strong",
			ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr",
			tables.KindStrikethrough: "s", tables.KindTable: "table", tables.KindTableHeader: "tr", tables.KindTableRow: "tr",
		}[n.Kind()]
	}
	return node
}

// anchor is a link, or "label (destination)" if it cannot be one.
func (w *walker) anchor(written []byte, label []Node) Node {
	if !w.repeat(len(written)) {
		return Node{}
	}
	destination := unescape(written)
	target, linked := linkTarget(destination, w.limit)
	switch {
	case linked && len(label) == 0:
		return Node{Tag: "a", Href: target, Text: destination}
	case linked:
		return Node{Tag: "a", Href: target, Children: label}
	case worthShowing(destination):
		return Node{Children: append(slices.Clip(label), Node{Text: " (" + destination + ")"})}
	}
	return Node{Children: label}
}

// linkified makes links of the bare web addresses in text.
func linkified(text string, limit int) (nodes []Node) {
	for text != "" {
		before, address, after := cutURL(text)
		if target, linked := linkTarget(address, limit); linked {
			nodes = append(nodes, Node{Text: before}, Node{Tag: "a", Href: target, Text: address})
		} else {
			nodes = append(nodes, Node{Text: before + address})
		}
		text = after
	}
	return nodes
}
