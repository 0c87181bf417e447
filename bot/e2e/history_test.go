package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
)

func isSummary(r modeltest.Request) bool { return strings.HasPrefix(r.System, "Summarise") }

func TestALongConversationKeepsWithinItsWindow(t *testing.T) {
	const window = `models: {retryFor: 0s, providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, contextWindow: %d}]}}}`
	for name, c := range map[string]struct {
		configured, turns int
		summaries         bool
	}{
		"2,000 turns":                  {8000, 2000, true},
		"the window is set too high":   {200_000, 150, true},
		"the model will not summarise": {8000, 150, false},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				c.turns = min(c.turns, 80)
			}
			w := newWorld(t, fmt.Sprintf(window, c.configured))
			w.write("workspaces/main/big.txt", strings.Repeat("a line of a large file\n", 2000))
			w.model.SetWindow(8000)
			w.model.Script(func(r modeltest.Request) modeltest.Reply {
				switch {
				case isSummary(r) && c.summaries:
					return modeltest.Reply{Text: "THE-SUMMARY"}
				case isSummary(r):
					return modeltest.Reply{Status: http.StatusInternalServerError}
				case r.Last().Role == "tool":
					return modeltest.Reply{Text: "answered"}
				case strings.Contains(r.Last().Content[max(0, len(r.Last().Content)-100):], "use tools"):
					read := modeltest.Call{Name: "read", Arguments: `{"path":"big.txt"}`}
					return modeltest.Reply{Calls: []modeltest.Call{read, read, read}}
				}
				return modeltest.Reply{Text: "answered"}
			})
			var lines strings.Builder
			for i := range c.turns {
				fmt.Fprintf(&lines, "turn %d: %s", i, strings.Repeat("some words ", 20))
				if i%37 == 0 {
					lines.WriteString("use tools")
				}
				lines.WriteByte('\n')
			}
			chat := w.command("chat")
			chat.Stdin, chat.Stderr = strings.NewReader(lines.String()), &w.log
			out, err := chat.Output()
			if answers := strings.Count(string(out), "answered\n"); err != nil || answers != c.turns {
				t.Fatalf("%d of %d turns were answered: %v", answers, c.turns, err)
			}
			requests := w.model.Requests()
			if last := requests[len(requests)-1]; strings.Contains(last.Body, "THE-SUMMARY") != c.summaries {
				t.Errorf("the last request: %s", last.Body)
			}
			for _, r := range requests {
				if len(r.Body)/4 > c.configured {
					t.Fatalf("a request of %d bytes was sent", len(r.Body))
				}
			}
			if len(requests) > c.turns*4/3 {
				t.Errorf("%d turns took %d requests", c.turns, len(requests))
			}
		})
	}
}

func TestAMessageTooLongForTheModelCostsNoHistory(t *testing.T) {
	w := newWorld(t, `models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, contextWindow: 8000}]}}}`)
	w.model.SetWindow(8000)
	w.roost("chat", "remember this")
	w.refuses("chat "+strings.Repeat("word ", 20_000), "too long")
	w.roost("chat", "next")
	w.contains(w.asked("next")[0].Messages[0].Content, "remember this")
	w.lacks(w.asked("next")[0].Body, "Summary")
}

func TestATurnThatIsDroppedLeavesWordOfTheToolsItUsed(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			return modeltest.Reply{Status: 400}
		}
		return obey(r)
	})
	w.contains(w.ask(ana, call("write", "path", "SPOILER", "content", "x")), "refused")
	w.ask(ana, "once more")
	w.contains(w.asked("once more")[0].Body, "I had used write")
	w.lacks(w.asked("once more")[0].Body, "SPOILER")
}
