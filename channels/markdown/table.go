package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"roost/channels"
)

const (
	phoneColumns = 36 // what a phone shows of a code block without wrapping
	columnGap    = "  "
)

// table writes a grid if a phone can show it, and otherwise a record for each row.
func (w *flattener) table(source *table, f format) {
	rows := make([][]document, len(source.rows))
	for i, cells := range source.rows {
		for _, cell := range cells {
			rows[i] = append(rows[i], w.cell(cell, f))
		}
	}
	start := w.text.Len()
	var ends []int
	if widths, ok := gridWidths(rows); ok {
		ends = w.grid(rows, widths, source.columns)
	} else {
		ends = w.records(rows[0], rows[1:], f)
	}
	if len(source.columns) <= slackTableColumns && len(ends) == len(rows)-1 {
		w.noteRows(&tableHead{columns: source.columns, labels: rows[0]}, rows[1:], start, ends)
	}
}

// noteRows records which text shows each row, so that a real table can take the text's place.
func (w *flattener) noteRows(head *tableHead, rows [][]document, start int, ends []int) {
	for i, end := range ends {
		shown := strings.TrimLeftFunc(w.text.String()[start:end], unicode.IsSpace)
		if shown != "" {
			w.rows = append(w.rows, tableRow{table: head, cells: rows[i], start: end - len(shown), end: end})
		}
		start = end
	}
}

func (w *flattener) cell(source string, f format) document {
	cell := flattener{links: w.links, budget: w.budget}
	cell.inlines(parseCell(source, w.links), f)
	return cell.document()
}

// gridWidths returns the width of each column, or false if the grid would be too
// wide or cannot show some cell.
func gridWidths(rows [][]document) ([]int, bool) {
	widths := make([]int, len(rows[0]))
	total := (len(widths) - 1) * len(columnGap)
	for _, row := range rows {
		for i, cell := range row {
			growth := max(uniseg.StringWidth(cell.text)-widths[i], 0)
			widths[i] += growth
			total += growth
			if total > phoneColumns || !fitsGrid(cell) {
				return nil, false
			}
		}
	}
	return widths, true
}

// fitsGrid reports whether a cell is one line with no link or strike, which change what the cell says.
func fitsGrid(cell document) bool {
	for _, s := range cell.spans {
		if s.role == link || s.style&struck != 0 {
			return false
		}
	}
	return !strings.Contains(cell.text, "\n")
}

// grid writes a table as a code block, and returns where each row of the body ends.
func (w *flattener) grid(rows [][]document, widths []int, alignments []channels.Alignment) []int {
	rule := make([]document, len(widths))
	for i, width := range widths {
		rule[i].text = strings.Repeat("-", width)
	}
	w.separate(1)
	var ends []int
	lineBreak := ""
	padded := make([]string, len(widths))
	for _, row := range slices.Insert(slices.Clone(rows), 1, rule) {
		for i, cell := range row {
			padded[i] = pad(cell.text, widths[i], alignments[i])
		}
		if line := strings.TrimRight(strings.Join(padded, columnGap), " "); line != "" {
			w.write(lineBreak+line, format{role: codeBlock})
			lineBreak = "\n"
		}
		ends = append(ends, w.text.Len())
	}
	return ends[2:] // without the header and the rule
}

func pad(text string, width int, alignment channels.Alignment) string {
	spaces := strings.Repeat(" ", width-uniseg.StringWidth(text))
	switch alignment {
	case channels.AlignRight:
		return spaces + text
	case channels.AlignCenter:
		return spaces[:len(spaces)/2] + text + spaces[len(spaces)/2:]
	default:
		return text + spaces
	}
}

// records writes each row as lines of "label: value", and returns where each row ends.
func (w *flattener) records(labels []document, rows [][]document, f format) []int {
	var ends []int
	if len(rows) == 0 {
		rows = [][]document{make([]document, len(labels))}
	}
	for r, row := range rows {
		if r > 0 {
			w.separate(2)
		}
		for i, value := range row {
			if !w.budget.spend(len(labels[i].text) + len(labels[i].spans)) {
				return nil
			}
			if i > 0 {
				w.separate(1)
			}
			if labels[i].text != "" {
				w.paste(labels[i], bold)
				w.write(":", format{style: bold, quoted: f.quoted})
				if value.text != "" {
					w.write(" ", f)
				}
			}
			w.paste(value, 0)
		}
		ends = append(ends, w.text.Len())
	}
	return ends
}

func (w *flattener) paste(cell document, added style) {
	for text, f := range cell.pieces(0, len(cell.text)) {
		if f.role != codeSpan {
			f.style |= added
		}
		w.words(text, f)
	}
}
