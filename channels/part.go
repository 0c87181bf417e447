package channels

// Part is one platform message of a rendered reply, within the platform's size limit.
type Part struct {
	Markup string // in the platform's dialect, with tables drawn in monospaced text
	Plain  string // the same words, for when the platform refuses the markup
	// Blocks is the same content with its tables kept as tables. It is set only for
	// a platform that has real tables, and only if the part holds one. There is then
	// exactly one table, of at most 100 rows and 20 columns, with at most one block of
	// markup on each side, of at most 3,000 bytes.
	Blocks []Block
}

// Block is a stretch of a Part: either markup or a table.
type Block struct {
	Markup string
	Table  *Table
}

// Table is a grid whose first row is the header. Every row has a cell for each column.
type Table struct {
	Columns []Alignment
	Rows    [][]Cell
}

// Cell is the content of a table's cell. An empty cell has no spans.
type Cell []Span

// Span is a run of text in one format. Its text is as the reader sees it, without escapes.
type Span struct {
	Text                       string
	Bold, Italic, Strike, Code bool
	Link                       string
}

// Alignment is how a column lines up its cells.
type Alignment int

const (
	AlignLeft Alignment = iota
	AlignCenter
	AlignRight
)
