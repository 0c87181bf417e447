package markdown

import (
	"strconv"
	"strings"
)

// longestAddress is the limit of a link's target on a web page.
const longestAddress = 4096

// Node is formatted text as data, from which a page can be built without parsing any markup.
type Node struct {
	// Tag is the name that HTML has for it. Plain text has none.
	Tag  string `json:"tag,omitempty"`
	Text string `json:"text,omitempty"`
	// Href is a link's web or mail address.
	Href string `json:"href,omitempty"`
	// Value is the number of an item in an ordered list.
	Value    string `json:"value,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Tree is Render for a web page, or for an adapter that writes a dialect of its own.
// Tags in the source stay text, and an image becomes a link to it.
func Tree(source string) []Node {
	source = clean(source)
	blocks := parse(source)
	t := treeBuilder{links: newLinkRules(blocks, longestAddress), budget: newRepeatBudget(source)}
	nodes := t.blocks(blocks)
	if t.budget.exceeded() {
		return []Node{{Tag: "pre", Text: source}}
	}
	return nodes
}

// treeBuilder turns blocks into nodes.
type treeBuilder struct {
	links  linkRules
	budget *repeatBudget
}

func (t treeBuilder) blocks(blocks []block) []Node {
	nodes := make([]Node, len(blocks))
	for i, b := range blocks {
		nodes[i] = t.block(b)
	}
	return nodes
}

func (t treeBuilder) block(b block) Node {
	switch b.kind {
	case headingBlock:
		return Node{Tag: "h" + strconv.Itoa(b.level), Children: t.inlines(parseInlines(b.text, t.links))}
	case verbatimBlock:
		return Node{Tag: "pre", Text: b.text}
	case quoteBlock:
		return Node{Tag: "blockquote", Children: t.blocks(b.children)}
	case listBlock:
		return t.list(b)
	case tableBlock:
		return t.table(b.table)
	case ruleBlock:
		return Node{Tag: "hr"}
	default:
		return Node{Tag: "p", Children: t.inlines(parseInlines(b.text, t.links))}
	}
}

func (t treeBuilder) list(list block) Node {
	node := Node{Tag: "ul"}
	for _, item := range list.items {
		entry := Node{Tag: "li", Text: item.checkBox, Children: t.blocks(item.children)}
		if len(entry.Children) > 0 && entry.Children[0].Tag == "p" {
			entry.Children[0].Tag = "" // on one line with the marker
		}
		switch {
		case item.number != "":
			node.Tag = "ol"
			entry.Value = strings.TrimRight(item.number, ".)")
		case item.sign != "":
			node.Tag = "div"
			entry.Tag = "div"
			entry.Text = item.sign + " " + item.checkBox
		}
		node.Children = append(node.Children, entry)
	}
	return node
}

func (t treeBuilder) table(source *table) Node {
	node := Node{Tag: "table"}
	cellTag := "th"
	for _, cells := range source.rows {
		row := Node{Tag: "tr"}
		for _, cell := range cells {
			row.Children = append(row.Children, Node{Tag: cellTag, Children: t.inlines(parseCell(cell, t.links))})
		}
		node.Children = append(node.Children, row)
		cellTag = "td"
	}
	return node
}

func (t treeBuilder) inlines(inlines []inline) []Node {
	var nodes []Node
	for len(inlines) > 0 && t.budget.spend(len(inlines[0].target)) {
		// The parser cuts text wherever a mark might have been, even within an address.
		first := inlines[0]
		var text strings.Builder
		for len(inlines) > 0 && inlines[0].style == first.style && inlines[0].code == first.code && inlines[0].target == first.target {
			text.WriteString(inlines[0].text)
			inlines = inlines[1:]
		}
		first.text = text.String()
		nodes = append(nodes, inlineNodes(first)...)
	}
	return nodes
}

func inlineNodes(in inline) []Node {
	var nodes []Node
	switch {
	case in.code:
		nodes = []Node{{Tag: "code", Text: in.text}}
	case in.target != "":
		nodes = []Node{{Text: in.text}}
	default:
		nodes = linkified(in.text)
	}
	if in.target != "" {
		nodes = []Node{{Tag: "a", Href: in.target, Children: nodes}}
	}
	if in.style&struck != 0 {
		nodes = []Node{{Tag: "s", Children: nodes}}
	}
	if in.style&italic != 0 {
		nodes = []Node{{Tag: "em", Children: nodes}}
	}
	if in.style&bold != 0 {
		nodes = []Node{{Tag: "strong", Children: nodes}}
	}
	return nodes
}

// linkified makes links of the bare web addresses in text.
func linkified(text string) []Node {
	var nodes []Node
	for text != "" {
		before, address, after := cutURL(text)
		if target, linked := linkTarget(address, longestAddress); linked {
			nodes = append(nodes, Node{Text: before}, Node{Tag: "a", Href: target, Text: address})
		} else {
			nodes = append(nodes, Node{Text: before + address})
		}
		text = after
	}
	return nodes
}
