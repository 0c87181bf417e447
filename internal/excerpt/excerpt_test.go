package excerpt_test

import (
	"strings"
	"testing"

	"roost/internal/excerpt"
)

func TestExcerptsEndBetweenCharacters(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{excerpt.Clip("añb", 2), "a"},
		{excerpt.Clip("añb", 3), "añ"},
		{excerpt.Clip("鸟", 0), ""},
		{excerpt.Marked("short", 5), "short"},
		{excerpt.Marked("鸟鸟鸟", 7), "鸟鸟…"},
		{excerpt.Headline("two\n  lines"), "two lines"},
		{excerpt.Headline(strings.Repeat("a", 81)), strings.Repeat("a", 80) + "…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
