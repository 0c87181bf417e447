package openclaw

import (
	"cmp"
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

func (c *converter) convertModels() {
	markRead(c.root.get("models.mode"))
	for name, stated := range c.root.get("models.providers").each() {
		c.convertProvider(name, stated)
	}
	defaults := c.root.get("agents.defaults")
	// Early releases kept the model under "agent". models.default is common in configs written by hand.
	chosen := cmp.Or(defaults.get("model"), c.root.get("agent.model"), c.root.get("models.default"))
	c.chooseModels(&c.out.Agents.Defaults, defaults, chosen)
	for _, a := range c.agents {
		c.chooseModels(&a.Entry, a.own, a.own.get("model"))
	}
}

func (c *converter) chooseModels(entry *agentEntry, owner, chosen *setting) {
	entry.Model = c.choice(chosen)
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
	if !strings.Contains(name, "/") {
		name = c.withProvider(name)
	}
	service, id, _ := strings.Cut(name, "/")
	if _, known := c.out.Models.Providers[providerID(service)]; !known && c.root.get("models.providers").field(service) == nil && id != "" {
		c.convertProvider(service, nil)
	}
	if _, known := c.out.Models.Providers[providerID(service)]; !known || id == "" || strings.Contains(id, "*") {
		at.leaveBehind("Roost cannot call %s, so the next model or the default one serves; a server with OpenAI's or Anthropic's protocol can go under models.providers", name)
		return ""
	}
	ref := config.ModelRef(providerID(service) + "/" + id)
	if api := familyProtocol(ref); api != "" && c.root.get("models.providers").field(service).get("api") == nil {
		entry := c.modelEntry(ref)
		entry.API = cmp.Or(entry.API, api)
	}
	return ref
}

// withProvider completes a model's bare id: with the only provider that lists the model, or else with its maker.
func (c *converter) withProvider(id string) string {
	var listing []string
	for name, p := range c.out.Models.Providers {
		if p.indexOf(id) >= 0 {
			listing = append(listing, name)
		}
	}
	switch {
	case len(listing) == 1:
		return listing[0] + "/" + id
	case strings.HasPrefix(id, "claude-"):
		return "anthropic/" + id
	case strings.HasPrefix(id, "gpt-"):
		return "openai/" + id
	default:
		return id
	}
}

// modelEntry finds a model's entry under its provider, and adds the entry if there is none.
func (c *converter) modelEntry(ref config.ModelRef) *model {
	name, id := ref.Split()
	p := c.out.Models.Providers[string(name)]
	if p.indexOf(id) < 0 {
		p.Models = append(p.Models, model{ID: id})
		c.out.Models.Providers[string(name)] = p
	}
	return &p.Models[p.indexOf(id)]
}
