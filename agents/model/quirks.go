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
	refusesReplay    bool // it refuses the extra fields of its own answers
	dropsOverflow    bool // it drops old messages without a word
	rawText          bool // without the right parsers, it leaves reasoning and tool calls in the text
	maxTools         int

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
		return quirks{messageNeeds: fields{"reasoning_content": json.RawMessage(`""`)}}
	case config.Moonshot:
		// It takes an empty string for a missing one.
		return quirks{messageNeeds: fields{"reasoning_content": json.RawMessage(`" "`)}}
	case config.OpenRouter:
		return quirks{plainIDs: true}
	case config.Groq:
		return quirks{completionTokens: true, refusesReplay: true}
	case config.Azure:
		return quirks{completionTokens: true, plainIDs: true, maxTools: 128}
	case config.Bedrock, config.XAI:
		return quirks{completionTokens: true, plainIDs: true}
	case config.Mistral:
		return quirks{plainIDs: true, refusesReplay: true}
	case config.ZAI, config.DashScope, config.MiniMax:
		return quirks{plainIDs: true}
	case config.Ollama:
		return quirks{local: true, dropsOverflow: true}
	case config.LlamaCpp, config.LMStudio, config.VLLM:
		return quirks{local: true, rawText: true}
	default:
		return quirks{local: true}
	}
}

// isOpenAIReasoner recognises the models that refuse max_tokens, whichever server relays them.
func isOpenAIReasoner(id string) bool {
	return slices.ContainsFunc([]string{"o1", "o3", "o4", "gpt-5", "gpt-6"}, func(family string) bool {
		return strings.HasPrefix(id, family)
	})
}

// mayOpenInReasoning recognises the families with a prompt template that opens <think>, whichever server runs them.
func mayOpenInReasoning(id string) bool {
	id = strings.ToLower(id)
	return slices.ContainsFunc([]string{"deepseek", "r1", "qwq", "qwen3", "glm", "minimax", "nemotron", "think", "reason"}, func(family string) bool {
		return strings.Contains(id, family)
	})
}

// apiOf picks the Responses API for the models that have no tools, or no answers at all, without it.
func apiOf(id string) config.API {
	if strings.HasPrefix(id, "gpt-6") || isOpenAIReasoner(id) && (strings.Contains(id, "-pro") || strings.Contains(id, "-codex")) {
		return config.Responses
	}
	return config.Completions
}
