package markdown_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/markdown"
)

func TestSlackGetsARealTable(t *testing.T) {
	source := "**Stock**\n\n| Item | Left |\n|:-:|-:|\n| **a** `b` | |\n| [c](https://x.io) | 1 < 2 |\n\nThat is all."
	want := []channels.Block{
		{Markup: "*Stock*"},
		{Table: &channels.Table{
			Columns: []channels.Alignment{channels.AlignCenter, channels.AlignRight},
			Rows: [][]channels.Cell{
				{{{Text: "Item"}}, {{Text: "Left"}}},
				{{{Text: "a", Bold: true}, {Text: " "}, {Text: "b", Code: true}}, nil},
				{{{Text: "c", Link: "https://x.io"}}, {{Text: "1 < 2"}}},
			},
		}},
		{Markup: "That is all."},
	}
	parts := markdown.Render(source, markdown.Slack)
	if len(parts) != 1 || !reflect.DeepEqual(parts[0].Blocks, want) {
		t.Errorf("got %+v", parts)
	}
	if parts := markdown.Render(source, markdown.Discord); parts[0].Blocks != nil {
		t.Error("Discord got blocks")
	}
}

func TestTableWithTooManyColumnsStaysText(t *testing.T) {
	source := strings.Repeat("|a", 21) + "\n" + strings.Repeat("|-", 21) + "\n" + strings.Repeat("|b", 21)
	if parts := markdown.Render(source, markdown.Slack); parts[0].Blocks != nil {
		t.Errorf("got %+v", parts[0].Blocks)
	}
}

func TestLongTableRepeatsItsHeader(t *testing.T) {
	for _, value := range []string{"narrow", strings.Repeat("wide ", 12)} {
		var source strings.Builder
		source.WriteString("|N|V|\n|-|-|\n")
		for i := range 250 {
			fmt.Fprintf(&source, "|%d|%s|\n", i, value)
		}
		next := 0
		for _, part := range markdown.Render(source.String(), markdown.Slack) {
			if len(part.Blocks) != 1 {
				t.Fatalf("%d blocks for %q", len(part.Blocks), part.Markup)
			}
			rows := part.Blocks[0].Table.Rows
			if len(rows) > 100 || rows[0][0][0].Text != "N" || rows[1][0][0].Text != fmt.Sprint(next) {
				t.Errorf("%d rows, beginning %v", len(rows), rows[:2])
			}
			next += len(rows) - 1
		}
		if next != 250 {
			t.Errorf("%d rows arrived", next)
		}
	}
}

func TestBlocksHoldTheWholePart(t *testing.T) {
	for seed := range uint64(20) {
		source, _ := reply(seed, 12)
		for _, part := range markdown.Render(source, markdown.Slack) {
			if part.Blocks == nil {
				continue
			}
			var shown []string
			tables := 0
			for _, block := range part.Blocks {
				if _, err := readSlack(block.Markup); err != nil || len(block.Markup) > 3000 {
					t.Errorf("seed %d: a section of %d bytes: %v", seed, len(block.Markup), err)
				}
				shown = append(shown, block.Markup)
				if block.Table != nil {
					tables++
					shown = append(shown, fmt.Sprint(block.Table.Rows))
				}
			}
			got := numberedWord.FindAllString(strings.Join(shown, " "), -1)
			if tables != 1 || !slices.Equal(got, numberedWord.FindAllString(part.Markup, -1)) {
				t.Errorf("seed %d: %d tables and the words %v, for %q", seed, tables, got, part.Markup)
			}
		}
	}
}

func TestManyTablesTakeFewPosts(t *testing.T) {
	parts := markdown.Render(strings.Repeat("Week\n\n|N|V|\n|-|-|\n|1|cell|\n\n", 60), markdown.Slack)
	tables, cells := 0, 0
	for _, part := range parts {
		cells += strings.Count(part.Markup, "cell")
		if part.Blocks != nil {
			tables++
		}
	}
	if len(parts) > 5 || tables != 4 || cells != 60 {
		t.Errorf("%d posts, with %d real tables and %d cells", len(parts), tables, cells)
	}
}
