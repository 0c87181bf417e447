package markdown

import (
	"strings"

	"roost/channels"
)

// maxColumns bounds the empty cells that pad a short row. A wider table stays text.
const maxColumns = 64

// table is a table's source. The first row is the header, and every row has a cell for each column.
type table struct {
	columns []channels.Alignment
	rows    [][]string
}

// cutTable splits a paragraph's lines around their first table. Without one, all are before.
func cutTable(lines []string) (before []string, found *table, after []string) {
	for i := 1; i < len(lines); i++ {
		columns := parseAlignments(lines[i])
		if columns == nil || !strings.Contains(lines[i-1], "|") {
			continue
		}
		found = &table{columns: columns}
		found.addRow(lines[i-1])
		after = lines[i+1:]
		for len(after) > 0 && strings.Contains(after[0], "|") {
			found.addRow(after[0])
			after = after[1:]
		}
		return lines[:i-1], found, after
	}
	return lines, nil, nil
}

// parseAlignments reads the line under a table's header. It returns nil for any other line.
func parseAlignments(line string) []channels.Alignment {
	if strings.Trim(line, "|-: \t") != "" || !strings.Contains(line, "|") {
		return nil
	}
	var columns []channels.Alignment
	for cell := range strings.SplitSeq(trimOuterPipes(line), "|") {
		cell = strings.TrimSpace(cell)
		switch {
		case !strings.Contains(cell, "-") || len(columns) == maxColumns:
			return nil
		case !strings.HasSuffix(cell, ":"):
			columns = append(columns, channels.AlignLeft)
		case strings.HasPrefix(cell, ":"):
			columns = append(columns, channels.AlignCenter)
		default:
			columns = append(columns, channels.AlignRight)
		}
	}
	return columns
}

func trimOuterPipes(line string) string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	if strings.HasSuffix(line, `\|`) {
		return line
	}
	return strings.TrimSuffix(line, "|")
}

// addRow splits a line into cells. In a row with too many pipes, those within code or
// a formula are taken for text, and the last cell keeps whatever is still to spare.
func (t *table) addRow(line string) {
	line = trimOuterPipes(line)
	surplus := strings.Count(line, "|") - strings.Count(line, `\|`) - (len(t.columns) - 1)
	cells := make([]string, len(t.columns))
	for i := range cells {
		end := len(line)
		if i < len(cells)-1 {
			end = cellLength(line, surplus > 0)
		}
		cells[i] = strings.ReplaceAll(strings.TrimSpace(line[:end]), `\|`, "|")
		line = strings.TrimPrefix(line[end:], "|")
	}
	t.rows = append(t.rows, cells)
}

// cellLength returns the offset of the pipe that ends the first cell of row, or the length of row.
func cellLength(row string, skipVerbatim bool) int {
	var verbatim verbatimFinder
	for at := 0; at < len(row); {
		size := 1
		switch {
		case row[at] == '|':
			return at
		case strings.HasPrefix(row[at:], `\|`):
			size = len(`\|`)
		case skipVerbatim && row[at] == '`':
			size = max(verbatim.codeLength(row[at:]), runLength(row[at:]))
		case skipVerbatim:
			size = max(verbatim.formulaLength(row[at:]), 1)
		}
		at += size
	}
	return len(row)
}
