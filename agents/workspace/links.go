package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Variable gives a command the workspace's path.
const Variable = "WORKSPACE"

// Links let one command, which starts in the private folder, use the workspace's files by their
// plain names, as the file tools do. Folders get no link, because a new file in one would be shared unasked.
type Links struct {
	private Folder
	linked  []File
	// parents are the folders that were made to hold links.
	parents []string
	// folders are those that the command names, and that only the workspace has.
	folders []string
}

// Link makes a link in the private folder for each of the workspace's files that a command names.
func (f Folders) Link(command string) (*Links, error) {
	links := &Links{private: f.Private}
	if len(f.Plain()) == 1 {
		return links, nil
	}
	root, err := f.Private.Open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range NamesIn(command) {
		found := f.Matches(name)
		if len(found) == 0 && f.leadsToWorkspace(root, name) {
			// A crash left this link, and its file has since gone. A new file of that name must not be shared through it.
			if err := root.Remove(name); err != nil {
				return nil, err
			}
		}
		if len(found) == 0 || found[0].Folder != f.Workspace || found[0].Name == "." {
			continue
		}
		file := found[0]
		if info, err := file.Stat(); err != nil || info.IsDir() {
			links.folders = append(links.folders, file.Name)
			continue
		}
		links.noteMissingParents(root, file.Name)
		// These fail if something of the conversation's own is in the way, which then keeps its name.
		_ = root.MkdirAll(filepath.Dir(file.Name), 0o700)
		_ = root.Symlink(file.Path(), file.Name)
		if f.leadsToWorkspace(root, file.Name) {
			links.linked = append(links.linked, file)
		}
	}
	return links, nil
}

func (f Folders) leadsToWorkspace(private *os.Root, name string) bool {
	target, err := private.Readlink(name)
	return err == nil && target == filepath.Join(f.Workspace.Path, name)
}

func (l *Links) noteMissingParents(private *os.Root, name string) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if _, err := private.Lstat(dir); err != nil {
			l.parents = append(l.parents, dir)
		}
	}
}

// Remove takes the links away. It returns what the model must know about the command's use of them, if anything.
func (l *Links) Remove(failed bool) (string, error) {
	var notes strings.Builder
	if failed {
		for _, name := range l.folders {
			fmt.Fprintf(&notes, "[%s is a folder of the shared workspace: a command reaches it as $%s/%[1]s]\n", name, Variable)
		}
	}
	if len(l.linked) == 0 {
		return notes.String(), nil
	}
	root, err := l.private.Open()
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, file := range l.linked {
		if target, _ := root.Readlink(file.Name); target != file.Path() {
			fmt.Fprintf(&notes, "[%s was replaced or removed only in the private folder. The shared file is $%s/%[1]s]\n", file.Name, Variable)
			continue
		}
		if err := root.Remove(file.Name); err != nil {
			return "", err
		}
	}
	slices.Sort(l.parents)
	for _, dir := range slices.Backward(l.parents) {
		_ = root.Remove(dir + "/") // fails, as it should, if the command has put something there
	}
	return notes.String(), nil
}
