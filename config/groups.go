package config

import (
	"roost/channels"
	"roost/internal/invalid"
)

// GroupChat is how an agent behaves in groups.
type GroupChat struct {
	// MentionPatterns call the agent as a mention of its bot does.
	MentionPatterns []Pattern `yaml:"mentionPatterns"`
}

// AdmitGroup lists the group that a message came from, on the default terms.
// Where groups belong to guilds it lists the one channel, not the whole guild.
func (d *Document) AdmitGroup(c *Config, m channels.Message) error {
	account := m.Address.Account
	key := specOf(account.Platform).groupsKey
	shared := []string{"channels", string(account.Platform), key}
	list := shared
	if d.Has("channels", string(account.Platform), "accounts", string(account.ID)) {
		list = []string{"channels", string(account.Platform), "accounts", string(account.ID), key}
	}
	if !d.Has(list...) && d.Has(shared...) {
		// A list of the account's own would replace the inherited list, and adding to that one would admit the group for every account.
		return invalid.Errorf("%s inherits its %s from the other accounts, so add the group in the config file", account, key)
	}
	if err := d.ListAccounts(c); err != nil {
		return err
	}
	if account.Traits().Guilds {
		list = append(list, string(m.Guild), "channels")
	}
	group := append(list, string(m.Address.Chat))
	if d.Has(group...) {
		return invalid.Errorf("the config file already has terms for this group, so change them there")
	}
	return d.Set(struct{}{}, group...)
}

// ListAccounts writes down the accounts that only the environment supplied. It must
// come before anything else goes under "channels", which would switch those off.
func (d *Document) ListAccounts(c *Config) error {
	for _, account := range c.Accounts() {
		if d.Has("channels", string(account.Platform)) {
			continue
		}
		if err := d.AddAccount(account.Platform); err != nil {
			return err
		}
	}
	return nil
}

// AddAccount writes a platform's one account, whose required fields come from the usual variables.
func (d *Document) AddAccount(platform channels.Platform) error {
	for _, field := range BotFields(platform) {
		if field.Optional {
			continue
		}
		if err := d.Set(Reference(field.Variable), "channels", string(platform), field.Key); err != nil {
			return err
		}
	}
	return nil
}
