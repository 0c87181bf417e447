package model

import (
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
		o.scores[t] = min(o.scores[t]+1, topScore)
	} else {
		o.scores[t] = max(o.scores[t]-1, 0)
	}
}

func (c *call) template() template { return template{model: c.model.ID, thinking: c.Params.Thinking} }

// mayBeReasoning reports that a closing tag could yet show all the text so far to be reasoning.
func (a *answer) mayBeReasoning() bool {
	quirks := a.provider.quirks
	switch {
	case a.text.SawReasoning(), a.reasoned > 0:
		return false
	case a.opening.known:
		return a.opening.score > 0
	default:
		return quirks.rawText || mayOpenInReasoning(a.model.ID) || quirks.local && markup.MayBeReasoning(a.text.Visible())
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
