package config

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"roost/config/catalogue"
)

// ProviderID is a key of models.providers.
type ProviderID string

// ModelRef names a model as "provider/id". The id may hold more slashes.
type ModelRef string

// Split parts the provider from the id that it knows the model by.
func (r ModelRef) Split() (ProviderID, string) {
	provider, id, _ := strings.Cut(string(r), "/")
	return ProviderID(provider), id
}

// ModelChoice is a model and those that may stand in for it, in order.
type ModelChoice struct {
	Primary   ModelRef   `yaml:"primary" json:"primary"`
	Fallbacks []ModelRef `yaml:"fallbacks" json:"fallbacks,omitempty"`
}

// All lists the primary and then the fallbacks.
func (c ModelChoice) All() []ModelRef { return append([]ModelRef{c.Primary}, c.Fallbacks...) }

// UnmarshalText lets a bare name stand for a choice with no fallbacks.
func (c *ModelChoice) UnmarshalText(text []byte) error {
	*c = ModelChoice{Primary: ModelRef(text)}
	return nil
}

// UnmarshalJSON reads the object that a choice is written as, which UnmarshalText alone would have refused.
func (c *ModelChoice) UnmarshalJSON(data []byte) error {
	type fields ModelChoice
	return json.Unmarshal(data, (*fields)(c))
}

// Models is the "models" section.
type Models struct {
	Providers map[ProviderID]Provider `yaml:"providers"`
	// RetryFor is how long a terminal, a program or a job waits out an outage. Zero also keeps chats from waiting.
	RetryFor Duration `yaml:"retryFor"`
	// Transcription turns voice notes into text. See Config.Transcriber for the default.
	Transcription ModelRef `yaml:"transcription"`

	defaultParams Params // those of agents.defaults
}

// API is a wire protocol for calling models.
type API string

// With no API named, the model client picks by provider and model.
const (
	Completions API = "openai-completions"
	Responses   API = "openai-responses"
	Messages    API = "anthropic-messages"
)

// Provider is one model server. Loading fills in what its preset knows.
type Provider struct {
	// Preset names the well-known service whose quirks apply. It defaults to the provider's own id.
	Preset  Preset            `yaml:"preset"`
	BaseURL string            `yaml:"baseUrl"`
	APIKey  Secret            `yaml:"apiKey"`
	API     API               `yaml:"api"`
	Headers map[string]Secret `yaml:"headers"`
	// ProxyURL is the key as written. Proxy is what the key, or else the gateway's setting, comes to.
	ProxyURL Secret `yaml:"proxy"`
	Proxy    Proxy  `yaml:"-"`
	// MaxConcurrent caps the requests in flight. Zero means no cap.
	MaxConcurrent int `yaml:"maxConcurrent"`
	// Timeout is the longest silence before or within an answer. Zero leaves it to the model client.
	Timeout Duration `yaml:"timeout"`
	Models  []Model  `yaml:"models"`
}

// Model is what the operator knows about one model.
type Model struct {
	ID            string `yaml:"id"`
	ContextWindow int    `yaml:"contextWindow"`
	MaxTokens     int    `yaml:"maxTokens"` // of one answer; zero leaves it to the provider
	API           API    `yaml:"api"`
	Cost          *Cost  `yaml:"cost"` // nil if the price is unknown
	// Input is what it can read. If that is not stated, images are tried.
	Input  []Modality `yaml:"input"`
	Params Params     `yaml:"params"`
	// Catalogued is the model's entry in the catalogue, if it has one. Describe sets it.
	Catalogued *catalogue.Model `yaml:"-"`
}

// Modality is a kind of input.
type Modality string

// UnmarshalText refuses unknown kinds.
func (m *Modality) UnmarshalText(text []byte) error { return oneOf(m, text, "text", "image") }

// MaySee reports that the model is not known to be blind.
func (m Model) MaySee() bool { return m.Input == nil || slices.Contains(m.Input, "image") }

// Cost is in dollars per million tokens.
type Cost = catalogue.Cost

const defaultRetryFor = Duration(2 * time.Minute)
