package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"roost/config"
)

func FuzzASignatureProvesOnlyItsOwnBody(f *testing.F) {
	f.Add([]byte(`{"a":1}`), []byte(`{"a":2}`), "v1,AAAA sha256=")
	const key = "a key of some length"
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(key))
	sign := func(key, text string) []byte {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	f.Fuzz(func(t *testing.T, body, other []byte, noise string) {
		now := strconv.FormatInt(time.Now().Unix(), 10)
		standard := noise + " v1," + base64.StdEncoding.EncodeToString(sign(key, "id."+now+"."+string(body)))
		for _, header := range []http.Header{
			{"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(sign(secret, string(body)))}, "Authorization": {noise}},
			{"Webhook-Id": {"id"}, "Webhook-Timestamp": {now}, "Webhook-Signature": {standard}},
		} {
			signed, swapped := Request{Header: header, Body: body}, Request{Header: header, Body: other}
			if !signed.provesSecret(secret) || signed.provesSecret("another secret") || swapped.provesSecret(secret) != (string(body) == string(other)) {
				t.Errorf("%v is misjudged", header)
			}
		}
	})
}

func FuzzARequestsFieldIsOneLineOfJSON(f *testing.F) {
	f.Add([]byte("{\"a\": [1,\n{\"b\": \"x\\ny\"}]}"), "body.a.1")
	f.Add([]byte("payload=%7B%22a%22%3A1%7D"), "body.a")
	f.Add([]byte("plain\ntext"), "body")
	f.Fuzz(func(t *testing.T, body []byte, name string) {
		var field config.Field
		if field.UnmarshalText([]byte(name)) != nil {
			return
		}
		value := parsePayload(Request{Body: body}).json(field)
		if !json.Valid([]byte(value)) || strings.ContainsAny(value, "\r\n") {
			t.Errorf("%s of %q is %q", field, body, value)
		}
	})
}
