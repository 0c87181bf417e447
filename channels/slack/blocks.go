package slack

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// node is any block, element or text object of Block Kit. They share their fields' names,
// so one type reads them all, and finds the words in kinds that Slack adds later.
type node struct {
	Type    string `json:"type"`
	BlockID string `json:"block_id"`

	Title       nodes   `json:"title"`
	RichTitle   nodes   `json:"rich_text_title"`
	Subtitle    nodes   `json:"subtitle"`
	Caption     nodes   `json:"caption"`
	Label       nodes   `json:"label"`
	Name        nodes   `json:"name"`
	Author      nodes   `json:"author_name"`
	Text        nodes   `json:"text"`
	Body        nodes   `json:"body"`
	Subtext     nodes   `json:"subtext"`
	Description nodes   `json:"description"`
	AltText     nodes   `json:"alt_text"`
	Hint        nodes   `json:"hint"`
	Placeholder nodes   `json:"placeholder"`
	Fields      nodes   `json:"fields"`
	Details     nodes   `json:"details"`
	Output      nodes   `json:"output"`
	Element     nodes   `json:"element"`
	Elements    nodes   `json:"elements"`
	Blocks      nodes   `json:"blocks"`
	Children    nodes   `json:"child_blocks"`
	Items       nodes   `json:"items"`
	Block       nodes   `json:"block"`
	Tasks       nodes   `json:"tasks"`
	Sources     nodes   `json:"sources"`
	Options     nodes   `json:"options"`
	Groups      nodes   `json:"option_groups"`
	HeroImage   nodes   `json:"hero_image"`
	Accessory   nodes   `json:"accessory"`
	Actions     nodes   `json:"actions"`
	Chart       nodes   `json:"chart"`
	Series      nodes   `json:"series"`
	Segments    nodes   `json:"segments"`
	Data        nodes   `json:"data"`
	Rows        []nodes `json:"rows"`

	URL      string `json:"url"`
	TitleURL string `json:"title_url"`
	VideoURL string `json:"video_url"`
	ImageURL string `json:"image_url"`

	Value     scalar `json:"value"`
	Status    string `json:"status"`
	User      string `json:"user_id"`
	Channel   string `json:"channel_id"`
	UserGroup string `json:"usergroup_id"`
	Team      string `json:"team_id"`
	Range     string `json:"range"`
	Unicode   string `json:"unicode"`
	Fallback  string `json:"fallback"`
	Timestamp scalar `json:"timestamp"`
	Language  string `json:"language"`
	Indent    int    `json:"indent"`
	Offset    int    `json:"offset"`
	Style     style  `json:"style"`

	// literal is set if the node is a bare JSON string or number.
	literal scalar
}

// nodes is a field that holds a string, an object or a list, depending on the kind of node.
type nodes []node

func (n *nodes) UnmarshalJSON(data []byte) error {
	var one node
	switch data[0] {
	case '[':
		decodeLeniently(data, (*[]node)(n))
		return nil
	case 'n':
		return nil
	case '{':
		decodeLeniently(data, &one)
	default:
		decodeLeniently(data, &one.literal)
	}
	*n = nodes{one}
	return nil
}

// raw is the field's text, if the field is a bare string.
func (n nodes) raw() string {
	if len(n) == 0 {
		return ""
	}
	return string(n[0].literal)
}

// style is an object on a run of text, and a string on a list.
type style struct {
	Bold, Italic, Strike, Code bool
	ordered                    bool
}

func (s *style) UnmarshalJSON(data []byte) error {
	type fields style
	decodeLeniently(data, (*fields)(s))
	s.ordered = string(data) == `"ordered"`
	return nil
}

// apply leaves spaces outside the marks, as Markdown requires.
func (s style) apply(text string) string {
	words := strings.TrimSpace(text)
	if words == "" {
		return text
	}
	marked := words
	if s.Code {
		marked = "`" + marked + "`"
	}
	if s.Strike {
		marked = "~~" + marked + "~~"
	}
	if s.Italic {
		marked = "*" + marked + "*"
	}
	if s.Bold {
		marked = "**" + marked + "**"
	}
	return strings.Replace(text, words, marked, 1)
}

// blockReader turns blocks into Markdown in Slack's wire form: escaped, and with mentions
// as references. The function readable then treats blocks and plain text alike.
type blockReader struct {
	// unreadable names the nodes that a person sees and that have no words.
	unreadable []string
}

func (r *blockReader) lines(list nodes) string {
	lines := make([]string, len(list))
	for i, n := range list {
		lines[i] = strings.TrimRight(r.node(n), "\n")
	}
	return joinFilled("\n", lines...)
}

func (r *blockReader) inline(list nodes) string {
	var out strings.Builder
	for _, n := range list {
		out.WriteString(r.node(n))
	}
	return out.String()
}

