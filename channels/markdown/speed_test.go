package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"roost/channels/markdown"
)

// awkward are inputs that make a Markdown parser or a splitter quadratic: a start, then a unit repeated.
var awkward = []struct{ name, start, unit string }{
	{"word", "", "q"},
	{"line", "", "*q* "},
	{"lines", "", "q *\n"},
	{"cluster", "q", "\u0301"},
	{"spaces", "*q*", " "},
	{"quotes", "", "> "},
	{"lists", "", "- "},
	{"items", "", "- q\n"},
	{"brackets", "", "["},
	{"open links", "", "[q]("},
	{"open titles", "", "[q](b \""},
	{"open angles", "", "<q"},
	{"mismatched marks", "", "*q_ "},
	{"nested marks", "", "*q **q "},
	{"backticks", "", "q\\``"},
	{"URLs", "", "http://"},
	{"URL marks", "http://q", "_."},
	{"definitions", "", "[q]: b\n"},
	{"references", "[r]: https://x.io/" + strings.Repeat("b", 1000) + "\n\n", "[q][r]\n\n"},
	{"short rows", strings.Repeat("|b", 500) + "\n" + strings.Repeat("|-", 500) + "\n", "q\n"},
	{"long labels", strings.Repeat("b", 5000) + "|b\n-|-\n", "q|q\n"},
	{"formulas", "", `\(q \[q $`},
	{"backslashes", "", `q\_`},
	{"bold addresses", "**q ", "http://q**"},
	{"open tags in a cell", "b|b\n-|-\n", "<q\\(|"},
	{"tables", "", "q|\n-|\nq|\n\n"},
	{"escaped pipes", "b|b\n-|-\n", "`q\\|`|q\n"},
}

func TestAwkwardInputLosesNothingAndStaysSmall(t *testing.T) {
	for i, c := range awkward {
		t.Run(c.name, func(t *testing.T) {
			source := c.start + strings.Repeat(c.unit, 10000) + "q"
			p := platforms[i%len(platforms)]
			var plain strings.Builder
			for _, part := range markdown.Render(source, p.dialect) {
				if p.fullness(part) > 1 {
					t.Fatalf("%s: a part is over the limit", p.name)
				}
				plain.WriteString(part.Plain)
			}
			if got, want := strings.Count(plain.String(), "q"), strings.Count(source, "q"); got != want || plain.Len() > 20*len(source) {
				t.Errorf("%s: %d of %d letters, in %d bytes for %d", p.name, got, want, plain.Len(), len(source))
			}
		})
	}
}

func TestHugeOrdinaryReplyKeepsItsFormat(t *testing.T) {
	parts := markdown.Render(strings.Repeat(sampler, 1<<20/len(sampler)), markdown.Telegram)
	if last := parts[len(parts)-1].Markup; !strings.Contains(last, "<pre>") {
		t.Errorf("the last part is %q", last)
	}
}

func benchmark(source string, dialect markdown.Dialect) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		b.SetBytes(int64(len(source)))
		for b.Loop() {
			markdown.Render(source, dialect)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	long, _ := reply(1, 40)
	for _, p := range platforms {
		b.Run(p.name+"/short", benchmark("Sure, I have moved the dentist to Tuesday at 10:30. Anything else?", p.dialect))
		b.Run(p.name+"/formatted", benchmark(sampler, p.dialect))
		b.Run(p.name+"/1MB", benchmark(strings.Repeat(long, 1<<20/len(long)+1)[:1<<20], p.dialect))
	}
}

func BenchmarkAwkward(b *testing.B) {
	for _, c := range awkward {
		for _, size := range []int{32 << 10, 256 << 10, 1 << 20} {
			source := c.start + strings.Repeat(c.unit, size/len(c.unit)) + "q"
			b.Run(fmt.Sprintf("%s/%dKB", c.name, size>>10), benchmark(source, markdown.Slack))
		}
	}
}
