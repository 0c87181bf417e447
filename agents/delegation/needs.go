package delegation

import (
	"context"
	"errors"
	"path/filepath"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// checkNeeds fails a task that its child could not do, before a token is spent on it.
func (s *Service) checkNeeds(ctx context.Context, c *tools.Caller, task store.Item, args spawnArgs) error {
	if len(args.Tools)+len(args.Files) == 0 {
		return nil
	}
	child := tools.NewCaller(c.Config, c.Store, task)
	child.PageSize = c.PageSize
	if err := child.Load(); err != nil {
		return err
	}
	set := s.Runner.Tools().For(ctx, child)
	var problems []error
	for _, name := range args.Tools {
		_, err := set.Find(config.ToolName(name))
		problems = append(problems, err)
	}
	if len(args.Files) > 0 {
		problems = append(problems, canReadFiles(set))
	}
	for _, path := range args.Files {
		problems = append(problems, reachable(child, c, path))
	}
	if err := errors.Join(problems...); err != nil {
		return invalid.Errorf("the task was not started, because %s would lack what it needs:\n%w", task.Agent, err)
	}
	return nil
}

// canReadFiles says why a set has no read tool, unless it can read files with exec.
func canReadFiles(set tools.Set) error {
	if _, err := set.Find("exec"); err == nil {
		return nil
	}
	_, err := set.Find("read")
	return err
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
		return invalid.Errorf("%s is outside its folders: pass it on with the share tool", path)
	}
	file, _, err := located.Open()
	if err != nil {
		return err
	}
	return file.Close()
}
