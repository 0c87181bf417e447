package markup

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// chunkings cuts a text in every way into two fragments, into single characters, and at random.
func chunkings(text string, random *rand.Rand) [][]string {
	all := [][]string{strings.Split(text, "")}
	for at := range text {
		all = append(all, []string{text[:at], text[at:]})
	}
	var fragments []string
	for rest := []rune(text); len(rest) > 0; {
		n := min(1+random.IntN(6), len(rest))
		fragments = append(fragments, string(rest[:n]))
		rest = rest[n:]
	}
	return append(all, fragments)
}

// checkFilter requires the same answer from every chunking, and previews that are starts of the answer.
// Previews before a closing marker that the prompt opened are for the caller to hold back.
func checkFilter(t *testing.T, random *rand.Rand, text, want string, openedByPrompt bool) {
	t.Helper()
	for _, fragments := range chunkings(text, random) {
		var f Filter
		for _, fragment := range fragments {
			f.Write(fragment)
			if (!openedByPrompt || f.SawReasoning()) && !strings.HasPrefix(want, f.Visible()) {
				t.Errorf("%q previews as %q", fragments, f.Visible())
				return
			}
		}
		if got := f.Close(false); got != want || f.OpenedByPrompt() != openedByPrompt {
			t.Errorf("%q gives %q (opened by the prompt: %v), want %q", fragments, got, f.OpenedByPrompt(), want)
			return
		}
	}
}

func TestReasoningIsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for text, want := range map[string]string{
		"<THINKING>secret</THINKING>Hello":                     "Hello",
		"One. <thought>secret</thought>Two":                    "One. Two",
		"Hello\n<reasoning>secret, never closed":               "Hello",
		"<think> secret </think> Hello":                        "Hello",
		"<think>secret </think> hello":                         "hello",
		"<think></think>Hi":                                    "Hi",
		"<think>a `</think>` secret ``` </thought></think>Hi":  "Hi",
		"<think>is </think> a tag? secret\n</think>Hi":         "Hi",
		"<think>secret `code`</think>Hi</think>":               "Hi",
		"A lone ` tick. <think>secret</think>\nHi":             "A lone ` tick. \nHi",
		"```\n<think>code</think>\n```\n<think>secret</think>": "```\n<think>code</think>\n```",

		"<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>": "Hi",
		"<|START_THINKING|>secret<|END_THINKING|><|START_RESPONSE|>Hi<|END_RESPONSE|>":                         "Hi",
	} {
		checkFilter(t, random, text, want, false)
	}
}

// Prose is any sequence of sentences that mention markers. It arrives whole, alone or after reasoning of any family.
func TestProseIsNeverCutAndReasoningNeverShows(t *testing.T) {
	sentences := []string{
		"Use the OPEN tag to reason.", "Put steps between OPEN and CLOSE tags.", "It ends with CLOSE, you see.", "The last tag is CLOSE",
		"Write it as OPENyour stepsCLOSE and then answer.", `Split at "CLOSE" first.`, "Use `OPEN` and ``a ` CLOSE`` here.",
		"OPEN tags hold the steps.", "OPEN and CLOSE are a pair.", "Wrap it, e.g. OPENstepsCLOSE.", "用OPEN和CLOSE标签。", "See **CLOSE** (or CLOSE).",
		"The format:\nOPEN\nsteps\nCLOSE\nThat is all.", "\n```\nOPENcodeCLOSE\n```\n", "Like so:\n\n    OPENindentedCLOSE\n", "\n> OPENquotedCLOSE\n",
		"A < b, [x] — <thinker> and <thi.", "Plain words.",
	}
	random := rand.New(rand.NewPCG(3, 4))
	pairs := slices.DeleteFunc(reasoningPairs(), func(p pair) bool { return p.open == "" })
	pick := func() pair { return pairs[random.IntN(len(pairs))] }
	for range 300 {
		prose := "Well."
		for range 1 + random.IntN(3) {
			p := pick()
			sentence := sentences[random.IntN(len(sentences))]
			prose += []string{" ", "\n", "\n\n"}[random.IntN(3)] + strings.NewReplacer("OPEN", p.open, "CLOSE", p.close).Replace(sentence)
		}
		if random.IntN(2) == 0 {
			prose = strings.TrimPrefix(prose, "Well.")
		}
		prose = strings.TrimSpace(prose)
		checkFilter(t, random, prose, prose, false)
		p := pick()
		checkFilter(t, random, p.open+"\nA secret.\n"+p.close+"\n\n"+prose, prose, false)
		if p.byPrompt {
			checkFilter(t, random, "A secret.\n"+p.close+"\n\n"+prose, prose, true)
		}
	}
}

func filtered(text string, size int) string {
	var f Filter
	for part := range slices.Chunk([]rune(text), size) {
		f.Write(string(part))
	}
	return f.Close(false)
}

func TestFilterIgnoresWhereTextIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"<think>", "</think>", "<thought>", "</thought>", "<|end|>", "<|START_RESPONSE|>", "<", "</", "`", "``", "```", "\n", " ", "    ", "a", "A", ".", ":", "好"}
	for range 20000 {
		text := ""
		for range random.IntN(14) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, want := filtered(text, 1+random.IntN(4)), filtered(text, len(text)+1); got != want {
			t.Fatalf("%q gives %q in parts and %q at once", text, got, want)
		}
	}
}

func FuzzReasoningIsHiddenWhereverTheTextIsCut(f *testing.F) {
	f.Add("<think>a `</think>` b</think>Hi </think>, `<thought>`", uint8(0))
	f.Add("```\n<think>\n```\n    <reasoning>x", uint8(2))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		if inParts, atOnce := filtered(text, int(size)+1), filtered(text, len(text)+1); inParts != atOnce {
			t.Errorf("%q gives %q in parts and %q at once", text, inParts, atOnce)
		}
		if thought := strings.ReplaceAll(text, "</", ""); filtered("<think>"+thought+"</think>Hi", int(size)+1) != "Hi" {
			t.Errorf("the reasoning %q shows, or hides the answer", thought)
		}
	})
}
