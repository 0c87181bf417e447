package openclaw

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"roost/agents/workspace"
	"roost/config"
)

// fileCopy makes one file in the home: a link, or the content of one or more others.
type fileCopy struct {
	to   string
	from []string
	link string
}

func (c *converter) planFiles() error {
	for _, a := range c.agents {
		if err := c.planWorkspace(a); err != nil {
			return err
		}
	}
	if exists(filepath.Join(c.dir, "agents")) {
		c.omit("agents/*/sessions", "conversations start afresh; notes and memory come over")
	}
	return c.planSkills()
}

// plan adds a copy, unless the home has that file.
func (c *converter) plan(file fileCopy) {
	if _, err := os.Lstat(file.to); !errors.Is(err, fs.ErrNotExist) {
		c.omit(file.to, "the home already has it, and it is kept as it is")
		return
	}
	c.copies = append(c.copies, file)
}

// workspaceOf finds where an agent worked, with links followed.
func (c *converter) workspaceOf(a *agent) string {
	shared := c.root.get("agents.defaults.workspace").text()
	// Where ownership is explicit, no agent but a sole one is first among the others.
	first := len(c.agents) == 1 || a.id == c.out.Agents.Default && c.root.get("agents.ownership").text() != "explicit"
	candidates := []string{"workspace-" + a.formerID}
	own := a.own.get("workspace").text()
	switch {
	case own != "":
		candidates = []string{own}
	case first:
		candidates = []string{cmp.Or(shared, "workspace")}
	case shared != "":
		candidates = slices.Insert(candidates, 0, filepath.Join(shared, a.formerID))
	}
	for _, candidate := range candidates {
		if dir, err := filepath.EvalSymlinks(c.locate(candidate)); err == nil {
			return dir
		}
	}
	c.omit("workspace of "+string(a.id), c.locate(candidates[0])+" was not found, so the agent starts with no prompt files or notes")
	return ""
}

// notesAdvice overrules a prompt that would have the agent keep private notes where all its users can read them.
const notesAdvice = "What MEMORY.md, USER.md and memory/ held is now in your memory tools. Never write notes on a person in the workspace, which all your users share."

// planPrompts joins OpenClaw's four prompt files into Roost's two, and lists what it took.
func (c *converter) planPrompts(a *agent, dir string) (taken []string) {
	keepsNotes := false
	for _, names := range [][]string{{"SOUL.md", "IDENTITY.md"}, {"AGENTS.md", "TOOLS.md"}} {
		file := fileCopy{to: filepath.Join(c.home.AgentDir(a.id), names[0])}
		for _, name := range names {
			source := filepath.Join(dir, name)
			if text, err := config.ReadText(source); err == nil {
				file.from = append(file.from, source)
				keepsNotes = keepsNotes || slices.ContainsFunc(append(noteNames(), "memory/"), func(note string) bool { return strings.Contains(text, note) })
			}
		}
		taken = append(taken, file.from...)
		if len(file.from) > 0 {
			c.plan(file)
		}
	}
	if keepsNotes {
		a.Entry.Prompt = strings.TrimSpace(a.Entry.Prompt + " " + notesAdvice)
	}
	return taken
}

func (c *converter) planWorkspace(a *agent) error {
	dir := c.workspaceOf(a)
	if dir == "" {
		return nil
	}
	// placed are the files and folders that do not go to the new workspace.
	placed := append(c.planPrompts(a, dir), c.dir, c.home.Dir, filepath.Join(dir, "skills"), filepath.Join(dir, ".agents", "skills"))
	for _, other := range c.agents {
		if inner := c.workspaceOf(other); inner != dir && inner != "" {
			placed = append(placed, inner)
		}
	}
	private := workspace.PrivateDir(c.home, a.id, c.NotesScope)
	notes, err := c.planNotes(a, dir, private)
	if err != nil {
		return err
	}
	if config.Holds(dir, c.dir) && config.Holds(c.dir, dir) {
		c.omit("workspace of "+string(a.id), "it is OpenClaw's own folder, which holds secrets, so only prompts, skills and notes are copied")
		return nil
	}
	target := c.home.WorkspaceDir(a.id)
	if a.workspaceAccess() == "none" {
		target = private
		c.omit("workspace of "+string(a.id), "its sandbox hid these files from the agent's users, so they go to the owner's private folder")
	}
	skipped := inodesOf(append(placed, notes...))
	return c.planTree(dir, func(name string, info fs.FileInfo) string {
		base := filepath.Base(name)
		switch {
		case skipped[inodeOf(info)]:
		case base == ".git" && name == base:
			c.omit(filepath.Join(dir, name), "its history holds the private notes")
		case base == ".env" || strings.HasPrefix(base, ".env.") || isNote(base) || strings.HasPrefix(name, ".openclaw/"):
			return filepath.Join(private, name)
		default:
			return filepath.Join(target, name)
		}
		return ""
	})
}

// inode knows a file by what it is, whichever link or name leads to it.
type inode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // macOS has a narrower type
}

func inodesOf(files []string) map[inode]bool {
	known := map[inode]bool{}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			known[inodeOf(info)] = true
		}
	}
	return known
}

// planTree copies a folder's files. place says where each goes, or returns "" to skip a file or a folder.
func (c *converter) planTree(dir string, place func(name string, info fs.FileInfo) string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		source := filepath.Join(dir, name)
		info, err := os.Stat(source)
		if err != nil {
			c.omit(source, "it leads nowhere, or cannot be read")
			return nil //nolint:nilerr // it is reported
		}
		to := place(name, info)
		switch {
		case to == "" && entry.IsDir():
			return fs.SkipDir
		case to == "" || entry.IsDir():
		case entry.Type().IsRegular():
			c.plan(fileCopy{to: to, from: []string{source}})
		default:
			if link, _ := os.Readlink(source); link != "" && !filepath.IsAbs(link) && config.Holds(dir, source) {
				c.plan(fileCopy{to: to, link: link})
			} else {
				c.omit(source, "only files, and relative links that stay inside the folder, are copied")
			}
		}
		return nil
	})
}
