package model

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"roost/store"
)

const (
	maxNameLength = 64
	maxIDLength   = 40
)

// body writes a request in one pass and in a fixed order, so that equal prefixes give equal bytes.
type body struct {
	bytes.Buffer
	err error
}

func newBody(c *call) *body {
	const framing = 96
	size := len(c.System) + 4*framing
	for _, tool := range c.Tools {
		size += len(tool.Description) + len(tool.Schema) + framing
	}
	for _, message := range c.Messages {
		size += len(message.Text) + len(message.Replay.Data) + framing/2
		for _, call := range message.Calls {
			size += len(call.Arguments) + 2*framing
		}
	}
	b := new(body)
	b.Grow(size + size/16) // room for escapes
	return b
}

// put writes literal JSON and then a value.
func put[T string | int | json.RawMessage](b *body, literal string, value T) {
	b.WriteString(literal)
	encoded, err := json.Marshal(value)
	b.Write(encoded)
	b.err = cmp.Or(b.err, err)
}

// next separates an array's elements.
func (b *body) next() {
	if b.Bytes()[b.Len()-1] != '[' {
		b.WriteByte(',')
	}
}

// extend adds fields to an open object, and those of needed that they lack.
func (b *body) extend(extra, needed fields) {
	if len(extra)+len(needed) == 0 {
		return
	}
	all := fields{}
	maps.Copy(all, needed)
	maps.Copy(all, extra)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		put(b, ",", name)
		put(b, ":", all[name])
	}
}

// tools declares the tools, each between the protocol's own opening and closing.
func (b *body) tools(tools []Tool, opening, closing string) {
	if len(tools) == 0 {
		return
	}
	b.WriteString(`,"tools":[`)
	for _, tool := range tools {
		b.next()
		b.WriteString(opening)
		put(b, `"name":`, plain(tool.Name, maxNameLength))
		put(b, `,"description":`, tool.Description)
		if !present(tool.Schema) {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		put(b, `,"parameters":`, tool.Schema)
		if b.err != nil {
			b.err = fmt.Errorf("the schema of tool %s: %w", tool.Name, b.err)
			return
		}
		b.WriteString(closing)
	}
	b.WriteByte(']')
}

// finish closes the request with the parts that may differ between calls.
func (b *body) finish(c *call, limitField string, limit int) {
	if limit > 0 {
		put(b, `,"`+limitField+`":`, limit)
	}
	if c.CacheKey != "" && c.provider.quirks.cacheKey {
		put(b, `,"prompt_cache_key":`, digest(c.CacheKey, 32)) // the key may name a person or a chat
	}
	b.WriteByte('}')
}

// sendable shapes a history for the strictest servers: nothing is empty, and speakers alternate.
func sendable(history []store.Message) []store.Message {
	shaped := make([]store.Message, 0, len(history))
	for _, message := range history {
		if strings.TrimSpace(message.Text) == "" {
			switch {
			case message.Speaker != store.Assistant:
				message.Text = "(empty)"
			case len(message.Calls) == 0:
				continue
			default:
				message.Text = ""
			}
		}
		if last := len(shaped) - 1; last >= 0 && shaped[last].Speaker == message.Speaker && message.Speaker != store.Tool && len(shaped[last].Calls) == 0 {
			message.Text = strings.TrimSuffix(shaped[last].Text+"\n\n"+message.Text, "\n\n")
			message.Images = slices.Concat(shaped[last].Images, message.Images)
			shaped = shaped[:last]
		}
		shaped = append(shaped, message)
	}
	return shaped
}

// sendableArguments keeps a model's broken arguments in view inside the JSON object that servers require.
func sendableArguments(arguments string) string {
	trimmed := strings.TrimSpace(arguments)
	if trimmed == "" {
		return "{}"
	}
	if trimmed[0] == '{' && json.Valid([]byte(arguments)) {
		return arguments
	}
	quoted, _ := json.Marshal(arguments)
	return `{"invalid_arguments":` + string(quoted) + `}`
}

func (c *call) sendableID(id store.CallID) string {
	if c.provider.quirks.plainIDs {
		return plain(id, maxIDLength)
	}
	return string(id)
}

// plain gives a name that servers would refuse a stable alias of letters, digits, _ and -.
func plain[Name ~string](name Name, maxLength int) string {
	alias := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, string(name))
	if alias == string(name) && alias != "" && len(alias) <= maxLength {
		return alias
	}
	suffix := "_" + digest(string(name), 8)
	return alias[:min(len(alias), maxLength-len(suffix))] + suffix
}

func digest(text string, length int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:length/2])
}
