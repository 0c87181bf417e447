package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"roost/bot/doctor"
	"roost/config"
)

const customProvider = "other"

// modelAnswers are offered again after a failed try, so that only the wrong one has to be typed twice.
type modelAnswers struct {
	name     string
	provider config.Provider
	id       string
}

func (m *modelAnswers) ref() config.ModelRef { return config.ModelRef(m.name + "/" + m.id) }

// needsAddress reports that the preset alone does not say where the server is.
func (m *modelAnswers) needsAddress() bool {
	facts := m.provider.Preset.Facts()
	return facts.Local || facts.BaseURL == ""
}

func (w *wizard) chooseModel(ctx context.Context, m *modelAnswers) error {
	err := w.askModel(ctx, m)
	if w.err != nil {
		return w.err
	}
	if err != nil {
		return err
	}
	report := w.tryModel(ctx, m)
	switch {
	case !report.Answers:
		if u, err := url.Parse(m.provider.BaseURL); err == nil && u.Path == "" && m.provider.Preset.Facts().KeyVariable == "" {
			m.provider.BaseURL += "/v1"
		}
		return errors.New(report.Problem)
	case !report.CallsTools:
		w.say("It can chat, but its tools will not work: %s.", report.Problem)
	default:
		w.say("It answers and calls tools.")
	}
	return w.saveModel(m)
}

func (w *wizard) askModel(ctx context.Context, m *modelAnswers) error {
	if m.name == "" {
		w.say("\nModel providers: %s, or %s for any OpenAI-compatible server.", strings.ReplaceAll(joined(config.Presets()), " ", ", "), customProvider)
	}
	if name := strings.ToLower(w.ask(ctx, "Provider", cmp.Or(m.name, string(config.OpenAI)))); name != m.name {
		var preset config.Preset
		if name != customProvider && preset.UnmarshalText([]byte(name)) != nil {
			return fmt.Errorf("there is no provider %q; %s", name, config.Suggest(config.Preset(name), append(config.Presets(), customProvider)))
		}
		*m = modelAnswers{name: name, provider: config.Provider{Preset: preset, BaseURL: preset.Facts().BaseURL}}
		if preset == config.OpenAI {
			_, m.id = config.DefaultModel.Split()
		}
	}
	question := "API key"
	hosted := m.provider.Preset.Facts().KeyVariable != ""
	if m.needsAddress() {
		m.provider.BaseURL = baseURLOf(w.ask(ctx, "Server URL, ending in /v1", m.provider.BaseURL))
	}
	if !hosted {
		question = "API key (Enter if it needs none)"
	}
	if m.provider.APIKey != "" {
		question = "API key (Enter for the same again)"
	}
	m.provider.APIKey = cmp.Or(w.askSecret(ctx, question), m.provider.APIKey)
	if hosted && m.provider.APIKey == "" {
		return fmt.Errorf("%s needs a key", m.name)
	}
	m.id = w.ask(ctx, "Model", m.id)
	if m.id == "" {
		return errors.New("give the model's id, as the provider lists it")
	}
	return nil
}

// baseURLOf takes an address as servers print it: without a scheme, or with the whole path.
func baseURLOf(typed string) string {
	typed = strings.TrimSuffix(strings.TrimRight(typed, "/"), "/chat/completions")
	u, err := url.Parse("//" + typed)
	if typed == "" || strings.Contains(typed, "://") || err != nil {
		return typed
	}
	if ip, _ := netip.ParseAddr(u.Hostname()); u.Hostname() == "localhost" || ip.IsLoopback() || ip.IsPrivate() {
		return "http://" + typed
	}
	return "https://" + typed
}

// tryModel also takes PROVIDER/ID, as the config spells it. That is the second guess, since some ids do begin so.
func (w *wizard) tryModel(ctx context.Context, m *modelAnswers) doctor.ModelReport {
	w.say("Trying %s...", m.ref())
	m.provider.Proxy = w.config.Gateway.Proxy
	if listed, ok := w.config.Models.Providers[config.ProviderID(m.name)]; ok {
		m.provider.Proxy = listed.Proxy
	}
	report := doctor.TryModel(ctx, config.Models{Providers: map[config.ProviderID]config.Provider{config.ProviderID(m.name): m.provider.WithServiceDefaults()}}, m.ref())
	if id, prefixed := strings.CutPrefix(m.id, m.name+"/"); prefixed && !report.Answers {
		shorter := modelAnswers{m.name, m.provider, id}
		if second := w.tryModel(ctx, &shorter); second.Answers {
			*m = shorter
			return second
		}
	}
	return report
}

func (w *wizard) saveModel(m *modelAnswers) error {
	presetVariable := m.provider.Preset.Facts().KeyVariable
	keyVariable := cmp.Or(presetVariable, "MODEL_API_KEY")
	secrets := map[string]string{}
	if m.provider.APIKey != "" {
		secrets[keyVariable] = m.provider.APIKey.Reveal()
	}
	return w.save(secrets, func(d *config.Document) error {
		if m.needsAddress() {
			if err := d.Set(m.provider.BaseURL, "models", "providers", m.name, "baseUrl"); err != nil {
				return err
			}
		}
		if m.provider.APIKey != "" {
			if err := d.Set(config.Reference(keyVariable), "models", "providers", m.name, "apiKey"); err != nil {
				return err
			}
		}
		return d.Set(m.ref(), "agents", "defaults", "model")
	})
}
