package bot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"roost/config"
	"roost/routing"
	"roost/store"
)

// settleTime lets an editor finish saving before the file is read.
const settleTime = 100 * time.Millisecond

func (g *Gateway) configure(c *config.Config) {
	g.runner.Configure(c)
	g.mcp.Configure(c)
	g.lanes.setLimit(c.Gateway.MaxConcurrent)
	g.settings.Store(&settings{Config: c, router: routing.New(c)})
}

// Reload puts the config file in force, or keeps the running config and says why.
// Turns in progress go on, and only accounts whose connection changed reconnect.
func (g *Gateway) Reload() error {
	g.reloads.Lock()
	defer g.reloads.Unlock()
	defer g.store.Changed.Raise()
	last := *g.settings.Load()
	next, err := config.Load(last.Home)
	if err == nil && g.mode != Idle {
		err = next.Ready()
	}
	if err != nil {
		if last.rejected != err.Error() {
			last.rejected = err.Error()
			g.settings.Store(&last)
			g.log.Error("the changed config is invalid, so the running one stays in force", "error", err)
			err = errors.Join(err, g.store.Update(func(tx *store.Tx) error {
				return g.tellOwners(tx, "The changed config is invalid, so the running one stays in force. `roost check` shows why.")
			}))
		}
		return err
	}
	g.configure(next)
	if g.mode == Serving {
		g.accounts.reconcile(next)
		g.accounts.listen()
		if err := g.store.Update(g.syncJobs); err != nil {
			g.log.Error("could not bring the jobs in line with the config", "error", err)
		}
	}
	if err := g.store.Update(g.teams.ReviewAll); err != nil {
		g.log.Error("could not apply the config to the teams at work", "error", err)
	}
	if err := g.store.Update(wakeAll); err != nil {
		g.log.Error("could not apply the config to the turns that wait", "error", err)
	}
	g.log.Info("reloaded the config")
	if next.Gateway.Listen != last.Gateway.Listen {
		g.log.Warn("gateway.listen changes at the next start")
	}
	return nil
}

// wakeAll has parked turns see whether their agent and their requester are still there.
func wakeAll(tx *store.Tx) (err error) {
	for _, session := range tx.BusySessions() {
		err = errors.Join(err, tx.Wake(session))
	}
	return err
}

// edit changes the config file and puts it in force.
func (g *Gateway) edit(change func(*config.Document) error) error {
	if _, err := config.Edit(g.Config().Home, change); err != nil {
		return err
	}
	return g.Reload()
}

// watchConfig watches folders rather than files, because editors save by renaming.
func (g *Gateway) watchConfig(ctx context.Context) {
	home := g.Config().Home
	files := []string{home.ConfigFile, home.EnvFile()}
	if target, err := filepath.EvalSymlinks(home.ConfigFile); err == nil {
		files = append(files, target)
	}
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		for _, file := range files {
			err = errors.Join(err, watcher.Add(filepath.Dir(file)))
		}
	}
	if err != nil {
		g.log.Warn("cannot watch the config; send SIGHUP to reload it", "error", err)
		return
	}
	var settled <-chan time.Time
	for {
		select {
		case event := <-watcher.Events:
			// A file that has gone is on its way back; it does not mean "no config".
			if _, err := os.Stat(event.Name); err == nil && event.Op != fsnotify.Chmod && slices.Contains(files, event.Name) {
				settled = time.After(settleTime)
			}
		case <-watcher.Errors: // events were lost
			settled = time.After(settleTime)
		case <-settled:
			_ = g.Reload() // it reports its own failure
		case <-ctx.Done():
			return
		}
	}
}
