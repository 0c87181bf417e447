package setup

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"roost/agents/model"
	"roost/bot/doctor"
	"roost/config"
	"roost/config/catalogue"
	"roost/config/settings"
	"roost/internal/invalid"
)

// Server is a provider as a person has entered it.
type Server struct {
	Provider config.ProviderID `json:"provider"`
	// BaseURL counts only for a provider that needs an address.
	BaseURL string `json:"baseUrl,omitempty"`
	// APIKey may be left out to keep the one that the config has for the same address. It is never sent back.
	APIKey string `json:"apiKey,omitempty"`
}

// ModelChoice is a model and where it is served.
type ModelChoice struct {
	Server
	Model string `json:"model"`
}

// Ref is the model as the config spells it.
func (m ModelChoice) Ref() config.ModelRef {
	return config.ModelRef(string(m.Provider) + "/" + m.Model)
}

func chosenModel(c *config.Config) *ModelChoice {
	ref := c.Agents.Entries[c.Agents.IDs()[0]].Model.Primary
	if ref == "" {
		return nil
	}
	provider, id := ref.Split()
	choice := &ModelChoice{Server: Server{Provider: provider}, Model: id}
	if address := c.Models.Providers[provider].BaseURL; !settings.AddressHoldsSecret(address) {
		choice.BaseURL = address
	}
	return choice
}

// ModelOption is a model that a provider has.
type ModelOption struct {
	ID   string          `json:"id"`
	Cost *catalogue.Cost `json:"cost,omitempty"`
}

// Models lists a hosted service's models that can call tools, from the catalogue. Any other server is asked.
func (s *Service) Models(ctx context.Context, server Server) ([]ModelOption, error) {
	provider, err := FindProvider(server.Provider)
	if err != nil {
		return nil, err
	}
	if service := provider.preset().Facts().Service; service != "" {
		return catalogued(service), nil
	}
	target, err := provider.resolve(s.Current.Config(), server)
	if err != nil {
		return nil, err
	}
	ids, err := model.NewPool(provider.alone(target)).Listed(ctx, provider.ID)
	if err != nil {
		return nil, invalid.InField(provider.fieldAtFault(err, "baseUrl"), invalid.Errorf("the server does not answer: %v", err))
	}
	options := []ModelOption{}
	for _, id := range ids {
		options = append(options, ModelOption{ID: id})
	}
	return options, nil
}

func catalogued(service catalogue.Service) []ModelOption {
	options := []ModelOption{}
	for _, id := range catalogue.IDs(service) {
		if known, _ := catalogue.Find(service, id); !known.NoTools && !known.Retiring {
			options = append(options, ModelOption{ID: id, Cost: known.Cost})
		}
	}
	return options
}

// ChooseModel takes a model through a tool call. If it answers, it becomes the agents' default.
func (s *Service) ChooseModel(ctx context.Context, choice ModelChoice) (doctor.ModelReport, error) {
	provider, err := FindProvider(choice.Provider)
	if err != nil {
		return doctor.ModelReport{}, err
	}
	target, err := provider.resolve(s.Current.Config(), choice.Server)
	if err != nil {
		return doctor.ModelReport{}, err
	}
	if provider.NeedsKey && target.APIKey == "" {
		return doctor.ModelReport{}, invalid.InField("apiKey", invalid.Errorf("%s needs a key", provider.Title))
	}
	id := strings.TrimSpace(choice.Model)
	if id == "" {
		return doctor.ModelReport{}, invalid.InField("model", invalid.Errorf("give the model's id, as the provider lists it"))
	}
	target, report := provider.try(ctx, target, id)
	if !report.Answers {
		return doctor.ModelReport{}, invalid.InField(provider.fieldAtFault(report.Err, "model"), invalid.Errorf("%s", report.Problem))
	}
	return report, s.save(ctx, provider.changes(s.Current.Config(), target, report.Model))
}

