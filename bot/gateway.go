// Package bot is the gateway. It takes messages in from the adapters, gives sessions
// their turns in lanes, delivers the replies, and offers the operator's operations.
package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/teams"
	"roost/agents/tools"
	"roost/agents/tools/mcp"
	"roost/agents/tools/memory"
	"roost/agents/tools/web"
	"roost/config"
	"roost/routing"
	"roost/scheduler"
	"roost/store"
)

// At shutdown, turns and then sends get this long to finish. The rest waits in the store.
const (
	turnGrace = 3 * time.Second
	sendGrace = 2 * time.Second
)

// Gateway is an open home. Until Start it does nothing by itself, and only carries out operations.
type Gateway struct {
	store    *store.Store
	log      *slog.Logger
	opened   time.Time
	settings atomic.Pointer[settings]
	reloads  sync.Mutex

	mcp       *mcp.Hub
	tools     tools.Box
	runner    *agents.Runner
	teams     *teams.Desk
	url       atomic.Pointer[string] // of its API
	desk      *delegation.Desk
	lanes     *lanes
	courier   *courier
	accounts  *accounts
	terminals *terminals
	meters    *meters
	heap      *heap
	scheduler *scheduler.Scheduler

	mode       Mode
	stopChores context.CancelFunc
	chores     sync.WaitGroup
}

// settings are a config in force.
type settings struct {
	*config.Config
	router *routing.Router
	// rejected is why the file on disk is not the one in force, if it is not.
	rejected string
}

// Mode is how much of a gateway runs.
type Mode int

const (
	// Idle gateways store what operations ask for, and leave the work to the next that serves.
	Idle Mode = iota
	// TerminalOnly runs turns for `roost chat`, and connects no bot.
	TerminalOnly
	// Serving is the whole gateway.
	Serving
)

// Open opens a home's store, or returns store.ErrLocked.
func Open(c *config.Config, log *slog.Logger) (*Gateway, error) {
	if err := c.Home.Create(); err != nil {
		return nil, err
	}
	s, err := store.Open(c.Home.StoreFile())
	if err != nil {
		return nil, err
	}
	if err := s.Scrub(); err != nil {
		log.Error("could not rewrite the store, so erased data lingers in its file until a start that can", "error", err)
	}
	g := &Gateway{store: s, log: log, opened: time.Now(), terminals: newTerminals(), meters: newMeters(), heap: newHeap()}
	g.desk = &delegation.Desk{Box: &g.tools}
	g.teams = &teams.Desk{Store: s, Log: log, Config: g.Config, URL: func() string { return *cmp.Or(g.url.Load(), new("")) }}
	g.tools.Builtin = g.builtinTools()
	g.mcp = mcp.NewHub(log, tools.Names(g.tools.Builtin))
	g.tools.Remote = g.mcp.Tools
	g.runner = agents.NewRunner(s, host{g}, g.tools, log)
	g.desk.Runner, g.teams.Runner = g.runner, g.runner
	g.lanes = newLanes(g.runner.Advance, log)
	g.lanes.freed = func() { s.Changed.Raise(); g.heap.turnEnded() }
	g.accounts = newAccounts(g)
	g.courier = newCourier(host{g})
	g.scheduler = scheduler.New(s, g.startJob, log)
	g.configure(c)
	return g, nil
}

func (g *Gateway) builtinTools() []tools.Tool {
	return slices.Concat(
		[]tools.Tool{tools.Read()}, tools.Writers(), []tools.Tool{tools.Search(), tools.Exec()},
		web.Tools(), memory.Tools(), g.desk.Tools(), []tools.Tool{g.teams.Tool(), messageTool(), g.cronTool()},
	)
}

// Config is the config in force.
func (g *Gateway) Config() *config.Config { return g.settings.Load().Config }

// ServedAt tells the gateway where the outside commands that it starts can reach it.
func (g *Gateway) ServedAt(url string) { g.url.Store(&url) }

// Start sets the gateway to work until Close.
func (g *Gateway) Start(mode Mode) error {
	if mode == Idle {
		return nil
	}
	if err := g.Config().Ready(); err != nil {
		return err
	}
	g.mode = mode
	go g.warmUp()
	g.clearTrials()
	g.forgetExchanges()
	g.store.Watch(host{g})
	if mode != Serving {
		return g.store.Update((*store.Tx).ResumeTerminalTasks)
	}
	ctx, cancel := context.WithCancel(context.Background())
	g.stopChores = cancel
	// Unfinished work is counted before any new message can join it.
	g.accounts.reconcile(g.Config())
	err := errors.Join(g.store.Update(g.syncJobs), g.store.Update((*store.Tx).Resume))
	g.accounts.listen()
	g.chores.Go(func() { g.watchConfig(ctx) })
	g.chores.Go(func() { g.scheduler.Run(ctx) })
	g.chores.Go(func() { g.keepHouse(ctx) })
	return err
}

// warmUp does beside the start what the first turn would otherwise wait for.
func (g *Gateway) warmUp() {
	store.Warm()
	for _, tool := range g.tools.Builtin {
		tool.Schema()
	}
}

// Close lets work in progress finish if it can do so soon, and leaves the rest for the next start.
func (g *Gateway) Close() (err error) {
	if g.mode == Serving {
		g.stopChores()
		g.reloads.Lock()
		g.accounts.hangUp()
		g.reloads.Unlock()
		g.chores.Wait()
	}
	g.lanes.drain(turnGrace)
	g.courier.drain(sendGrace)
	g.mcp.Close()
	g.heap.close()
	if g.mode == Serving {
		err = g.store.Update((*store.Tx).Suspend)
	}
	return errors.Join(err, g.store.Close())
}

// Snapshot is the store as it is now. The caller closes it.
func (g *Gateway) Snapshot() (store.Snapshot, error) { return g.store.Snapshot() }

// Changed returns a channel that is closed once the store, an account's health or the config has changed.
func (g *Gateway) Changed() <-chan struct{} { return g.store.Changed.Next() }
