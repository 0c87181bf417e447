// Package setup takes a home from nothing to its first reply: a model, bots, an owner and a recipe.
//
// Each step is an operation that checks its entries against the real service before it saves them.
// The console and `roost init` only ask the questions. Progress is read from the config, so either
// can carry on where the other stopped.
package setup

import (
	"context"
	"encoding/json"
	"strings"

	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/editing"
	"roost/channels"
	"roost/config"
	"roost/config/settings"
	"roost/store"
)

// Service carries out the steps.
type Service struct {
	Store    *store.Store
	Current  *access.Current
	Accounts *accounts.Registry
	Pairings admin.Pairings
	Editing  *editing.Service
}

// Progress is what has been set up so far.
type Progress struct {
	// Model is absent until one has been chosen.
	Model *ModelChoice `json:"model,omitempty"`
	Bots  []BotState   `json:"bots"`
	// Owner is the first owner by name.
	Owner config.PersonID `json:"owner,omitempty"`
	// Assistants is empty until a recipe has been applied, or agents have been written some other way.
	Assistants []Assistant `json:"assistants"`
}

// BotState is a bot of the config.
type BotState struct {
	accounts.Health
	// HasOwner reports that an owner is known on the bot's platform.
	HasOwner bool `json:"hasOwner"`
	// Pairs reports that strangers get a pairing code.
	Pairs bool `json:"pairs"`
	// Agent answers the bot's chats, unless a narrower binding claims them.
	Agent config.AgentID `json:"agent,omitempty"`
}

// Progress says how far the set-up has come.
func (s *Service) Progress(context.Context, admin.None) (Progress, error) {
	c := s.Current.Config()
	progress := Progress{Model: chosenModel(c), Bots: []BotState{}, Owner: firstOwner(c), Assistants: assistantsOf(c)}
	for _, account := range c.Accounts() {
		health, _ := s.Accounts.Health(account.Account)
		health.Account = account.Account
		progress.Bots = append(progress.Bots, BotState{
			Health: health, HasOwner: hasOwnerOn(c, account.Platform), Pairs: account.DMPolicy == config.Pairing,
			Agent: agentOf(c, account.Account),
		})
	}
	return progress, nil
}

// Unfinished reports that no owner can reach the agents through a bot yet.
func Unfinished(c *config.Config) bool { return len(c.Accounts()) == 0 || firstOwner(c) == "" }

// Choices is what the steps offer.
type Choices struct {
	Providers []Provider     `json:"providers"`
	Platforms []config.Guide `json:"platforms"`
	Recipes   []Recipe       `json:"recipes"`
}

// Choices lists the providers, the platforms and the recipes.
func (s *Service) Choices(context.Context, admin.None) (Choices, error) {
	recipes, err := recipesFor(s.Current.Config())
	return Choices{Providers: providers(), Platforms: config.Guides(), Recipes: recipes}, err
}

// agentOf is the agent that a bot as a whole is bound to.
func agentOf(c *config.Config, account channels.Account) config.AgentID {
	for _, binding := range c.Bindings {
		if binding.Match.String() == matchOf(account).String() {
			return binding.Agent
		}
	}
	return c.Agents.Default
}

func matchOf(account channels.Account) config.Match {
	return config.Match{Channel: account.Platform, Account: account.ID}
}

// secretOf drops the spaces and quotes that come with a secret copied from a file, since nobody can see them.
func secretOf(pasted string) config.Secret {
	return config.Secret(strings.Trim(strings.TrimSpace(pasted), `"'“”‘’`))
}

// set is a change to one setting. A secret goes to the .env file when the change is saved.
func set(value string, path ...string) settings.Change {
	encoded, _ := json.Marshal(value) // a string always encodes
	return settings.Change{Path: path, Value: encoded}
}

func (s *Service) save(ctx context.Context, changes []settings.Change) error {
	_, err := s.Editing.Save(ctx, editing.Edit{Changes: changes})
	return err
}
