package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/config/settings"
	"roost/internal/filelock"
	"roost/internal/invalid"
)

// platformTimeout bounds the questions to a platform about one bot.
const platformTimeout = 20 * time.Second

// NewBot is a bot that a person has made at a platform.
type NewBot struct {
	Platform channels.Platform `json:"channel"`
	// Values are for the fields of the platform's guide, in their order. They are never sent back.
	Values []string `json:"values"`
	// Agent, if set, is bound to the bot.
	Agent config.AgentID `json:"agent,omitempty"`
}

// Bot is what a platform says of a bot.
type Bot struct {
	channels.Account
	Name string `json:"name"`
	// Way is how to reach the bot.
	Way   config.Instruction `json:"way"`
	Flaws []Flaw             `json:"flaws"`
}

// Flaw is something to change in a bot's settings at its platform.
type Flaw struct {
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Minor reports that direct chats work all the same.
	Minor bool `json:"minor"`
}

// AddBot signs in with a bot's tokens, and saves them if the platform takes them. A bot that is there already stays as it is.
func (s *Service) AddBot(ctx context.Context, entered NewBot) (Bot, error) {
	// The lock is held from the choice of the bot's id until the bot is in the config.
	home := s.Current.Config().Home
	unlock, err := filelock.Wait(ctx, home.LockFile("new-bot"))
	if err != nil {
		return Bot{}, err
	}
	defer unlock()
	c, err := config.Load(home) // another node may just have added one
	if err != nil {
		return Bot{}, invalid.Wrap(err)
	}
	connection, err := entered.connection(c)
	if err != nil {
		return Bot{}, err
	}
	if chosenModel(c) == nil {
		return Bot{}, invalid.Errorf("choose a model first, so that the bot has something to answer with")
	}
	for _, account := range c.Accounts() {
		if account.Platform == connection.Platform && account.Token == connection.Token {
			return s.examine(ctx, account.Connection)
		}
	}
	bot, err := s.examine(ctx, connection)
	if err != nil {
		return Bot{}, err
	}
	connection.ID = freeAccountID(c, connection.Platform, bot.Name)
	bot.Account = connection.Account
	return bot, s.saveBot(ctx, connection, entered.Agent)
}

// CheckBot asks the platform about a bot of the config.
func (s *Service) CheckBot(ctx context.Context, account channels.Account) (Bot, error) {
	for _, configured := range s.Current.Config().Accounts() {
		if configured.Account == account {
			return s.examine(ctx, configured.Connection)
		}
	}
	return Bot{}, invalid.Errorf("there is no bot %s", account)
}

func (b NewBot) connection(c *config.Config) (config.Connection, error) {
	guide, err := config.GuideTo(b.Platform)
	if err != nil {
		return config.Connection{}, err
	}
	if b.Agent != "" {
		if _, err := c.Agents.Find(b.Agent); err != nil {
			return config.Connection{}, err
		}
	}
	connection := config.Connection{Account: channels.Account{Platform: b.Platform}, APIRoot: c.APIRoot(b.Platform), Proxy: c.Gateway.Proxy}
	for i, field := range guide.Fields {
		var value string
		if i < len(b.Values) {
			value = secretOf(b.Values[i]).Reveal()
		}
		if value == "" && !field.Optional {
			return config.Connection{}, invalid.InField(field.Key, invalid.Errorf("%s is missing", field.Label))
		}
		*field.In(&connection) = value
	}
	return connection, nil
}

// examine never listens, so it takes no message away from a bot that is connected.
func (s *Service) examine(ctx context.Context, connection config.Connection) (Bot, error) {
	ctx, cancel := context.WithTimeout(ctx, platformTimeout)
	defer cancel()
	channel := accounts.NewChannel(connection, s.Store)
	identity, err := channel.Identify(ctx)
	if err != nil {
		return Bot{}, invalid.InField(fieldAtFault(connection.Platform, err), invalid.Errorf("could not sign in: %v", err))
	}
	bot := Bot{Account: connection.Account, Name: identity.Name, Way: config.WayTo(connection.Platform, identity), Flaws: []Flaw{}}
	examiner, examines := channel.(channels.Examiner)
	if !examines {
		return bot, nil
	}
	findings, err := examiner.Examine(ctx)
	for _, finding := range findings {
		bot.Flaws = append(bot.Flaws, Flaw{Problem: finding.Problem, Fix: finding.Fix, Minor: finding.Optional || finding.GroupsOnly})
	}
	if err != nil {
		bot.Flaws = append(bot.Flaws, Flaw{Problem: "its settings could not be read: " + err.Error(), Fix: "check again later", Minor: true})
	}
	return bot, nil
}

// fieldAtFault is the key of the token that a platform has refused, or "" if that cannot be told.
func fieldAtFault(platform channels.Platform, err error) string {
	tokens := config.Tokens(platform)
	if len(tokens) != 1 || !channels.FailedAs(err, channels.Misconfigured) {
		return ""
	}
	return tokens[0].Key
}

// freeAccountID names a platform's first bot as the config does by itself, and later ones as the platform does.
func freeAccountID(c *config.Config, platform channels.Platform, name string) channels.AccountID {
	var taken []channels.AccountID
	for _, account := range c.Accounts() {
		if account.Platform == platform {
			taken = append(taken, account.ID)
		}
	}
	if len(taken) == 0 {
		return config.DefaultAccount
	}
	base := idOf(name)
	if config.CheckName(base) != nil {
		base = "bot"
	}
	id := channels.AccountID(base)
	for n := 2; id == config.DefaultAccount || slices.Contains(taken, id); n++ {
		id = channels.AccountID(fmt.Sprintf("%s-%d", base, n))
	}
	return id
}

func (s *Service) saveBot(ctx context.Context, bot config.Connection, agent config.AgentID) error {
	at := []string{"channels", string(bot.Platform)}
	if bot.ID != config.DefaultAccount {
		at = append(at, "accounts", string(bot.ID))
	}
	var changes []settings.Change
	for _, field := range config.BotFields(bot.Platform) {
		if value := *field.In(&bot); value != "" {
			changes = append(changes, set(value, slices.Concat(at, []string{field.Key})...))
		}
	}
	if agent != "" {
		binding, err := json.Marshal(config.Binding{Agent: agent, Match: matchOf(bot.Account)})
		if err != nil {
			return err
		}
		changes = append(changes, settings.Change{Action: settings.Append, Path: settings.Path{"bindings"}, Value: binding})
	}
	return s.save(ctx, changes)
}
