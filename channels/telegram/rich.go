package telegram

import (
	"cmp"
	"encoding/json"
	"strings"

	"roost/channels"
)

// richText is a string, a list of rich texts, or a rich text with a style.
type richText struct {
	style
	Text        *richText `json:"text"`
	Credit      *richText `json:"credit"` // only in a caption
	Alternative string    `json:"alternative_text"`
	Expression  string    `json:"expression"`
	Email       string    `json:"email_address"`
	Phone       string    `json:"phone_number"`
	Username    string    `json:"username"`
	Name        string    `json:"name"`           // of a footnote
	Reference   string    `json:"reference_name"` // of the footnote that a link leads to

	plain   string
	parts   []*richText
	damaged bool
}

// UnmarshalJSON never fails, since an error here would end the reading of the whole message.
func (t *richText) UnmarshalJSON(data []byte) error {
	type object richText
	var err error
	switch data[0] {
	case '"':
		err = json.Unmarshal(data, &t.plain)
	case '[':
		err = json.Unmarshal(data, &t.parts)
	default:
		err = json.Unmarshal(data, (*object)(t))
	}
	t.damaged = err != nil
	return nil
}

// unstyled is the words alone.
func (t *richText) unstyled() string {
	if t == nil {
		return ""
	}
	var out strings.Builder
	out.WriteString(t.plain + t.Alternative + t.Expression + t.Text.unstyled())
	for _, part := range t.parts {
		out.WriteString(part.unstyled())
	}
	return out.String()
}

type richBlock struct {
	Type       string       `json:"type"`
	Text       *richText    `json:"text"`
	Summary    *richText    `json:"summary"`
	Caption    *richText    `json:"caption"`
	Credit     *richText    `json:"credit"`
	Size       int          `json:"size"` // of a heading, from 1 for the largest
	Language   string       `json:"language"`
	Expression string       `json:"expression"`
	Blocks     []richBlock  `json:"blocks"`
	Items      []richItem   `json:"items"`
	Cells      [][]richCell `json:"cells"`
	VoiceNote  *file        `json:"voice_note"`
	media
}

type richItem struct {
	Label       string      `json:"label"`
	Blocks      []richBlock `json:"blocks"`
	HasCheckbox bool        `json:"has_checkbox"`
	Checked     bool        `json:"is_checked"`
}

type richCell struct {
	Text    *richText `json:"text"`
	Columns int       `json:"colspan"`
	Rows    int       `json:"rowspan"`
}

func (r *reader) inline(t *richText) string {
	if t == nil {
		return ""
	}
	if t.damaged {
		r.attach(channels.Unreadable("part of the message"))
	}
	switch t.Type {
	case "":
		var out strings.Builder
		out.WriteString(r.text(t.plain, nil))
		for _, part := range t.parts {
			out.WriteString(r.inline(part))
		}
		out.WriteString(r.credited(r.inline(t.Text), t.Credit))
		return out.String()
	case "anchor":
		return ""
	case "custom_emoji":
		return r.literal(t.Alternative)
	case "mathematical_expression":
		return r.literal("$" + t.Expression + "$")
	case "code":
		return r.literal(codeSpan(t.unstyled()))
	case "bot_command":
		return r.literal(r.command(t.unstyled()))
	case "email_address":
		return r.contactLink(t, "mailto:", t.Email)
	case "phone_number":
		return r.contactLink(t, "tel:", t.Phone)
	case "reference":
		return "[^" + t.Name + "]: " + r.inline(t.Text)
	case "reference_link":
		return r.inline(t.Text) + "[^" + t.Reference + "]"
	case "mention", "text_mention":
		if r.bot != nil && (t.User.ID == r.bot.ID || strings.EqualFold(strings.TrimPrefix(t.Username, "@"), r.bot.Username)) {
			r.named = true
			if !r.begun {
				return ""
			}
		}
	}
	if t.Text == nil {
		r.attach(channels.Unreadable(inWords(t.Type)))
		return ""
	}
	return t.apply(r.inline(t.Text))
}

