package discord

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"roost/channels"
)

// extras is Markdown for the words that a message shows below its content.
func (m *message) extras() string {
	var parts []string
	for _, e := range m.Embeds {
		parts = append(parts, e.markdown())
	}
	parts = append(parts, componentsMarkdown(m.Components))
	if m.Poll != nil {
		parts = append(parts, m.Poll.markdown())
	}
	for _, sticker := range m.Stickers {
		parts = append(parts, caption("sticker", sticker.Name))
	}
	for _, f := range m.Attachments {
		parts = append(parts, caption(f.Filename, f.Description))
	}
	if m.Activity != nil {
		parts = append(parts, caption("invitation", cmp.Or(m.Application.Name, "an activity")))
	}
	return join("\n\n", parts...)
}

// markdown is a block quote, since the words of a link's preview are not the sender's.
func (e embed) markdown() string {
	lines := []string{
		linked(e.Provider.Name, e.Provider.URL),
		linked(e.Author.Name, e.Author.URL),
		linked(e.Title, e.URL),
		e.Description,
	}
	for _, field := range e.Fields {
		lines = append(lines, join(": ", field.Name, field.Value))
	}
	lines = append(lines, componentsMarkdown(e.Components), e.Image.link("image"), e.Video.link("video"))
	lines = append(lines, caption("thumbnail", e.Thumbnail.Description), join(", ", e.Footer.Text, e.Timestamp))
	text := join("\n", lines...)
	if text == "" {
		return ""
	}
	return "> " + strings.ReplaceAll(text, "\n", "\n> ")
}

func (m media) link(kind string) string {
	if m.URL == "" {
		return ""
	}
	return linked(cmp.Or(m.Description, kind), m.URL)
}

func componentsMarkdown(components []component) string {
	var lines []string
	for _, c := range components {
		lines = append(lines, c.markdown())
	}
	return join("\n", lines...)
}

func (c component) markdown() string {
	label := join(" ", c.Emoji.String(), c.Label)
	if c.Type == buttonComponent {
		return caption("button", linked(label, c.URL))
	}
	own := join(": ", label, c.Description)
	if shown := cmp.Or(c.Media, c.File); shown.URL != "" && shown.Attachment == "" {
		own = linked(cmp.Or(own, c.Name, "media"), shown.URL)
	}
	var options []string
	for _, option := range c.Options {
		options = append(options, option.markdown())
	}
	menu := caption("menu", join(": ", c.Placeholder, join("; ", options...)))
	return join("\n", c.Content, own, menu, componentsMarkdown(c.children()))
}

func (c component) children() []component {
	children := slices.Concat(c.Components, c.Items)
	if c.Accessory != nil {
		children = append(children, *c.Accessory)
	}
	return children
}

// flatten lists components and all that they hold.
func flatten(components []component) []component {
	var all []component
	for _, c := range components {
		all = append(all, c)
		all = append(all, flatten(c.children())...)
	}
	return all
}

// upload is the file that a component shows, if Discord hosts it.
func (c component) upload() (file, bool) {
	shown := cmp.Or(c.Media, c.File)
	address, err := url.Parse(shown.URL)
	if err != nil || shown.Attachment == "" {
		return file{}, false
	}
	name := cmp.Or(c.Name, path.Base(address.Path))
	return file{ID: shown.Attachment, Filename: name, ContentType: shown.ContentType, Size: c.Size, URL: shown.URL}, true
}

func (p *poll) markdown() string {
	lines := []string{"Poll: " + p.Question.String()}
	for _, answer := range p.Answers {
		line := "- " + answer.Text.String()
		for _, count := range p.Results.Counts {
			if count.Answer == answer.ID {
				line += fmt.Sprintf(" (votes: %d)", count.Votes)
			}
		}
		lines = append(lines, line)
	}
	return join("\n", lines...)
}

func (t pollText) String() string { return join(" ", t.Emoji.String(), t.Text) }

// files lists a message's uploads, with those in its components and in what it forwards.
func (m *message) files() []file {
	files := slices.Clone(m.Attachments)
	for _, c := range flatten(m.Components) {
		f, ok := c.upload()
		if ok && !slices.ContainsFunc(files, func(listed file) bool { return listed.ID == f.ID }) {
			files = append(files, f)
		}
	}
	for _, forwarded := range m.Snapshots {
		files = append(files, forwarded.Message.files()...)
	}
	return files
}

// downloads are a message's files as attachments.
func (m *message) downloads() []channels.Attachment {
	flags := m.Flags
	for _, forwarded := range m.Snapshots {
		flags |= forwarded.Message.Flags
	}
	var all []channels.Attachment
	for _, f := range m.files() {
		kind := channels.File
		if flags&voiceFlag != 0 {
			kind = channels.Voice
		} else if strings.HasPrefix(f.ContentType, "image/") {
			kind = channels.Image
		}
		all = append(all, channels.Attachment{Kind: kind, Name: f.name(), Size: f.Size, Ref: m.ref(f)})
	}
	return all
}

// name prefers the title, where Discord keeps the characters that it strips from a filename.
func (f file) name() string {
	if f.Title == "" {
		return f.Filename
	}
	extension := path.Ext(f.Filename)
	return strings.TrimSuffix(f.Title, extension) + extension
}

// unreadable names the parts of a message that cannot be put into words.
func (m *message) unreadable() []string {
	var names []string
	if !m.Type.isPost() {
		names = append(names, fmt.Sprintf("Discord message of type %d", m.Type))
	}
	if m.damaged {
		names = append(names, "damaged part of a message")
	}
	if m.Theme != nil {
		names = append(names, "shared theme")
	}
	for _, c := range flatten(m.Components) {
		_, isFile := c.upload()
		if c.Type != separatorComponent && !isFile && len(c.children()) == 0 && c.markdown() == "" {
			names = append(names, fmt.Sprintf("Discord component of type %d", c.Type))
		}
	}
	for _, forwarded := range m.Snapshots {
		names = append(names, forwarded.Message.unreadable()...)
	}
	return names
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	isEmpty := func(part string) bool { return part == "" }
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), isEmpty), separator)
}

func linked(words, address string) string {
	if words == "" || address == "" {
		return cmp.Or(words, address)
	}
	words = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(words)
	address = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(address)
	return "[" + words + "](" + address + ")"
}

// caption gives the words of something that is not itself text. It is empty if there are none.
func caption(what, words string) string {
	if words == "" {
		return ""
	}
	return "(" + what + ": " + words + ")"
}
