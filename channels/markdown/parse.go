package markdown

import (
	"bytes"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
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
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithExtensions(extension.NewTaskListItemParser(), extension.NewTableParser()),
		parser.WithBlockParsers(
			util.Prioritized[parser.BlockParser](parser.NewSetextHeadingParser(), 1),
			util.Prioritized[parser.BlockParser](parser.NewThematicBreakParser(), 2),
			util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 3),
			util.Prioritized[parser.BlockParser](parser.NewListItemParser(), 4),
			util.Prioritized[parser.BlockParser](parser.NewCodeBlockParser(), 5),
			util.Prioritized[parser.BlockParser](parser.NewATXHeadingParser(), 6),
			util.Prioritized[parser.BlockParser](parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 8),
			util.Prioritized[parser.BlockParser](parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(
			util.Prioritized[parser.InlineParser](metered{parser.NewCodeSpanParser()}, 2),
			util.Prioritized[parser.InlineParser](metered{parser.NewLinkParser()}, 3),
			util.Prioritized[parser.InlineParser](metered{parser.NewAutoLinkParser()}, 4),
			util.Prioritized[parser.InlineParser](metered{deliberate{parser.NewEmphasisParser()}}, 5),
			util.Prioritized[parser.InlineParser](metered{deliberate{strikes{}}}, 6),
			util.Prioritized[parser.InlineParser](bareURLs{}, 7),
		),
		parser.WithParagraphTransformers(
			util.Prioritized[parser.ParagraphTransformer](definitions{}, 1),
			util.Prioritized[parser.ParagraphTransformer](wholeTables{}, 2), // ahead of the extension
		),
	)
})

// parse returns the tree of source, or false if that takes too much effort.
func parse(source []byte) (ast.Node, bool) {
	m := &meter{Context: parser.NewContext()}
	tree := grammar().Parse(source, parser.WithContext(m))
	return tree, m.effort <= maxEffort
}

// meter is the context of one parse, which keeps count of its effort.
type meter struct {
	parser.Context
	effort int64
	block  ast.Node
	marks  int // met so far in block
	// afterClose runs once, when the paragraph being closed has been transformed.
	afterClose func()
}

// SetOpenedBlocks is the only call that the parser makes between building
// a table and parsing its cells.
func (m *meter) SetOpenedBlocks(blocks []parser.Block) {
	if m.afterClose != nil {
		m.afterClose()
		m.afterClose = nil
	}
	m.Context.SetOpenedBlocks(blocks)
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
	lines := block.(ast.BlockNode).Source()
	if !afford(pc, int64(m.marks+len(lines))) {
		return nil
	}
	mark := reader.Peek()
	_, at := reader.Position()
	node := p.InlineParser.Parse(block, reader, pc)
	if _, plain := node.(*ast.Text); mark != '!' && (node == nil || plain) {
		afford(pc, int64(lines[len(lines)-1].Stop-at.Start))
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
	before := reader.PrecedingCharacter()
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

// strikes parses ~~this~~. The extension hides its parser, which so cannot be metered.
type strikes struct{}

func (strikes) Trigger() []byte                           { return []byte{'~'} }
func (strikes) IsDelimiter(c byte) bool                   { return c == '~' }
func (strikes) CanOpenCloser(a, b *parser.Delimiter) bool { return a.Char == b.Char }
func (strikes) OnMatch(int) ast.Node                      { return tables.NewStrikethrough() }

func (s strikes) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if line, _ := reader.PeekLine(); reader.PrecedingCharacter() == '~' || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	return parser.ParseDelimiter(reader, 1, s, pc)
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
	return ast.NewText(text.NewSingleLineValueFromSegment(at.WithStop(at.Start+len(url)), reader.Decoder()))
}

// definitions meters the parsing of link definitions, each of which may move every line.
type definitions struct{}

func (definitions) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Source()
	if len(lines) == 0 {
		return
	}
	first := lines[0]
	n := int64(len(lines))
	if bytes.HasPrefix(bytes.TrimSpace(first.Bytes(reader.Source())), []byte("[")) && afford(pc, n*n) {
		parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// wholeTables meters the empty cells that pad short rows, and keeps in its last
// cell whatever a long row has to spare, which Markdown would drop.
type wholeTables struct{}

func (wholeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const stepsPerCell = 256
	source, lines := reader.Source(), paragraph.Source()
	var columns, padding int64
	for _, line := range lines {
		row := line.Bytes(source)
		cells := int64(bytes.Count(row, []byte("|")))
		if len(bytes.Trim(row, "|-: \t\n")) == 0 {
			columns = max(columns, cells)
		}
		padding += max(columns-cells, 0)
	}
	if !afford(pc, padding*stepsPerCell) {
		paragraph.SetSource(lines[:min(len(lines), 1)]) // too short for a table; the tree is discarded
		return
	}
	parent, previous := paragraph.Parent(), paragraph.PreviousSibling()
	pc.(*meter).afterClose = func() {
		// A table follows what is left of its paragraph, or takes its place.
		result := parent.FirstChild()
		if paragraph.Parent() != nil {
			result = paragraph.NextSibling()
		} else if previous != nil {
			result = previous.NextSibling()
		}
		if table, ok := result.(*tables.Table); ok {
			keepSpareCells(table, source)
		}
	}
}

func keepSpareCells(table *tables.Table, source []byte) {
	for _, row := range rowsOf(table) {
		if cell, ok := row.LastChild().(*tables.TableCell); ok && len(cell.Source()) > 0 {
			content := &cell.Source()[0]
			spare, _, _ := bytes.Cut(source[content.Stop:], []byte("\n"))
			content.Stop += len(bytes.TrimRight(spare, "| \t"))
		}
	}
}
