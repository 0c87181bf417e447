package markdown

import (
	"sort"
	"strings"
	"unicode"

	"roost/channels"
)

// Slack also limits a table to 10,000 characters, which is more than a part holds.
const (
	slackTableRows    = 100 // with the header
	slackTableColumns = 20
	slackSectionBytes = 3000 // of the markup before or after a table
)

// slackTables is how many of a reply's tables are real ones. A message holds only one,
// so each may cost a post. Later tables stay text.
const slackTables = 4

// tableRow is a row of a table's body, and the stretch of the document that shows the row as text.
// The first row's stretch includes the header.
type tableRow struct {
	table      *tableHead
	cells      []document
	start, end int
}

// tableHead is what the rows of one table share.
type tableHead struct {
	columns []channels.Alignment
	labels  []document
}

// firstTables returns the rows of at most count tables.
func firstTables(rows []tableRow, count int) []tableRow {
	for i, row := range rows {
		if i > 0 && row.table == rows[i-1].table {
			continue
		}
		if count == 0 {
			return rows[:i]
		}
		count--
	}
	return rows
}

// rowsFrom returns the table rows that begin at or after offset.
func (d document) rowsFrom(offset int) []tableRow {
	first := sort.Search(len(d.rows), func(i int) bool { return d.rows[i].start >= offset })
	return d.rows[first:]
}

// rowsWithin returns the table rows that lie wholly between two offsets.
func (d document) rowsWithin(start, end int) []tableRow {
	rows := d.rowsFrom(start)
	count := sort.Search(len(rows), func(i int) bool { return rows[i].end > end })
	return rows[:count]
}

// oneTableEnd shortens a passage until it holds at most one table, of no more rows than Slack takes.
func (d document) oneTableEnd(start, end int) int {
	rows := d.rowsWithin(start, end)
	for i, row := range rows {
		if row.table != rows[0].table || i == slackTableRows-1 {
			return rows[i-1].end
		}
	}
	return end
}

// blocks returns a passage with its table kept as a table, or nil if the passage has none.
// A table that began in an earlier part repeats its header.
func (s *splitter) blocks(start, end int) []channels.Block {
	rows := s.rowsWithin(start, end)
	if len(rows) == 0 {
		return nil
	}
	head := rows[0].table
	table := &channels.Table{Columns: head.columns, Rows: [][]channels.Cell{tableCells(head.labels)}}
	for _, row := range rows {
		table.Rows = append(table.Rows, tableCells(row.cells))
	}
	blocks := s.appendSection(nil, start, rows[0].start)
	blocks = append(blocks, channels.Block{Table: table})
	return s.appendSection(blocks, rows[len(rows)-1].end, end)
}

func (s *splitter) appendSection(blocks []channels.Block, start, end int) []channels.Block {
	if isBlank(s.text[start:end]) {
		return blocks
	}
	start = s.skipSpace(start)
	end = start + len(strings.TrimRightFunc(s.text[start:end], unicode.IsSpace))
	return append(blocks, channels.Block{Markup: s.writer.markup(s.document, start, end)})
}

func tableCells(row []document) []channels.Cell {
	cells := make([]channels.Cell, len(row))
	for i, cell := range row {
		for text, f := range cell.pieces(0, len(cell.text)) {
			cells[i] = append(cells[i], channels.Span{
				Text:   text,
				Bold:   f.style&bold != 0,
				Italic: f.style&italic != 0,
				Strike: f.style&struck != 0,
				Code:   f.role == codeSpan,
				Link:   f.target,
			})
		}
	}
	return cells
}
