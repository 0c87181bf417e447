package webhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"roost/config"
)

// payload is a request whose fields can be read.
type payload struct {
	header http.Header
	body   json.RawMessage
	// plain reports that the body was not JSON, and is held as one JSON string.
	plain bool
}

func parsePayload(r Request) payload {
	if json.Valid(r.Body) {
		return payload{header: r.Header, body: r.Body}
	}
	// By default GitHub sends a form, with the JSON in one of its fields.
	form, _ := url.ParseQuery(string(r.Body)) // a body that is not a form lacks that field
	if body := []byte(form.Get("payload")); json.Valid(body) {
		return payload{header: r.Header, body: body}
	}
	return payload{header: r.Header, body: jsonString(string(r.Body)), plain: true}
}

// json is a field's value as one line of JSON, or null if the request lacks the field.
func (p payload) json(field config.Field) string {
	if name, isHeader := field.Header(); isHeader {
		return string(jsonString(p.header.Get(name)))
	}
	value := p.body
	for _, key := range field.Keys() {
		value = member(value, key)
	}
	var line bytes.Buffer
	if err := json.Compact(&line, value); err != nil {
		return "null"
	}
	return line.String()
}

// text is a field's value as a person would write it, or "" if the request lacks the field.
func (p payload) text(field config.Field) string {
	value := p.json(field)
	var text string
	if err := json.Unmarshal([]byte(value), &text); err != nil {
		return value // a number, a boolean, a list or an object
	}
	return text
}

func (p payload) deliveryID(hook config.Hook) string {
	if hook.DeliveryID != "" {
		return p.text(hook.DeliveryID)
	}
	// Only Webhook-Id is covered by a signature, so no other header may override it.
	return cmp.Or(p.header.Get("Webhook-Id"), p.header.Get("X-GitHub-Delivery"), p.header.Get("Idempotency-Key"))
}

// member looks up a key in an object, or an index in a list. It returns nil if there is no such member.
func member(value json.RawMessage, key string) json.RawMessage {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(value, &object); err == nil {
		return object[key]
	}
	var list []json.RawMessage
	if err := json.Unmarshal(value, &list); err != nil {
		return nil
	}
	index, err := strconv.Atoi(key)
	if err != nil || index < 0 || index >= len(list) {
		return nil
	}
	return list[index]
}

func jsonString(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}
