package markdown_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/markdown"
)

// platform reads messages as a chat app would, sharing no code with the renderer.
type platform struct {
	name    string
	dialect markdown.Dialect
	limit   int
	// read and readPlain return the text that a person sees, or why the message is wrong.
	read, readPlain func(string) (string, error)
}

var platforms = []platform{
	{"telegram", markdown.Telegram, 4096, readTelegram, func(s string) (string, error) { return s, atMost(units(s), 4096) }},
	{"slack", markdown.Slack, 4000, readSlack, readSlack},
	{"discord", markdown.Discord, 2000, readDiscord, readDiscord},
}

// render returns the parts of source and what each shows, having checked that all are valid.
func (p platform) render(t *testing.T, source string) (parts []channels.Part, shown []string) {
	t.Helper()
	parts = markdown.Render(source, p.dialect)
	if (len(parts) == 0) != (strings.TrimSpace(source) == "") {
		t.Fatalf("%s: %d parts for %.300q", p.name, len(parts), source)
	}
	for _, part := range parts {
		text, err := p.read(part.Markup)
		plain, plainErr := p.readPlain(part.Plain)
		err = errors.Join(err, plainErr)
		switch both := part.Markup + part.Plain; {
		case err != nil:
		case !utf8.ValidString(part.Markup) || !utf8.ValidString(part.Plain) || strings.ContainsRune(both, 0):
			err = errors.New("broken characters")
		case ink(text) == "" || ink(plain) == "":
			err = errors.New("blank")
		case !strings.Contains(source, "]") && !strings.Contains(source, "://") && ink(text) != ink(plain):
			err = fmt.Errorf("markup shows %q but plain shows %q", text, plain)
		}
		if err != nil {
			t.Fatalf("%s: %v\nsource: %.500q\nmarkup: %q\nplain: %q", p.name, err, source, part.Markup, part.Plain)
		}
		shown = append(shown, text)
	}
	return parts, shown
}

// ink is text without its spaces and invisible characters.
func ink(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\u200b' || r == '\u00ad' {
			return -1
		}
		return r
	}, text)
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func atMost(size, limit int) error {
	if size > limit {
		return fmt.Errorf("%d is over the limit of %d", size, limit)
	}
	return nil
}

var safeTarget = regexp.MustCompile(`^(https?://|mailto:)\S+$`)

func readTelegram(markup string) (string, error) {
	var shown strings.Builder
	var open []string
	entities := 0
	// XML forbids two characters that Telegram takes.
	decoder := xml.NewDecoder(strings.NewReader(strings.NewReplacer("\ufffe", "?", "\uffff", "?").Replace(markup)))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return shown.String(), errors.Join(atMost(units(shown.String()), 4096), atMost(len(markup), 32768), atMost(entities, 100))
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			shown.Write(token)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			name, within := token.Name.Local, strings.Join(open, " ")
			allowed := false
			switch name {
			case "blockquote", "pre":
				allowed = within == ""
			case "code":
				allowed = within == "" || within == "blockquote" || within == "pre" && len(token.Attr) == 1
			case "a", "b", "i", "s":
				allowed = !slices.Contains(open, name) && !slices.Contains(open, "code") && !slices.Contains(open, "pre") &&
					(name != "a" || safeTarget.MatchString(token.Attr[0].Value))
			}
			if !allowed {
				return "", fmt.Errorf("%v within %q", token, within)
			}
			open = append(open, name)
			entities++
		default:
			return "", fmt.Errorf("unexpected %T", token)
		}
	}
}

// readFenced reads code blocks itself, and every other line with readLine.
func readFenced(markup string, opening *regexp.Regexp, readLine func(string) (string, error)) (string, error) {
	var shown []string
	fenced := false
	for line := range strings.SplitSeq(markup, "\n") {
		switch {
		case fenced && line == "```", !fenced && opening.MatchString(line):
			fenced = !fenced
		case fenced && strings.Contains(line, "```"):
			return "", fmt.Errorf("fence within code: %q", line)
		case fenced:
			shown = append(shown, line)
		default:
			text, err := readLine(strings.TrimPrefix(line, "> "))
			if err != nil {
				return "", fmt.Errorf("%w in line %q", err, line)
			}
			shown = append(shown, text)
		}
	}
	if fenced {
		return "", errors.New("unclosed fence")
	}
	return strings.Join(shown, "\n"), nil
}

var (
	slackFence = regexp.MustCompile("^```$")
	slackLink  = regexp.MustCompile(`<((?:https?://|mailto:)[^\s<>|]+)(?:\|([^<>]+))?>`)
	slackBare  = regexp.MustCompile(`https?://\S+`)
	slackPing  = regexp.MustCompile(`(?i)@(here|channel|everyone)`)
	slackCode  = regexp.MustCompile("(^|[^\u00ad`])`([^`]+)`")
	slackStyle = regexp.MustCompile(`(^|[^\pL\pN\x{ad}])(?:\*([^\s*](?:.*?\S)??)\*|_([^\s_](?:.*?\S)??)_|~([^\s~](?:.*?\S)??)~)($|[^\pL\pN\x{ad}\x{fe0f}])`)
)

