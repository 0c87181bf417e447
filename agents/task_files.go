package agents

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/agents/workspace"
)

// MaxTaskBytes bounds the files that are copied for a task, in each direction.
const MaxTaskBytes = 256 << 20

// TaskCopies is where a child finds the files that came with its task. It is deleted when the task ends.
func TaskCopies(child *tools.Caller) workspace.File {
	return workspace.File{Folder: child.Folders.Private, Name: fmt.Sprint(".task-", child.Item.ID)}
}

// returnFiles gives the parent the files that a child wrote during its task and names in its answer.
// They go to the private folder that the parent's agent has for the requester. It returns a note on each.
func returnFiles(child *tools.Caller, answer string) string {
	asParent := child.Item
	asParent.Agent = child.Item.Spec.Parent.Agent()
	parent := tools.FoldersOf(child.Config, asParent)
	var notes strings.Builder
	room := int64(MaxTaskBytes)
	for _, file := range filesMade(child, answer) {
		name, isCopy := strings.CutPrefix(file.Name, TaskCopies(child).Name+"/")
		if _, err := parent.Locate(file.Path()); err == nil && !isCopy {
			continue
		}
		to := workspace.File{Folder: parent.Private, Name: filepath.Join(fmt.Sprint("task-", child.Item.ID), name)}
		size, err := file.Size()
		if err == nil && size > room {
			err = fmt.Errorf("a task returns at most %d MiB", MaxTaskBytes>>20)
		}
		if err == nil {
			room -= size
			err = child.Copy(file, to)
		}
		if err != nil {
			fmt.Fprintf(&notes, "\n[%s did not come back: %v]", name, err)
			continue
		}
		fmt.Fprintf(&notes, "\n[Your copy of %s is %s]", name, to.Path())
	}
	return notes.String()
}

// filesMade lists the files of a child's own that its answer names, and that have changed since the task was handed out.
func filesMade(child *tools.Caller, answer string) []workspace.File {
	const fileClockLag = 20 * time.Millisecond
	since := child.Item.At.Add(-fileClockLag)
	copies := TaskCopies(child)
	var made []workspace.File
	for _, name := range workspace.NamesIn(answer) {
		file := workspace.File{Folder: copies.Folder, Name: filepath.Join(copies.Name, name)}
		if !file.IsRegular() {
			file, _ = child.Folders.Locate(name) // most words are no path, and then the folder is zero
		}
		if !slices.Contains(child.Folders.Plain(), file.Folder) && file.Folder != child.Folders.Private {
			continue
		}
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() && info.ModTime().After(since) && !slices.Contains(made, file) {
			made = append(made, file)
		}
	}
	return made
}
