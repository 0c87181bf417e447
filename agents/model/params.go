package model

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/sashabaranov/go-openai"

	"roost/config"
)

// thinkingSwitch is how a server of chat completions is told how hard to reason.
type thinkingSwitch int

const (
	byEffort          thinkingSwitch = iota // reasoning_effort
	byReasoningObject                       // reasoning.effort
	byThinkingType                          // thinking.type, and reasoning_effort for a model that lists efforts
	byFlag                                  // enable_thinking
	byTemplate                              // variables of the chat template
)

// applyParams puts the effort and the temperature in a chat completions request.
func (c *completions) applyParams(request *openai.ChatCompletionRequest, patch *patch) {
	if c.sendsTemperature() { // the request's own field would leave out a zero
		patch.add.set("temperature", json.RawMessage(strconv.FormatFloat(*c.Params.Temperature, 'f', -1, 64)))
	}
	effort := c.effort()
	if effort == "" {
		return
	}
	thinks := c.Params.Thinking != config.EffortOff
	switch c.provider.quirks.thinking {
	case byEffort:
		request.ReasoningEffort = effort
	case byReasoningObject:
		patch.add.set("reasoning", marshal(fields{"effort": marshal(effort)}))
	case byThinkingType:
		kind := "disabled"
		if thinks {
			kind = "enabled"
		}
		patch.add.set("thinking", marshal(fields{"type": marshal(kind)}))
		if thinks && c.listsEfforts() {
			request.ReasoningEffort = effort
		}
	case byFlag:
		patch.add.set("enable_thinking", json.RawMessage(strconv.FormatBool(thinks)))
	case byTemplate:
		request.ChatTemplateKwargs = map[string]any{"enable_thinking": thinks}
		if thinks {
			request.ChatTemplateKwargs["reasoning_effort"] = effort
		}
	}
}

// effort is the word for the nearest effort that the model takes in OpenAI's APIs. It is empty if none is to be sent.
func (c *call) effort() string {
	const none = "none"
	asked := c.Params.Thinking
	gpt := gptVersion(c.model.ID)
	switch {
	case asked == "", gpt > 0 && gpt < 500:
		return ""
	case c.listsEfforts(), c.provider.quirks.thinking == byReasoningObject: // a router finds the nearest itself
		if asked == config.EffortOff {
			return none
		}
		return string(asked)
	case asked == config.EffortOff && canStopReasoning(c.model.ID):
		return none
	case asked == config.EffortOff, asked == config.EffortMinimal:
		if gpt == 500 {
			return string(config.EffortMinimal)
		}
		return string(config.EffortLow)
	case asked == config.EffortMax && gpt >= 506:
		return string(config.EffortMax)
	case asked == config.EffortMax, asked == config.EffortXHigh:
		if gpt >= 502 {
			return string(config.EffortXHigh)
		}
		return string(config.EffortHigh)
	default:
		return string(asked)
	}
}

// listsEfforts reports that the catalogue names the model's efforts, so that the request's effort is one of them.
func (c *call) listsEfforts() bool {
	return c.model.Catalogued != nil && len(c.model.Catalogued.Efforts) > 0
}

// dropRefusedParam takes out the setting that a refusal names, and reports whether there was one.
// No catalogue knows every model's settings, and an effort or a temperature must not cost a chat all its answers.
func (c *call) dropRefusedParam(failure *Error) bool {
	if failure == nil || failure.Kind != Rejected {
		return false
	}
	reason := strings.ToLower(failure.Err.Error())
	namesEffort := strings.Contains(reason, "thinking") || strings.Contains(reason, "reasoning") || strings.Contains(reason, "effort")
	switch {
	case c.Params.Temperature != nil && strings.Contains(reason, "temperature"):
		c.Params.Temperature = nil
	case c.Params.Thinking != "" && namesEffort:
		c.Params.Thinking = ""
	default:
		return false
	}
	return true
}

// canStopReasoning is false for those of OpenAI's models that refuse the effort "none".
func canStopReasoning(id string) bool {
	gpt := gptVersion(id)
	return !isOpenAIReasoner(id) || gpt > 500 && gpt < 600 || id == openai.GPT6Sol || id == openai.GPT6Luna
}

// sendsTemperature is false for OpenAI's models that are reasoning, which refuse a temperature.
func (c *call) sendsTemperature() bool {
	return c.Params.Temperature != nil && (!isOpenAIReasoner(c.model.ID) || c.effort() == "none")
}

// The versions of Claude from which a rule holds.
const (
	claudeThinks          version = 307
	claudeAdapts          version = 406 // it takes an effort in place of a budget
	claudeRefusesSampling version = 407
	claudeTakesXHigh      version = 407
	claudeAlwaysThinks    version = 501
)

// applyParams puts the effort and the temperature in a request of the Messages API.
func (m *messages) applyParams(request *messagesRequest) {
	claude := claudeVersion(m.model.ID)
	asked := m.Params.Thinking
	alwaysThinks := claude >= claudeAlwaysThinks || strings.Contains(m.model.ID, "fable") || strings.Contains(m.model.ID, "mythos")
	switch {
	case asked == "", claude > 0 && claude < claudeThinks:
	case asked == config.EffortOff && !alwaysThinks:
		request.Thinking.Type = "disabled"
	case claude >= claudeAdapts:
		request.Thinking.Type = "adaptive"
		request.Output.Effort = adaptiveEffort(asked, claude)
	default:
		const leastBudget = 1024
		// The budget is part of the output limit, and must leave room for the answer.
		if budget := min(thinkingBudget(asked), request.MaxTokens/2); budget >= leastBudget {
			request.Thinking.Type = "enabled"
			request.Thinking.Budget = budget
		}
	}
	thinks := request.Thinking.Type != "" && request.Thinking.Type != "disabled"
	if m.Params.Temperature != nil && !thinks && claude < claudeRefusesSampling {
		request.Temperature = new(min(*m.Params.Temperature, 1))
	}
}

func adaptiveEffort(asked config.Effort, claude version) config.Effort {
	switch {
	case asked == config.EffortOff, asked == config.EffortMinimal:
		return config.EffortLow
	case asked == config.EffortXHigh && claude < claudeTakesXHigh:
		return config.EffortHigh
	default:
		return asked
	}
}

func thinkingBudget(effort config.Effort) int {
	switch effort {
	case config.EffortMinimal:
		return 1024
	case config.EffortLow:
		return 2048
	case config.EffortMedium:
		return 8192
	case config.EffortHigh:
		return 16384
	default:
		return 32000
	}
}
