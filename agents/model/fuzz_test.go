package model

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"roost/store"
)

func FuzzInterleavedCallsArriveWhole(f *testing.F) {
	f.Add(`{"path":"a"}`, `{"text":"é 猫"}`, uint8(2))
	f.Add(`null`, `{}{}`, uint8(0))
	f.Fuzz(func(t *testing.T, first, second string, size uint8) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) || strings.TrimSpace(first) == "" || strings.TrimSpace(second) == "" {
			return
		}
		var calls partialCalls
		send := func(index int, key, value string) {
			chunk, _ := json.Marshal([]map[string]any{{"index": index, "function": map[string]string{key: value}}})
			if _, err := calls.add(chunk); err != nil {
				t.Fatal(err)
			}
		}
		send(0, "name", "tool")
		send(1, "name", "tool")
		for rest := [][]rune{[]rune(first), []rune(second)}; len(rest[0])+len(rest[1]) > 0; {
			for i := range rest {
				n := min(int(size)+1, len(rest[i]))
				send(i, "arguments", string(rest[i][:n]))
				rest[i] = rest[i][n:]
			}
		}
		if got := calls.finish(Request{}); len(got) != 2 || got[0].Arguments != first || got[1].Arguments != second {
			t.Errorf("%q and %q became %q", first, second, got)
		}
	})
}

func FuzzAnyCallsGetArgumentsAndIDsOfTheirOwn(f *testing.F) {
	f.Add(`[{"id":"a","function":{"name":"x","arguments":{}}},{"id":"a","function":{"name":"y"}},null]`)
	f.Fuzz(func(t *testing.T, text string) {
		req := Request{Tools: []Tool{{Name: "x"}}}
		var calls partialCalls
		_, _ = calls.add([]byte(text)) // what it took before an error counts too
		seen := map[store.CallID]bool{"": true}
		for _, call := range calls.finish(req) {
			if seen[call.ID] || call.Arguments == "" {
				t.Errorf("%q gives %+v", text, call)
			}
			seen[call.ID] = true
		}
	})
}
