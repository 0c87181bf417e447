package config

import (
	"cmp"
	"encoding/json"
	"maps"

	"roost/internal/invalid"
)

// Params are the settings of a model request. A zero field leaves the matter to the provider.
type Params struct {
	Thinking    Effort   `yaml:"thinking" json:"thinking,omitempty"`
	Temperature *float64 `yaml:"temperature" json:"temperature,omitempty"`
	// ExtraBody is laid over the top level of the request's body.
	ExtraBody ExtraBody `yaml:"extraBody" json:"extraBody,omitempty"`
}

// ExtraBody holds fields of a request that Roost has no setting for, each as JSON.
type ExtraBody map[string]json.RawMessage

// Over returns p, with what p leaves unset taken from a less specific level.
func (p Params) Over(general Params) Params {
	p.Thinking = cmp.Or(p.Thinking, general.Thinking)
	p.Temperature = cmp.Or(p.Temperature, general.Temperature)
	if len(general.ExtraBody) > 0 {
		merged := maps.Clone(general.ExtraBody)
		maps.Copy(merged, p.ExtraBody)
		p.ExtraBody = merged
	}
	return p
}

// Effort is how hard a model reasons before it answers.
type Effort string

// The efforts.
const (
	EffortOff     Effort = "off"
	EffortMinimal Effort = "minimal"
	EffortLow     Effort = "low"
	EffortMedium  Effort = "medium"
	EffortHigh    Effort = "high"
	EffortXHigh   Effort = "xhigh"
	EffortMax     Effort = "max"
)

// Efforts lists them from the least to the most.
func Efforts() []Effort {
	return []Effort{EffortOff, EffortMinimal, EffortLow, EffortMedium, EffortHigh, EffortXHigh, EffortMax}
}

// UnmarshalText refuses unknown efforts.
func (e *Effort) UnmarshalText(text []byte) error { return oneOf(e, text, Efforts()...) }

// checkParams refuses settings that no provider takes.
func (s *source) checkParams(at path, p Params) {
	const hottest = 2
	if p.Temperature != nil && *p.Temperature > hottest {
		s.fault(child(at, "temperature"), "must be from 0 to %d", hottest)
	}
	for field := range p.ExtraBody {
		if err := CheckExtraField(field); err != nil {
			s.fault(child(child(at, "extraBody"), field), "%v", err)
		}
	}
}

// CheckExtraField refuses the extra fields that would break a request or lift its limit.
func CheckExtraField(name string) error {
	switch name {
	case "model", "messages", "input", "system", "instructions", "tools", "stream":
		return invalid.Errorf("this field is written by Roost itself")
	case "max_tokens", "max_completion_tokens", "max_output_tokens":
		return invalid.Errorf("set maxTokens on the model instead")
	default:
		return nil
	}
}

// ownParams are the settings that an agent's entry states. Those of agents.defaults rank below
// a model's, so they reach a request through Models.Describe.
func (c *Config) ownParams(id AgentID) Params {
	at := child(child("agents.entries", id), "params")
	merged := c.Agents.Entries[id].Params
	var own Params
	if c.source.has(child(at, "thinking")) {
		own.Thinking = merged.Thinking
	}
	if c.source.has(child(at, "temperature")) {
		own.Temperature = merged.Temperature
	}
	if c.source.has(child(at, "extraBody")) {
		own.ExtraBody = merged.ExtraBody
	}
	return own
}
