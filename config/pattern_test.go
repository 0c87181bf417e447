package config_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"roost/config"
)

func pattern(t *testing.T, text string) config.Pattern {
	t.Helper()
	var p config.Pattern
	must(t, p.UnmarshalText([]byte(text)))
	return p
}

func TestPatternsKnowTheWordsOfEveryScript(t *testing.T) {
	for _, c := range []struct{ pattern, found, missed string }{
		{`\bZoé\b`, "Zoé|salut ZOÉ !|«zoé»|Zoé's", "Zoe|Zoéline|Bazoé"},
		{`\bÉmile\b`, "émile?|dis, Émile", "Rémile"},
		{`\bAnn\b`, "Ann.|你好Ann在吗|❤️Ann|Ann❤️|Annさん", "Anné|Annual|éAnn|Anń|Ann_1|Ann2"},
		{`\bZoe\b`, "zoe", "Zoé"},
		{`\bМаша\b`, "привет, маша!|МАША", "Наташа|мамаша|Машаня"},
		{`\bसीता\b`, "सीता|नमस्ते सीता।", "सीताराम|असीता"},
		{`\bराम\b`, "राम, सुनो", "रामू|आराम|सीताराम"},
		{`\b小明\b`, "小明|请问小明在吗|hi小明ok", "小 明"},
		{`\bピーター\b`, "ねえピーターさん|ピーター2", "ピータ"},
		{`\b민수\b`, "민수야 안녕", "민호"},
		{`\bنور\b`, "يا نور", "نورا"},
		{`\bМаш\w+`, "Машенька", "Маш!"},
		{`^[\w-]+, go$`, "Zoé-सीता, go|小明, go", "a b, go"},
		{`(^|\W)pip(\W|$)`, "a pip!|你好pip吗", "épip|pipé"},
		{`(^|[^\w])pip([\W_]|$)`, "你好pip吗|pip_", "épip|pipé"},
		{`\Bé\B`, "Rémi", "é|Zoé"},
		{`a\\w|\Q\w[\E\w`, `a\w|\w[é`, "aé|é[é"},
		{`x[]\w][[:digit:]\w]`, "x]é|xé1", "x é"},
		{config.NamePattern("C++"), "hi c++!|c++x", "abc++"},
		{config.NamePattern("सीता"), "सीता!", "सीताराम"},
	} {
		for _, written := range []norm.Form{norm.NFC, norm.NFD} {
			p := pattern(t, written.String(c.pattern))
			for want, texts := range map[bool]string{true: c.found, false: c.missed} {
				for text := range strings.SplitSeq(texts, "|") {
					if p.Matches(norm.NFC.String(text)) != want || p.Matches(norm.NFD.String(text)) != want {
						t.Errorf("%s in %q: want %v", c.pattern, text, want)
					}
				}
			}
		}
	}
}

func TestOnASCIIAPatternAgreesWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, parts ...string) string {
		var out strings.Builder
		for range 1 + random.IntN(most) {
			out.WriteString(parts[random.IntN(len(parts))])
		}
		return out.String()
	}
	compared := 0
	for range 1500 {
		text := join(5, "a", "B", " ", ".", `\b`, `\B`, `\w`, `\W`, `[^\w]`, `[\W_]`, "^", "$", "(?m)", "(?s)", "(?-i)", "(a|b )", "(a*)*", "*", "+", "?", "{2}", "|")
		var p config.Pattern
		if p.UnmarshalText([]byte(text)) != nil {
			continue
		}
		oracle := regexp.MustCompile("(?i)" + text)
		for range 20 {
			message := join(6, "a", "A", "b", " ", "_", "1", "-", "\n")
			compared++
			if want := oracle.MatchString(message); p.Matches(message) != want {
				t.Fatalf("%s in %q: want %v", text, message, want)
			}
		}
	}
	if compared < 10_000 {
		t.Errorf("only %d comparisons", compared)
	}
}
