package markdown_test

import (
	"strings"
	"testing"
)

func TestSplitsAtTheBestBreak(t *testing.T) {
	for _, c := range []struct{ name, unit, begins, ends string }{
		{"block", "First line. More\nsecond line. End\n\n", "First", "End"},
		{"heading stays with its text", "# Title\n\nSome text. End\n\n", "Title", "End"},
		{"line", "First. Then the end\n", "First", "end"},
		{"list item", "- First. Then the end\n", "• First", "end"},
		{"sentence", "First of many words. ", "First", "words."},
		{"Chinese sentence", "这是一个句子。", "这", "。"},
		{"word", "wordy ", "wordy", "wordy"},
		{"family", "👨‍👩‍👧‍👦", "👨‍👩‍👧‍👦", "👨‍👩‍👧‍👦"},
		{"flag", "🇳🇿", "🇳🇿", "🇳🇿"},
		{"accents", "e\u0301\u0323", "e\u0301\u0323", "e\u0301\u0323"},
		{"escapes", "a&<", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, p := range platforms {
				parts, shown := p.render(t, strings.Repeat(c.unit, 20000/len(c.unit)))
				for i, text := range shown {
					if !strings.HasPrefix(text, c.begins) || !strings.HasSuffix(text, c.ends) {
						t.Fatalf("%s: part %d is %q", p.name, i, text)
					}
					if i < len(parts)-1 && p.fullness(parts[i]) < 0.9 {
						t.Errorf("%s: part %d is %.2f full", p.name, i, p.fullness(parts[i]))
					}
				}
			}
		})
	}
}

func TestMarkupReopens(t *testing.T) {
	for _, c := range []struct {
		source   string
		openings [3]string
	}{
		{"```go\n" + strings.Repeat("\tcall()\n", 2000), [3]string{"<pre><code class=\"language-go\">\tcall", "```\n\tcall", "```go\n\tcall"}},
		{"> **" + strings.Repeat("word ", 2000) + "word**", [3]string{"<blockquote><b>word", "> *word", "> **word"}},
		{"[" + strings.Repeat("word ", 2000) + "](https://x.io)", [3]string{`<a href="https://x.io">word`, "<https://x.io|word", "[word"}},
	} {
		for i, p := range platforms {
			parts, _ := p.render(t, c.source)
			if len(parts) < 3 {
				t.Errorf("%s: only %d parts", p.name, len(parts))
			}
			for _, part := range parts {
				if !strings.HasPrefix(part.Markup, c.openings[i]) {
					t.Errorf("%s: part begins %.40q, want %q", p.name, part.Markup, c.openings[i])
				}
			}
		}
	}
}

func TestURLThatFitsIsNotCut(t *testing.T) {
	for _, p := range platforms {
		url := "https://x.io/" + strings.Repeat("a", p.limit*9/10)
		if _, shown := p.render(t, strings.Repeat("word ", p.limit/20)+url); shown[len(shown)-1] != url {
			t.Errorf("%s cut the URL", p.name)
		}
	}
}

func TestManyStylesAreAllKept(t *testing.T) {
	parts, _ := platforms[0].render(t, strings.Repeat("**a**, ", 1000))
	kept := 0
	for _, part := range parts {
		kept += strings.Count(part.Markup, "<b>a</b>")
	}
	if kept != 1000 || len(parts) > 11 {
		t.Errorf("%d bold words in %d parts", kept, len(parts))
	}
}
