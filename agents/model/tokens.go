package model

import (
	"sync"

	"roost/store"
)

// weight is an amount of text, in fractions of a token so that fragments add up.
type weight int

const token weight = 60

func (w weight) tokens() int { return int((w + token - 1) / token) }

// weigh goes by bytes, each of which weighs what weighByte says.
func weigh[Text string | []byte](text Text) weight {
	table := byteWeights()
	var w weight
	previous := otherByte
	for i := range len(text) {
		w += weight(table.after[previous][text[i]])
		previous = table.kinds[text[i]]
	}
	return w
}

// byteKind is all that matters of a byte to the weight of the next.
type byteKind uint8

const (
	otherByte byteKind = iota
	lowerByte
	digitByte
	spaceByte
)

func kindOf(b byte) byteKind {
	switch {
	case 'a' <= b && b <= 'z':
		return lowerByte
	case '0' <= b && b <= '9':
		return digitByte
	case b == ' ':
		return spaceByte
	default:
		return otherByte
	}
}

// weighByte follows tokenizers, which spend least on words, more on the digits and punctuation of code,
// and most where letters of both cases and digits alternate, as in hashes and base64.
func weighByte(previous byteKind, b byte) weight {
	var w weight
	kind := kindOf(b)
	upper := 'A' <= b && b <= 'Z'
	if upper && previous == lowerByte || (kind == lowerByte || upper) && previous == digitByte {
		w += token
	}
	if previous == spaceByte && kind == digitByte { // a space joins the word after it, but not a number
		w += token * 3 / 4
	}
	switch {
	case kind == lowerByte, kind == spaceByte:
		w += token / 4
	case upper:
		w += token / 2
	case b < 0x80:
		w += token * 3 / 4
	case b < 0xC0: // counted with the character's first byte
	case b < 0xCE: // accented Latin, which splits its word
		w += token * 2
	case b < 0xE0: // Greek, Cyrillic, Hebrew, Arabic
		w += token * 3 / 4
	case b < 0xF0: // Chinese, Japanese, Korean, Indic scripts
		w += token * 4 / 3
	default: // emoji
		w += token * 3
	}
	return w
}

// weightTable holds the results of kindOf and weighByte, whose branches no processor can predict.
type weightTable struct {
	kinds [256]byteKind
	after [spaceByte + 1][256]uint8
}

var byteWeights = sync.OnceValue(func() *weightTable {
	table := new(weightTable)
	for b := range 256 {
		table.kinds[b] = kindOf(byte(b))
		for previous := range table.after {
			table.after[previous][b] = uint8(weighByte(byteKind(previous), byte(b)))
		}
	}
	return table
})

// EstimateTokens is a cheap guess that errs high.
func EstimateTokens(text string) int { return weigh(text).tokens() }

// EstimateTokens guesses the request's input tokens, tools and replayed reasoning included.
func (r *Request) EstimateTokens() int { return r.estimate(weigh, weigh) }

// Exceeds reports whether EstimateTokens is above a limit. It need not read a request that is far below.
func (r *Request) Exceeds(tokens int) bool {
	return r.mostTokens() > tokens && r.EstimateTokens() > tokens
}

// mostTokens is never below EstimateTokens. It goes by lengths, so it costs nothing for a long text.
func (r *Request) mostTokens() int { return r.estimate(weighAtMost, weighAtMost) }

// weighAtMost is never below weigh, for UTF-8.
func weighAtMost[Text string | []byte](text Text) weight { return weight(len(text)) * token * 3 / 2 }

// fewestTokens is below what any tokenizer makes of the request.
func (r *Request) fewestTokens() int { return r.estimate(weighAtLeast, weighAtLeast) }

// weighAtLeast allows six characters to a token in ASCII, and five in any other script.
func weighAtLeast[Text string | []byte](text Text) weight {
	var w weight
	for i := range len(text) {
		switch b := text[i]; {
		case b < 0x80:
			w += token / 6
		case b >= 0xC0:
			w += token / 5
		}
	}
	return w
}

func (r *Request) estimate(weigh func(string) weight, weighJSON func([]byte) weight) int {
	const perMessage, perTool = 4 * token, 10 * token
	w := weigh(r.System) + perMessage
	for _, tool := range r.Tools {
		w += weigh(string(tool.Name)) + weigh(tool.Description) + weighJSON(tool.Schema) + perTool
	}
	for i := range r.Messages {
		message := &r.Messages[i]
		w += weigh(message.Text) + weighJSON(message.Replay.Data) + perMessage
		for _, image := range message.Images {
			if image.Loaded() {
				w += weighImage(image)
			}
		}
		for _, call := range message.Calls {
			w += weigh(string(call.Name)) + weigh(call.Arguments) + perTool
		}
	}
	return w.tokens()
}

// only is a request with nothing but some messages.
func only(messages []store.Message) *Request { return &Request{Messages: messages} }

// EstimateMessage guesses how many tokens a message adds to a request.
func EstimateMessage(message store.Message) int {
	return only([]store.Message{message}).EstimateTokens() - only(nil).EstimateTokens()
}
