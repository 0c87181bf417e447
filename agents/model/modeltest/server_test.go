package modeltest

import (
	"net/http"
	"strings"
	"testing"
)

func TestInvalidHistoriesAreRefused(t *testing.T) {
	const (
		user   = `{"role":"user","content":"hi"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
	)
	server := New(t)
	tests := []struct {
		want     int
		messages []string
	}{
		{200, []string{user, call, result}},
		{400, []string{user, call}},
		{400, []string{user, result}},
		{400, []string{user, call, user, result}},
		{400, []string{user, call, result, result}},
		{400, []string{user, strings.Replace(call, "{}", "{", 1), result}},
		{400, []string{user, call, strings.Replace(result, "ok", "", 1)}},
	}
	for _, test := range tests {
		body := `{"model":"m","stream":true,"messages":[` + strings.Join(test.messages, ",") + `]}`
		response, err := http.Post(server.URL()+"/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != test.want {
			t.Errorf("%s: status %d, want %d", body, response.StatusCode, test.want)
		}
	}
	server.Await(t, "every request", func(requests []Request) bool { return len(requests) == len(tests) })
}
