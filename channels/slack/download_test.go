package slack

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"roost/channels"
)

// inProcess answers every request from a handler, without a connection.
type inProcess http.HandlerFunc

func (serve inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	serve(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

func TestDownloadsFollowRedirectsWithinSlack(t *testing.T) {
	t.Parallel()
	const start = "https://files.slack.com/files-pri/T1-F1/a"
	const canvas = "application/vnd.slack-docs"
	for name, c := range map[string]struct {
		mimetype, redirect, served string
		refused                    bool
	}{
		"a PDF":                {"application/pdf", "https://slack-files.com/files-pri-safe/T1-F1/a", "application/pdf", false},
		"Enterprise Grid":      {"image/png", "https://files-origin.slack.com/files-pri/T1-F1/a", "image/png", false},
		"a canvas on the Grid": {canvas, "https://files-origin.slack.com/files-pri/T1-F1/a", "text/html", false},
		"sign-in for a canvas": {canvas, "https://acme.slack.com/?redir=x", "text/html", true},
		"sign-in in place":     {"image/png", "", "text/html; charset=utf-8", true},
		"a lookalike host":     {"image/png", "https://notslack.com.test/a", "image/png", true},
		"no TLS":               {"image/png", "http://files.slack.com/a", "image/png", true},
	} {
		t.Run(name, func(t *testing.T) {
			serve := func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Scheme != "https" || strings.HasSuffix(r.URL.Host, ".test") {
					t.Errorf("%s was asked", r.URL)
				}
				switch {
				case r.Header.Get("Authorization") != "Bearer token":
					w.WriteHeader(http.StatusForbidden)
				case r.URL.String() == start && c.redirect != "":
					http.Redirect(w, r, c.redirect, http.StatusFound)
				default:
					w.Header().Set("Content-Type", c.served)
					_, _ = w.Write([]byte("content"))
				}
			}
			client := rawClient{endpoint: defaultAPIRoot + "/api/", token: "token", transport: inProcess(serve)}
			var got strings.Builder
			err := client.download(t.Context(), file{Mimetype: c.mimetype, URL: start}, &got)
			if channels.FailedAs(err, channels.Refused) != c.refused || (got.String() == "content") == c.refused {
				t.Errorf("got %q, %v", &got, err)
			}
		})
	}
}