func (r *blockReader) node(n node) string {
	switch n.Type {
	case "mrkdwn":
		return n.Text.raw()
	case "text", "plain_text", "raw_text", "markdown":
		return n.Style.apply(escape(n.Text.raw()))
	case "raw_number", "color":
		return escape(cmp.Or(n.Text.raw(), string(n.Value)))
	case "user", "canvas_user_mention":
		return "<@" + escape(n.User) + ">"
	case "channel":
		return "<#" + escape(n.Channel) + ">"
	case "usergroup":
		return "<!subteam^" + escape(n.UserGroup) + ">"
	case "team", "broadcast":
		return "@" + escape(cmp.Or(n.Range, n.Team))
	case "emoji":
		return escape(cmp.Or(fromCodePoints(n.Unicode), emojiNamed(n.Name.raw())))
	case "date":
		date := timestamp(n.Timestamp).time().UTC().Format("2006-01-02 15:04 MST")
		return link(escape(cmp.Or(n.Fallback, date)), n.URL)
	case "rich_text":
		return r.lines(n.Elements)
	case "rich_text_section":
		return r.inline(n.Elements)
	case "rich_text_quote":
		return "&gt; " + strings.ReplaceAll(r.inline(n.Elements), "\n", "\n&gt; ") + "\n"
	case "rich_text_preformatted":
		return "```" + escape(n.Language) + "\n" + r.inline(n.Elements) + "\n```"
	case "rich_text_list":
		return r.list(n)
	case "table", "data_table":
		return joinFilled("\n", r.lines(n.Caption), r.table(n.Rows))
	case "header":
		return "# " + r.lines(n.Text)
	case "divider":
		return "---"
	case "context_actions": // thumbs and icons to press
		return ""
	default:
		return r.general(n)
	}
}

// general reads a node of any other kind: its own words, linked to its address, and then its children.
func (r *blockReader) general(n node) string {
	if n.literal != "" {
		return escape(string(n.literal))
	}
	before := len(r.unreadable)
	heading := r.lines(slices.Concat(n.Title, n.RichTitle, n.Subtitle, n.Caption, n.Label, n.Name, n.Text, n.AltText))
	if n.Type == "" && len(n.Label) > 0 { // a point of a chart
		heading = joinFilled(": ", heading, escape(string(n.Value)))
	}
	heading = link(heading, cmp.Or(n.URL, n.TitleURL, n.VideoURL, n.ImageURL))
	children := r.lines(slices.Concat(
		n.Author, n.Body, n.Subtext, n.Description, n.Fields, n.Details, n.Output, n.Placeholder, n.Element, n.Hint,
		n.Elements, n.Blocks, n.Children, n.Items, n.Block, n.Tasks, n.Sources, n.Groups, n.Options,
		n.Chart, n.Series, n.Segments, n.Data, n.HeroImage, n.Accessory, n.Actions,
	))
	words := joinFilled("\n", joinFilled(": ", heading, escape(n.Status)), children)
	if words == "" && n.Type != "" && len(r.unreadable) == before {
		r.unreadable = append(r.unreadable, strings.ReplaceAll(n.Type, "_", " "))
	}
	return words
}

func (r *blockReader) list(n node) string {
	const maxIndent = 8
	indent := strings.Repeat("    ", min(max(n.Indent, 0), maxIndent))
	items := make([]string, len(n.Elements))
	for i, item := range n.Elements {
		marker := "- "
		if n.Style.ordered {
			marker = fmt.Sprintf("%d. ", n.Offset+i+1)
		}
		items[i] = indent + marker + r.node(item)
	}
	return strings.Join(items, "\n")
}

// table takes the first row for the header, since a Markdown table must have one.
func (r *blockReader) table(rows []nodes) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	inCell := strings.NewReplacer("|", `\|`, "\n", "&lt;br&gt;")
	var lines []string
	for i, row := range rows {
		cells := make([]string, width)
		for column, cell := range row {
			cells[column] = inCell.Replace(strings.TrimSpace(r.node(cell)))
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		if i == 0 {
			lines = append(lines, "|"+strings.Repeat(" --- |", width))
		}
	}
	return strings.Join(lines, "\n")
}

// link puts an address behind words that are already in wire form. Either may be empty.
func link(words, address string) string {
	if address == "" {
		return words
	}
	return markdownLink(words, escape(address))
}

// fromCodePoints reads an emoji such as "1f44d-1f3fd", and gives "" for anything else.
func fromCodePoints(points string) string {
	var emoji []rune
	for point := range strings.SplitSeq(points, "-") {
		value, err := strconv.ParseInt(point, 16, 32)
		if err != nil {
			return ""
		}
		emoji = append(emoji, rune(value))
	}
	return string(emoji)
}

// joinFilled joins the parts that are not empty.
func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
