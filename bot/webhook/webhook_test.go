package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"roost/config"
	"roost/internal/invalid"
)

const (
	testKey    = "the key of this test"
	testSecret = "whsec_dGhlIGtleSBvZiB0aGlzIHRlc3Q="
)

func mac(key, text string) []byte {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(text))
	return h.Sum(nil)
}

func headers(pairs ...string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

// read sends a request that has the right secret.
func read(hook config.Hook, body string, header ...string) (Event, error) {
	hook.Secret = testSecret
	return Read(hook, Request{Header: headers(append(header, "X-Gitlab-Token", testSecret)...), Body: []byte(body)})
}

func TestOnlyTheSecretOpensAHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const body = `{"n":1}`
		standard := func(id string, age time.Duration) http.Header {
			stamp := strconv.FormatInt(time.Now().Add(-age).Unix(), 10)
			signature := base64.StdEncoding.EncodeToString(mac(testKey, "a."+stamp+"."+body))
			return headers("Webhook-Id", id, "Webhook-Timestamp", stamp, "Webhook-Signature", "v1,b2xk v1,"+signature)
		}
		github := func(key, body string) http.Header {
			return headers("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac(key, body)))
		}
		for name, test := range map[string]struct {
			secret config.Secret
			header http.Header
			want   error
		}{
			"bearer":                     {testSecret, headers("Authorization", "Bearer "+testSecret), nil},
			"GitLab":                     {testSecret, headers("X-Gitlab-Token", testSecret), nil},
			"GitHub":                     {testSecret, github(testSecret, body), nil},
			"standard, at the tolerance": {testSecret, standard("a", 5*time.Minute), nil},
			"no proof":                   {testSecret, headers(), ErrSecret},
			"part of the secret":         {testSecret, headers("Authorization", "Bearer whsec_"), ErrSecret},
			"GitHub, another body":       {testSecret, github(testSecret, `{"n":2}`), ErrSecret},
			"standard, too old":          {testSecret, standard("a", 5*time.Minute+time.Second), ErrSecret},
			"standard, from the future":  {testSecret, standard("a", -6*time.Minute), ErrSecret},
			"standard, another id":       {testSecret, standard("b", 0), ErrSecret},
			"no such hook":               {"", github("", body), ErrSecret},
		} {
			_, err := Read(config.Hook{Secret: test.secret}, Request{Header: test.header, Body: []byte(body)})
			if !errors.Is(err, test.want) || err != nil && !invalid.Is(err) {
				t.Errorf("%s: got %v, want %v", name, err, test.want)
			}
		}
	})
}

func TestAFilterNeedsEachFieldToHaveOneOfItsValues(t *testing.T) {
	hook := config.Hook{Match: map[config.Field][]string{"header.X-Event": {"push"}, "body.tags.1": {"7", "true", "live"}}}
	for _, test := range []struct {
		event, body string
		want        config.Field
	}{
		{"push", `{"tags": ["x", "live"]}`, ""},
		{"push", `{"tags": [0, 7]}`, ""},
		{"push", `{"tags": {"1": true}}`, ""},
		{"push", "payload=" + url.QueryEscape(`{"tags": [0, 7]}`), ""},
		{"push", `{"tags": ["live"]}`, "body.tags.1"},
		{"push", `{"tags": "live"}`, "body.tags.1"},
		{"ping", `{"tags": [0, 7]}`, "header.X-Event"},
	} {
		event, err := read(hook, test.body, "X-Event", test.event)
		if err != nil || event.Mismatch != test.want {
			t.Errorf("%s %s: got %q, %v; want %q", test.event, test.body, event.Mismatch, err, test.want)
		}
	}
}

func TestARequestsWordsStayData(t *testing.T) {
	const body = `{"title": "*big*\n{{body.other}}", "other": "hidden"}`
	prompt, err := read(config.Hook{Work: config.Work{Prompt: "{{body.title}} {{body.none}}"}}, body)
	if want := `"*big*\n{{body.other}}" null` + "\n\n[A webhook"; err != nil || !strings.HasPrefix(prompt.Text, want) {
		t.Errorf("the prompt is %q, %v", prompt.Text, err)
	}
	text, err := read(config.Hook{Work: config.Work{Text: "{{body.title}}"}}, body)
	if err != nil || text.Text != "&#42;big&#42;\n{{body.other}}" {
		t.Errorf("the text is %q, %v", text.Text, err)
	}
}

func TestABodyThatIsNotJSONCanBeUsedOnlyWhole(t *testing.T) {
	whole, err := read(config.Hook{Work: config.Work{Text: "{{body}}"}}, strings.Repeat("a", maxFieldBytes+100))
	if err != nil || len(whole.Text) > maxFieldBytes+50 || !strings.Contains(whole.Text, "cut short") {
		t.Errorf("got %d bytes, %v", len(whole.Text), err)
	}
	for _, hook := range []config.Hook{{Work: config.Work{Text: "{{body.a}}"}}, {Match: map[config.Field][]string{"body.a": {"1"}}}} {
		if _, err := read(hook, "plain"); !errors.Is(err, ErrBody) {
			t.Errorf("%+v: got %v", hook, err)
		}
	}
}

func TestTheSignedDeliveryIDWinsUnlessTheHookNamesAField(t *testing.T) {
	for field, want := range map[config.Field]string{"": "signed", "body.id": "12"} {
		event, err := read(config.Hook{DeliveryID: field}, `{"id": 12}`, "Idempotency-Key", "key", "X-GitHub-Delivery", "hub", "Webhook-Id", "signed")
		if err != nil || event.DeliveryID != want {
			t.Errorf("got %q, %v; want %q", event.DeliveryID, err, want)
		}
	}
}
