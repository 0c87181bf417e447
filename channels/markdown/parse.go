package markdown

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// blockKind says which of a block's fields have meaning.
type blockKind uint8

const (
	paragraphBlock blockKind = iota // text
	headingBlock                    // text and level
	verbatimBlock                   // text and language
	quoteBlock                      // children
	listBlock                       // items and tight
	tableBlock                      // table
	ruleBlock
)

// block is a paragraph or one of its peers. The inline marks of its text are not yet parsed.
type block struct {
	kind     blockKind
	tight    bool // whether no blank lines part the items
	level    int
	text     string
	language string
	children []block
	items    []listItem
	table    *table
}

// listItem is an entry of a list. An item with neither number nor sign has a bullet.
type listItem struct {
	number   string // with its "." or ")"
	sign     string // "+" or "-", where the sign says something, as in a diff
	checkBox string
	children []block
}

// parse returns the blocks of source.
func parse(source string) []block {
	c := converter{source: []byte(mendFences(source))}
	return c.children(grammar().Parse(c.source))
}

// converter turns goldmark's tree into blocks.
type converter struct {
	source []byte
}

func (c converter) children(parent ast.Node) []block {
	blocks := make([]block, 0, parent.ChildCount())
	for node := range parent.Children() {
		switch node := node.(type) {
		case *ast.Paragraph:
			blocks = appendParagraph(blocks, c.lines(node))
		case *ast.Heading:
			blocks = append(blocks, c.heading(node))
		case *ast.CodeBlock:
			blocks = c.appendCode(blocks, node)
		case *ast.Blockquote:
			blocks = append(blocks, block{kind: quoteBlock, children: c.children(node)})
		case *ast.List:
			blocks = append(blocks, c.list(node))
		case *ast.ThematicBreak:
			blocks = append(blocks, block{kind: ruleBlock})
		}
	}
	return blocks
}

// lines returns the lines of a block, each with the indentation that it has beyond the first line's.
func (c converter) lines(node ast.BlockNode) []string {
	lines := make([]string, len(node.Source()))
	margin := 0
	for i, segment := range node.Source() {
		before := c.source[:segment.Start]
		before = before[bytes.LastIndexByte(before, '\n')+1:]
		if i == 0 {
			margin = len(before)
		}
		spaces := len(before) - len(bytes.TrimRight(before, " \t"))
		indentation := max(min(spaces, len(before)-margin), 0)
		lines[i] = string(bytes.TrimRight(c.source[segment.Start-indentation:segment.Stop], " \t\n"))
	}
	return lines
}

// appendParagraph appends the tables among lines, and the paragraphs around the tables.
func appendParagraph(blocks []block, lines []string) []block {
	for len(lines) > 0 {
		before, found, after := cutTable(lines)
		if len(before) > 0 {
			blocks = append(blocks, block{kind: paragraphBlock, text: strings.Join(before, "\n")})
		}
		if found != nil {
			blocks = append(blocks, block{kind: tableBlock, table: found})
		}
		lines = after
	}
	return blocks
}

func (c converter) heading(node *ast.Heading) block {
	text := strings.Join(c.lines(node), " ")
	if text == "" {
		return block{kind: paragraphBlock, text: strings.Repeat("#", node.Level)}
	}
	return block{kind: headingBlock, level: node.Level, text: text}
}

// appendCode appends a code block. What follows the fence and is no language, such as
// the name of a file, becomes a caption.
func (c converter) appendCode(blocks []block, node *ast.CodeBlock) []block {
	info := node.Info.Str(c.source)
	language, caption, _ := strings.Cut(info, " ")
	if !isLanguage(language) {
		language = ""
		caption = info
	}
	if caption != "" {
		blocks = append(blocks, block{kind: paragraphBlock, text: strings.TrimSpace(caption)})
	}
	return append(blocks, block{kind: verbatimBlock, text: node.Value.Str(c.source), language: language})
}

// isLanguage reports whether every platform would take name for the language of a code block.
func isLanguage(name string) bool {
	return len(name) <= 32 && consistsOf(name, "+-_.#")
}

func (c converter) list(node *ast.List) block {
	signed := isPlusList(node) || node.Marker == '-' && (isPlusList(node.PreviousSibling()) || isPlusList(node.NextSibling()))
	items := make([]listItem, 0, node.ChildCount())
	for child := range node.Children() {
		item := listItem{children: c.children(child)}
		switch {
		case node.IsOrdered():
			item.number = c.number(child)
		case signed:
			item.sign = string(node.Marker)
		}
		item.takeCheckBox()
		items = append(items, item)
	}
	countUpOnes(items)
	return block{kind: listBlock, items: items, tight: node.IsTight}
}

func isPlusList(node ast.Node) bool {
	list, ok := node.(*ast.List)
	return ok && list.Marker == '+'
}

// number returns the number of an ordered item as the author wrote it.
func (c converter) number(item ast.Node) string {
	line := bytes.TrimLeft(c.source[item.Pos():], " \t")
	return string(line[:bytes.IndexAny(line, ".)")+1])
}

// countUpOnes numbers a list written "1. 1. 1.", which is how Markdown asks for counting.
// Any other numbers stand: they may be years, ranks or a countdown.
func countUpOnes(items []listItem) {
	if slices.ContainsFunc(items, func(item listItem) bool { return item.number != "1." }) {
		return
	}
	for i := range items {
		items[i].number = strconv.Itoa(i+1) + "."
	}
}

// takeCheckBox moves the box of a task out of the item's text.
func (item *listItem) takeCheckBox() {
	const size = len("[ ] ")
	if len(item.children) == 0 {
		return
	}
	first := &item.children[0]
	if first.kind != paragraphBlock || len(first.text) < size {
		return
	}
	switch first.text[:size] {
	case "[ ] ":
		item.checkBox = "☐ "
	case "[x] ", "[X] ":
		item.checkBox = "☑ "
	default:
		return
	}
	first.text = first.text[size:]
}
