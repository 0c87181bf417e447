package config

import (
	"fmt"
	"os"
	"path/filepath"

	"roost/internal/invalid"
)

const configName = "roost.yaml"

// Home is the folder that holds all of a gateway's files.
type Home struct {
	Dir        string
	ConfigFile string
}

// FindHome locates $ROOST_HOME, or ~/.roost. A configFile other than "" replaces the one inside.
func FindHome(configFile string) (Home, error) {
	dir := os.Getenv("ROOST_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return Home{}, fmt.Errorf("set ROOST_HOME: %w", err)
		}
		dir = filepath.Join(user, ".roost")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Home{}, err
	}
	home := HomeAt(dir)
	if configFile != "" {
		home.ConfigFile, err = filepath.Abs(configFile)
	}
	return home, err
}

// HomeAt is the home in an absolute dir.
func HomeAt(dir string) Home { return Home{Dir: dir, ConfigFile: filepath.Join(dir, configName)} }

// Create makes the home if need be, and closes it to other users either way.
func (h Home) Create() error {
	if _, err := os.Lstat(h.RestoreMarker()); err == nil {
		return invalid.Errorf("a restore into %s has not finished: run roost restore --force again", h.Dir)
	}
	if err := os.MkdirAll(h.StateDir(), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(h.Dir)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o077 == 0 {
		return nil
	}
	if err := os.Chmod(h.Dir, 0o700); err != nil {
		return fmt.Errorf("the home is open to other users: %w", err)
	}
	return nil
}

// EnvFile holds variables, usually secrets, for the config file.
func (h Home) EnvFile() string { return filepath.Join(h.Dir, ".env") }

// StateDir holds what only the gateway reads and writes.
func (h Home) StateDir() string { return filepath.Join(h.Dir, "state") }

// OutboxDir holds the copies of files that wait for delivery.
func (h Home) OutboxDir() string { return filepath.Join(h.StateDir(), "outbox") }

// LockFile is one of the empty files by which processes take turns.
func (h Home) LockFile(name string) string { return filepath.Join(h.StateDir(), "locks", name) }

// StoreFile is the database.
func (h Home) StoreFile() string { return filepath.Join(h.StateDir(), "roost.db") }

// ClusterFile exists while the store is in PostgreSQL. It says which database the home belongs to.
func (h Home) ClusterFile() string { return filepath.Join(h.StateDir(), "cluster") }

// NodesDir has a file for each process that runs turns from a store in PostgreSQL.
func (h Home) NodesDir() string { return filepath.Join(h.StateDir(), "nodes") }

// RestoreMarker exists while a restore swaps the home's files.
func (h Home) RestoreMarker() string { return filepath.Join(h.Dir, ".restoring") }

// AgentDir defines an agent: its prompts, skills and knowledge.
func (h Home) AgentDir(id AgentID) string { return filepath.Join(h.Dir, "agents", string(id)) }

// WorkspaceDir is where an agent works, for all of its users.
func (h Home) WorkspaceDir(id AgentID) string { return filepath.Join(h.Dir, "workspaces", string(id)) }

// PrivateDir holds one folder for each person and group that uses the agent.
func (h Home) PrivateDir(id AgentID) string { return filepath.Join(h.Dir, "private", string(id)) }

// NamedConfig reports that the config file is not the usual one.
func (h Home) NamedConfig() bool { return h != HomeAt(h.Dir) }

// SkillsDir holds the skills that all agents share.
func (h Home) SkillsDir() string { return filepath.Join(h.Dir, "skills") }

// SharedDir holds the folders that an agent has set apart for sharing.
func (h Home) SharedDir(id AgentID) string { return filepath.Join(h.Dir, "shared", string(id)) }

// TrialDir holds the files of one run of `roost compare`, while it lasts.
func (h Home) TrialDir(name string) string { return filepath.Join(h.Dir, "trials", name) }
