package openclaw

import (
	"slices"
	"strconv"
	"strings"

	"roost/config"
)

type params struct {
	Thinking    config.Effort  `yaml:"thinking,omitempty"`
	Temperature *float64       `yaml:"temperature,omitempty"`
	ExtraBody   map[string]any `yaml:"extraBody,omitempty"`
}

func (p params) IsZero() bool { return p.Thinking == "" && p.Temperature == nil && p.ExtraBody == nil }

// agentParams reads the request settings of an agent, or of agents.defaults.
func agentParams(owner *setting) params {
	p := paramsIn(owner.get("params"))
	if effort := effortIn(owner.get("thinkingDefault")); effort != "" {
		p.Thinking = effort
	}
	return p
}

func paramsIn(s *setting) params {
	p := params{Thinking: effortIn(s.get("thinking"))}
	if temperature := s.get("temperature"); temperature != nil {
		p.Temperature = new(temperature.number())
	}
	if topP := (layers{s}).get("topP", "top_p"); topP != nil {
		put(&p.ExtraBody, "top_p", topP.untyped())
	}
	if arguments := (layers{s}).get("chat_template_kwargs", "chatTemplateKwargs"); arguments != nil {
		put(&p.ExtraBody, "chat_template_kwargs", arguments.untyped())
	}
	for name, field := range (layers{s}).get("extra_body", "extraBody").each() {
		if err := config.CheckExtraField(name); err != nil {
			field.leaveBehind("%v", err)
			continue
		}
		put(&p.ExtraBody, name, field.untyped())
	}
	return p
}

func effortIn(s *setting) config.Effort {
	if s == nil {
		return ""
	}
	effort := config.Effort(strings.ToLower(s.scalar))
	if !slices.Contains(config.Efforts(), effort) {
		s.leaveBehind("Roost has no such reasoning effort, so the model's default applies")
		return ""
	}
	markRead(s)
	return effort
}

// setModelParams moves the settings that OpenClaw keeps beside a model's alias to the model's entry under its provider.
func (c *converter) setModelParams(ref config.ModelRef, s *setting) {
	settings := paramsIn(s)
	maxTokens := int(layers{s}.get("maxTokens", "max_tokens").number())
	if settings.IsZero() && maxTokens == 0 {
		return
	}
	entry := c.modelEntry(ref)
	entry.Params = settings
	if maxTokens > 0 {
		entry.MaxTokens = maxTokens
	}
}

// untyped is a setting that is passed on whole, with its numbers and booleans as such.
func (s *setting) untyped() any {
	s.read = true
	switch {
	case s.fields != nil:
		object := map[string]any{}
		for key, field := range s.fields {
			object[key] = field.untyped()
		}
		return object
	case s.items != nil:
		array := make([]any, len(s.items))
		for i, item := range s.items {
			array[i] = item.untyped()
		}
		return array
	case s.quoted:
		return s.text()
	case s.scalar == "true" || s.scalar == "false":
		return s.scalar == "true"
	}
	if whole, err := strconv.ParseInt(s.scalar, 0, 64); err == nil {
		return whole
	}
	number, err := strconv.ParseFloat(s.scalar, 64)
	if err != nil {
		s.fault("expected a number, in decimal digits")
	}
	return number
}
