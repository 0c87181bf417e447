package markdown_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/markdown"
)

// author writes random replies, and remembers the words that must reach the reader.
type author struct {
	*rand.Rand
	words []string
}

var numberedWord = regexp.MustCompile(`w\d+z`)

// fragile texts must be seen exactly as written, never cut or taken for markup.
var fragile = []string{"👨‍👩‍👧‍👦", "🇳🇿", "e\u0301", "中文。", "<angle> & brackets", "snake_case", "2*3*4", "<!subteam^S1>", "https://x.io/a_b_/c?d=1&e=2"}

func (a *author) word() string {
	a.words = append(a.words, fmt.Sprintf("w%dz", len(a.words)))
	return a.words[len(a.words)-1]
}

func (a *author) several(most int, separator string, write func() string) string {
	texts := make([]string, 1+a.IntN(most))
	for i := range texts {
		texts[i] = write()
	}
	return strings.Join(texts, separator)
}

func (a *author) phrase() string {
	return a.several(8, " ", func() string {
		switch a.IntN(16) {
		case 0, 1:
			mark := []string{"**", "*", "_", "~~", "***"}[a.IntN(5)]
			return mark + a.word() + " " + a.phrase() + " " + a.word() + mark
		case 2:
			return "`__" + a.word() + "__`"
		case 3:
			return "[" + a.several(3, " ", a.word) + "](https://x.io/" + strings.Repeat("p&", a.IntN(20)) + ")"
		case 4, 5:
			return a.word() + " " + fragile[a.IntN(len(fragile))]
		case 6:
			return a.word() + "."
		}
		return a.word()
	})
}

func (a *author) block(depth int) string {
	nested := func(first, rest string) string {
		return first + strings.ReplaceAll(a.several(2, "\n\n", func() string { return a.block(depth + 1) }), "\n", "\n"+rest)
	}
	switch kind := a.IntN(9); {
	case kind == 0:
		return "## " + a.phrase()
	case kind == 1:
		return "```go\n" + a.several(60, "\n", func() string { return "  *" + a.word() + " <- `x`" }) + "\n```"
	case kind == 2:
		cell := []func() string{a.word, a.phrase}[a.IntN(2)]
		return "|A|B|\n|-|-|\n" + a.several(6, "\n", func() string { return "|" + cell() + "|" + cell() + "|" })
	case kind == 3 && depth < 3:
		return nested("> ", "> ")
	case kind == 4 && depth < 3:
		return a.several(4, "\n", func() string { return nested("- ", "  ") })
	case kind == 5 && depth < 3:
		return a.several(4, "\n", func() string { return nested("1. ", "   ") })
	}
	return a.several(12, []string{" ", "\n"}[a.IntN(2)], a.phrase)
}

func reply(seed uint64, blocks int) (source string, words []string) {
	a := author{Rand: rand.New(rand.NewPCG(seed, 0))}
	for range blocks {
		source += a.block(0) + "\n\n"
	}
	return source, a.words
}

// fullness is the share that a part uses of the limit that it comes closest to.
func (p platform) fullness(part channels.Part) float64 {
	switch p.dialect {
	case markdown.Telegram:
		return max(float64(units(part.Plain))/4096, float64(strings.Count(part.Markup, "</"))/100)
	case markdown.Slack:
		return float64(max(len(part.Markup), len(part.Plain))) / 4000
	default:
		return float64(max(units(part.Markup), units(part.Plain))) / 2000
	}
}

func TestRepliesArriveWholeAndInOrder(t *testing.T) {
	for seed := range uint64(20) {
		source, words := reply(seed, 12)
		for _, p := range platforms {
			parts, shown := p.render(t, source)
			var plain []string
			for i, part := range parts {
				plain = append(plain, part.Plain)
				if i < len(parts)-1 && part.Blocks == nil && p.fullness(part) < 0.3 {
					t.Errorf("seed %d, %s: part %d is %.2f full", seed, p.name, i, p.fullness(part))
				}
			}
			for _, texts := range [][]string{shown, plain} {
				if !slices.Equal(numberedWord.FindAllString(strings.Join(texts, " "), -1), words) {
					t.Errorf("seed %d, %s: words lost, cut or out of order", seed, p.name)
				}
			}
			all := strings.Join(strings.Fields(strings.Join(shown, " ")), " ")
			for _, text := range fragile {
				if got, want := strings.Count(all, text), strings.Count(source, text); got != want {
					t.Errorf("seed %d, %s: %q shown %d times, want %d", seed, p.name, text, got, want)
				}
			}
		}
	}
}

const sampler = "# Plan 👨‍👩‍👧\n\n**Bold *both*** ~~no~~ ``a`b`` [link](https://x.io/a_b) <!here> &amp; https://x.io/_a_\n\n" +
	"1. one\n   - [x] two\n\n> quote\n> ```go\n> a := `b`\n> ```\n\n| a | 中 |\n|:-|-:|\n| `c` | 1 |\n\n---\n"

func TestEveryPrefixIsValid(t *testing.T) {
	for end := range len(sampler) {
		for _, p := range platforms {
			p.render(t, sampler[:end])
		}
	}
}

func TestJumbledMarksAreValid(t *testing.T) {
	marks := []string{
		"*", "**", "_", "~~", "`", "```", "\\", "\n", "\n\n", " ", "    ", "\t", "> ", "- ", "1. ", "#", "|", "-|-", "[", "](", ")", "![",
		"<", ">", "&", "&#10;", "a", "b", "中", "@here", "https://x.io", "\x00", "\xff", "\u200b", "\u00a0",
	}
	a := author{Rand: rand.New(rand.NewPCG(1, 1))}
	for range 5000 {
		source := a.several(16, "", func() string { return marks[a.IntN(len(marks))] })
		for _, p := range platforms {
			p.render(t, source)
		}
	}
}

// Prose skips the parser. A character reference forces the same text through it.
func TestProseIsRenderedAsIfParsed(t *testing.T) {
	pieces := []string{"a", "中", " ", "\n", "\n", ".", "1", "-", "#", ">", ":", "=", "+", ")", "]", "!"}
	a := author{Rand: rand.New(rand.NewPCG(2, 2))}
	for range 5000 {
		text := a.several(10, "", func() string { return pieces[a.IntN(len(pieces))] })
		if quick, parsed := markdown.Render("a"+text, markdown.Telegram), markdown.Render("&#97;"+text, markdown.Telegram); !reflect.DeepEqual(quick, parsed) {
			t.Fatalf("%#v gives %#v, but %#v when parsed", "a"+text, quick, parsed)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add(sampler, uint8(1))
	f.Add("**a** `b` 🇳🇿\x00\xff", uint8(255))
	f.Fuzz(func(t *testing.T, source string, copies uint8) {
		if len(source)*int(copies) > 20000 {
			copies = 1
		}
		for _, p := range platforms {
			p.render(t, strings.Repeat(source, int(copies)))
		}
	})
}
