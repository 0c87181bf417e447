package markdown

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// maxDepth is how deep in the tree a quote or list may open. Deeper markers stay text.
const maxDepth = 20

// grammar finds the blocks of a reply. It leaves out the parts of CommonMark that hide
// or reinterpret text: HTML, link definitions and underlined headings.
var grammar = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized[parser.BlockParser](formulaParser{}, 1),
			util.Prioritized[parser.BlockParser](guarded{parser.NewThematicBreakParser()}, 2),
			util.Prioritized[parser.BlockParser](guarded{parser.NewListParser()}, 3),
			util.Prioritized[parser.BlockParser](parser.NewListItemParser(), 4),
			util.Prioritized[parser.BlockParser](parser.NewCodeBlockParser(), 5),
			util.Prioritized[parser.BlockParser](guarded{parser.NewATXHeadingParser()}, 6),
			util.Prioritized[parser.BlockParser](parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized[parser.BlockParser](quoteParser{guarded{parser.NewBlockquoteParser()}}, 8),
			util.Prioritized[parser.BlockParser](parser.NewParagraphParser(), 9),
		),
	)
})

// guarded opens no block past maxDepth, nor for a line that only looks like one.
type guarded struct{ parser.BlockParser }

func (p guarded) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// Within a list the parser opens nothing, but has state to reset between items.
	if parent.Kind() != ast.KindList && (depthOf(parent) > maxDepth || atFalseMarker(reader)) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func depthOf(node ast.Node) int {
	depth := 0
	for ; node != nil; node = node.Parent() {
		depth++
	}
	return depth
}

// atFalseMarker reports whether the next line begins with a comparison, a Python prompt,
// a cron schedule or "# of", whose first character is no marker.
func atFalseMarker(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	switch {
	case bytes.HasPrefix(line, []byte(">>>")), bytes.HasPrefix(line, []byte("# of ")):
		return true
	case bytes.HasPrefix(line, []byte("* *")):
		return len(line) > len("* * *") && line[len("* *")] == ' '
	}
	return len(line) > 1 && line[0] == '>' && strings.IndexByte("0123456789=$&/.", line[1]) >= 0
}

// quoteParser ends a quote at a line whose ">" is no marker.
type quoteParser struct{ parser.BlockParser }

func (p quoteParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if atFalseMarker(reader) {
		return parser.Close
	}
	return p.BlockParser.Continue(node, reader, pc)
}

// formulaParser keeps a LaTeX formula of several lines as a code block, delimiters included.
// Otherwise a line that begins with a minus would become a list.
type formulaParser struct{}

func (formulaParser) Trigger() []byte                             { return []byte{'$', '\\'} }
func (formulaParser) CanInterruptParagraph() bool                 { return true }
func (formulaParser) CanAcceptIndentedLine() bool                 { return false }
func (formulaParser) Close(ast.Node, text.Reader, parser.Context) {}

func (formulaParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	if formulaEnd(line) == "" {
		return nil, parser.NoChildren
	}
	node := ast.NewCodeBlock(ast.CodeBlockKindIndented, text.Lines{})
	node.Value.AppendSegment(segment)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func (formulaParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	formula := &node.(*ast.CodeBlock).Value
	lines := formula.Segments()
	end := formulaEnd(lines[0].Bytes(reader.Source()))
	ended := len(lines) > 1 && bytes.Contains(lines[len(lines)-1].Bytes(reader.Source()), []byte(end))
	line, segment := reader.PeekLine()
	if ended || util.IsBlank(line) {
		return parser.Close
	}
	formula.AppendSegment(segment)
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

// formulaEnd returns what ends the formula that line opens, or "" if line opens none.
func formulaEnd(line []byte) string {
	const longestOpening = 80
	if len(line) > longestOpening {
		return ""
	}
	opening := string(bytes.TrimSpace(line))
	switch opening {
	case "$$":
		return "$$"
	case `\[`:
		return `\]`
	}
	rest, isEnvironment := strings.CutPrefix(opening, `\begin{`)
	if !isEnvironment || strings.Contains(rest, `\end{`) {
		return ""
	}
	name, _, _ := strings.Cut(rest, "}")
	return `\end{` + name + "}"
}
