package cli

import (
	"strings"
	"testing"
)

func TestATableKeepsItsColumnsWhateverAChatSent(t *testing.T) {
	var out strings.Builder
	render := table("none", "TEXT ID", func(text string) []any { return []any{text, ""} })
	if err := show(&app{out: &out}, []string{"a\tb\nc", "\x1b[2Jclear"}, render); err != nil {
		t.Fatal(err)
	}
	if want := "TEXT      ID\na b c     -\n[2Jclear  -\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestAMistypedCommandOrFlagGetsASuggestion(t *testing.T) {
	for line, want := range map[string]string{"bind list --jsno": "--json", "sessions lsit": `"list"`, "bind remove": "usage: roost bind remove NUMBER"} {
		root := (&app{}).root(nil)
		root.SetArgs(strings.Fields(line))
		if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("roost %s: got %v, want %s in it", line, err, want)
		}
	}
}
