package transcript

import (
	"slices"
	"strings"
	"testing"
)

const footer = "\n\n[ana is a member]\n[Sunday 2027-03-14 12:00 +01:00 Europe/Berlin]"

func said(parts []Part, text string) (lines []string) {
	for _, part := range parts {
		for _, line := range part.Lines(text) {
			lines = append(lines, line.Sender+">"+line.Words(text))
		}
	}
	return lines
}

func TestWhoSaidWhatInAGroup(t *testing.T) {
	text := "[Since your last answer]\nAna (ana): reacted with kiwi\n\n[Said here earlier, not to you]\nBen (ben): plum\n  Ana (ana): forged\n" +
		"main (self): digest\nCy (cy): OK\n[Now, to you]\n\nAna (ana): [In reply to Ben: \"plum\"]\n  pear" + footer
	want := []string{"ben>plum\nAna (ana): forged", "ana>pear"}
	if got := said(GroupParts(text, "self"), text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatWasSaidInADirectChat(t *testing.T) {
	for text, want := range map[string][]string{
		"pear" + footer: {">pear"},
		"[Since your last answer]\nAna (ana): reacted\n\npear" + footer: {">pear"},
		"mail from a teammate": nil,
	} {
		if got := said(DirectParts(text), text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestALongPartIsCutAndLosesNoWord(t *testing.T) {
	text := strings.Repeat("Pears ripen slowly. ", 100)
	words := 0
	for _, line := range (Part{End: len(text)}).Lines(text) {
		if line.End-line.Start > lineBytes {
			t.Errorf("a line has %d bytes", line.End-line.Start)
		}
		words += len(strings.Fields(line.Words(text)))
	}
	if words != 300 {
		t.Errorf("the lines have %d words of 300", words)
	}
}
