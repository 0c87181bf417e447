package delegation

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"roost/agents"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/internal/invalid"
	"roost/store"
)

// filesToSend lists the files that a task needs and its child cannot reach. A private
// file whose full path is in the task's text counts as needed, since models seldom list it again.
func filesToSend(parent, child *tools.Caller, args spawnArgs) ([]store.TaskFile, error) {
	paths := slices.Clone(args.Files)
	for _, name := range workspace.NamesIn(args.Task) {
		if !filepath.IsAbs(name) {
			continue
		}
		file, err := parent.Folders.Locate(name)
		private := file.Folder == parent.Folders.Private || file.Folder == parent.Folders.Results
		if err == nil && private && file.IsRegular() && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	var files []store.TaskFile
	var total int64
	for _, path := range paths {
		file, err := parent.Folders.Locate(path)
		if err != nil {
			return nil, err
		}
		size, err := file.Size()
		if err != nil {
			return nil, err
		}
		if same, err := child.Folders.Locate(path); err == nil && same.Path() == file.Path() {
			continue
		}
		total += size
		files = append(files, store.TaskFile{Folder: file.Folder.Path, Name: file.Name, Given: path})
	}
	if total > agents.MaxTaskBytes {
		return nil, invalid.Errorf("its files are larger than %d MiB: send fewer", agents.MaxTaskBytes>>20)
	}
	return files, nil
}

// Prepare implements agents.Handler. It copies the task's files into the
// private folder that the child's agent has for the requester, and tells the child where they are.
func (s *Service) Prepare(_ context.Context, c *tools.Caller) (agents.Prepared, error) {
	spec := *c.Item.Spec
	if len(spec.Files) == 0 || spec.FilesCopied {
		return agents.Prepared{}, nil
	}
	copies := agents.TaskCopies(c)
	var list strings.Builder
	var taken []string
	for i, file := range spec.Files {
		from := workspace.File{Folder: workspace.Folder{Path: file.Folder}, Name: file.Name}
		name := filepath.Base(from.Path())
		if slices.Contains(taken, name) {
			name = fmt.Sprintf("%d-%s", i+1, name)
		}
		taken = append(taken, name)
		to := workspace.File{Folder: copies.Folder, Name: filepath.Join(copies.Name, name)}
		if err := c.Copy(from, to); err != nil {
			cause := fmt.Sprintf("%s could not be copied: %v", file.Given, err)
			return agents.Prepared{Outcome: store.Failed, Cause: cause}, nil
		}
		c.Item.Text = strings.ReplaceAll(c.Item.Text, from.Path(), to.Path())
		fmt.Fprintf(&list, "\n%s", to.Path())
	}
	c.Item.Text += "\n\n[These came with the task. They are deleted when it ends, so name in your answer any that you change:" + list.String() + "]"
	spec.FilesCopied = true
	c.Item.Spec = &spec
	return agents.Prepared{Changed: true}, nil
}

// removeCopies deletes the files that came with a task, once its end is on disk.
func (s *Service) removeCopies(tx *store.Tx, task store.Item) {
	if len(task.Spec.Files) == 0 {
		return
	}
	tx.AfterCommit(func() {
		// What is left after a failure is still the requester's alone.
		_ = agents.TaskCopies(tools.NewCaller(s.Config(), nil, task)).Remove()
	})
}
