package bot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// debounce lets an editor finish saving before the file is read.
const debounce = 100 * time.Millisecond

func (g *Gateway) configure(c *config.Config) {
	g.runner.Configure(c)
	g.mcp.Configure(c)
	g.lanes.SetLimit(c.Gateway.MaxConcurrent)
}

// Reload puts the config file in force, or keeps the running config and says why.
// Turns in progress go on, and only accounts whose connection changed reconnect.
func (g *Gateway) Reload() error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	defer g.store.Changed.Raise()
	last := g.Config()
	next, err := g.loadConfig()
	if err != nil {
		g.reject(err)
		return invalid.Wrap(err)
	}
	g.configure(next)
	g.current.Set(next)
	if g.activity.Serving() {
		g.Accounts.Configure(next)
		g.Accounts.Listen(g.listener)
		g.applyTo("the jobs", g.Jobs.Sync)
	}
	g.applyTo("the teams at work", g.teamService.ReviewAll)
	g.applyTo("the turns that wait", wakeAll)
	g.log.Info("reloaded the config")
	if next.Gateway.Listen != last.Gateway.Listen {
		g.log.Warn("gateway.listen changes at the next start")
	}
	return nil
}

// loadConfig lets an idle gateway take a config that could not serve yet, so that commands can complete it.
func (g *Gateway) loadConfig() (*config.Config, error) {
	c, err := config.Load(g.Config().Home)
	if err != nil || g.activity.Idle() {
		return c, err
	}
	return c, c.Ready()
}

// reject tells the log and the owners of an invalid config, once for each problem.
func (g *Gateway) reject(problem error) {
	if !g.current.Reject(problem.Error()) {
		return
	}
	g.log.Error("the changed config is invalid, so the running one stays in force", "error", problem)
	err := g.store.Update(func(tx *store.Tx) error {
		return g.alerts.TellOwners(tx, "The changed config is invalid, so the running one stays in force. `roost check` shows why.")
	})
	if err != nil {
		g.log.Error("could not alert the owners", "error", err)
	}
}

func (g *Gateway) applyTo(what string, apply func(*store.Tx) error) {
	if err := g.store.Update(apply); err != nil {
		g.log.Error("could not apply the config to "+what, "error", err)
	}
}

// wakeAll has parked turns see whether their agent and their requester are still there.
func wakeAll(tx *store.Tx) error {
	for _, session := range tx.BusySessions() {
		if err := tx.Wake(session); err != nil {
			return err
		}
	}
	return nil
}

// editConfig is the gateway's admin.ConfigEditor.
func (g *Gateway) editConfig(change func(d *config.Document, file *config.Config) error) error {
	home := g.Config().Home
	_, err := config.Edit(home, func(d *config.Document) error {
		file, err := d.Load(home)
		if err != nil {
			return err
		}
		return change(d, file)
	})
	if err != nil {
		return err
	}
	if err := g.Reload(); err != nil {
		return fmt.Errorf("the config file was changed, but is not in force: %w", err)
	}
	return nil
}

// watchConfig reloads whenever the config file or .env has changed, until ctx ends.
func (g *Gateway) watchConfig(ctx context.Context) {
	home := g.Config().Home
	files := []string{home.ConfigFile, home.EnvFile()}
	if target, err := filepath.EvalSymlinks(home.ConfigFile); err == nil {
		files = append(files, target)
	}
	watcher, err := watchFolders(files)
	if err != nil {
		g.log.Warn("cannot watch the config; send SIGHUP to reload it", "error", err)
		return
	}
	defer watcher.Close()
	var due <-chan time.Time
	for {
		select {
		case event := <-watcher.Events:
			// A file that has gone is on its way back; it does not mean "no config".
			_, err := os.Stat(event.Name)
			if err == nil && event.Op != fsnotify.Chmod && slices.Contains(files, event.Name) {
				due = time.After(debounce)
			}
		case <-watcher.Errors: // events were lost
			due = time.After(debounce)
		case <-due:
			_ = g.Reload() // it reports its own failure
		case <-ctx.Done():
			return
		}
	}
}

// watchFolders watches the files' folders rather than the files, because editors save by renaming.
func watchFolders(files []string) (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := watcher.Add(filepath.Dir(file)); err != nil {
			return nil, errors.Join(err, watcher.Close())
		}
	}
	return watcher, nil
}