// fieldAtFault names the entry to correct after a call has failed. A refusal that is not about the key is about the field given.
func (p Provider) fieldAtFault(err error, refused string) string {
	failure, fromModel := errors.AsType[*model.Error](err)
	switch {
	case fromModel && (failure.Kind == model.Auth || failure.Kind == model.Billing):
		return "apiKey"
	case fromModel && failure.Kind != model.Outage:
		return refused
	case p.NeedsAddress:
		return "baseUrl"
	default:
		return "" // a hosted service is down, or out of reach
	}
}

// resolve gives the provider as the config would have it.
func (p Provider) resolve(c *config.Config, entered Server) (config.Provider, error) {
	target := config.Provider{Preset: p.preset(), BaseURL: p.BaseURL, APIKey: secretOf(entered.APIKey), Proxy: c.Gateway.Proxy}
	listed, isListed := c.Models.Providers[p.ID]
	if isListed {
		target.Proxy = listed.Proxy
	}
	if p.NeedsAddress {
		target.BaseURL = baseURLOf(entered.BaseURL)
	}
	address, err := url.Parse(target.BaseURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return target, invalid.InField("baseUrl", invalid.Errorf("give the server's address, like http://127.0.0.1:11434/v1"))
	}
	// A stored key goes only to the address that it was stored for.
	if target.APIKey == "" && target.BaseURL == listed.BaseURL {
		target.APIKey = listed.APIKey
	}
	return target, nil
}

func (p Provider) alone(target config.Provider) config.Models {
	return config.Models{Providers: map[config.ProviderID]config.Provider{p.ID: target.WithServiceDefaults()}}
}

// baseURLOf takes an address as servers print it: without a scheme, or with the whole path.
func baseURLOf(typed string) string {
	typed = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(typed), "/"), "/chat/completions")
	u, err := url.Parse("//" + typed)
	if typed == "" || strings.Contains(typed, "://") || err != nil {
		return typed
	}
	host := u.Hostname()
	ip, _ := netip.ParseAddr(host)
	if host == "localhost" || host == "host.docker.internal" || ip.IsLoopback() || ip.IsPrivate() {
		return "http://" + typed
	}
	return "https://" + typed
}

// try returns the first reading of the entries with which the model answers. An address may lack its /v1,
// and an id may be spelt PROVIDER/ID. Those are second guesses, since both can be right as they stand.
// If none works, the report is about the likeliest: the address with /v1, and the id as typed.
func (p Provider) try(ctx context.Context, target config.Provider, id string) (config.Provider, doctor.ModelReport) {
	addresses := []string{target.BaseURL}
	if u, err := url.Parse(target.BaseURL); err == nil && u.Path == "" && !p.NeedsKey {
		addresses = append(addresses, target.BaseURL+"/v1")
	}
	ids := []string{id}
	if shorter, prefixed := strings.CutPrefix(id, string(p.ID)+"/"); prefixed {
		ids = append(ids, shorter)
	}
	var failure doctor.ModelReport
	for _, address := range addresses {
		target.BaseURL = address
		for _, guess := range ids {
			report := doctor.TryModel(ctx, p.alone(target), config.ModelRef(string(p.ID)+"/"+guess))
			if report.Answers {
				return target, report
			}
			if guess == id {
				failure = report
			}
		}
	}
	return target, failure
}

// changes makes the config say what was tried.
func (p Provider) changes(c *config.Config, tried config.Provider, ref config.ModelRef) []settings.Change {
	var changes []settings.Change
	listed, isListed := c.Models.Providers[p.ID]
	if p.NeedsAddress || isListed && listed.BaseURL != tried.BaseURL {
		changes = append(changes, set(tried.BaseURL, "models", "providers", string(p.ID), "baseUrl"))
	}
	key := set(tried.APIKey.Reveal(), "models", "providers", string(p.ID), "apiKey")
	switch {
	case tried.APIKey != "":
		changes = append(changes, key)
	case listed.APIKey != "": // it was for another server
		changes = append(changes, settings.Change{Action: settings.Remove, Path: key.Path})
	}
	return append(changes, set(string(ref), "agents", "defaults", "model", "primary"))
}
