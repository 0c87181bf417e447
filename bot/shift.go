package bot

import (
	"context"
	"errors"
	"sync"
	"time"

	"roost/channels"
	"roost/store"
)

// At shutdown, turns and then sends get this long to finish. The rest waits in the store.
const (
	turnGrace = 3 * time.Second
	sendGrace = 2 * time.Second
)

// shift is a stretch of time in which a gateway works by itself. A lone gateway has one. A node has one for each of its terms.
type shift struct {
	// ctx is for the bots, the scheduler and the chores, which stop before the turns do.
	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	scheduling sync.Once

	// These are guarded by Gateway.reloading.
	owns      func(store.Resource) bool
	hasChores bool
}

// beginShift starts the lanes and delivery, and the scheduler if the gateway serves. All stop when ctx ends.
func (g *Gateway) beginShift(ctx context.Context) error {
	s := &shift{owns: func(store.Resource) bool { return false }}
	s.ctx, s.stop = context.WithCancel(ctx)
	g.reloading.Lock()
	g.shift = s
	g.reloading.Unlock()
	g.lanes.Open(ctx)
	g.dispatcher.Open(ctx)
	g.store.Watch(watcher{g.runner, g.lanes, g.dispatcher})
	if g.activity.mode != Serving {
		return nil
	}
	return g.Jobs.Start()
}

// attend takes up the bots and the chores that owns accepts, and the first time also the jobs.
func (g *Gateway) attend(owns func(store.Resource) bool) {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	s := g.shift
	if g.activity.mode != Serving || s.ctx.Err() != nil {
		return
	}
	s.owns = owns
	g.listen()
	s.scheduling.Do(func() { s.background.Go(func() { g.Jobs.Run(s.ctx) }) })
	if owns(store.Chores) && !s.hasChores {
		s.hasChores = true
		s.background.Go(func() { g.applyTo("the incidents", g.alerts.CloseObsolete) })
		s.background.Go(func() { g.housekeeping.Run(s.ctx) })
	}
}

// listen connects the bots that this gateway owns. The caller holds g.reloading.
func (g *Gateway) listen() {
	if s := g.shift; s != nil && s.ctx.Err() == nil {
		g.Accounts.Listen(s.ctx, g.listener, func(account channels.Account) bool { return s.owns(store.BotResource(account)) })
	}
}

// stopListening disconnects the bots, and ends the scheduler and the chores.
func (g *Gateway) stopListening() {
	g.reloading.Lock()
	s := g.shift
	s.stop()
	g.Accounts.StopListening()
	g.reloading.Unlock()
	s.background.Wait()
}

// endShift lets work in progress finish if it can do so soon.
func (g *Gateway) endShift() {
	g.stopListening()
	g.chatEditor.Wait()
	g.lanes.Drain(turnGrace)
	g.dispatcher.Drain(sendGrace)
}

// clearLeftovers clears what was begun for a request whose process has gone.
func (g *Gateway) clearLeftovers() {
	g.Compare.ClearTrials()
	g.Local.ClearCompletions()
}

// takeUpLeftWork sees to what was to follow a commit, if the process that made that commit has gone.
func (g *Gateway) takeUpLeftWork() error {
	return errors.Join(g.logins.Resume(), g.chatEditor.Resume(), g.teamService.KeepLeftFiles())
}
