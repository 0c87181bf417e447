package jobs

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"roost/config"
)

// HookRequest is a request to a webhook's URL.
type HookRequest struct {
	Name   config.HookName
	Header http.Header
	Body   []byte
}

// proves reports that the sender knows the secret, in any of the ways that services show it.
func (r HookRequest) proves(secret string) bool {
	same := func(given, want string) bool { return hmac.Equal([]byte(given), []byte(want)) }
	return secret != "" && (same(r.Header.Get("Authorization"), "Bearer "+secret) ||
		same(r.Header.Get("X-Gitlab-Token"), secret) ||
		same(r.Header.Get("X-Hub-Signature-256"), "sha256="+hex.EncodeToString(r.sign([]byte(secret), ""))) ||
		r.signedAsStandardWebhook(secret))
}

func (r HookRequest) sign(key []byte, prefix string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(r.Body)
	return mac.Sum(nil)
}

func (r HookRequest) signedAsStandardWebhook(secret string) bool {
	const tolerance = 5 * time.Minute
	encoded, prefixed := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	stamp := r.Header.Get("Webhook-Timestamp")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	if !prefixed || err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	want := "v1," + base64.StdEncoding.EncodeToString(r.sign(key, r.Header.Get("Webhook-Id")+"."+stamp+"."))
	return slices.ContainsFunc(strings.Fields(r.Header.Get("Webhook-Signature")), func(given string) bool {
		return hmac.Equal([]byte(given), []byte(want))
	})
}

// payload is a request whose fields can be read.
type payload struct {
	header http.Header
	body   json.RawMessage
	// plain reports that the body was not JSON, and is held as one string.
	plain bool
}

func (r HookRequest) payload() payload {
	if json.Valid(r.Body) {
		return payload{header: r.Header, body: r.Body}
	}
	// GitHub sends a form unless it is told otherwise.
	if form, _ := url.ParseQuery(string(r.Body)); json.Valid([]byte(form.Get("payload"))) {
		return payload{header: r.Header, body: []byte(form.Get("payload"))}
	}
	return payload{header: r.Header, body: jsonString(string(r.Body)), plain: true}
}

func jsonString(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(out.Bytes())
}

// json is a field's value on one line, or null if the request lacks it.
func (p payload) json(field config.Field) string {
	if name, isHeader := field.Header(); isHeader {
		return string(jsonString(p.header.Get(name)))
	}
	value := p.body
	for _, key := range field.Keys() {
		var (
			object map[string]json.RawMessage
			list   []json.RawMessage
		)
		if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &list) == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			_ = json.Unmarshal(value, &object) // what is no object has no keys
			value = object[key]
		}
	}
	var line bytes.Buffer
	_ = json.Compact(&line, value) // it is valid, or else missing
	return cmp.Or(line.String(), "null")
}

// text is a field's value as a person would write it, or "" if the request lacks it.
func (p payload) text(field config.Field) (text string) {
	value := p.json(field)
	if json.Unmarshal([]byte(value), &text) != nil {
		return value
	}
	return text
}

// deliveryID is what a sender keeps the same when it sends a request again, or "" if it gives none.
func (p payload) deliveryID(hook config.Hook) string {
	if hook.DeliveryID != "" {
		return p.text(hook.DeliveryID)
	}
	// Only the first of these is covered by a signature, so no other may override it.
	return cmp.Or(p.header.Get("Webhook-Id"), p.header.Get("X-GitHub-Delivery"), p.header.Get("Idempotency-Key"))
}
