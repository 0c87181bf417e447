package markdown

import (
	"bytes"
	"iter"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxDepth is how deep in the tree a quote or list may open. Deeper markers stay text.
	maxDepth = 20
	// maxEffort bounds the steps spent where goldmark is quadratic. It allows a
	// single paragraph some 4,000 styled words.
	maxEffort = 32 << 20
)

// grammar leaves out the HTML parsers, so that tags are ordinary text.
var grammar = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(shallow{parser.NewListParser()}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 1),
			util.Prioritized(metered{parser.NewCodeSpanParser()}, 2),
			util.Prioritized(metered{parser.NewLinkParser()}, 3),
			util.Prioritized(metered{parser.NewAutoLinkParser()}, 4),
			util.Prioritized(metered{deliberate{parser.NewEmphasisParser()}}, 5),
			util.Prioritized(metered{deliberate{extension.NewStrikethroughParser()}}, 6),
			util.Prioritized(bareURLs{}, 7),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(definitions{}, 1),
			util.Prioritized(wholeTables{extension.NewTableParagraphTransformer()}, 2),
		),
	)
})

// parse returns the tree of source, or false if that takes too much effort.
func parse(source []byte) (ast.Node, bool) {
	m := &meter{Context: parser.NewContext()}
	tree := grammar().Parse(text.NewReader(source), parser.WithContext(m))
	return tree, m.effort <= maxEffort
}

// meter is the context of one parse, which keeps count of its effort.
type meter struct {
	parser.Context
	effort int64
	block  ast.Node
	marks  int // met so far in block
}

// afford charges a parse for some steps, and reports whether it may take them.
func afford(pc parser.Context, steps int64) bool {
	m := pc.(*meter)
	m.effort += steps
	return m.effort <= maxEffort
}

// metered charges an inline parser for its worst case: each mark may be compared with
// all those before it, and one that leads nowhere may have read the rest of the block.
type metered struct{ parser.InlineParser }

func (p metered) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	m := pc.(*meter)
	if m.block != block {
		m.block, m.marks = block, 0
	}
	m.marks++
	lines := block.Lines()
	if !afford(pc, int64(m.marks+lines.Len())) {
		return nil
	}
	mark := reader.Peek()
	_, at := reader.Position()
	node := p.InlineParser.Parse(block, reader, pc)
	if mark != '!' && (node == nil || node.Kind() == ast.KindText) {
		afford(pc, int64(lines.At(lines.Len()-1).Stop-at.Start))
	}
	return node
}

func (p metered) CloseBlock(block ast.Node, reader text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(block, reader, pc)
	}
}

// shallow keeps a container from nesting past maxDepth.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	// Within a list the parser opens nothing, but has state to reset between items.
	if depth > maxDepth && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// deliberate ignores marks that are seldom meant as styles: those of 2*3*4 and 1~2.
type deliberate struct{ parser.InlineParser }

func (p deliberate) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	before := reader.PrecendingCharacter()
	node := p.InlineParser.Parse(block, reader, pc)
	if mark, ok := node.(*parser.Delimiter); ok {
		after := rune(reader.Peek())
		product := isAlphanumeric(before) && isAlphanumeric(after) &&
			(mark.Length == 1 || unicode.IsDigit(before) && unicode.IsDigit(after))
		switch {
		case product, mark.Char == '~' && mark.Length == 1:
			mark.CanOpen, mark.CanClose = false, false
		case isAlphanumeric(before):
			mark.CanOpen = false
		}
	}
	return node
}

// bareURLs steps over a URL, so that the marks within it stay text.
type bareURLs struct{}

func (bareURLs) Trigger() []byte { return []byte{':'} }

func (bareURLs) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, at := reader.PeekLine()
	before := reader.Source()[:at.Start]
	if !bytes.HasPrefix(line, []byte("://")) || !bytes.HasSuffix(before, []byte("http")) && !bytes.HasSuffix(before, []byte("https")) {
		return nil
	}
	// Marks at the end may close a style that began before the URL.
	url := bytes.TrimRight(line[:urlLength(util.BytesToReadOnlyString(line))], "*_~\\"+sentencePunctuation)
	reader.Advance(len(url))
	return ast.NewTextSegment(at.WithStop(at.Start + len(url)))
}

// definitions meters the parsing of link definitions, each of which may move every line.
type definitions struct{}

func (definitions) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Lines()
	if lines.Len() == 0 {
		return
	}
	first := lines.At(0)
	n := int64(lines.Len())
	if bytes.HasPrefix(bytes.TrimSpace(first.Value(reader.Source())), []byte("[")) && afford(pc, n*n) {
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// wholeTables meters the empty cells that pad short rows, and keeps in its last
// cell whatever a long row has to spare, which Markdown would drop.
type wholeTables struct{ parser.ParagraphTransformer }

func (t wholeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const stepsPerCell = 256
	source, lines := reader.Source(), paragraph.Lines()
	var columns, padding int64
	for i := range lines.Len() {
		line := lines.At(i)
		row := line.Value(source)
		cells := int64(bytes.Count(row, []byte("|")))
		if len(bytes.Trim(row, "|-: \t\n")) == 0 {
			columns = max(columns, cells)
		}
		padding += max(columns-cells, 0)
	}
	if !afford(pc, padding*stepsPerCell) {
		return
	}
	parent, next := paragraph.Parent(), paragraph.NextSibling()
	t.ParagraphTransformer.Transform(paragraph, reader, pc)
	result := parent.LastChild()
	if next != nil {
		result = next.PreviousSibling()
	}
	table, ok := result.(*tables.Table)
	if !ok {
		return
	}
	for row := range children(table) {
		if cell := row.LastChild(); cell != nil && cell.Lines().Len() > 0 {
			content := cell.Lines().At(0)
			spare, _, _ := bytes.Cut(source[content.Stop:], []byte("\n"))
			cell.Lines().Set(0, content.WithStop(content.Stop+len(bytes.TrimRight(spare, "| \t"))))
		}
	}
}

func children(parent ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for n := parent.FirstChild(); n != nil && yield(n); {
			n = n.NextSibling()
		}
	}
}
