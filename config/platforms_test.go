package config_test

import (
	"testing"

	"roost/channels"
	"roost/config"
)

// A new platform passes this test only if its entry in platforms.go is whole.
func TestEveryPlatformCanBeSetUpAndAdmitAGroup(t *testing.T) {
	for _, platform := range config.Platforms() {
		var variables string
		for _, field := range config.BotFields(platform) {
			variables += field.Variable + "=https://" + field.Key + "\n"
		}
		c := load(t, "", variables)
		if len(c.Accounts()) != 1 {
			t.Fatalf("the tokens of %s give the accounts %v", platform, c.Accounts())
		}
		account := c.Accounts()[0]
		same(t, account.Platform, platform)
		for _, field := range config.BotFields(platform) {
			same(t, *field.In(&account.Connection), "https://"+field.Key)
		}

		// Every platform takes "*" for an id, whatever its own ids look like.
		message := channels.Message{Address: channels.Address{Account: account.Account, Chat: config.Any}, Guild: config.Any}
		edited, err := config.Edit(c.Home, func(d *config.Document) error { return d.AdmitGroup(c, message) })
		must(t, err)
		groups := edited.Accounts()[0].Groups
		if platform.Traits().Guilds {
			groups = edited.Accounts()[0].Guilds[config.Any].Channels
		}
		same(t, groups, config.Groups{config.Any: {}})
		same(t, edited.Accounts()[0].Connection, account.Connection)
	}
}
