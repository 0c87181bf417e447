package markup

import (
	"slices"
	"strings"
)

// Verdict is what to do about the calls in an answer's text.
type Verdict int

const (
	// Prose has no calls, or only examples.
	Prose Verdict = iota
	// Meant calls are to be run.
	Meant
	// Botched calls are to be asked for again: they cannot be read, or the text around them casts doubt on them.
	Botched
	// Doubtful calls are in a code fence and may be examples. If the model insists, they are.
	Doubtful
)

// Reading is an answer's text, taken apart.
type Reading struct {
	Verdict Verdict
	Text    string // before the calls
	Calls   []Call // if they are Meant
}

// CallFinder finds the tool calls in the text of one answer.
type CallFinder struct {
	// Offered are the names of the tools that the model was given.
	Offered []string

	passed page // the text before the next candidate
	held   bool // a candidate has been found, and the rest waits for the end of the answer
}

func (f *CallFinder) offers(name string) bool { return slices.Contains(f.Offered, name) }

// candidate is a place where calls may start.
type candidate struct {
	marked bool   // by a marker, unlike bare JSON or Python
	fence  string // the marker of the code fence around the calls, if any
	start  int    // of the calls, after the fence's first line
}

// Preview returns the text up to anything that may become a call. Each text must extend the one before it.
func (f *CallFinder) Preview(text string) string {
	if !f.held {
		_, found := f.seek(input{text: text})
		f.held = found == yes
	}
	return strings.TrimSpace(f.passed.String())
}

// Read takes a whole answer apart. The finder must be new.
func (f *CallFinder) Read(text string, asked Question) Reading {
	afterExample := false
	for {
		c, found := f.seek(input{text, true})
		if found != yes {
			return Reading{Text: text}
		}
		span := f.parse(c, text[f.passed.text.Len():])
		verdict := Prose
		if f.isCall(span) {
			verdict = f.judge(span, asked, afterExample)
			afterExample = true
		}
		if verdict == Prose {
			f.passed.write(span.source)
			continue
		}
		reading := Reading{Verdict: verdict, Text: strings.TrimSpace(f.passed.String())}
		if verdict == Meant {
			reading.Calls = span.calls
		}
		return reading
	}
}

// seek passes text until a candidate starts, or may be starting.
func (f *CallFinder) seek(whole input) (candidate, decision) {
	for {
		ahead := whole.after(f.passed.text.Len())
		if ahead.text == "" {
			return candidate{}, no
		}
		if c, found := f.candidateAt(ahead); found != no {
			return c, found
		}
		// Calls start at a bracket or a fence, or after a space.
		next := strings.IndexAny(ahead.text[1:], "<[{`~ \n") + 1
		if strings.Contains(whitespace, ahead.text[:1]) {
			next = 1
		} else if next == 0 {
			next = len(ahead.text)
		}
		f.passed.write(ahead.text[:next])
	}
}

func (f *CallFinder) candidateAt(ahead input) (candidate, decision) {
	if f.passed.fence != "" || strings.Contains(whitespace, ahead.text[:1]) {
		return candidate{}, no
	}
	atLineStart := f.passed.atLineStart()
	if atLineStart {
		if c, found := f.fenceAt(ahead); found != no {
			return c, found
		}
	}
	marked, found := f.callsAt(ahead, atLineStart)
	if found != yes {
		return candidate{}, found
	}
	switch f.passed.quotes(ahead) {
	case yes:
		return candidate{}, no
	case undecided:
		return candidate{}, undecided
	default:
		return candidate{marked: marked}, yes
	}
}

// fenceAt looks for a code fence that starts with a call.
func (f *CallFinder) fenceAt(ahead input) (candidate, decision) {
	fence, found := ahead.startsWithAny("```", "~~~")
	if found != yes {
		return candidate{}, found
	}
	body := ahead.trimLeft(fence)
	fence = ahead.text[:len(ahead.text)-len(body.text)]
	body.text = strings.TrimLeftFunc(body.text, inWord) // the language
	body = body.trimLeft(whitespace)
	marked, found := f.callsAt(body, true)
	return candidate{marked: marked, fence: fence, start: len(ahead.text) - len(body.text)}, found
}

// callsAt says whether the text starts as calls do.
func (f *CallFinder) callsAt(ahead input, atLineStart bool) (marked bool, found decision) {
	if ahead.text == "" {
		return false, ahead.ranOut()
	}
	if atLineStart || ahead.text[0] == '<' || ahead.text[0] == '[' {
		marker, found := ahead.startsWithAny(callFrames()...)
		if found == no {
			marker, found = ahead.startsWithAny(callElements()...)
		}
		if found == yes {
			found = leadsToCall(ahead.after(len(marker)))
		}
		if found != no {
			return true, found
		}
	}
	inner := ahead
	if ahead.text[0] == '[' {
		inner = ahead.after(1).trimLeft(whitespace)
	}
	switch {
	case inner.text == "":
		return false, inner.ranOut()
	case inner.text[0] == '{':
		return false, f.jsonAt(inner)
	case atLineStart || ahead.text[0] == '[':
		return false, f.pythonAt(inner)
	default:
		return false, no
	}
}

