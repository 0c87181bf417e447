package config

import (
	"cmp"
	"encoding/json"
	"maps"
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
