// Package workspace confines an agent to its folders.
package workspace

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"
	"roost/store"
)

// KnowledgeDir is the part of an agent's definition that guests can read too.
const KnowledgeDir = "knowledge"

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
// a path means the same to the file tools and to a command. A folder that the turn may not see is zero.
type Folders struct {
	// Workspace is shared by everyone who uses the agent.
	Workspace Folder
	// Private belongs to the person or group that the turn is for.
	Private Folder
	// InWorkspace reports that the turn works in Workspace, and not in Private.
	InWorkspace bool
	// Results takes the tool results that are too large to show at once. It is
	// Private, except for a group's members, whose results the group's guests must not read.
	Results Folder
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
	results := Folder{private, Writable}
	if scope.IsGroup() {
		results = Folder{private + ".members", ReadOnly}
	}
	return Folders{
		Results:    results,
		Workspace:  Folder{workspace, Writable},
		Private:    Folder{private, Writable},
		Definition: Folder{home.AgentDir(agent), Guarded},
		Skills:     Folder{home.SkillsDir(), ReadOnly},
	}
}

// PrivateDir is a scope's folder with an agent.
func PrivateDir(home config.Home, agent config.AgentID, scope store.Scope) string {
	return filepath.Join(home.PrivateDir(agent), "for."+folderName(scope))
}

// folderName has no colon, which would split a list of paths. Within the id of a person or a group a
// colon must not become a dot, or @ana:chat.example.org and @ana.chat:example.org would share a folder.
func folderName(scope store.Scope) string {
	name := url.PathEscape(string(scope))
	if scope.IsGroup() || strings.HasPrefix(name, "user:") {
		return strings.ReplaceAll(strings.Replace(name, ":", ".", 2), ":", "%3A")
	}
	return strings.ReplaceAll(name, ":", ".")
}

// OwnResultsSuffix ends the name of the folder, beside a group's own, for the results that a holder's logins bring there.
func OwnResultsSuffix(holder store.Holder) string { return ".own." + url.PathEscape(string(holder)) }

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

// All lists the folders, each once.
func (f Folders) All() []Folder {
	all := slices.Concat([]Folder{f.Workspace, f.Private, f.Results, f.Definition, f.Skills}, f.Shared, f.Reference)
	return slices.DeleteFunc(slices.Compact(all), func(folder Folder) bool { return folder.Path == "" })
}
