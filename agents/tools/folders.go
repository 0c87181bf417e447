package tools

import (
	"fmt"
	"path/filepath"
	"strings"

	"roost/agents/workspace"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// FoldersOf gives the folders of its agent that an item's requester may use.
func FoldersOf(c *config.Config, item store.Item) workspace.Folders {
	from := item.From
	folders := workspace.For(c.Home, item.Agent, from.Scopes[0])
	folders.InWorkspace = from.WorksInWorkspace() || c.Agents.Entries[item.Agent].WorkIn == config.InWorkspace
	if from.Role >= config.Member {
		return folders
	}

	mayRead := func(material config.Material) bool { return c.MayRead(item.Agent, from.Standing(c), material) }
	folders.Results = folders.Private
	if !guestWrites(rulesFor(c, &item)) {
		folders.Workspace.Access = workspace.ReadOnly
	}
	if !mayRead(config.WorkspaceFiles) {
		folders.Workspace = workspace.Folder{}
	}
	definition := folders.Definition.Path
	if mayRead(config.SkillFiles) {
		folders.Reference = append(folders.Reference, workspace.Folder{Path: filepath.Join(definition, "skills")})
	} else {
		folders.Skills = workspace.Folder{}
	}
	if !mayRead(config.AgentFolder) {
		folders.Definition = workspace.Folder{Path: filepath.Join(definition, workspace.KnowledgeDir)}
	}
	return folders
}

// guestWrites reports that a guest has been granted a tool for changing files.
func guestWrites(r rules) bool {
	files := []config.ToolPattern{GroupFS}
	return r.denial(Tool{Name: "write", Groups: files, Effect: External}) == "" || r.denial(Tool{Name: "edit", Groups: files, Effect: External}) == ""
}

func foldersGuide(c *Caller) string {
	var guide strings.Builder
	folders := c.Folders
	// The private folder of a request to /v1 has a random name, which would keep any provider from caching the prompt.
	stateless := c.Item.From.Stateless()
	switch {
	case c.inWorktree():
		fmt.Fprintf(&guide, "Relative paths are in your git worktree, %s.", folders.Workspace.Path)
	case stateless && folders.Start() == folders.Workspace:
		guide.WriteString("Relative paths are in your workspace, which is shared: everyone who talks to you can read it.")
	case stateless:
		guide.WriteString("Relative paths are in a private folder that is deleted when you answer. " +
			"A file that is not there is looked up in the workspace, which all your users share.")
	case folders.Start() == folders.Workspace:
		fmt.Fprintf(&guide, "Relative paths are in your workspace, which is shared: everyone who talks to you can read it. "+
			"Put anything personal in this conversation's private folder, %s.", folders.Private.Path)
	case folders.Workspace.Path != "":
		fmt.Fprintf(&guide, "Relative paths are in this conversation's private folder, %s. "+
			"A file that is not there is looked up in the workspace, which all your users share.", folders.Private.Path)
	default:
		fmt.Fprintf(&guide, "Relative paths are in this conversation's private folder, %s.", folders.Private.Path)
	}
	if c.MayRead(config.AgentFolder) {
		fmt.Fprintf(&guide, " Your prompts, skills and knowledge are in %s.", folders.Definition.Path)
	} else {
		fmt.Fprintf(&guide, " Your knowledge is in %s.", folders.Definition.Path)
	}
	for _, folder := range folders.Shared {
		fmt.Fprintf(&guide, " You share %s with other agents and their users.", folder.Path)
	}
	return guide.String()
}

// namesakeNote tells the model of the shared file that a private one hides, or is "" if the path has no such namesake.
func namesakeNote(c *Caller, path string) string {
	found := c.Folders.Matches(path)
	if len(found) < 2 {
		return ""
	}
	return fmt.Sprintf("\n[This is the private %s. The workspace has another: %s]", path, found[1].Path())
}

// missingFile says where a file that was not found cannot be looked for, so that the model does not report that nobody has it.
func missingFile(c *Caller, path string) error {
	unseen := "Other people's private files are not visible here"
	if c.Folders.Workspace.Path == "" {
		unseen = "A guest sees neither the workspace nor other people's files"
	}
	return invalid.Errorf("%s: no such file. %s", path, unseen)
}
