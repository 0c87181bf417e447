// Package workspace confines an agent to its folders.
package workspace

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Access is what an agent may do in a folder.
type Access int

// Guarded folders can be read freely, and written only with an owner's approval.
const (
	ReadOnly Access = iota
	Guarded
	Writable
)

// Folder is a directory that tools may reach. It is created when first needed.
type Folder struct {
	Path   string
	Access Access
}

// Open returns the folder as a root, which neither ".." nor a symlink can leave.
func (f Folder) Open() (*os.Root, error) {
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(f.Path)
}

// Folders is all of the file system that one turn can see, by real paths, so that
// a path means the same to the file tools and to a command.
type Folders struct {
	// Workspace is shared by everyone who uses the agent. Relative paths start here.
	Workspace Folder
	// Private belongs to the person or group that the turn is for.
	Private Folder
	// Definition holds the agent's prompts, skills and knowledge.
	Definition Folder
	Skills     Folder
	// Shared are the folders that it has in common with other agents.
	Shared []Folder
	// Reference are more that it may read, and is not told of one by one.
	Reference []Folder
}

// For gives an agent's folders when it works in a scope.
func For(home config.Home, agent config.AgentID, scope store.Scope) Folders {
	workspace := home.WorkspaceDir(agent)
	private := PrivateDir(home, agent, scope)
	if trial, ok := scope.Trial(); ok {
		// All agents in a trial work in one scratch folder, and leave their own as they were.
		workspace = filepath.Join(home.TrialDir(trial), "workspace")
		private = filepath.Join(home.TrialDir(trial), "private", string(agent))
	}
	return Folders{
		Workspace:  Folder{workspace, Writable},
		Private:    Folder{private, Writable},
		Definition: Folder{home.AgentDir(agent), Guarded},
		Skills:     Folder{home.SkillsDir(), ReadOnly},
	}
}

// PrivateDir is a scope's folder with an agent.
func PrivateDir(home config.Home, agent config.AgentID, scope store.Scope) string {
	return filepath.Join(home.PrivateDir(agent), "for."+url.PathEscape(strings.ReplaceAll(string(scope), ":", ".")))
}

// SharedFolder is a share as its holder sees it. It lies outside every workspace,
// where its owner cannot swap it for a link to somewhere else.
func SharedFolder(home config.Home, share store.Share) Folder {
	folder := Folder{filepath.Join(home.SharedDir(share.Owner), share.Name), ReadOnly}
	if share.Writable {
		folder.Access = Writable
	}
	return folder
}

// TeamDir holds all that a team has on disk.
func TeamDir(home config.Home, team store.TeamName) string {
	return filepath.Join(home.TeamsDir(), string(team))
}

// TeamFolder is the folder that a team's members share.
func TeamFolder(home config.Home, team store.TeamName) Folder {
	return Folder{filepath.Join(TeamDir(home, team), "shared"), Writable}
}

// TeamCodeDir holds a coding team's worktrees.
func TeamCodeDir(home config.Home, team store.TeamName) string {
	return filepath.Join(TeamDir(home, team), "code")
}

// All lists the folders.
func (f Folders) All() []Folder {
	return slices.Concat([]Folder{f.Workspace, f.Private, f.Definition, f.Skills}, f.Shared, f.Reference)
}

// Locate finds the folder that holds a path, and the path's name within it.
func (f Folders) Locate(path string) (File, error) {
	absolute := path
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(f.Workspace.Path, path)
	}
	for _, folder := range f.All() {
		if name, err := filepath.Rel(folder.Path, absolute); err == nil && filepath.IsLocal(name) {
			return File{folder, name}, nil
		}
	}
	return File{}, invalid.Errorf("%s is outside your folders", path)
}
