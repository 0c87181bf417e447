package slack

import "cmp"

// card is what Slack calls an attachment: a pasted table, an app's panel, a link's preview or another message.
type card struct {
	Shared        bool   `json:"is_share"`
	LinksMessage  bool   `json:"is_msg_unfurl"`
	FromURL       string `json:"from_url"`
	OriginalURL   string `json:"original_url"`
	AppPreviewURL string `json:"app_unfurl_url"`

	Pretext    scalar `json:"pretext"`
	Author     scalar `json:"author_name"`
	AuthorLink string `json:"author_link"`
	Title      scalar `json:"title"`
	TitleLink  string `json:"title_link"`
	Text       scalar `json:"text"`
	Fields     []struct {
		Title scalar `json:"title"`
		Value scalar `json:"value"`
	} `json:"fields"`
	Blocks   nodes  `json:"blocks"`
	Actions  nodes  `json:"actions"`
	ImageURL string `json:"image_url"`
	Footer   scalar `json:"footer"`
	Fallback scalar `json:"fallback"`
	Files    []file `json:"files"`

	// Messages holds the blocks of a shared message.
	Messages []struct {
		Message post `json:"message"`
	} `json:"message_blocks"`
}

func (c card) isMessage() bool { return c.Shared || c.LinksMessage }

// previewOf is the address that the card is a preview of, if any.
func (c card) previewOf() string { return cmp.Or(c.OriginalURL, c.FromURL, c.AppPreviewURL) }

// card reads a card's words, in wire form.
func (r *blockReader) card(c card) string {
	if c.isMessage() {
		return r.sharedMessage(c)
	}
	lines := []string{
		string(c.Pretext),
		link(string(c.Author), c.AuthorLink),
		link(string(c.Title), c.TitleLink),
		string(c.Text),
	}
	for _, field := range c.Fields {
		lines = append(lines, joinFilled(": ", string(field.Title), string(field.Value)))
	}
	lines = append(lines, r.lines(c.Blocks), r.lines(c.Actions), escape(c.ImageURL), string(c.Footer))
	return cmp.Or(joinFilled("\n", lines...), string(c.Fallback))
}

func (r *blockReader) sharedMessage(c card) string {
	blocks := c.Blocks
	var cards []string
	for _, shared := range c.Messages {
		if len(c.Blocks) == 0 {
			blocks = append(blocks, shared.Message.Blocks...)
		}
		for _, inner := range shared.Message.Cards {
			cards = append(cards, r.card(inner))
		}
	}
	words := joinFilled("\n\n", r.body(string(c.Text), blocks), joinFilled("\n\n", cards...))
	if len(c.Files) > 0 {
		return words
	}
	return cmp.Or(words, string(c.Fallback))
}
