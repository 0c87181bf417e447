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
	for name, listed := range owner.get("models").each() {
		if ref := c.modelNamed(name, listed); ref != "" && ref != entry.Model.Primary {
			entry.Models = append(entry.Models, ref)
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
		at.leaveBehind("Roost cannot call %s, so the next model or the default one serves; an OpenAI-compatible server can go under models.providers", name)
		return ""
	}
	return config.ModelRef(providerID(service) + "/" + id)
}

func providerID(name string) string {
	name = strings.ToLower(name)
	if name == "google" {
		return string(config.Gemini)
	}
	return name
}

// convertProvider takes a provider that the config describes, or with nil a well-known one.
func (c *converter) convertProvider(name string, stated *setting) {
	id := providerID(name)
	preset := config.Preset(id)
	api := stated.get("api").text()
	p := provider{BaseURL: c.wordIn(stated.get("baseUrl"), "", id, "base-url")}
	wellKnown := slices.Contains(config.Presets(), preset)
	address := &p.BaseURL.text
	switch {
	case api == string(config.Completions) || api == string(config.Responses):
		p.API = config.API(api)
	case (api == "ollama" || api == "" && preset == config.Ollama) && *address != "":
		*address = strings.TrimSuffix(strings.TrimRight(*address, "/"), "/v1") + "/v1"
	case wellKnown && strings.HasPrefix(preset.Facts().BaseURL, strings.TrimRight(*address, "/")) && p.BaseURL.reference == "":
		*address = "" // the same service, which also speaks OpenAI's protocol
	case api != "":
		stated.leaveBehind("Roost speaks only OpenAI's two protocols, not %s", api)
		return
	}
	if p.BaseURL.IsZero() && !wellKnown {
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
	for _, kind := range []string{"input", "output", "cacheRead"} {
		if price := s.get("cost").field(kind); price != nil {
			put(&m.Cost, kind, price.number())
		}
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
