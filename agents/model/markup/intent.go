package markup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Question is what an answer replies to.
type Question struct {
	// Words is the person's latest message.
	Words string
	// Results are the tools' results since that message.
	Results []string
	// Reminded reports that the model has been told to make a call alone if it means it, and to fence an example.
	Reminded bool
}

// wantsToSee reports that the person asked to be shown a call, or that the call is copied from what the model was given.
func (q Question) wantsToSee(s span) bool {
	markup := withoutSpace(s.markup)
	copies := func(text string) bool { return strings.Contains(withoutSpace(text), markup) }
	if copies(q.Words) || slices.ContainsFunc(q.Results, copies) {
		return true
	}
	words := phrasesOf(q.Words)
	if words.has("don't run", "do not run", "don't execute", "do not execute", "without running", "without executing", "without calling") {
		return true
	}
	calls := []string{"tool call", "tool calls", "tool_call", "function call", "function calls", "a call", "markup"}
	shown := words.after("show", "print", "repeat", "quote", "echo", "write out", "how does", "what does")
	if shown.has(calls...) || shown.has("the call", "json for", "json you", "xml for", "xml you") {
		return true
	}
	asksForForm := words.has("look like", "looks like", "syntax", "how would you") || words.hasExampleWord()
	return asksForForm && (words.namesTool(s) || words.has(calls...))
}

// mayWantToSee reports that the person talks about the call itself, in a language whose requests for an example are not known.
func (q Question) mayWantToSee(s span) bool {
	var own []string
	for line := range strings.Lines(q.Words) {
		if !strings.HasPrefix(line, "[") { // the gateway's notes are in English
			own = append(own, line)
		}
	}
	words := phrasesOf(strings.Join(own, ""))
	aboutCalls := words.namesTool(s) || words.hasExampleWord() || words.contains("tool_call", "tool call", "tool-call", "function call", "json", "xml")
	return aboutCalls && !q.Reminded && !words.isEnglish()
}

// isUnderstood reports prose in which an example would have been recognised as one. In another language, it may not be.
func isUnderstood(prose string) bool {
	const shortRemark = 24 // bytes, as in "Checking weather."
	prose = strings.TrimSpace(prose)
	isRemark := len(prose) <= shortRemark && len(strings.Fields(prose)) <= 2 && isASCII(prose)
	return isRemark || phrasesOf(prose).isEnglish()
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// presentsExample reports that the prose before a call says that an example follows.
func presentsExample(lead string) bool {
	words := phrasesOf(lead)
	return words.hasExampleWord() ||
		words.has("e.g", "for instance", "like this", "like so", "look like", "looks like", "such as", "syntax", "would", "you can", "you could", "says", "contains")
}

// announcesAction reports that the prose before a call says that the model is about to act.
//
//nolint:misspell // other languages
func announcesAction(lead string) bool {
	words := phrasesOf(lead)
	return words.has("i'll", "i will", "i'm going to", "i am going to", "i need to", "let me", "let's", "one moment", "calling", "now") ||
		words.has("einen moment", "ich schaue nach", "un moment", "un instant", "un momento", "um momento", "un attimo", "минутку", "секунду") ||
		words.contains("我来帮", "让我查", "我来查", "请稍等", "少々お待ち", "確認します", "잠시만")
}

// phrases is a text in lower case, with one space before and after each word.
type phrases string

func phrasesOf(text string) phrases {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, "’", "'")))
	for i, word := range words {
		words[i] = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	return phrases(" " + strings.Join(words, " ") + " ")
}

func (p phrases) has(wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(phrase string) bool { return strings.Contains(string(p), " "+phrase+" ") })
}

// after is the text that follows one of the phrases, or nothing.
func (p phrases) after(wanted ...string) phrases {
	for _, phrase := range wanted {
		if _, rest, found := strings.Cut(string(p), " "+phrase+" "); found {
			return phrases(" " + rest)
		}
	}
	return ""
}

// contains is has for parts of words, and for scripts without spaces.
func (p phrases) contains(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(string(p), part) })
}

func (p phrases) namesTool(s span) bool {
	return slices.ContainsFunc(s.calls, func(call Call) bool {
		name := strings.ToLower(call.Name)
		return p.has(name+" tool", name+" call") || strings.Contains(name, "_") && p.contains(name)
	})
}

// isEnglish looks for common words that are no words in other languages.
func (p phrases) isEnglish() bool {
	return p.has("the", "this", "that", "that's", "it", "it's", "you", "your", "and", "with", "from", "what", "which", "please", "should", "there", "about")
}

func (p phrases) hasExampleWord() bool {
	return p.has("example", "examples", "sample", "demo", "muster", "contoh", "örnek", "ví dụ") ||
		p.contains("beispiel", "ejemplo", "exempl", "exempel", "eksempel", "esempi", "voorbeeld", "esimerk", "przykład", "příklad", "példa", "primjer",
			"пример", "приклад", "παράδειγμα", "مثال", "דוגמ", "उदाहरण", "ตัวอย่าง", "示例", "例子", "例如", "範例", "例えば", "例です", "예시")
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
