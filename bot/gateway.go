// Package bot is the gateway: it builds the parts, each of which owns its own state, and starts, reloads and closes them.
package bot

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"roost/agents"
	"roost/agents/teams"
	"roost/agents/tools/browser"
	"roost/agents/tools/mcp"
	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/alerts"
	"roost/bot/cluster"
	"roost/bot/commands"
	"roost/bot/compare"
	"roost/bot/delivery"
	"roost/bot/doctor"
	"roost/bot/editing"
	"roost/bot/housekeeping"
	"roost/bot/jobs"
	"roost/bot/lanes"
	"roost/bot/local"
	"roost/bot/logins"
	"roost/bot/metrics"
	"roost/bot/setup"
	"roost/bot/stash"
	"roost/config"
	"roost/store"
)

// Gateway is an open home. Until Start it does nothing by itself, and only carries out operations.
type Gateway struct {
	// The services behind the API and the CLI.
	Admin    admin.Services
	Editing  *editing.Service
	Jobs     *jobs.Service
	Teams    *teams.Operations
	Local    *local.Service
	Compare  *compare.Service
	Doctor   *doctor.Service
	Setup    *setup.Service
	Accounts *accounts.Registry
	Meters   *metrics.Meters
	// Version is the release, for other nodes to show. Set it before Start.
	Version string

	store        *store.Store
	current      *access.Current
	activity     *activity
	log          *slog.Logger
	alerts       *alerts.Service
	mcp          *mcp.Hub
	browsers     *browser.Pool
	logins       *logins.Service
	runner       *agents.Runner
	lanes        *lanes.Pool
	dispatcher   *delivery.Dispatcher
	teamService  *teams.Service
	chatEditor   *commands.Editor
	listener     accounts.Listener
	housekeeping *housekeeping.Service

	node *cluster.Node // nil unless the store is shared

	url       atomic.Pointer[string] // of its API
	reloading sync.Mutex
	shift     *shift // changed only under reloading; nil until Start
	// background lasts from Start to Close.
	background     sync.WaitGroup
	stopBackground context.CancelFunc
}

// Open opens a home's store, or returns store.ErrLocked.
func Open(c *config.Config, log *slog.Logger) (*Gateway, error) {
	if err := c.Home.Create(); err != nil {
		return nil, err
	}
	s, err := store.OpenHome(c, log)
	if err != nil {
		return nil, err
	}
	g := assemble(s, c, log)
	if err := g.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return g, nil
}

func (g *Gateway) open() error {
	if g.node != nil {
		served, err := g.node.Admit(g.takeConfig)
		if err != nil {
			return err
		}
		if g.activity.servedElsewhere = served; served {
			g.Teams.Start()
			g.Jobs.ServedElsewhere()
		}
	}
	c := g.Config()
	if err := g.store.Scrub(); err != nil {
		g.log.Error("could not rewrite the store, so erased data lingers in its file until a start that can", "error", err)
	}
	if err := mcp.ImportTokenFiles(g.store, c.Home, g.log); err != nil {
		g.log.Error("could not move the MCP logins into the store, so they are missing until a start that can", "error", err)
	}
	if err := access.Enrol(g.store, c, warner{g}); err != nil {
		return err
	}
	g.configure(c)
	return nil
}

// Config is the config in force.
func (g *Gateway) Config() *config.Config { return g.current.Config() }

// Log is the gateway's logger.
func (g *Gateway) Log() *slog.Logger { return g.log }

// ServedAt tells the gateway where the outside commands that it starts can reach it.
func (g *Gateway) ServedAt(url string) { g.url.Store(&url) }

func (g *Gateway) servedAt() string {
	if url := g.url.Load(); url != nil {
		return *url
	}
	return ""
}

// Start sets the gateway to work until Close.
func (g *Gateway) Start(mode Mode) error {
	if mode == Idle {
		return nil
	}
	// With nothing configured a gateway still serves, so that it can be set up through its API.
	if err := g.Config().Ready(); err != nil && (mode != Serving || !g.Config().Blank()) {
		return err
	}
	g.activity.mode = mode
	g.Teams.Start()
	if mode == Serving {
		g.reloading.Lock()
		g.Accounts.Configure(g.Config())
		g.reloading.Unlock()
	}
	if err := g.startWork(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	g.stopBackground = cancel
	// A node at a terminal that kept an old config would turn away every node that starts.
	if mode == Serving || g.node != nil {
		g.background.Go(func() { g.watchConfig(ctx) })
	}
	if mode == Serving {
		g.background.Go(func() { g.reportDamage(ctx) })
	}
	return nil
}

func (g *Gateway) startWork() error {
	serving := g.activity.mode == Serving
	if g.node != nil {
		return g.node.Start(nodeWork{g}, cluster.Description{URL: g.servedAt(), Version: g.Version, Serving: serving})
	}
	g.clearLeftovers()
	if err := g.beginShift(context.Background()); err != nil {
		return err
	}
	if !serving {
		return g.store.Update((*store.Tx).ResumeTerminalTasks)
	}
	// Unfinished work is counted before any new message can join it.
	if err := g.store.Update((*store.Tx).Resume); err != nil {
		return err
	}
	if err := g.takeUpLeftWork(); err != nil {
		return err
	}
	g.attend(func(store.Resource) bool { return true })
	return nil
}

// Close lets work in progress finish if it can do so soon, and leaves the rest for other nodes or the next start.
func (g *Gateway) Close() error {
	if g.stopBackground != nil {
		g.stopBackground()
	}
	var err error
	if g.node != nil {
		err = g.node.Leave()
	} else if g.shift != nil {
		g.endShift()
	}
	g.background.Wait()
	g.chatEditor.Wait()
	g.logins.Close()
	g.mcp.Close()
	g.browsers.Close()
	if g.node == nil && g.activity.mode == Serving {
		err = g.store.Update((*store.Tx).Suspend)
	}
	return errors.Join(err, g.store.Close())
}

// NewStash makes a place for what the API remembers between requests. See stash.New.
func (g *Gateway) NewStash(room int) stash.Stash { return stash.New(g.store, room) }

// Snapshot is the store as it is now. The caller closes it.
func (g *Gateway) Snapshot() (store.Snapshot, error) { return g.store.Snapshot() }

// Changed returns a channel that is closed once the store, an account's health or the config has changed.
func (g *Gateway) Changed() <-chan struct{} { return g.store.Changed.Next() }
