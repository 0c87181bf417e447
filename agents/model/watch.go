package model

import "unicode/utf8"

// Cut is why an answer was not allowed to end by itself.
type Cut string

const (
	// Looping is an answer that only repeated itself. Its text keeps one round of the repetition.
	Looping Cut = "looping"
	// OverBudget is an answer that used up the request's budget, with its failed attempts.
	OverBudget Cut = "over budget"
)

// A loop is the same bytes over and over. The rows of a table and the items of a list differ, so they
// are never one. A chorus or a block of zeros does repeat, but ends long before these lengths.
const (
	loopRounds = 8
	loopBytes  = 16 << 10
	// watchedBytes is how far back a loop is looked for. Arguments must repeat for that long, since files of data do repeat.
	watchedBytes = 64 << 10
	checkEvery   = 4 << 10

	// An answer that was still repeating at its output limit needs less proof.
	truncatedLoopRounds = 4
	truncatedLoopBytes  = 2 << 10
)

// watch follows a stream, to cut it when it loops or passes its budget. Not every server keeps to an output limit.
type watch struct {
	tails   [argumentsOutput + 1]tail
	written weight
	cut     Cut
}

// tail is the latest output of one kind.
type tail struct {
	bytes     []byte
	unchecked int
}

// add takes a fragment. affordable is the most tokens that the stream may have, or zero for any number.
func (w *watch) add(kind outputKind, fragment string, affordable int) {
	w.written += weigh(fragment)
	switch {
	case w.tails[kind].add(fragment, kind):
		w.cut = Looping
	case w.cut == "" && affordable > 0 && w.written.tokens() > affordable:
		w.cut = OverBudget
	}
}

func (t *tail) add(fragment string, kind outputKind) (loops bool) {
	t.bytes = append(t.bytes, fragment...)
	t.unchecked += len(fragment)
	if t.unchecked < checkEvery {
		return false
	}
	t.unchecked = 0
	t.bytes = t.bytes[max(len(t.bytes)-watchedBytes, 0):]
	least := loopBytes
	if kind == argumentsOutput {
		least = watchedBytes
	}
	return repeatedBytes(t.bytes, loopRounds, least) > 0
}

// judge looks at an attempt once its stream is over. It counts the output that the provider
// had no chance to report, and finds why an answer that reached its limit did so.
func (a *answer) judge() {
	w := &a.watch
	if written := w.written.tokens(); !a.finished && written > a.usage.Output {
		a.usage.Output = written
		a.usage.Estimated = true
	}
	if w.cut != "" {
		a.truncated = true
	}
	if !a.truncated {
		return
	}
	if w.cut == "" && a.limit == a.affordable {
		w.cut = OverBudget
	}
	for _, tail := range w.tails {
		if repeatedBytes(tail.bytes, truncatedLoopRounds, truncatedLoopBytes) > 0 {
			w.cut = Looping
		}
	}
}

// withoutLoop ends a text after the first round of a repetition. In a history, the other rounds would start the next loop.
func withoutLoop(text string) string {
	end := len(text) - repeatedBytes([]byte(text), truncatedLoopRounds, truncatedLoopBytes)
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[:end]
}

// repeatedBytes finds the longest end of text that is one stretch over and over, for at least so many
// rounds and bytes. It returns how much of that follows the first round, or zero if there is no such end.
func repeatedBytes(text []byte, rounds, least int) int {
	if len(text) < least {
		return 0
	}
	// This is Knuth, Morris and Pratt's table for the text read backwards: border[i] is
	// the longest overlap of its last i+1 bytes with themselves, and the rest is their period.
	last := len(text) - 1
	border := make([]int32, len(text))
	repeated := 0
	for i := 1; i < len(text); i++ {
		overlap := int(border[i-1])
		for overlap > 0 && text[last-i] != text[last-overlap] {
			overlap = int(border[overlap-1])
		}
		if text[last-i] == text[last-overlap] {
			overlap++
		}
		border[i] = int32(overlap)
		length := i + 1
		if length >= least && length >= rounds*(length-overlap) {
			repeated = overlap
		}
	}
	return repeated
}
