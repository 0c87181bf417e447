package openai

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"roost/bot/local"
	"roost/bot/stash"
	"roost/store"
)

func decode[T any](t *testing.T, body string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestWhatCannotBeHonouredIsRefusedByName(t *testing.T) {
	const call = `{"type": "function_call", "call_id": "c", "name": "f"}`
	for fields, param := range map[string]string{
		`"input": "hi", "previous_response_id": "resp_1"`:                 "previous_response_id",
		`"input": "hi", "conversation": {"id": "conv_1"}`:                 "conversation",
		`"input": "hi", "prompt": {"id": "pmpt_1"}`:                       "prompt",
		`"input": "hi", "background": true`:                               "background",
		`"input": "hi", "tool_choice": {"type": "function", "name": "f"}`: "tool_choice",
		`"input": "hi", "text": {"format": {"type": "json_schema"}}`:      "text.format",
		`"input": " "`:  "input",
		`"input": null`: "input",
		`"input": [{"type": "item_reference", "id": "msg_1"}]`:                "input[0]",
		`"input": [{"type": "web_search_call"}]`:                              "input[0]",
		`"input": [{"role": "user", "content": [{"type": "input_file"}]}]`:    "input[0]",
		`"input": [{"role": "user", "content": [{"type": "input_image"}]}]`:   "input[0]",
		`"input": [{"type": "function_call_output", "call_id": "c"}]`:         "input[0]",
		`"input": [` + call + `, {"role": "user", "content": "where is it"}]`: "input[1]",
	} {
		_, refusal := decode[ResponseRequest](t, "{"+fields+"}").conversation(newKeptAnswers())
		if refusal == nil || *refusal.Param != param {
			t.Errorf("%s: got %+v", fields, refusal)
		}
	}
}

func TestAnotherModelsToolCallsStayInTheHistory(t *testing.T) {
	request := decode[ResponseRequest](t, `{"conversation": null, "tool_choice": "auto", "input": [
		{"role": "user", "content": "sums"},
		{"type": "reasoning", "id": "rs_1"},
		{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Adding."}]},
		{"type": "function_call", "call_id": "a", "name": "add", "arguments": "[1]"},
		{"type": "function_call", "call_id": "b", "name": "add", "arguments": "[2]"},
		{"type": "function_call_output", "call_id": "a", "output": "one"},
		{"type": "function_call_output", "call_id": "b", "output": [{"type": "input_text", "text": "two"}]},
		{"role": "user", "content": "so"}]}`)
	c, refusal := request.conversation(newKeptAnswers())
	if refusal != nil {
		t.Fatal(refusal.Message)
	}
	var got strings.Builder
	for _, m := range c.messages {
		fmt.Fprintf(&got, "%s(%s) %s %v; ", m.Speaker, m.Answers, m.Text, m.Calls)
	}
	if got.String() != "user() sums []; assistant() Adding. [{a add [1]} {b add [2]}]; tool(a) one []; tool(b) two []; user() so []; " {
		t.Errorf("the history is %s", &got)
	}
}

func TestAStreamedResponseEndsAsItsTurnDid(t *testing.T) {
	const opening = "created in_progress output_item.added content_part.added output_text.delta "
	const closing = "output_text.delta output_text.done content_part.done output_item.done "
	finish := func(outcome store.Outcome) func(*responseWriter) {
		return func(out *responseWriter) {
			out.finish(local.Completion{Run: store.Run{Outcome: outcome}, Text: "Found."})
		}
	}
	for _, test := range []struct {
		end          func(*responseWriter)
		events, kept string
	}{
		{finish(store.Answered), closing + "completed", "Looking.\n\nFound."},
		{finish(store.Limited), closing + "incomplete", "Looking.\n\nFound."},
		{func(out *responseWriter) { out.fail(&Error{Status: 502}) }, "error failed", "Looking."},
	} {
		w := httptest.NewRecorder()
		answers := newKeptAnswers()
		out := newResponseWriter(w, ResponseRequest{Stream: true}, answers)
		for _, draft := range []string{"", "Looking.", "", "Look"} {
			if err := out.show(1, draft); err != nil {
				t.Fatal(err)
			}
		}
		test.end(out)
		var events []string
		for _, match := range regexp.MustCompile(`event: (?:response\.)?(.*)`).FindAllStringSubmatch(w.Body.String(), -1) {
			events = append(events, match[1])
		}
		kept, _ := answers.find(out.item)
		if strings.Join(events, " ") != opening+test.events || kept != test.kept {
			t.Errorf("sent %v and kept %q", events, kept)
		}
	}
}

func newKeptAnswers() keptAnswers {
	return keptAnswers{stash: stash.New(new(store.Store), maxKeptBytes), log: slog.New(slog.DiscardHandler)}
}
