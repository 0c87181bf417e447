package config

import (
	"errors"
	"slices"

	"roost/channels"
	"roost/internal/invalid"
)

// GroupChat is how an agent behaves in groups.
type GroupChat struct {
	// MentionPatterns call the agent as a mention of its bot does.
	MentionPatterns []Pattern `yaml:"mentionPatterns"`
}

// AdmitGroup lists the group that a message came from, on the default terms. On
// Discord that is the one channel, not its server.
func (d *Document) AdmitGroup(c *Config, m channels.Message) error {
	account := m.Address.Account
	own := []string{"channels", string(account.Platform)}
	shared := own
	if d.Has(append(own, "accounts", string(account.ID))...) {
		own = append(own, "accounts", string(account.ID))
	}
	key := map[channels.Platform]string{channels.Telegram: "groups", channels.Slack: "channels", channels.Discord: "guilds"}[account.Platform]
	if !d.Has(append(own, key)...) && d.Has(append(slices.Clip(shared), key)...) {
		// A list of its own would replace the inherited one, and adding to that would admit the group for every account.
		return invalid.Errorf("%s inherits its %s from the other accounts, so add the group in the config file", account, key)
	}
	err := d.ListAccounts(c)
	place := append(own, key)
	if account.Platform == channels.Discord {
		place = append(place, string(m.Guild), "channels")
	}
	if place = append(place, string(m.Address.Chat)); d.Has(place...) {
		return invalid.Errorf("the config file already has terms for this group, so change them there")
	}
	return errors.Join(err, d.Set(struct{}{}, place...))
}

// ListAccounts writes down the accounts that only the environment supplied. It must
// come before anything else goes under "channels", which would switch those off.
func (d *Document) ListAccounts(c *Config) (err error) {
	for _, account := range c.Accounts() {
		if !d.Has("channels", string(account.Platform)) {
			err = errors.Join(err, d.AddAccount(account.Platform))
		}
	}
	return err
}

// AddAccount writes a platform's one account, with its secrets in the usual variables.
func (d *Document) AddAccount(platform channels.Platform) (err error) {
	for _, key := range TokenKeys(platform) {
		err = errors.Join(err, d.Set(Reference(key.Variable), "channels", string(platform), key.Key))
	}
	return err
}
