package coerce

import (
	"encoding/json"
	"testing"
)

func TestOnlyFillersAreDropped(t *testing.T) {
	schema := json.RawMessage(`{"required": ["content"], "properties": {"content": {}, "text": {"description": "the words"}, "to": {}, "list": {}, "shape": {}}}`)
	for given, want := range map[string]string{
		`{"content": "", "to": " ", "list": [ ], "shape": {}, "unknown": 0}`: `{"content":""}`,
		`{"content": "<b>", "to": "None", "text": "none"}`:                   `{"content":"<b>","text":"none"}`,
		`{"text": "The words", "n": 12345678901234567890}`:                   `{"n":12345678901234567890}`,
		`{"list": ["", "a", "0", 0, {"ref": 0, "text": ""}, {"ref": 7}]}`:    `{"list":["a","0",{"ref":7}]}`,
		`{"to": "ben", "shape": {"type": "string"}, "text": "0"}`:            `{"to": "ben", "shape": {"type": "string"}, "text": "0"}`,
		`not JSON`: `not JSON`,
	} {
		if got := WithoutFillers(given, schema, []string{"text"}); got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}
