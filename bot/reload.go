package bot

import (
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

func (g *Gateway) configure(c *config.Config) {
	g.runner.Configure(c)
	g.mcp.Configure(c)
	g.browsers.Configure(c)
	g.lanes.SetLimit(c.Gateway.MaxConcurrent)
}

// Reload puts the config file in force, or keeps the running config and says why.
// Turns in progress go on, and only accounts whose connection changed reconnect.
func (g *Gateway) Reload() error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	loaded := g.loadConfig()
	if loaded.problem != nil {
		g.reject(loaded.problem)
		return invalid.Wrap(loaded.problem)
	}
	return g.putInForce(loaded.config)
}

// putInForce applies a config. The caller holds g.reloading.
func (g *Gateway) putInForce(next *config.Config) error {
	defer g.store.Changed.Raise()
	if err := access.Enrol(g.store, next, warner{g}); err != nil {
		g.log.Error("could not record the changed config's people, so the running config stays in force", "error", err)
		return err
	}
	last := g.Config()
	// The others hear of the config before they can hear of any work that was accepted under it.
	if g.node != nil && next.Digest() != last.Digest() {
		g.applyTo("the nodes", func(tx *store.Tx) error { return tellNodes(tx, next, last) })
	}
	g.configure(next)
	g.current.Set(next)
	if g.activity.Serving() {
		g.Accounts.Configure(next)
		g.listen()
		g.applyTo("the jobs", g.Jobs.Sync)
		g.applyTo("the incidents", g.alerts.CloseObsolete)
	}
	g.applyTo("the teams at work", g.teamService.ReviewAll)
	g.applyTo("the turns that wait", wakeAll)
	g.log.Info("reloaded the config")
	if next.Gateway.Listen != last.Gateway.Listen {
		g.log.Warn("gateway.listen changes at the next start")
	}
	if next.Store != last.Store {
		g.log.Warn("store.url changes at the next start")
	}
	return nil
}

// tellNodes has the other nodes follow a change of the config, unless one of them was the first to see it.
func tellNodes(tx *store.Tx, next, last *config.Config) error {
	if err := tx.Cluster().ChangeConfig(last.Digest(), next.Digest()); err != nil {
		return err
	}
	if err := tx.Runners().Resize(next.Gateway.MaxConcurrent); err != nil {
		return err
	}
	return tx.Claims().AssignBots(enabledAccounts(next))
}

func enabledAccounts(c *config.Config) []channels.Account {
	var enabled []channels.Account
	for _, account := range c.Accounts() {
		if account.Enabled {
			enabled = append(enabled, account.Account)
		}
	}
	return enabled
}

// loadedConfig is what the config's files came to.
type loadedConfig struct {
	files   config.Files
	config  *config.Config
	problem error
	// changing reports that the files changed while they were loaded, so they may have been read in the middle of an edit.
	changing bool
}

// loadConfig lets an idle gateway take a config that could not serve yet, so that commands can complete it.
func (g *Gateway) loadConfig() loadedConfig {
	home := g.Config().Home
	files, err := config.ReadFiles(home)
	if err != nil {
		return loadedConfig{problem: err}
	}
	loaded := loadedConfig{files: files}
	loaded.config, loaded.problem = files.Load(home)
	if loaded.problem == nil && !g.activity.Idle() {
		loaded.problem = loaded.config.Ready()
	}
	later, err := config.ReadFiles(home)
	loaded.changing = err != nil || later != files
	return loaded
}

// reject tells the log and the owners of an invalid config, once for each problem.
func (g *Gateway) reject(problem error) {
	if !g.current.Reject(problem.Error()) {
		return
	}
	defer g.store.Changed.Raise()
	g.log.Error("the changed config is invalid, so the running one stays in force", "error", problem)
	err := g.store.Update(func(tx *store.Tx) error {
		if !tx.Claims().Holds(store.Chores) { // every node sees the file, and one message is enough
			return nil
		}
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
	return g.Editing.EditDocument(change)
}
