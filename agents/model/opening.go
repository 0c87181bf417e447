package model

import (
	"encoding/json"
	"strings"
	"sync"

	"roost/agents/model/markup"
	"roost/config"
)

// Some prompt templates open a reasoning tag themselves, which shows only when the model closes the tag.
// Until then the reasoning looks like an answer, so the models that do this must be known beforehand.

const (
	// habitual is the score from which a truncated answer is taken for reasoning. No single answer reaches it.
	habitual = 2
	topScore = 4
	// cleared is the score of a model that has long answered without reasoning. One that reasons also skips that now and then.
	cleared = -3
)

// openings remembers how a provider's models began their answers.
type openings struct {
	mu sync.Mutex
	// scores rise with each answer that began in reasoning, and fall with each other one.
	scores map[template]int
}

// template stands for a prompt template, which may open the tag at one effort and not at another.
type template struct {
	model    string
	thinking config.Effort
}

// opening is what was known of a template when an answer began.
type opening struct {
	known bool
	score int
	// rawText is set for an unknown template on a server that may leave reasoning in the text.
	rawText bool
}

func (o *openings) of(t template) opening {
	o.mu.Lock()
	defer o.mu.Unlock()
	score, known := o.scores[t]
	return opening{known: known, score: score}
}

func (o *openings) note(t template, inReasoning bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.scores == nil {
		o.scores = map[template]int{}
	}
	if inReasoning {
		o.scores[t] = min(max(o.scores[t], 0)+1, topScore)
	} else {
		o.scores[t] = max(o.scores[t]-1, cleared)
	}
}

func (c *call) template() template { return template{model: c.model.ID, thinking: c.Params.Thinking} }

// judgeServer reads a stream's first event for what a provider without a preset does not say. Only a model's first answer needs that.
func (a *answer) judgeServer(event []byte) {
	if quirks := a.provider.quirks; !a.opening.known {
		a.opening.rawText = quirks.rawText || quirks.local && (!a.provider.selfHosted() || runsModelsItself(event))
	}
}

// runsModelsItself recognises the chunks of Ollama, llama.cpp, vLLM and their kin, as opposed to those of a relay.
// Hosted services give no fingerprint, or one that starts as OpenAI's does.
func runsModelsItself(event []byte) bool {
	var marks struct {
		Fingerprint string          `json:"system_fingerprint"`
		TokenIDs    json.RawMessage `json:"prompt_token_ids"` // vLLM
	}
	_ = json.Unmarshal(event, &marks) // the protocol reports a garbled event
	hosted := marks.Fingerprint == "" || strings.HasPrefix(marks.Fingerprint, "fp_") && marks.Fingerprint != "fp_ollama"
	return !hosted || marks.TokenIDs != nil
}

// mayBeReasoning reports that a closing tag could yet show all the text so far to be reasoning.
func (a *answer) mayBeReasoning() bool {
	switch {
	case a.text.SawReasoning(), a.reasoned > 0, a.opening.score == cleared:
		return false
	case a.opening.score > 0, !a.opening.known && (a.opening.rawText || mayOpenInReasoning(a.model.ID)):
		return true
	default:
		return a.provider.quirks.local && markup.MayBeReasoning(a.text.Visible())
	}
}

// withoutReasoning closes the text, and notes how it began.
func (a *answer) withoutReasoning() string {
	text := a.text.Close(a.truncated)
	switch {
	case a.text.OpenedByPrompt():
		a.provider.openings.note(a.template(), true)
	case a.truncated && a.opening.score >= habitual && a.mayBeReasoning():
		return ""
	case !a.truncated && text != "":
		a.provider.openings.note(a.template(), false)
	}
	return text
}
