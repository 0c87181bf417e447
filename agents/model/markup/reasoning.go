package markup

import (
	"slices"
	"strings"
)

// pair is the markers around one family's reasoning.
type pair struct {
	open, close string
	// byPrompt reports that some prompt templates write the opening marker, so that only the closing one arrives.
	byPrompt bool
}

func reasoningPairs() []pair {
	return []pair{
		{"<think>", "</think>", true},
		{"<thinking>", "</thinking>", false},
		{"<thought>", "</thought>", true}, // EXAONE
		{"<reasoning>", "</reasoning>", false},
		{"<seed:think>", "</seed:think>", true},
		{"<mm:think>", "</mm:think>", true},                  // MiniMax
		{"[THINK]", "[/THINK]", true},                        // Mistral
		{"◁think▷", "◁/think▷", true},                        // Kimi
		{"<|channel>thought", "<channel|>", true},            // Gemma
		{"<|channel|>analysis<|message|>", "<|end|>", false}, // Harmony
		{"<|START_THINKING|>", "<|END_THINKING|>", true},     // Cohere
		{"<|begin_of_thought|>", "<|end_of_thought|>", false},
		{"", "[BEGIN FINAL RESPONSE]", true}, // Apriel
	}
}

// answerFrames are the markers that the same families put around the answer.
func answerFrames() []string {
	return []string{
		"<|start|>assistant", "<|channel|>final<|message|>", "<|channel|>commentary<|message|>", "<|end|>", "<|return|>",
		"<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|begin_of_solution|>", "<|end_of_solution|>", "[END FINAL RESPONSE]",
	}
}

// markerStarts has the first byte of every marker.
const markerStarts = "<[\xe2"

// Filter takes reasoning out of streamed text. Its zero value is ready.
//
// Reasoning starts a line or follows a whole sentence. A marker in code, inside a sentence
// or after a colon is being talked about, and stays.
type Filter struct {
	received strings.Builder
	read     int // bytes of received
	shown    page
	block    *block // the reasoning that starts at read
	// mentioned lists the pairs whose opening marker stayed as prose. Their closing markers are prose too.
	mentioned []pair

	sawReasoning   bool
	openedByPrompt bool
	framed         bool
}

// block is reasoning whose end has not arrived.
type block struct {
	pair
	// doubtful reports that the opening marker is prose, unless the block gets closed.
	doubtful bool
	searched int // bytes, from the opening marker on
	// fallback is where the block ends if no better closing marker comes, or zero.
	fallback int
}

// Write takes the next fragment.
func (f *Filter) Write(fragment string) {
	f.received.WriteString(fragment)
	f.advance(false)
}

// Visible is the text so far that is known not to be in a block of reasoning.
func (f *Filter) Visible() string { return strings.TrimSpace(f.shown.String()) }

// Close returns the whole visible text. In an answer that was truncated, a block that is still open is reasoning.
func (f *Filter) Close(truncated bool) string {
	if truncated && f.block != nil && f.block.fallback == 0 && f.Visible() == "" {
		f.block.doubtful = false
	}
	f.advance(true)
	return f.Visible()
}

// SawReasoning reports that a block of reasoning has ended, after which nothing visible is taken back.
func (f *Filter) SawReasoning() bool { return f.sawReasoning }

// OpenedByPrompt reports a closing marker that came first, and so made reasoning of all the text before it.
func (f *Filter) OpenedByPrompt() bool { return f.openedByPrompt }

func (f *Filter) advance(final bool) {
	for progress := true; progress && f.read < f.received.Len(); {
		ahead := input{f.received.String()[f.read:], final}
		if f.block != nil {
			progress = f.skipBlock(ahead)
		} else {
			progress = f.step(ahead)
		}
	}
}

func (f *Filter) show(text string) {
	f.shown.write(text)
	f.read += len(text)
}

// step reads some text or one marker. Like the methods that it calls, it returns false if it needs more text.
func (f *Filter) step(ahead input) bool {
	plain := 0
	for plain < len(ahead.text) && strings.IndexByte(markerStarts, ahead.text[plain]) < 0 {
		plain++
	}
	if plain > 0 {
		f.show(ahead.text[:plain])
		return true
	}
	for _, p := range reasoningPairs() {
		opens := ahead.startsWith(p.open)
		closes := no
		if p.byPrompt {
			closes = ahead.startsWith(p.close)
		}
		switch {
		case opens == yes:
			return f.takeOpening(p, ahead)
		case closes == yes:
			return f.takeClosing(p, ahead)
		case opens == undecided, closes == undecided:
			return false
		}
	}
	frame, found := ahead.startsWithAny(answerFrames()...)
	switch found {
	case yes:
		return f.takeFrame(frame, ahead)
	case no:
		f.show(ahead.text[:1])
	case undecided:
	}
	return found != undecided
}

func (f *Filter) takeOpening(p pair, ahead input) bool {
	rest := ahead.after(len(p.open))
	quoted := f.shown.quotes(ahead)
	asWord := rest.continuesSentence()
	if quoted == undecided || asWord == undecided {
		return false
	}
	placed := f.shown.betweenSentences() || strings.HasPrefix(rest.text, "\n")
	switch {
	case quoted == yes:
		f.show(ahead.text[:len(p.open)])
	case !placed, f.shown.introduces():
		f.mention(p, ahead)
	default:
		f.block = &block{pair: p, doubtful: asWord == yes || !f.shown.atLineStart(), searched: len(p.open)}
	}
	return true
}