// leadsToCall tells a marker from the mention of one by what follows.
func leadsToCall(rest input) decision {
	switch rest.continuesSentence() {
	case undecided:
		return undecided
	case no:
		return yes
	case yes:
	}
	afterWord := strings.TrimLeftFunc(strings.TrimPrefix(rest.text, " "), inWord)
	if afterWord == "" {
		return rest.ranOut()
	}
	return decided(rest.text[0] == ' ' && strings.Contains("{[(<:\n", afterWord[:1]))
}

// jsonAt says whether an object names a tool or its arguments near its start.
func (f *CallFinder) jsonAt(ahead input) decision {
	const window = 256
	if _, found := ahead.after(1).trimLeft(whitespace).startsWithAny(`"`, "'"); found != yes {
		return found
	}
	start := ahead.text[:min(len(ahead.text), window)]
	words := strings.Split(strings.ReplaceAll(start, "'", `"`), `"`)
	if slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return word == "arguments" || word == "parameters" || f.offers(word) }) {
		return yes
	}
	if len(start) < window {
		return ahead.ranOut()
	}
	return no
}

// pythonAt says whether the text starts with a tool's name and a bracket.
func (f *CallFinder) pythonAt(ahead input) decision {
	if ahead.startsWith("print(") == undecided {
		return undecided
	}
	ahead.text = strings.TrimPrefix(ahead.text, "print(")
	for _, prefix := range []string{"functions.", "default_api."} {
		if ahead.startsWith(prefix) == undecided {
			return undecided
		}
		ahead.text = strings.TrimPrefix(ahead.text, prefix)
	}
	for _, name := range f.Offered {
		found := ahead.startsWith(name)
		if found == yes {
			found = ahead.after(len(name)).startsWith("(")
		}
		if found != no {
			return found
		}
	}
	return no
}

// span is a candidate that has been parsed.
type span struct {
	candidate
	source string // with its fence; only the first byte of what cannot be read
	markup string // without its fence
	calls  []Call // none if they cannot be read
	after  string // the prose that follows
}

func (f *CallFinder) parse(c candidate, text string) span {
	p := parser{rest: text[c.start:]}
	calls, ok := p.calls()
	markup := text[c.start : len(text)-len(p.rest)]
	if ok && c.fence != "" {
		ok = p.take(c.fence) || strings.TrimSpace(p.rest) == ""
	}
	if !ok {
		return span{candidate: c, source: text[:1], markup: text[c.start:]}
	}
	return span{candidate: c, source: text[:len(text)-len(p.rest)], markup: markup, calls: calls, after: strings.TrimSpace(p.rest)}
}

// isCall tells a call, be it an example, from other JSON or code.
func (f *CallFinder) isCall(s span) bool {
	if s.marked {
		return true
	}
	if len(s.calls) == 0 {
		return s.fence == "" && f.startsBrokenCall(s.markup)
	}
	if f.offers(s.calls[0].Name) {
		return true
	}
	// Small models also make tools up. The error that the model then gets is of more use than the JSON in the chat.
	alone := s.fence == "" && s.after == "" && strings.TrimSpace(f.passed.String()) == ""
	return alone && s.calls[0].Arguments != ""
}

// startsBrokenCall recognises {"name": TOOL, "arguments"… and [TOOL(… in text that could not be read.
func (f *CallFinder) startsBrokenCall(text string) bool {
	p := parser{rest: text}
	listed := p.take("[")
	if !p.take("{") {
		return listed && f.offers(p.word())
	}
	if !p.take(`"name"`) || !p.take(":") {
		return false
	}
	name, ok := p.key()
	return ok && f.offers(name) && p.take(",") && p.take(`"arguments"`, `"parameters"`)
}

// judge tells calls that are meant from examples. What is neither for certain is never run.
func (f *CallFinder) judge(s span, asked Question, afterExample bool) Verdict {
	lead := lastParagraph(f.passed.String())
	announced := announcesAction(lead)
	switch {
	case asked.wantsToSee(s), presentsExample(lead) && !announced:
		return Prose
	case !announced && (afterExample || !f.passed.betweenSentences() && (s.after != "" || !f.passed.introduces())):
		return Prose
	case lead == "" && s.after == "" && asked.mayWantToSee(s):
		return Botched
	case s.fence != "":
		return judgeFenced(s, lead)
	case len(s.calls) == 0, s.after != "", afterExample, presentsExample(lead):
		return Botched
	case lead == "", s.marked && (announced || !f.passed.introduces() && isUnderstood(f.passed.String())):
		return Meant
	default:
		return Botched
	}
}

func judgeFenced(s span, lead string) Verdict {
	switch {
	case len(s.calls) == 0 && lead != "":
		return Prose
	case announcesAction(lead) && !presentsExample(lead):
		return Botched
	case s.after != "":
		return Prose
	case lead == "" && !s.marked:
		return Meant
	default:
		return Doubtful
	}
}

func lastParagraph(text string) string {
	text = strings.TrimSpace(text)
	if at := strings.LastIndex(text, "\n\n"); at >= 0 {
		return text[at:]
	}
	return text
}
