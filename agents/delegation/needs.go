package delegation

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// checkNeeds fails a task that its child could not do, before a token is spent on it.
func (s *Service) checkNeeds(ctx context.Context, c *tools.Caller, task store.Item, args spawnArgs) error {
	if len(args.Tools)+len(args.Files) == 0 {
		return nil
	}
	child := tools.NewCaller(c.Config, c.Store, task)
	child.PageSize = c.PageSize
	problems := child.Load()
	set := s.Runner.Tools().For(ctx, child)
	for _, name := range args.Tools {
		_, err := set.Find(config.ToolName(name))
		problems = errors.Join(problems, err)
	}
	if _, unreadable := set.Find("read"); unreadable != nil && len(args.Files) > 0 {
		if _, unrunnable := set.Find("exec"); unrunnable != nil {
			problems = errors.Join(problems, unreadable)
		}
	}
	for _, path := range args.Files {
		problems = errors.Join(problems, reachable(child, c, path))
	}
	if problems != nil {
		return fmt.Errorf("the task was not started, because %s would lack what it needs:\n%w", task.Agent, problems)
	}
	return nil
}

// reachable checks that a child can open the file that its parent means by a path.
func reachable(child, parent *tools.Caller, path string) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(parent.Folders.Workspace.Path, path)
	}
	// The parent must not learn by asking what exists in the child's own folders.
	if _, err := parent.Folders.Locate(path); err != nil {
		return err
	}
	located, err := child.Folders.Locate(path)
	if err != nil {
		return fmt.Errorf("%s is outside its folders: pass it on with the share tool", path)
	}
	file, _, err := located.Open()
	if err != nil {
		return err
	}
	return file.Close()
}
