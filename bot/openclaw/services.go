package openclaw

import (
	"strings"

	"roost/config"
)

// service is a model service that OpenClaw calls by name alone, with no entry under models.providers.
type service struct {
	// baseURL is empty where a preset of Roost's has the address.
	baseURL string
	api     config.API
	// keyVariables may hold the API key. The first variable that is set counts.
	keyVariables []string
}

// serviceNamed returns the zero service for an id that is not known, or that stands for a subscription login.
func serviceNamed(id string) service {
	switch id {
	case string(config.Gemini):
		return service{keyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}}
	case "byteplus":
		return likeOpenAI("https://ark.ap-southeast.bytepluses.com/api/v3", "BYTEPLUS_API_KEY")
	case "byteplus-plan":
		return likeOpenAI("https://ark.ap-southeast.bytepluses.com/api/coding/v3", "BYTEPLUS_API_KEY")
	case "cerebras":
		return likeOpenAI("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY")
	case "chutes":
		return likeOpenAI("https://llm.chutes.ai/v1", "CHUTES_API_KEY")
	case "deepinfra":
		return likeOpenAI("https://api.deepinfra.com/v1/openai", "DEEPINFRA_API_KEY")
	case "fireworks":
		return likeOpenAI("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY")
	case "huggingface":
		return likeOpenAI("https://router.huggingface.co/v1", "HUGGINGFACE_HUB_TOKEN", "HF_TOKEN")
	case "kilocode":
		return likeOpenAI("https://api.kilo.ai/api/gateway", "KILOCODE_API_KEY")
	case "kimi", "kimi-coding":
		return likeAnthropic("https://api.kimi.com/coding", "KIMI_API_KEY")
	case "minimax-cn":
		return likeAnthropic("https://api.minimaxi.com/anthropic", "MINIMAX_CN_API_KEY", "MINIMAX_API_KEY")
	case "nvidia":
		return likeOpenAI("https://integrate.api.nvidia.com/v1", "NVIDIA_API_KEY")
	case "ollama-cloud":
		return likeOpenAI("https://ollama.com/v1", "OLLAMA_API_KEY")
	case "opencode":
		return likeOpenAI("https://opencode.ai/zen/v1", "OPENCODE_API_KEY", "OPENCODE_ZEN_API_KEY")
	case "opencode-go":
		return likeOpenAI("https://opencode.ai/zen/go/v1", "OPENCODE_API_KEY", "OPENCODE_ZEN_API_KEY")
	case "synthetic":
		return likeAnthropic("https://api.synthetic.new/anthropic", "SYNTHETIC_API_KEY")
	case "together":
		return likeOpenAI("https://api.together.ai/v1", "TOGETHER_API_KEY")
	case "venice":
		return likeOpenAI("https://api.venice.ai/api/v1", "VENICE_API_KEY")
	case "vercel-ai-gateway":
		return likeAnthropic("https://ai-gateway.vercel.sh", "AI_GATEWAY_API_KEY")
	case "volcengine":
		return likeOpenAI("https://ark.cn-beijing.volces.com/api/v3", "VOLCANO_ENGINE_API_KEY")
	case "volcengine-plan":
		return likeOpenAI("https://ark.cn-beijing.volces.com/api/coding/v3", "VOLCANO_ENGINE_API_KEY")
	case "xiaomi":
		return likeOpenAI("https://api.xiaomimimo.com/v1", "XIAOMI_API_KEY")
	default:
		return service{}
	}
}

func likeOpenAI(baseURL string, keyVariables ...string) service {
	return service{baseURL: baseURL, api: config.Completions, keyVariables: keyVariables}
}

func likeAnthropic(baseURL string, keyVariables ...string) service {
	return service{baseURL: baseURL, api: config.Messages, keyVariables: keyVariables}
}

// familyProtocol is the protocol of a model that a service does not serve with its usual protocol, or else "".
func familyProtocol(ref config.ModelRef) config.API {
	for family, api := range map[string]config.API{
		"opencode/claude-":     config.Messages,
		"opencode/gpt-":        config.Responses,
		"opencode/qwen3.":      config.Messages,
		"opencode-go/minimax-": config.Messages,
		"opencode-go/qwen3.":   config.Messages,
	} {
		if strings.HasPrefix(string(ref), family) {
			return api
		}
	}
	return ""
}
