package slacktest

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// richText is a table's cell, or an element in one.
type richText struct {
	Type, Text, URL string
	Elements        []richText
}

// words gives a cell as a reader sees it. Slack refuses empty text.
func (r richText) words() (text string, valid bool) {
	switch r.Type {
	case "raw_text", "text":
		return r.Text, r.Text != ""
	case "link":
		return r.Text, r.URL != ""
	case "rich_text", "rich_text_section":
		for _, element := range r.Elements {
			words, valid := element.words()
			if !valid {
				return "", false
			}
			text += words
		}
		return text, len(r.Elements) > 0
	default:
		return "", false
	}
}

// displayBlocks gives a post's blocks as a reader sees them, with " | " between a table's cells, or else an error code.
func (s *Server) displayBlocks(raw json.RawMessage) (text string, pinged bool, code string) {
	var blocks []struct {
		Type string
		Text struct {
			Text     string
			Verbatim bool
		}
		Rows [][]richText
	}
	if json.Unmarshal(raw, &blocks) != nil || len(blocks) > 50 {
		return "", false, "invalid_blocks"
	}
	var lines []string
	for _, block := range blocks {
		switch {
		case block.Type == "section" && block.Text.Text != "" && utf8.RuneCountInString(block.Text.Text) <= 3000:
			words, pings := display(block.Text.Text, !block.Text.Verbatim)
			lines = append(lines, words)
			pinged = pinged || pings
		case block.Type == "table" && !s.noTables && len(block.Rows) <= 100:
			rows, valid := displayRows(block.Rows)
			if !valid {
				return "", false, "invalid_blocks"
			}
			lines = append(lines, rows...)
		default:
			return "", false, "invalid_blocks"
		}
	}
	return strings.Join(lines, "\n"), pinged, ""
}

func displayRows(rows [][]richText) (lines []string, valid bool) {
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			words, valid := cell.words()
			if !valid || len(row) > 20 {
				return nil, false
			}
			cells = append(cells, words)
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines, true
}
