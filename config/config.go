// Package config loads, checks and edits roost.yaml.
package config

import (
	"cmp"
	"maps"
	"net"
	"strings"
	"time"
)

// Config is a checked roost.yaml with every default filled in. It is never changed after loading.
type Config struct {
	Models   Models                `yaml:"models"`
	People   map[PersonID]Person   `yaml:"people"`
	Agents   Agents                `yaml:"agents"`
	Tools    Tools                 `yaml:"tools"`
	Channels Channels              `yaml:"channels"`
	Bindings []Binding             `yaml:"bindings"`
	Session  Session               `yaml:"session"`
	Profiles map[ProfileID]Program `yaml:"profiles"`
	Limits   Limits                `yaml:"limits"`
	Gateway  Gateway               `yaml:"gateway"`
	Store    Store                 `yaml:"store"`

	Cron  Cron              `yaml:"cron"`
	Hooks map[HookName]Hook `yaml:"hooks"`

	Retention Retention `yaml:"retention"`

	Home Home `yaml:"-"`

	accounts []Account
	source   *source
	filings  map[PersonID]Filing
	env      environment
}

// Session is the "session" section.
type Session struct {
	DMScope DMScope `yaml:"dmScope"`
}

// DMScope says which direct chats share a history.
type DMScope string

// No scope pools different people.
const (
	PerChat   DMScope = "per-account-channel-peer"
	PerPerson DMScope = "per-person"
)

// UnmarshalText refuses unknown scopes.
func (s *DMScope) UnmarshalText(text []byte) error { return oneOf(s, text, PerChat, PerPerson) }

// Gateway is the "gateway" section.
type Gateway struct {
	Listen   string `yaml:"listen"`
	Token    Secret `yaml:"token"`
	Timezone Zone   `yaml:"timezone"`
	// MaxConcurrent is how many turns may run at once.
	MaxConcurrent int `yaml:"maxConcurrent" positive:""`
	// Hosts are the names, beside localhost and plain addresses, under which it may be reached.
	Hosts []string `yaml:"hosts"`
	// Banner is shown at the top of the console.
	Banner string `yaml:"banner"`
	// CompletionsPerMinute bounds the requests to /v1/chat/completions.
	CompletionsPerMinute int `yaml:"completionsPerMinute" positive:""`
	// ProxyURL is the key as written. Proxy is what the key, or else the usual variables, come to.
	ProxyURL Secret `yaml:"proxy"`
	Proxy    Proxy  `yaml:"-"`
}

// Store is the "store" section.
type Store struct {
	// URL names a PostgreSQL database to keep the records in, which several nodes can share. Without it they are in a file.
	URL Secret `yaml:"url"`
}

func defaults(home Home) *Config {
	return &Config{
		Models:    Models{RetryFor: defaultRetryFor},
		Agents:    Agents{Defaults: defaultAgent()},
		Tools:     defaultTools(),
		Session:   Session{DMScope: PerChat},
		Gateway:   Gateway{Listen: "127.0.0.1:18800", Timezone: Zone{time.Local}, MaxConcurrent: 256, CompletionsPerMinute: 600},
		Cron:      defaultCron(),
		Retention: defaultRetention(),
		Home:      home,
		source:    &source{file: home.ConfigFile, lines: map[path]int{}},
	}
}

// Load reads the home's config file, or does without if the usual one is absent.
// A config that is sound but lacks a secret or a model loads: see Ready.
func Load(home Home) (*Config, error) {
	files, err := ReadFiles(home)
	if err != nil {
		return nil, err
	}
	return files.Load(home)
}

// Parse is Load for text that is not in the file yet.
func Parse(home Home, text []byte) (*Config, error) {
	env, err := readEnvFile(home)
	if err != nil {
		return nil, err
	}
	return Files{Config: string(text), Env: env}.Load(home)
}

func parse(home Home, env environment, text []byte) (*Config, error) {
	c := defaults(home)
	c.env = env
	c.Gateway.Listen = cmp.Or(env.get("ROOST_LISTEN"), c.Gateway.Listen)
	c.Store.URL = Secret(env.get("ROOST_STORE_URL"))
	root, err := c.source.parse(text)
	if err != nil {
		return nil, err
	}
	decoder{c.source, env, fieldCache{}}.document(root, c)
	if err := c.source.faults.err(); err != nil {
		return nil, err
	}
	c.resolveGatewayProxy()
	c.resolveAccounts()
	c.resolveAgents()
	c.resolveModels()
	c.resolvePeople()
	c.checkSubagents()
	c.checkTeams()
	c.resolveAgentDestinations()
	c.checkPrices()
	c.checkGuestPercents()
	c.resolveExec()
	c.checkRoleGrants()
	c.shareProxyWithCommands()
	c.resolveWeb()
	c.checkBrowser()
	c.checkMCP()
	c.resolveBindings()
	c.resolveCron()
	c.resolveHooks()
	c.checkGateway()
	c.checkRetention()
	if err := c.source.faults.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// IsFrom reports that the config was loaded from this text, with these variables of .env.
func (c *Config) IsFrom(text string, variables map[string]string) bool {
	return c.source.files.Config == text && maps.Equal(c.env, variables)
}

// Ready reports what is still missing before agents can answer: secrets and models.
// Commands that only inspect do not ask, so they work in a shell that lacks the tokens.
func (c *Config) Ready() error { return c.source.missing.err() }

// Warnings lists what is allowed but probably not meant.
func (c *Config) Warnings() Problems { return c.source.warnings }

// Blank reports that there is nothing to go on: no file, and nothing in the environment.
func (c *Config) Blank() bool {
	return len(c.source.lines) == 0 && len(c.Accounts()) == 0 && c.Agents.Defaults.Model.Primary == ""
}

func (c *Config) checkGateway() {
	for _, host := range c.Gateway.Hosts {
		if host == "" || strings.ContainsAny(host, ":/* ") {
			c.source.fault("gateway.hosts", "%q is not a host name: write it like roost.example.com", host)
		}
	}
	if _, _, err := net.SplitHostPort(c.Gateway.Listen); err != nil {
		c.source.fault("gateway.listen", "%q is not an address: write it like 127.0.0.1:18800", c.Gateway.Listen)
	}
}
