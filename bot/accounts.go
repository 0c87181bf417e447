package bot

import (
	"context"
	"sync"

	"roost/channels"
	"roost/channels/discord"
	"roost/channels/slack"
	"roost/channels/telegram"
	"roost/config"
)

// NewChannel builds an account's adapter. The platform must be one of config.Platforms.
func NewChannel(c config.Connection) channels.Channel {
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
	default:
		panic("no adapter for the platform " + string(c.Platform))
	}
}

// accounts are the bots that are connected.
type accounts struct {
	gateway *Gateway

	mu     sync.RWMutex
	closed bool
	// mended ends when any account begins to receive.
	mended context.Context
	mend   context.CancelFunc
	byID   map[channels.Account]*account
}

func newAccounts(g *Gateway) *accounts {
	as := &accounts{gateway: g}
	as.mended, as.mend = context.WithCancel(context.Background())
	return as
}

// untilMended is ctx, cut short when an account begins to receive.
func (as *accounts) untilMended(ctx context.Context) (context.Context, func()) {
	as.mu.RLock()
	defer as.mu.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(as.mended, cancel)
	return ctx, func() { detach(); cancel() }
}

func (as *accounts) noteMended() {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.mend()
	as.mended, as.mend = context.WithCancel(context.Background())
}

func (as *accounts) find(id channels.Account) *account {
	as.mu.RLock()
	defer as.mu.RUnlock()
	return as.byID[id]
}

// reconcile makes the accounts match a config. Those whose connection is unchanged stay connected.
func (as *accounts) reconcile(c *config.Config) {
	next := map[channels.Account]*account{}
	for _, wanted := range c.Accounts() {
		if !wanted.Enabled {
			continue
		}
		if next[wanted.Account] = as.find(wanted.Account); next[wanted.Account] == nil || next[wanted.Account].Connection != wanted.Connection {
			next[wanted.Account] = newAccount(as.gateway, wanted.Connection)
		}
	}
	as.mu.Lock()
	last := as.byID
	as.byID = next
	as.mu.Unlock()
	hangUp(last, func(a *account) bool { return next[a.Account] != a })
}

// listen connects the accounts that are not yet listening.
func (as *accounts) listen() {
	as.mu.RLock()
	defer as.mu.RUnlock()
	for _, a := range as.byID {
		if a.stop == nil && !as.closed {
			a.ctx, a.stop = context.WithCancel(context.Background())
			a.listening.Go(func() { a.supervise(a.ctx) })
		}
	}
}

// hangUp stops all listening. The accounts can still send.
func (as *accounts) hangUp() {
	as.mu.Lock()
	as.closed = true
	all := as.byID
	as.mu.Unlock()
	hangUp(all, func(*account) bool { return true })
}

func hangUp(all map[channels.Account]*account, pick func(*account) bool) {
	for _, a := range all {
		if pick(a) && a.stop != nil {
			a.stop()
			defer a.listening.Wait()
		}
	}
}

// working reports that an account has no known trouble.
func (as *accounts) working(id channels.Account) bool {
	a := as.find(id)
	return a != nil && a.currentHealth().Problem == ""
}
