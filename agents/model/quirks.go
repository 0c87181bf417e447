package model

import (
	"encoding/json"
	"slices"
	"strings"

	"roost/config"
)

// quirks is how a service departs from the common ground of OpenAI-compatible servers.
type quirks struct {
	local            bool // it may take many minutes to load a model or read a prompt
	completionTokens bool // the output limit is max_completion_tokens, not max_tokens
	cacheKey         bool // it understands prompt_cache_key
	plainIDs         bool // call ids must be short and plain, also those of other providers
	nineCharacterIDs bool // call ids must be nine letters and digits
	alwaysCounts     bool // it reports usage unasked, and refuses stream_options
	refusesReplay    bool // it refuses the extra fields of its own answers
	dropsOverflow    bool // it drops old messages without a word
	rawText          bool // without the right parsers, it leaves reasoning in the text
	cachesClaude     bool // it passes cache_control on to Claude
	maxTools         int
	thinking         thinkingSwitch

	// What it requires on an assistant message and on that message's first call,
	// with the values that stand in when the history has none.
	messageNeeds, callNeeds fields
}

func quirksOf(preset config.Preset) quirks {
	switch preset {
	case config.OpenAI:
		return quirks{completionTokens: true, cacheKey: true, plainIDs: true, maxTools: 128}
	case config.Anthropic:
		return quirks{plainIDs: true}
	case config.Gemini:
		unsigned := json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		return quirks{callNeeds: fields{"extra_content": unsigned}}
	case config.DeepSeek:
		return quirks{thinking: byThinkingType, messageNeeds: fields{"reasoning_content": json.RawMessage(`""`)}}
	case config.Moonshot:
		// It takes an empty string for a missing one.
		return quirks{thinking: byThinkingType, messageNeeds: fields{"reasoning_content": json.RawMessage(`" "`)}}
	case config.OpenRouter:
		return quirks{plainIDs: true, cachesClaude: true, thinking: byReasoningObject}
	case config.Groq:
		return quirks{completionTokens: true, refusesReplay: true}
	case config.Azure:
		return quirks{completionTokens: true, plainIDs: true, maxTools: 128}
	case config.Bedrock, config.XAI:
		return quirks{completionTokens: true, plainIDs: true}
	case config.Mistral:
		return quirks{nineCharacterIDs: true, alwaysCounts: true, refusesReplay: true}
	case config.ZAI:
		return quirks{plainIDs: true, thinking: byThinkingType}
	case config.DashScope:
		return quirks{plainIDs: true, thinking: byFlag}
	case config.MiniMax:
		return quirks{plainIDs: true}
	case config.Ollama:
		return quirks{local: true, rawText: true, dropsOverflow: true}
	case config.LlamaCpp, config.VLLM:
		return quirks{local: true, rawText: true, thinking: byTemplate}
	case config.LMStudio:
		return quirks{local: true, rawText: true}
	default:
		return quirks{local: true}
	}
}

// mayOpenInReasoning recognises the families with a prompt template that opens <think>, whichever server runs them.
func mayOpenInReasoning(id string) bool {
	id = strings.ToLower(id)
	return slices.ContainsFunc([]string{"deepseek", "r1", "qwq", "qwen3", "glm", "minimax", "nemotron", "think", "reason"}, func(family string) bool {
		return strings.Contains(id, family)
	})
}

// apiOf picks the protocol where the config names none. Some of OpenAI's models have no tools,
// or no answers at all, without the Responses API.
func apiOf(preset config.Preset, id string) config.API {
	switch {
	case preset == config.Anthropic:
		return config.Messages
	case gptVersion(id) >= 600, isOpenAIReasoner(id) && (strings.Contains(id, "-pro") || strings.Contains(id, "-codex")):
		return config.Responses
	default:
		return config.Completions
	}
}
