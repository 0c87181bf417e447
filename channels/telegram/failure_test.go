package telegram_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

func TestFailuresNameTheCauseAndHideTheToken(t *testing.T) {
	const token = "1:s3cret"
	standIn := telegramtest.New(t).URL()
	answering := func(status int, body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", standIn+r.URL.Path)
			w.WriteHeader(status)
			fmt.Fprint(w, strings.ReplaceAll(body, "PATH", r.URL.Path))
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	for name, test := range map[string]struct {
		token, root string
		kind        channels.FailureKind
		says        string
	}{
		"wrong token":      {token, standIn, channels.Misconfigured, "@BotFather"},
		"misshapen token":  {"s3cret/%\n", standIn, channels.Misconfigured, "@BotFather"},
		"no token":         {"", standIn, channels.Misconfigured, "@BotFather"},
		"unparsable root":  {token, standIn + "x", channels.Misconfigured, "apiRoot"},
		"some other site":  {token, answering(404, "<html>PATH"), channels.Misconfigured, "apiRoot"},
		"redirect":         {token, answering(307, ""), channels.Misconfigured, "apiRoot"},
		"proxy down":       {token, answering(502, "<html>PATH"), channels.Transient, "502 Bad Gateway"},
		"proxy forbids":    {token, answering(403, "<html>PATH"), channels.Transient, "403 Forbidden"},
		"proxy throttles":  {token, answering(429, ""), channels.Throttled, "429"},
		"path echoed":      {token, answering(500, `{"error_code":500,"description":"at PATH"}`), channels.Transient, "/bot<token>/"},
		"logged out":       {token, answering(400, `{"error_code":400,"description":"Logged out"}`), channels.Misconfigured, "apiRoot"},
		"senseless answer": {token, answering(200, `{"ok":true,"result":true}`), channels.Transient, "unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			bot := telegram.New(telegram.Options{Token: test.token, APIRoot: test.root})
			_, identifyErr := bot.Identify(t.Context())
			_, sendErr := bot.Send(t.Context(), channels.Outgoing{})
			for _, err := range []error{identifyErr, sendErr, bot.Listen(t.Context(), new(channeltest.Sink))} {
				if err == nil || channels.Classify(err).Kind != test.kind || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "s3cret") {
					t.Errorf("got %v, want kind %d saying %q", err, test.kind, test.says)
				}
			}
		})
	}
}
