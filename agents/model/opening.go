package model

import (
	"encoding/json"
	"log/slog"
	"strings"
	"sync"

	"roost/agents/model/markup"
	"roost/config"
	"roost/store"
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
	// save, if set, is told of each change to a score above zero.
	save func(template, int)
}

// RememberIn has the pool keep in a store which models begin in reasoning, so that a restart does not
// show their reasoning again. It must come before the first call. A store that fails costs only that.
func (p *Pool) RememberIn(s *store.Store, log *slog.Logger) {
	known, err := store.Read(s, (*store.Tx).Openings)
	if err != nil {
		log.Warn("could not read which models begin in reasoning", "error", err)
	}
	for id, provider := range p.providers {
		o := &provider.openings
		o.scores = map[template]int{}
		for _, opening := range known {
			if at, model := opening.Model.Split(); at == id {
				o.scores[template{model, opening.Thinking}] = opening.Score
			}
		}
		o.save = func(t template, score int) {
			opening := store.Opening{Model: config.ModelRef(string(id) + "/" + t.model), Thinking: t.thinking, Score: score}
			if err := s.Update(func(tx *store.Tx) error { return tx.PutOpening(opening) }); err != nil {
				log.Warn("could not record that a model begins in reasoning", "model", opening.Model, "error", err)
			}
		}
	}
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
	// suspect is set for an unknown template whose model or server may leave reasoning in the text.
	suspect bool
}

func (o *openings) of(t template) opening {
	o.mu.Lock()
	defer o.mu.Unlock()
	score, known := o.scores[t]
	return opening{known: known, score: score}
}

func (o *openings) note(t template, inReasoning bool) {
	o.mu.Lock()
	if o.scores == nil {
		o.scores = map[template]int{}
	}
	before := o.scores[t]
	score := max(before-1, cleared)
	if inReasoning {
		score = min(max(before, 0)+1, topScore)
	}
	o.scores[t] = score
	o.mu.Unlock()
	if o.save != nil && max(score, 0) != max(before, 0) {
		o.save(t, score)
	}
}

func (c *call) template() template { return template{model: c.model.ID, thinking: c.Params.Thinking} }

// expectedOpening is what the call's answer may begin with, as far as can be told before it is made.
func (c *call) expectedOpening() opening {
	p := c.provider
	o := p.openings.of(c.template())
	if !o.known {
		o.suspect = p.quirks.rawText || p.quirks.local && !p.local || mayOpenInReasoning(c.model.ID)
	}
	return o
}

// judgeServer reads a stream's first event for what the config does not say: the kind of server, and the
// model behind a relay's alias. Only a model's first answer needs that.
func (a *answer) judgeServer(event []byte) {
	if a.opening.known || a.opening.suspect {
		return
	}
	var marks serverMarks
	_ = json.Unmarshal(event, &marks) // the protocol reports a garbled event
	a.opening.suspect = mayOpenInReasoning(marks.Model) || a.provider.quirks.local && marks.runsModelsItself()
}

// serverMarks are what a chunk tells of its server.
type serverMarks struct {
	Model       string          `json:"model"`
	Fingerprint string          `json:"system_fingerprint"`
	TokenIDs    json.RawMessage `json:"prompt_token_ids"` // vLLM
}

// runsModelsItself recognises the chunks of Ollama, llama.cpp, vLLM and their kin, as opposed to those of a relay.
// Hosted services give no fingerprint, or one that starts as OpenAI's does.
func (m serverMarks) runsModelsItself() bool {
	hosted := m.Fingerprint == "" || strings.HasPrefix(m.Fingerprint, "fp_") && m.Fingerprint != "fp_ollama"
	return !hosted || m.TokenIDs != nil
}

// mayBeReasoning reports that a closing tag could yet show all the text so far to be reasoning.
func (a *answer) mayBeReasoning() bool {
	switch {
	case a.text.SawReasoning(), a.reasoned > 0, a.opening.score == cleared:
		return false
	case a.opening.score > 0, a.opening.suspect:
		return true
	default:
		// Without a preset, even a famous name may be a relay's alias for another model.
		return (a.provider.quirks.local || !isClosed(a.model.ID)) && markup.MayBeReasoning(a.text.Visible())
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