func readSlack(markup string) (string, error) {
	if rest := slackLink.ReplaceAllString(markup, ""); strings.Contains(rest, "<") ||
		strings.Count(markup, "&") != strings.Count(markup, "&amp;")+strings.Count(markup, "&lt;")+strings.Count(markup, "&gt;") {
		return "", errors.New("unescaped control character")
	}
	// Marks that Slack will not heed are set aside as control characters, which no part holds.
	hide := strings.NewReplacer("*", "\x01", "_", "\x02", "~", "\x03", "`", "\x04", "@", "\x05").Replace
	reveal := strings.NewReplacer("\x01", "*", "\x02", "_", "\x03", "~", "\x04", "`", "\x05", "@", "\x06", "").Replace
	shown, err := readFenced(markup, slackFence, func(line string) (string, error) {
		if strings.HasPrefix(line, "&gt;") {
			return "", errors.New("accidental quote")
		}
		line = slackLink.ReplaceAllStringFunc(line, func(link string) string {
			return "\x06" + hide(link[max(strings.IndexByte(link, '|'), 0)+1:len(link)-1]) + "\x06"
		})
		line = slackCode.ReplaceAllStringFunc(line, func(code string) string {
			m := slackCode.FindStringSubmatch(code)
			return m[1] + "\x06" + hide(m[2]) + "\x06"
		})
		line = slackBare.ReplaceAllStringFunc(line, hide)
		if slackPing.MatchString(line) {
			return "", errors.New("mass mention")
		}
		// One at a time, since neighbors may share the edge between them.
		for from := 0; strings.ContainsAny(line[from:], "*_~"); {
			m := slackStyle.FindStringSubmatchIndex(line[from:])
			if m == nil {
				break
			}
			opening, closing := from+m[3], from+m[10]-1
			line, from = line[:opening]+line[opening+1:closing]+line[closing+1:], from+m[0]
		}
		return line, nil
	})
	return html.UnescapeString(reveal(shown)), errors.Join(err, atMost(len(markup), 4000))
}

var (
	discordFence   = regexp.MustCompile("^```[\\w+#.-]*$")
	discordHeading = regexp.MustCompile(`^#{1,3} `)
	discordBlock   = regexp.MustCompile(`^ *(#{1,3}|-#|-|>|>>>) `)
	discordToken   = regexp.MustCompile(`^(?:\\([[:punct:]])` +
		"|`` ?(`.*?` ?|`.*?[^`]|.*?` |.*?[^`])``|`([^`]+)`" +
		`|<(https?://[^\s>]+)>|\[((?:\\.|[^\]\\])+)\]\(https?://[^\s()]+\))`)
	discordURL = regexp.MustCompile(`^https?://[^\s<]+`)
)

func readDiscord(markup string) (string, error) {
	shown, err := readFenced(markup, discordFence, func(line string) (string, error) {
		if heading := discordHeading.FindString(line); heading != "" {
			line = line[len(heading):]
		} else if discordBlock.MatchString(line) {
			return "", errors.New("accidental block")
		}
		return readDiscordLine(line)
	})
	return shown, errors.Join(err, atMost(units(markup), 2000))
}

func readDiscordLine(line string) (string, error) {
	var shown strings.Builder
	var open []string
	for at := 0; at < len(line); {
		rest := line[at:]
		if strings.IndexByte("\\`<[", rest[0]) >= 0 {
			if m := discordToken.FindStringSubmatch(rest); m != nil {
				if strings.Contains(m[5], `\`) {
					return "", errors.New("escape within a label, where Discord heeds none")
				}
				label, err := readDiscordLine(m[5])
				if err != nil {
					return "", err
				}
				shown.WriteString(m[1] + m[2] + m[3] + m[4] + label)
				at += len(m[0])
				continue
			}
		}
		if strings.HasPrefix(rest, "http") && discordURL.MatchString(rest) {
			url := discordURL.FindString(rest)
			if i := strings.IndexAny(url, "*~"); i >= 0 && len(open) > 0 {
				url = url[:i]
			}
			shown.WriteString(url)
			at += len(url)
			continue
		}
		mark := rest[:1]
		switch mark {
		case "*", "~":
			if len(open) > 0 && strings.HasPrefix(rest, open[len(open)-1]) && (slices.Contains(open, "**") || mark == "~" || len(rest)-len(strings.TrimLeft(rest, "*")) != 2) {
				mark, open = open[len(open)-1], open[:len(open)-1]
				if line[at-1] == ' ' {
					return "", errors.New("space before a closing mark")
				}
			} else {
				if strings.HasPrefix(rest, mark+mark) {
					mark += mark
				}
				open = append(open, mark)
			}
		case "`", "|", "[", "\\":
			return "", fmt.Errorf("unescaped %s", mark)
		case "_":
			if at+1 == len(line) || rest[1] == '_' || rest[1] == ' ' {
				return "", errors.New("underscore could close italics")
			}
			fallthrough
		default:
			shown.WriteString(mark)
		}
		at += len(mark)
	}
	if len(open) > 0 {
		return "", fmt.Errorf("unclosed %q", open)
	}
	return shown.String(), nil
}

func TestReadersRefuseBadMessages(t *testing.T) {
	for i, messages := range [][]string{
		{"<b>a", "a < b", "<p>a</p>", "<b><code>a</code></b>", "<pre><b>a</b></pre>", `<a href="tg://user?id=1">a</a>`, strings.Repeat("<b>a</b>", 101)},
		{"<!channel>", "<@U1>", "a & b", "@here", "```\na"},
		{"**a", "`a", "```go\na", "- a"},
	} {
		for _, message := range append(messages, strings.Repeat("a", platforms[i].limit+1)) {
			if _, err := platforms[i].read(message); err == nil {
				t.Errorf("%s took %.40q", platforms[i].name, message)
			}
		}
	}
}
