package config

import (
	"cmp"
	"strings"

	"roost/internal/invalid"
)

// HookName is a key of "hooks", and the end of the hook's URL.
type HookName string

// UnmarshalText refuses names that would not do in a URL.
func (n *HookName) UnmarshalText(text []byte) error { return setName(n, text) }

// Job is the id under which the hook's runs are kept. No job's name has a colon.
func (n HookName) Job() JobID { return hookPrefix + JobID(n) }

const hookPrefix = "hook:"

// IsHook reports that the job is a webhook's.
func (id JobID) IsHook() bool { return strings.HasPrefix(string(id), hookPrefix) }

// Hook is a job that an HTTP request starts. Its prompt or text is a Template.
type Hook struct {
	Work   `yaml:",inline"`
	To     Destination `yaml:"to"`
	Secret Secret      `yaml:"secret"`
	// Match lets a request through if each field has one of its values.
	Match map[Field][]string `yaml:"match"`
	// DeliveryID is for senders that identify a delivery in none of the usual headers.
	DeliveryID Field `yaml:"deliveryId"`
}

// Template is the hook's prompt or text.
func (h Hook) Template() Template { return Template(cmp.Or(h.Prompt, h.Text)) }

// Field is a part of a request: body, body.KEY.KEY or header.NAME.
type Field string

// UnmarshalText also refuses the headers that carry the hook's secret.
func (f *Field) UnmarshalText(text []byte) error {
	*f = Field(strings.TrimSpace(string(text)))
	header, isHeader := f.Header()
	switch {
	case strings.EqualFold(header, "Authorization"), strings.EqualFold(header, "X-Gitlab-Token"):
		return invalid.Errorf("%s holds the secret, so it cannot be used", *f)
	case isHeader && header != "", *f == "body", strings.HasPrefix(string(*f), "body."):
		return nil
	}
	return invalid.Errorf("%q is not a part of a request: write it like body, body.issue.title or header.X-GitHub-Event", *f)
}

// Header is the name of the header that the field is, if it is one.
func (f Field) Header() (string, bool) { return strings.CutPrefix(string(f), "header.") }

// Keys is the way to the field within the body.
func (f Field) Keys() []string { return strings.Split(string(f), ".")[1:] }

// Template is text with {{FIELD}} in it.
type Template string

// Fill replaces each field with its value. Values are never read as templates themselves.
func (t Template) Fill(value func(Field) string) (string, error) {
	var out strings.Builder
	rest := string(t)
	for {
		text, after, opened := strings.Cut(rest, "{{")
		out.WriteString(text)
		if !opened {
			return out.String(), nil
		}
		name, after, closed := strings.Cut(after, "}}")
		if !closed {
			return "", invalid.Errorf("a {{ lacks its }}")
		}
		var field Field
		if err := field.UnmarshalText([]byte(name)); err != nil {
			return "", err
		}
		out.WriteString(value(field))
		rest = after
	}
}

func (c *Config) resolveHooks() {
	for name, hook := range c.Hooks {
		at := child("hooks", name)
		c.faultIn(at, c.checkWork(hook.Work))
		c.checkSomeAgent(at, hook.Work)
		_, err := hook.Template().Fill(func(Field) string { return "" })
		c.faultIn(at, err)
		c.resolveDestinationAt(child(at, "to"), &hook.To)
		if hook.Secret == "" {
			c.source.lacks(child(at, "secret"), "a hook needs a secret")
		} else if len(hook.Secret) < shortestSecret {
			c.source.fault(child(at, "secret"), "is too easy to guess: use at least %d characters", shortestSecret)
		}
		for field, values := range hook.Match {
			if len(values) == 0 {
				c.source.fault(child(child(at, "match"), field), "is empty, so no request can match")
			}
		}
		c.Hooks[name] = hook
	}
}
