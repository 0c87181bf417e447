package slack

import (
	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// withTables calls send with a part's blocks. If the part has none, or Slack refuses
// them, it calls send with nil, so that the tables appear in monospaced text.
func (b *Bot) withTables(part channels.Part, send func([]slackapi.Block) error) error {
	blocks := blocksOf(part)
	if blocks == nil || !b.tables.available() {
		return send(nil)
	}
	refusal := send(blocks)
	if refusal == nil {
		b.tables.record(nil)
		return nil
	}
	if !channels.FailedAs(refusal, channels.Refused) || answered(refusal, "channel_not_found", "not_in_channel", "message_not_found") {
		return refusal
	}
	if err := send(nil); err != nil {
		return err
	}
	b.tables.record(refusal) // the same message went without the table, so the table was the cause
	return nil
}

// blocksOf is nil for a part that has no table.
func blocksOf(part channels.Part) []slackapi.Block {
	var blocks []slackapi.Block
	for _, block := range part.Blocks {
		if block.Table != nil {
			blocks = append(blocks, tableBlock(block.Table))
			continue
		}
		// Unless the text is verbatim, Slack turns a bare @here or @name into a mention.
		text := &slackapi.TextBlockObject{Type: slackapi.MarkdownType, Text: block.Markup, Verbatim: true}
		blocks = append(blocks, slackapi.NewSectionBlock(text, nil, nil, slackapi.SectionBlockOptionExpand(true)))
	}
	return blocks
}

func tableBlock(table *channels.Table) *slackapi.TableBlock {
	alignments := map[channels.Alignment]slackapi.ColumnAlignment{
		channels.AlignLeft:   slackapi.ColumnAlignmentLeft,
		channels.AlignCenter: slackapi.ColumnAlignmentCenter,
		channels.AlignRight:  slackapi.ColumnAlignmentRight,
	}
	block := slackapi.NewTableBlock("")
	for _, alignment := range table.Columns {
		block.ColumnSettings = append(block.ColumnSettings, slackapi.ColumnSetting{Align: alignments[alignment], IsWrapped: true})
	}
	for i, row := range table.Rows {
		cells := make([]slackapi.TableCell, len(row))
		for column, cell := range row {
			cells[column] = tableCell(cell, i == 0)
		}
		block.AddRow(cells...)
	}
	return block
}

func tableCell(cell channels.Cell, header bool) slackapi.TableCell {
	var elements []slackapi.RichTextSectionElement
	for _, span := range cell {
		style := &slackapi.RichTextSectionTextStyle{Bold: span.Bold || header, Italic: span.Italic, Strike: span.Strike, Code: span.Code}
		if *style == (slackapi.RichTextSectionTextStyle{}) {
			style = nil
		}
		switch {
		case span.Link != "":
			elements = append(elements, slackapi.NewRichTextSectionLinkElement(span.Link, span.Text, style))
		case span.Text != "":
			elements = append(elements, slackapi.NewRichTextSectionTextElement(span.Text, style))
		}
	}
	if len(elements) == 0 {
		return slackapi.NewTableRawTextCell(" ") // Slack refuses an empty cell
	}
	return slackapi.NewTableRichTextCell(slackapi.NewRichTextSection(elements...))
}
