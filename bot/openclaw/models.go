package openclaw

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/config"
)

type modelChoice config.ModelChoice

func (m modelChoice) IsZero() bool { return m.Primary == "" }

func (m modelChoice) MarshalYAML() (any, error) {
	if len(m.Fallbacks) == 0 {
		return m.Primary, nil
	}
	return config.ModelChoice(m), nil
}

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

func (c *converter) convertModels() {
	markRead(c.root.get("models.mode"))
	for name, stated := range c.root.get("models.providers").each() {
		c.convertProvider(name, stated)
	}
	defaults := c.root.get("agents.defaults")
	c.chooseModels(&c.out.Agents.Defaults, defaults)
	for _, a := range c.agents {
		c.chooseModels(&a.Entry, a.own)
	}
}

func (c *converter) chooseModels(entry *agentEntry, owner *setting) {
	entry.Model = c.choice(owner.get("model"))
	entry.Subagents.Model = c.choice(owner.get("subagents.model")).Primary
	entry.Params = agentParams(owner)
	for name, listed := range owner.get("models").each() {
		ref := c.modelNamed(name, listed)
		if ref != "" && ref != entry.Model.Primary {
			entry.Models = append(entry.Models, ref)
		}
		if ref != "" && entry == &c.out.Agents.Defaults { // a model's entry serves every agent
			c.setModelParams(ref, listed.get("params"))
		}
		listed.get("alias").leaveBehind("Roost has no aliases: the config and /model use the model's full name")
	}
}

// choice reads a model, or a model with fallbacks. If the first cannot come, the next takes its place.
func (c *converter) choice(s *setting) modelChoice {
	names := s.list()
	if s.isObject() {
		names = append(s.get("primary").list(), s.get("fallbacks").list()...)
	}
	var refs []config.ModelRef
	if s.isObject() && s.get("primary") == nil && !c.out.Agents.Defaults.Model.IsZero() {
		refs = append(refs, c.out.Agents.Defaults.Model.Primary)
	}
	for _, name := range names {
		if ref := c.modelNamed(name.text(), name); ref != "" {
			refs = append(refs, ref)
		}
	}
	if len(refs) == 0 {
		return modelChoice{}
	}
	return modelChoice{Primary: refs[0], Fallbacks: refs[1:]}
}

// modelNamed resolves a name or an alias, and sets up its provider. It returns "" for one that Roost cannot call.
func (c *converter) modelNamed(name string, at *setting) config.ModelRef {
	for full, listed := range c.root.get("agents.defaults.models").each() {
		if alias := listed.get("alias"); alias != nil && strings.EqualFold(alias.scalar, name) {
			name = full
		}
	}
	if strings.HasPrefix(name, "claude-") && !strings.Contains(name, "/") {
		name = "anthropic/" + name
	}
	service, id, _ := strings.Cut(name, "/")
	if _, known := c.out.Models.Providers[providerID(service)]; !known && c.root.get("models.providers").field(service) == nil && id != "" {
		c.convertProvider(service, nil)
	}
	if _, known := c.out.Models.Providers[providerID(service)]; !known || id == "" || strings.Contains(id, "*") {
		at.leaveBehind("Roost cannot call %s, so the next model or the default one serves; a server with OpenAI's or Anthropic's protocol can go under models.providers", name)
		return ""
	}
	return config.ModelRef(providerID(service) + "/" + id)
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
	preset := config.Preset(id)
	api := stated.get("api").text()
	p := provider{BaseURL: c.wordIn(stated.get("baseUrl"), "", id, "base-url")}
	wellKnown := slices.Contains(config.Presets(), preset)
	address := &p.BaseURL.text
	protocol := protocolNamed(api)
	if api == "" && preset == config.Anthropic {
		protocol = config.Messages
	}
	switch {
	case protocol == config.Completions || protocol == config.Responses:
		p.API = protocol
	case (api == "ollama" || api == "" && preset == config.Ollama) && *address != "":
		*address = strings.TrimSuffix(strings.TrimRight(*address, "/"), "/v1") + "/v1"
	case wellKnown && strings.HasPrefix(preset.Facts().BaseURL, strings.TrimRight(*address, "/")) && p.BaseURL.reference == "":
		*address = "" // the preset's own service
	case protocol == config.Messages:
		p.API = protocol
	case api != "":
		stated.leaveBehind("Roost speaks OpenAI's and Anthropic's protocols, not %s", api)
		return
	}
	if p.BaseURL.IsZero() && preset.Facts().BaseURL == "" {
		stated.leaveBehind("it has no baseUrl")
		return
	}

	usual := cmp.Or(preset.Facts().KeyVariable, variableName(id, "api-key"))
	key := c.variable(usual)
	if written := stated.get("apiKey"); written != nil {
		key = c.secretIn(written, usual)
		if key.value == variableName(key.value) && c.variables.get(key.value) != "" {
			key = c.variable(key.value) // OpenClaw also takes a variable's bare name
		}
	} else {
		key.value = cmp.Or(c.savedKey(name), key.value)
	}
	if key.value != "" || stated.get("apiKey") != nil || p.BaseURL.IsZero() && preset.Facts().KeyVariable != "" {
		p.APIKey = c.keep(key)
	}
	p.Headers = c.keepAll(stated.get("headers"), id)
	p.Proxy = c.providerProxy(stated.get("request.proxy"), id)
	for _, listed := range stated.get("models").list() {
		p.Models = append(p.Models, modelIn(listed))
	}
	put(&c.out.Models.Providers, id, p)
}

func modelIn(s *setting) model {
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
