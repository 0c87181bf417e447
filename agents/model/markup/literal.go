package markup

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

const (
	whitespace = " \t\r\n"
	maxDepth   = 64
)

// parser reads from the front of a text. After a method fails, the position is undefined.
type parser struct {
	rest  string
	depth int
}

// take skips white space and the first of the tokens that follows. Without such a token it skips nothing.
func (p *parser) take(tokens ...string) bool {
	ahead := input{strings.TrimLeft(p.rest, whitespace), true}
	token, found := ahead.startsWithAny(tokens...)
	if found == yes {
		p.rest = ahead.text[len(token):]
	}
	return found == yes
}

// sees is take without moving on.
func (p parser) sees(tokens ...string) bool { return p.take(tokens...) }

// until returns the text before a token, and skips both.
func (p *parser) until(token string) (text string, ok bool) {
	text, p.rest, ok = strings.Cut(p.rest, token)
	return text, ok
}

// word reads a name or a number.
func (p *parser) word() string {
	text := strings.TrimLeft(p.rest, whitespace)
	p.rest = strings.TrimLeftFunc(text, inWord)
	return text[:len(text)-len(p.rest)]
}

func inWord(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-+.", r)
}

// literal reads a value in the notation of JSON, Python or Gemma, and returns it as JSON. Numbers keep their digits.
func (p *parser) literal() (string, bool) {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		return "", false
	case p.take("{"):
		return p.members(":", "}")
	case p.take("["):
		return p.elements("]")
	case p.take("("):
		return p.elements(")")
	case p.seesString():
		text, ok := p.quoted()
		return jsonString(text), ok
	}
	switch word := p.word(); word {
	case "True", "False":
		return strings.ToLower(word), true
	case "None":
		return "null", true
	default:
		return word, json.Valid([]byte(word))
	}
}

// members reads an object or keyword arguments, after the opening bracket.
func (p *parser) members(assign, end string) (string, bool) {
	var members []string
	for !p.take(end) {
		key, ok := p.key()
		if !ok || !p.take(assign) {
			return "", false
		}
		value, ok := p.literal()
		if !ok || !p.take(",") && !p.sees(end) {
			return "", false
		}
		members = append(members, jsonString(key)+":"+value)
	}
	return jsonObject(members), true
}

func (p *parser) elements(end string) (string, bool) {
	var elements []string
	for !p.take(end) {
		value, ok := p.literal()
		if !ok || !p.take(",") && !p.sees(end) {
			return "", false
		}
		elements = append(elements, value)
	}
	return "[" + strings.Join(elements, ",") + "]", true
}

func (p *parser) key() (string, bool) {
	if p.seesString() {
		return p.quoted()
	}
	word := p.word()
	return word, word != ""
}

func (p *parser) seesString() bool { return p.sees(`"`, "'", `<|"|>`, "<escape>") }

func (p *parser) quoted() (string, bool) {
	for _, delimiter := range []string{`<|"|>`, "<escape>"} { // Gemma's, which have no escapes
		if p.take(delimiter) {
			return p.until(delimiter)
		}
	}
	for _, delimiter := range []string{`"""`, "'''", `"`, "'"} {
		if p.take(delimiter) {
			return p.escaped(delimiter)
		}
	}
	return "", false
}

// escaped reads a string after its opening quote.
func (p *parser) escaped(delimiter string) (string, bool) {
	for end := 0; end < len(p.rest); end++ {
		if p.rest[end] == '\\' {
			end++
		} else if strings.HasPrefix(p.rest[end:], delimiter) {
			body := p.rest[:end]
			p.rest = p.rest[end+len(delimiter):]
			return unescape(body)
		}
	}
	return "", false
}

// unescape fails at an escape that neither JSON nor Python has, since the string's other backslashes are then in doubt too.
func unescape(body string) (string, bool) {
	var text string
	if json.Unmarshal([]byte(`"`+body+`"`), &text) == nil {
		return text, true
	}
	var out strings.Builder
	for body != "" {
		if len(body) > 1 && body[0] == '\\' && strings.IndexByte(`'"/`, body[1]) >= 0 {
			out.WriteByte(body[1])
			body = body[2:]
			continue
		}
		char, _, rest, err := strconv.UnquoteChar(body, 0)
		if err != nil {
			return "", false
		}
		out.WriteRune(char)
		body = rest
	}
	return out.String(), true
}

// jsonString leaves "<" and "&" as they are, for the owner who reads a call to approve it.
func jsonString(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string can be encoded
	return strings.TrimSuffix(out.String(), "\n")
}

func jsonObject(members []string) string { return "{" + strings.Join(members, ",") + "}" }
