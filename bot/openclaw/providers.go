package openclaw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/config"
)

type provider struct {
	BaseURL word                        `yaml:"baseUrl,omitempty"`
	APIKey  config.Reference            `yaml:"apiKey,omitempty"`
	API     config.API                  `yaml:"api,omitempty"`
	Headers map[string]config.Reference `yaml:"headers,omitempty"`
	Proxy   word                        `yaml:"proxy,omitempty"`
	Models  []model                     `yaml:"models,omitempty"`
}

type model struct {
	ID            string             `yaml:"id"`
	ContextWindow int                `yaml:"contextWindow,omitempty"`
	MaxTokens     int                `yaml:"maxTokens,omitempty"`
	Cost          map[string]float64 `yaml:"cost,omitempty,flow"`
	API           config.API         `yaml:"api,omitempty"`
	Params        params             `yaml:"params,omitempty"`
}

func (p provider) indexOf(id string) int {
	return slices.IndexFunc(p.Models, func(m model) bool { return m.ID == id })
}

func providerID(name string) string {
	name = strings.ToLower(name)
	switch name {
	case "google":
		return string(config.Gemini)
	case "z.ai", "z-ai":
		return string(config.ZAI)
	default:
		return name
	}
}

// protocolNamed also takes the loose names that configs have. It returns "" for a protocol that Roost lacks.
func protocolNamed(api string) config.API {
	switch api {
	case string(config.Completions), "openai", "openai-chat", "openai-compatible":
		return config.Completions
	case string(config.Responses), "azure-openai-responses":
		return config.Responses
	case string(config.Messages), "anthropic":
		return config.Messages
	default:
		return ""
	}
}

// convertProvider takes a provider that the config describes, or with nil a well-known one.
func (c *converter) convertProvider(name string, stated *setting) {
	id := providerID(name)
	p, callable := c.endpointOf(id, stated)
	if !callable {
		return
	}
	key := c.providerKey(name, stated.get("apiKey"))
	hosted := p.BaseURL.text == serviceNamed(id).baseURL && p.BaseURL.reference == "" && !config.Preset(id).Facts().Local
	if key.value != "" || stated.get("apiKey") != nil || hosted {
		p.APIKey = c.keep(key)
	}
	p.Headers = c.keepAll(stated.get("headers"), id)
	p.Proxy = c.providerProxy(stated.get("request.proxy"), id)
	for _, listed := range stated.get("models").list() {
		p.Models = append(p.Models, modelIn(listed))
	}
	put(&c.out.Models.Providers, id, p)
}

// endpointOf finds a provider's address and protocol. Both stay empty for a preset's own service.
func (c *converter) endpointOf(id string, stated *setting) (p provider, callable bool) {
	preset := config.Preset(id)
	api := stated.get("api").text()
	protocol := protocolNamed(api)
	if api == "" && preset == config.Anthropic {
		protocol = config.Messages
	}
	written := stated.get("baseUrl")
	if known := serviceNamed(id); written.isEmpty() && known.baseURL != "" {
		markRead(written)
		return provider{BaseURL: word{text: known.baseURL}, API: known.api}, true
	}
	if !written.isEmpty() && (api == "ollama" || preset == config.Ollama && protocol != config.Messages) {
		return provider{BaseURL: c.ollamaAddress(written, id), API: protocol}, true
	}

	p.BaseURL = c.wordIn(written, "", id, "base-url")
	switch {
	case protocol == config.Completions || protocol == config.Responses:
		p.API = protocol
	case isAddressOf(preset, p.BaseURL):
		p.BaseURL = word{}
	case protocol == config.Messages:
		p.API = protocol
	case api == "google-generative-ai" && !p.BaseURL.IsZero() && isAddressOf(config.Gemini, p.BaseURL):
		p.BaseURL = word{text: config.Gemini.Facts().BaseURL}
	case api != "":
		stated.leaveBehind("Roost speaks OpenAI's and Anthropic's protocols, not %s", api)
		return p, false
	}
	if p.BaseURL.IsZero() && preset.Facts().BaseURL == "" {
		stated.leaveBehind("it has no baseUrl")
		return p, false
	}
	return p, true
}

// isAddressOf is true for the address of a preset's own service, for the start of that address, and for none.
func isAddressOf(preset config.Preset, address word) bool {
	own := preset.Facts().BaseURL
	return own != "" && address.reference == "" && strings.HasPrefix(own, strings.TrimRight(address.text, "/"))
}

// ollamaAddress adds the path under which Ollama speaks OpenAI's protocol. OpenClaw's configs name the server's root.
func (c *converter) ollamaAddress(written *setting, id string) word {
	address := strings.TrimSuffix(strings.TrimRight(written.text(), "/"), "/v1") + "/v1"
	if !credentialPattern().MatchString(written.raw()) {
		return word{text: address}
	}
	c.secretIn(written) // marks the variables in the address as read
	return word{reference: c.keep(secret{variable: variableName(id, "base-url"), value: address})}
}

// providerKey finds an API key in the provider's entry, or else among the saved keys and the usual variables.
func (c *converter) providerKey(name string, written *setting) secret {
	key := c.usualKey(providerID(name))
	if written == nil {
		key.value = cmp.Or(c.savedKey(name), key.value)
		return key
	}
	key = c.secretIn(written, key.variable)
	if key.value == variableName(key.value) && c.variables.get(key.value) != "" {
		return c.variable(key.value) // OpenClaw also takes a variable's bare name
	}
	return key
}

// usualKey is the first of a provider's usual variables that is set, or the first of all if none is.
func (c *converter) usualKey(id string) secret {
	variables := serviceNamed(id).keyVariables
	if len(variables) == 0 {
		return c.variable(cmp.Or(config.Preset(id).Facts().KeyVariable, variableName(id, "api-key")))
	}
	set := slices.IndexFunc(variables, func(name string) bool { return c.variables.get(name) != "" })
	return c.variable(variables[max(set, 0)])
}

func modelIn(s *setting) model {
	if !s.isObject() {
		return model{ID: s.text()}
	}
	markRead(s.get("name"))
	m := model{ID: s.get("id").text(), ContextWindow: int(s.get("contextWindow").number()), MaxTokens: int(s.get("maxTokens").number())}
	for _, kind := range []string{"input", "output", "cacheRead", "cacheWrite"} {
		// OpenClaw's set-up writes zeros for prices that it does not know.
		if price := s.get("cost").field(kind).number(); price > 0 {
			put(&m.Cost, kind, price)
		}
	}
	if api := s.get("api"); api != nil {
		m.API = protocolNamed(api.text())
	}
	return m
}

// savedKey finds an API key that OpenClaw's set-up stored. Subscription logins are not keys.
func (c *converter) savedKey(service string) string {
	for _, a := range c.agents {
		for _, profile := range c.stateFile(fmt.Sprintf("agents/%s/agent/auth-profiles.json", a.formerID)).get("profiles").each() {
			if profile.get("provider").raw() == service && profile.get("type").raw() == "api_key" {
				return c.secretIn(layers{profile}.get("keyRef", "key")).value
			}
		}
	}
	return ""
}
