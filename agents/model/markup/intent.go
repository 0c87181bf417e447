package markup

import (
	"slices"
	"strings"
	"unicode"
)

// Question is what an answer replies to.
type Question struct {
	// Words is the person's latest message.
	Words string
	// Results are the tools' results since that message.
	Results []string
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
	namesTool := slices.ContainsFunc(s.calls, func(call Call) bool {
		name := strings.ToLower(call.Name)
		return words.has(name+" tool", name+" call") || strings.Contains(name, "_") && words.has(name)
	})
	asksForForm := words.has("look like", "looks like", "syntax", "how would you") || words.hasExampleWord()
	return asksForForm && (namesTool || words.has(calls...))
}

// presentsExample reports that the prose before a call says that an example follows.
func presentsExample(lead string) bool {
	words := phrasesOf(lead)
	return words.hasExampleWord() ||
		words.has("e.g", "for instance", "like this", "like so", "look like", "looks like", "such as", "syntax", "would", "you can", "you could", "says", "contains")
}

// announcesAction reports that the prose before a call says that the model is about to act.
func announcesAction(lead string) bool {
	return phrasesOf(lead).has("i'll", "i will", "i'm going to", "i am going to", "i need to", "let me", "let's", "one moment", "calling", "now")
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

func (p phrases) hasExampleWord() bool {
	unspaced := []string{"示例", "例子", "例如", "例えば", "예시"}
	return p.has("example", "examples", "sample", "beispiel", "ejemplo", "exemple", "exemplo", "esempio", "пример", "например") || //nolint:misspell // other languages
		slices.ContainsFunc(unspaced, func(word string) bool { return strings.Contains(string(p), word) })
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
