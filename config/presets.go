package config

import "roost/config/catalogue"

// Preset is a well-known model service.
type Preset string

// The presets.
const (
	OpenAI     Preset = "openai"
	Anthropic  Preset = "anthropic"
	Gemini     Preset = "gemini"
	DeepSeek   Preset = "deepseek"
	Moonshot   Preset = "moonshot"
	OpenRouter Preset = "openrouter"
	Groq       Preset = "groq"
	Azure      Preset = "azure"
	Bedrock    Preset = "bedrock"
	XAI        Preset = "xai"
	Mistral    Preset = "mistral"
	ZAI        Preset = "zai"
	DashScope  Preset = "dashscope"
	MiniMax    Preset = "minimax"
	Ollama     Preset = "ollama"
	LMStudio   Preset = "lmstudio"
	VLLM       Preset = "vllm"
	LlamaCpp   Preset = "llamacpp"
)

// Presets lists them all.
func Presets() []Preset {
	return []Preset{
		OpenAI, Anthropic, Gemini, DeepSeek, Moonshot, OpenRouter, Groq, Azure, Bedrock, XAI, Mistral, ZAI, DashScope, MiniMax,
		Ollama, LMStudio, VLLM, LlamaCpp,
	}
}

// PresetFacts is what a preset's name brings.
type PresetFacts struct {
	// BaseURL is empty for a service that gives each customer an address.
	BaseURL string
	// KeyVariable holds the API key when the file gives none. Local servers have none.
	KeyVariable string
	// Service is the preset's name in the catalogue.
	Service catalogue.Service
	// ContextWindow is assumed for a model that neither the config nor the catalogue knows.
	ContextWindow int
	// Local marks a server that runs models on the operator's own hardware, at no charge.
	Local bool
}

// modestWindow is a cautious guess at what a server gives.
const modestWindow = 32_768

// Facts describes the preset. An unknown one has only a cautious window.
func (p Preset) Facts() PresetFacts {
	switch p {
	case OpenAI:
		return hosted("openai", "https://api.openai.com/v1", "OPENAI_API_KEY")
	case Anthropic:
		return hosted("anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY")
	case Gemini:
		return hosted("google", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY")
	case DeepSeek:
		return hosted("deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY")
	case Moonshot:
		return hosted("moonshotai", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY")
	case OpenRouter:
		return hosted("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")
	case Groq:
		return hosted("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY")
	case Azure:
		return hosted("azure", "", "AZURE_OPENAI_API_KEY")
	case Bedrock:
		return hosted("amazon-bedrock", bedrockURL("us-east-1"), "AWS_BEARER_TOKEN_BEDROCK")
	case XAI:
		return hosted("xai", "https://api.x.ai/v1", "XAI_API_KEY")
	case Mistral:
		return hosted("mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY")
	case ZAI:
		return hosted("zai", "https://api.z.ai/api/paas/v4", "ZAI_API_KEY")
	case DashScope:
		return hosted("alibaba", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY")
	case MiniMax:
		return hosted("minimax", "https://api.minimax.io/anthropic/v1", "MINIMAX_API_KEY")
	case Ollama:
		// Its smallest default. Ollama drops old messages silently, so guessing high would go unnoticed.
		return local("http://127.0.0.1:11434/v1", 4096)
	case LMStudio:
		return local("http://127.0.0.1:1234/v1", modestWindow)
	case VLLM:
		return local("http://127.0.0.1:8000/v1", modestWindow)
	case LlamaCpp:
		return local("http://127.0.0.1:8080/v1", modestWindow)
	default:
		return PresetFacts{ContextWindow: modestWindow}
	}
}

func hosted(service catalogue.Service, baseURL, keyVariable string) PresetFacts {
	return PresetFacts{Service: service, BaseURL: baseURL, KeyVariable: keyVariable, ContextWindow: 128_000}
}

func local(baseURL string, window int) PresetFacts {
	return PresetFacts{BaseURL: baseURL, ContextWindow: window, Local: true}
}

func bedrockURL(region string) string { return "https://bedrock-mantle." + region + ".api.aws/v1" }
