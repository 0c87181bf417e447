package model

// weight is an amount of text, in fractions of a token so that fragments add up exactly.
type weight int

const token weight = 60

func (w weight) tokens() int { return int((w + token - 1) / token) }

// weigh goes by bytes. Tokenizers spend least on words and more on digits and punctuation,
// which is why code costs more than prose.
func weigh[Text string | []byte](text Text) weight {
	var w weight
	for i := range len(text) {
		switch b := text[i]; {
		case 'a' <= b && b <= 'z', b == ' ':
			w += token / 4
		case 'A' <= b && b <= 'Z':
			w += token / 2
		case b < 0x80:
			w += token * 3 / 4
		case b < 0xC0: // counted with the character's first byte
		case b < 0xE0: // accented Latin, Greek, Cyrillic, Hebrew, Arabic
			w += token * 3 / 4
		case b < 0xF0: // Chinese, Japanese, Korean, Indic scripts
			w += token * 4 / 3
		default: // emoji
			w += token * 3
		}
	}
	return w
}

// EstimateTokens is a cheap guess that errs high.
func EstimateTokens(text string) int { return weigh(text).tokens() }

// EstimateTokens guesses the request's input tokens, tools and replayed reasoning included.
func (r Request) EstimateTokens() int {
	const perMessage, perTool = 4 * token, 10 * token
	w := weigh(r.System) + perMessage
	for _, tool := range r.Tools {
		w += weigh(string(tool.Name)) + weigh(tool.Description) + weigh([]byte(tool.Schema)) + perTool
	}
	for _, message := range r.Messages {
		w += weigh(message.Text) + weigh([]byte(message.Replay.Data)) + perMessage
		for _, call := range message.Calls {
			w += weigh(string(call.Name)) + weigh(call.Arguments) + perTool
		}
	}
	return w.tokens()
}
