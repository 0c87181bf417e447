package accounts

import (
	"roost/channels"
	"roost/channels/discord"
	"roost/channels/matrix"
	"roost/channels/slack"
	"roost/channels/telegram"
	"roost/config"
	"roost/store"
)

// NewChannel builds an account's adapter, which may keep its keys in the store. The platform must be one of config.Platforms.
func NewChannel(c config.Connection, s *store.Store) channels.Channel {
	switch c.Platform {
	case channels.Slack:
		return slack.New(slack.Options{
			BotToken: c.Token.Reveal(), AppToken: c.AppToken.Reveal(), APIRoot: c.APIRoot, DeafAfter: c.DeafAfter, NeedStaff: c.AllowWorkspace,
			Proxy: c.Proxy.Func(),
		})
	case channels.Discord:
		return discord.New(discord.Options{Token: c.Token.Reveal(), APIRoot: c.APIRoot, DeafAfter: c.DeafAfter, Unpaced: !c.Paced, Proxy: c.Proxy.Func()})
	case channels.Telegram:
		return telegram.New(telegram.Options{
			Token: c.Token.Reveal(), APIRoot: c.APIRoot, DeafAfter: c.DeafAfter, LocalFileRoots: c.LocalFileRoots.Paths(), Proxy: c.Proxy.Func(),
		})
	case channels.Matrix:
		return matrix.New(matrix.Options{
			Homeserver: c.APIRoot, Token: c.Token.Reveal(), Password: c.Password.Reveal(), DeafAfter: c.DeafAfter, Proxy: c.Proxy.Func(),
			Vault: store.Vault{Store: s, Platform: c.Platform},
		})
	default:
		panic("no adapter for the platform " + string(c.Platform))
	}
}
