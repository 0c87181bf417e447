package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/internal/invalid"
)

const (
	defaultExecSeconds = 120
	maxExecSeconds     = 24 * 60 * 60
	// defaultProcesses is half of what the installed service may have.
	defaultProcesses = 2048
	defaultDiskMB    = 10 << 10
)

// Exec is "tools.exec". After loading, an agent's own also has the global keys that it does not state.
type Exec struct {
	TimeoutSeconds int               `yaml:"timeoutSeconds" positive:""`
	Network        bool              `yaml:"network"`
	Env            map[string]Secret `yaml:"env"`
	ReadPaths      []string          `yaml:"readPaths"`
	WritePaths     []string          `yaml:"writePaths"`
	Caps           `yaml:",inline"`
}

// Caps bound what one command may use, together with all that it starts.
type Caps struct {
	// MaxMemoryMB is zero unless the config states it, since its default depends on the machine.
	MaxMemoryMB int `yaml:"maxMemoryMB" positive:""`
	// MaxProcesses counts threads too.
	MaxProcesses int `yaml:"maxProcesses" positive:""`
	MaxDiskMB    int `yaml:"maxDiskMB" positive:""`
}

// or fills in the caps that are not stated.
func (c Caps) or(defaults Caps) Caps {
	return Caps{
		MaxMemoryMB:  cmp.Or(c.MaxMemoryMB, defaults.MaxMemoryMB),
		MaxProcesses: cmp.Or(c.MaxProcesses, defaults.MaxProcesses),
		MaxDiskMB:    cmp.Or(c.MaxDiskMB, defaults.MaxDiskMB),
	}
}

// Timeout is how long a command may run.
func (e Exec) Timeout() time.Duration { return time.Duration(e.TimeoutSeconds) * time.Second }

// Closed lists what commands are kept from. It names the home's parts too, as each may be a symlink to elsewhere.
func (h Home) Closed() []string {
	return []string{
		h.Dir, h.ConfigFile, h.EnvFile(), h.StateDir(), h.StoreFile(),
		h.AgentDir(""), h.WorkspaceDir(""), h.PrivateDir(""), h.SharedDir(""), h.TeamsDir(),
	}
}

// TempDir holds the temporary folders of commands.
func (h Home) TempDir() string { return filepath.Join(h.StateDir(), "tmp") }

// CheckGrant refuses a path that commands must not be given. The answer can change as symlinks do.
func (h Home) CheckGrant(grant string) error {
	if !filepath.IsAbs(grant) {
		return invalid.Errorf("%q is not an absolute path", grant)
	}
	target := realPath(grant)
	for _, closed := range h.Closed() {
		if resolved := realPath(closed); holds(target, resolved) || holds(resolved, target) || holds(grant, closed) {
			return invalid.Errorf("%s would expose Roost's own files in %s: name a folder apart from them", grant, closed)
		}
	}
	return nil
}

// realPath resolves the symlinks in as much of a path as exists.
func realPath(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	parent := filepath.Dir(name)
	if parent == name {
		return name
	}
	return filepath.Join(realPath(parent), filepath.Base(name))
}

// Holds reports whether a path is in a folder, or is that folder, once symlinks are followed.
func Holds(folder, name string) bool { return holds(realPath(folder), realPath(name)) }

func holds(folder, name string) bool {
	inner, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(inner)
}

func (c *Config) resolveExec() {
	global := &c.Tools.Exec
	global.TimeoutSeconds = cmp.Or(global.TimeoutSeconds, defaultExecSeconds)
	global.Caps = global.or(Caps{MaxProcesses: defaultProcesses, MaxDiskMB: defaultDiskMB})
	c.checkExec(*global, func(key string) path { return child("tools.exec", key) })
	for id, agent := range c.Agents.Entries {
		ownKey := func(key string) path { return c.agentKey(id, "tools.exec."+key) }
		own := &agent.Tools.Exec
		own.TimeoutSeconds = cmp.Or(own.TimeoutSeconds, global.TimeoutSeconds)
		own.Caps = own.or(global.Caps)
		if !c.source.has(ownKey("network")) {
			own.Network = global.Network
		}
		if own.Env == nil {
			own.Env = global.Env
		}
		if own.ReadPaths == nil {
			own.ReadPaths = global.ReadPaths
		}
		if own.WritePaths == nil {
			own.WritePaths = global.WritePaths
		}
		c.Agents.Entries[id] = agent
		c.checkExec(*own, func(key string) path {
			if c.source.has(ownKey(key)) {
				return ownKey(key)
			}
			return child("tools.exec", key)
		})
	}
}

func (c *Config) checkExec(e Exec, at func(key string) path) {
	if e.TimeoutSeconds > maxExecSeconds {
		c.source.fault(at("timeoutSeconds"), "must be at most %d", maxExecSeconds)
	}
	for name, value := range e.Env {
		if !isVariableName(name) || strings.ContainsRune(value.Reveal(), 0) {
			c.source.fault(at("env"), "write each variable as NAME: value")
		}
	}
	for key, grants := range map[string][]string{"readPaths": e.ReadPaths, "writePaths": e.WritePaths} {
		for i, grant := range grants {
			// A command could replace such a path with a symlink, and so choose what the next one gets.
			outer := slices.IndexFunc(e.WritePaths, func(w string) bool { return holds(w, grant) && !holds(grant, w) })
			if err := c.Home.CheckGrant(grant); err != nil {
				c.source.fault(at(key).index(i), "%v", err)
			} else if outer >= 0 {
				c.source.fault(at(key).index(i), "is inside %s, all of which is writable: remove one of the two", e.WritePaths[outer])
			}
		}
	}
}