// literal passes on words that are not to be searched for the bot's name.
func (r *reader) literal(words string) string {
	r.begun = true
	return words
}

// contactLink adds an address only if the words do not show it.
func (r *reader) contactLink(t *richText, scheme, address string) string {
	words := r.inline(t.Text)
	if strings.Contains(words, address) {
		return words
	}
	return linked(words, scheme+address)
}

func (r *reader) credited(words string, credit *richText) string {
	if credit == nil {
		return words
	}
	return joined("\n", words, "— "+r.inline(credit))
}

func (r *reader) blocks(blocks []richBlock, separator string) string {
	parts := make([]string, len(blocks))
	for i := range blocks {
		body := r.block(&blocks[i])
		parts[i] = joined("\n\n", body, r.inline(blocks[i].Caption))
	}
	return joined(separator, parts...)
}

// block leaves out the caption.
func (r *reader) block(b *richBlock) string {
	switch b.Type {
	case "anchor":
		return ""
	case "divider":
		return "---"
	case "heading":
		return strings.Repeat("#", min(max(b.Size, 1), 6)) + " " + r.inline(b.Text)
	case "pre":
		return r.literal(style{Type: "pre", Language: b.Language}.apply(b.Text.unstyled()))
	case "mathematical_expression":
		return r.literal("$$" + b.Expression + "$$")
	case "list":
		return r.list(b.Items)
	case "table":
		return r.table(b.Cells)
	case "blockquote", "pullquote":
		return blockQuote(r.credited(r.body(b), b.Credit))
	case "paragraph", "footer", "thinking", "details", "collage", "slideshow":
		return r.body(b)
	case "map", "animation", "audio", "photo", "video", "voice_note":
		b.Voice = b.VoiceNote
		return joined("\n", r.media(&b.media), placeText(b.place()))
	}
	r.attach(channels.Unreadable(cmp.Or(inWords(b.Type), "part of the message")))
	return r.body(b)
}

func (r *reader) body(b *richBlock) string {
	summary := r.inline(b.Summary)
	text := r.inline(b.Text)
	return joined("\n\n", summary, text, r.blocks(b.Blocks, "\n\n"))
}

func (r *reader) list(items []richItem) string {
	lines := make([]string, len(items))
	for i, item := range items {
		label := item.Label
		if label == "" || label == "•" {
			label = "-"
		}
		indent := strings.Repeat(" ", len([]rune(label))+1)
		if item.HasCheckbox {
			label += " " + checkbox(item.Checked)
		}
		lines[i] = label + " " + strings.ReplaceAll(r.blocks(item.Blocks, "\n"), "\n", "\n"+indent)
	}
	return strings.Join(lines, "\n")
}

func checkbox(checked bool) string {
	if checked {
		return "[x]"
	}
	return "[ ]"
}

// table leaves empty the places that a merged cell covers, so that the other cells stay in their columns.
func (r *reader) table(rows [][]richCell) string {
	const maxSpan = 64
	escape := strings.NewReplacer("|", `\|`, "\n", "<br>")
	grid := make([][]string, len(rows))
	freeFrom := map[int]int{} // for each column, the first row that no cell from above covers
	width := 0
	for y, row := range rows {
		for _, cell := range row {
			for freeFrom[len(grid[y])] > y {
				grid[y] = append(grid[y], "")
			}
			text := escape.Replace(r.inline(cell.Text))
			for range min(max(cell.Columns, 1), maxSpan) {
				freeFrom[len(grid[y])] = y + cell.Rows
				grid[y] = append(grid[y], text)
				text = ""
			}
		}
		width = max(width, len(grid[y]))
	}
	var lines []string
	for y, row := range grid {
		row = append(row, make([]string, width-len(row))...)
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
		if y == 0 {
			lines = append(lines, strings.Repeat("| --- ", width)+"|")
		}
	}
	return strings.Join(lines, "\n")
}
