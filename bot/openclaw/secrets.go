package openclaw

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"roost/config"
)

// variables are OpenClaw's .env file over its config's "env". The process's own come before both.
type variables map[string]string

func (v variables) get(name string) string { return cmp.Or(os.Getenv(name), v[name]) }

var (
	referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\$\{(?:env\.)?([A-Z_][A-Z0-9_]*)(:-[^}]*)?\}`) })
	soleReference    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\$(?:([A-Z_][A-Z0-9_]*)|\{(?:env\.)?([A-Z_][A-Z0-9_]*)\})$`)
	})
)

// expand fills in ${NAME}, which some write as ${env.NAME}, and names a variable that has no value, if there is one.
func (v variables) expand(text string) (expanded, unset string) {
	expanded = referencePattern().ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		inside := strings.TrimPrefix(reference[2:len(reference)-1], "env.")
		name, fallback, optional := strings.Cut(inside, ":-")
		if v.get(name) == "" && !optional {
			unset = name
		}
		return cmp.Or(v.get(name), fallback)
	})
	return expanded, unset
}

func (c *converter) readVariables() error {
	fromFile, err := config.ReadVariables(c.dir)
	if err != nil {
		return err
	}
	c.variables = fromFile
	env := c.root.get("env")
	for _, holder := range []*setting{env.get("vars"), env} {
		for name, value := range holder.each() {
			if value.fields == nil && value.items == nil {
				c.variables[name] = cmp.Or(c.variables[name], value.scalar)
			}
		}
	}
	return nil
}

// secret is a value for Roost's .env file, which the config then refers to.
type secret struct {
	// variable is the name to give it, if that is free.
	variable string
	// value is empty if it could not be found.
	value string
}

// variable is the secret that a variable holds.
func (c *converter) variable(name string) secret {
	markRead(c.root.get("env.vars").field(name), c.root.get("env").field(name))
	return secret{name, c.variables.get(name)}
}

// secretIn reads a secret that is written in place, or referred to in any of OpenClaw's ways.
func (c *converter) secretIn(s *setting, name ...string) secret {
	found := secret{variable: variableName(name...)}
	if !s.isObject() {
		if match := soleReference().FindStringSubmatch(strings.TrimSpace(s.raw())); match != nil {
			return c.variable(match[1] + match[2])
		}
		for _, match := range referencePattern().FindAllStringSubmatch(s.raw(), -1) {
			c.variable(match[1])
		}
		if value, unset := c.variables.expand(s.raw()); unset == "" {
			found.value = value
		} else {
			s.remark("it needs %s, which is not set: put the whole value in .env as %s", unset, found.variable)
		}
		return found
	}
	markRead(s)
	source := s.get("source").text()
	id := s.get("id").text()
	switch source {
	case "env":
		return c.variable(id)
	case "file":
		var err error
		found.value, err = c.fileSecret(s.get("provider").text(), id)
		if err != nil {
			s.remark("%v: put the value in .env as %s", err, found.variable)
		}
	default:
		s.remark("Roost fetches no secret from a %q source: put the value in .env as %s", source, found.variable)
	}
	return found
}

func (c *converter) fileSecret(providerName, pointer string) (string, error) {
	provider := c.root.get("secrets.providers").field(cmp.Or(providerName, c.root.get("secrets.defaults.file").text()))
	markRead(provider)
	if provider.get("path") == nil {
		return "", fmt.Errorf("secrets.providers has no file called %q", providerName)
	}
	file := c.locate(provider.get("path").text())
	if provider.get("mode").text() == "singleValue" {
		return readSecretFile(file)
	}
	value, err := readJSON5(file)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read as JSON", file)
	}
	at := c.settingOf(file, value)
	for _, key := range strings.Split(pointer, "/")[1:] {
		at = at.field(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
	}
	if at == nil || at.scalar == "" {
		return "", fmt.Errorf("%s has nothing at %s", file, pointer)
	}
	return at.scalar, nil
}

func readSecretFile(file string) (string, error) {
	text, err := config.ReadText(file)
	return strings.TrimSpace(text), err
}

func variableName(parts ...string) string {
	return strings.ToUpper(strings.ReplaceAll(slug(strings.Join(parts, "-")), "-", "_"))
}

// keep gives a secret a variable that means nothing else, here or in the home's .env file.
func (c *converter) keep(s secret) config.Reference {
	if s.value == "" && c.secrets[s.variable] == "" {
		return config.Reference(s.variable)
	}
	name := unique(s.variable, "_", func(name string) bool {
		other := cmp.Or(os.Getenv(name), c.homeVariables[name], c.secrets[name])
		return other != "" && other != s.value || c.homeVariables[name] != "" && c.homeVariables[name] != s.value
	})
	if s.value != "" && c.homeVariables[name] == "" {
		c.secrets[name] = s.value
	}
	return config.Reference(name)
}

// keepAll moves an object's values, such as headers, to the .env file.
func (c *converter) keepAll(object *setting, prefix ...string) map[string]config.Reference {
	kept := map[string]config.Reference{}
	for name, value := range object.each() {
		kept[name] = c.keep(c.secretIn(value, append(prefix, name)...))
	}
	return kept
}

// word is a value that is written in place, unless it may hold a secret.
type word struct {
	text      string
	reference config.Reference
}

func (w word) IsZero() bool { return w == word{} }

func (w word) MarshalYAML() (any, error) {
	if w.reference != "" {
		return w.reference.MarshalYAML()
	}
	return w.text, nil
}

var credentialPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\$\{|://.*[@?]|(key|token|secret|password|auth\w*|header|bearer)[=: ]\s*\S|[a-z0-9_]{24}`)
})

// wordIn reads a URL or an argument. before is the argument ahead of it, which may say what it is.
func (c *converter) wordIn(s *setting, before string, name ...string) word {
	if !credentialPattern().MatchString(s.raw()) && (!strings.HasPrefix(before, "-") || !credentialPattern().MatchString(before+" x")) {
		return word{text: s.raw()}
	}
	s.text() // unlike a secret, it cannot wait for its variables
	return word{reference: c.keep(c.secretIn(s, name...))}
}
