package config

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
	Ollama     Preset = "ollama"
	LMStudio   Preset = "lmstudio"
	VLLM       Preset = "vllm"
	LlamaCpp   Preset = "llamacpp"
)

// Presets lists them all.
func Presets() []Preset {
	return []Preset{OpenAI, Anthropic, Gemini, DeepSeek, Moonshot, OpenRouter, Groq, Ollama, LMStudio, VLLM, LlamaCpp}
}

// PresetFacts is what a preset's name brings.
type PresetFacts struct {
	BaseURL string
	// KeyVariable holds the API key when the file gives none. Local servers have none.
	KeyVariable string
	// ContextWindow is assumed for models that state none.
	ContextWindow int
}

// Facts describes the preset. An unknown one has only a cautious window.
func (p Preset) Facts() PresetFacts {
	const hosted, modest = 128_000, 32_768
	switch p {
	case OpenAI:
		return PresetFacts{"https://api.openai.com/v1", "OPENAI_API_KEY", hosted}
	case Anthropic:
		return PresetFacts{"https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", hosted}
	case Gemini:
		return PresetFacts{"https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", hosted}
	case DeepSeek:
		return PresetFacts{"https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", hosted}
	case Moonshot:
		return PresetFacts{"https://api.moonshot.ai/v1", "MOONSHOT_API_KEY", hosted}
	case OpenRouter:
		return PresetFacts{"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", hosted}
	case Groq:
		return PresetFacts{"https://api.groq.com/openai/v1", "GROQ_API_KEY", hosted}
	case Ollama:
		// Its smallest default. Ollama drops old messages silently, so guessing high would go unnoticed.
		return PresetFacts{"http://127.0.0.1:11434/v1", "", 4096}
	case LMStudio:
		return PresetFacts{"http://127.0.0.1:1234/v1", "", modest}
	case VLLM:
		return PresetFacts{"http://127.0.0.1:8000/v1", "", modest}
	case LlamaCpp:
		return PresetFacts{"http://127.0.0.1:8080/v1", "", modest}
	default:
		return PresetFacts{ContextWindow: modest}
	}
}
