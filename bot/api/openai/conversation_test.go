package openai

import (
	"encoding/json"
	"testing"

	"roost/store"
)

func TestOnlyAnAnswerIsContinued(t *testing.T) {
	const (
		question = `{"role": "user", "content": "count"}`
		answer   = `{"role": "assistant", "content": "one, two,"}`
		blank    = `{"role": "user", "content": " "}`
		call     = `{"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "add"}}]}`
		result   = `{"role": "tool", "tool_call_id": "c1", "content": "3"}`
	)
	for _, test := range []struct {
		name, messages string
		continued      bool
	}{
		{"an answer", question + "," + answer, true},
		{"an answer after a call", question + "," + call + "," + result + "," + answer, true},
		{"an answer to nothing", answer, false},
		{"an empty question", question + "," + answer + "," + blank, false},
		{"a call", question + "," + call, false},
		{"a result", question + "," + call + "," + result, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			var request ChatRequest
			if err := json.Unmarshal([]byte(`{"messages": [`+test.messages+`]}`), &request); err != nil {
				t.Fatal(err)
			}
			c, refusal := request.conversation()
			if (refusal == nil) != test.continued {
				t.Fatalf("the refusal is %+v", refusal)
			}
			if !test.continued {
				return
			}
			end := c.messages[len(c.messages)-2:]
			if end[0].Text != "one, two," || end[1].Speaker != store.User || end[1].Text != continuePrompt {
				t.Errorf("the history ends with %+v", end)
			}
		})
	}
}