func (f *Filter) mention(p pair, ahead input) {
	if !slices.Contains(f.mentioned, p) {
		f.mentioned = append(f.mentioned, p)
	}
	f.show(ahead.text[:len(p.open)])
}

// skipBlock looks for the end of the open block, at whose opening marker ahead starts.
func (f *Filter) skipBlock(ahead input) bool {
	b := f.block
	for ; b.searched < len(ahead.text); b.searched++ {
		if ahead.text[b.searched] != b.close[0] {
			continue
		}
		found := ahead.after(b.searched).startsWith(b.close)
		if found == undecided {
			return false
		}
		if found == no {
			continue
		}
		end := b.searched + len(b.close)
		switch talkedAbout(ahead.text[:b.searched], ahead.after(end)) {
		case undecided:
			return false
		case no:
			f.endBlock(end)
			return true
		case yes:
			b.fallback = end
		}
	}
	switch {
	case !ahead.final:
		return false
	case b.doubtful:
		f.block = nil
		f.mention(b.pair, ahead)
	case b.fallback > 0:
		f.endBlock(b.fallback)
	default:
		f.endBlock(len(ahead.text))
	}
	return true
}

func (f *Filter) endBlock(length int) {
	f.read += length
	f.block = nil
	f.sawReasoning = true
}

// talkedAbout says whether a closing marker within a block is a word of a sentence.
func talkedAbout(before string, after input) decision {
	last := before[len(before)-1:]
	switch {
	case strings.Contains("`\"'", last):
		return after.startsWith(last)
	case strings.Contains(" (/", last), strings.HasSuffix(before, "..."), strings.HasSuffix(before, "…"):
		return after.continuesSentence()
	default:
		return no
	}
}

// takeClosing reads a closing marker outside any block.
func (f *Filter) takeClosing(p pair, ahead input) bool {
	rest := ahead.after(len(p.close))
	quoted := f.shown.quotes(ahead)
	asWord := rest.continuesSentence()
	if quoted == undecided || asWord == undecided {
		return false
	}
	if quoted == yes || asWord == yes || slices.Contains(f.mentioned, p) || !f.mayEndReasoning(rest.text) {
		f.show(ahead.text[:len(p.close)])
		return true
	}
	if !f.sawReasoning {
		f.openedByPrompt = true
		f.shown = page{}
		f.mentioned = nil
	}
	f.endBlock(len(p.close))
	return true
}

// mayEndReasoning judges the place of a closing marker: between sentences, or joined to the word before it.
func (f *Filter) mayEndReasoning(rest string) bool {
	if f.shown.betweenSentences() {
		return !f.shown.introduces()
	}
	line := f.shown.line()
	joined := !strings.ContainsAny(line[len(line)-1:], " \t\"'(*_")
	// Scripts without spaces join a marker to the words on both sides, also in prose.
	return joined && (rest == "" || rest[0] < 0x80)
}

func (f *Filter) takeFrame(frame string, ahead input) bool {
	quoted := f.shown.quotes(ahead)
	asWord := ahead.after(len(frame)).continuesSentence()
	if quoted == undecided || asWord == undecided {
		return false
	}
	starts := f.Visible() == "" && (asWord == no || f.sawReasoning)
	ends := f.framed && !strings.HasSuffix(f.shown.line(), " ")
	if quoted == yes || !starts && !ends {
		f.show(ahead.text[:len(frame)])
		return true
	}
	f.framed = true
	f.read += len(frame)
	if frame == "<|end|>" {
		f.shown.write("\n\n") // another of Harmony's messages may follow
	}
	return true
}

// MayBeReasoning reports that a text starts in the voice in which models reason, soon falls into it, or is too short to tell.
func MayBeReasoning(text string) bool {
	_, found := input{text: text}.startsWithAny(
		"okay,", "ok,", "alright,", "so,", "so ", "first,", "well,", "hmm", "wait,",
		"the user", "user ", "the question", "the task", "we need to", "we have to", "we are ", "i need to", "i should", "let me", "let's",
		"thinking process", "here's a thinking", "here are my reasoning", "1. **analy", "1.  **analy",
		"好的，", "好，", "首先，", "用户", "我需要", "嗯", "ユーザー", "まず", "사용자", "хорошо,", "итак,", "пользователь",
		"der nutzer", "der benutzer", "l'utilisateur", "d'accord,", "el usuario", "vale,", "o usuário", "l'utente",
	)
	return found != no || talksToItself(text)
}

// talksToItself looks in a text's first lines for words about the person, which an answer would address to them.
func talksToItself(text string) bool {
	const reach = 1 << 10
	start := strings.ToLower(text[:min(len(text), reach)])
	return slices.ContainsFunc([]string{
		"user is asking", "user asks", "user asked", "user wants", "user says", "user said", "user's question", "user's message", "user's request",
		"i should respond", "i should reply", "i should answer", "need to respond", "用户问", "用户想", "用户说",
	}, func(words string) bool { return strings.Contains(start, words) })
}
