package delegation

import (
	"context"
	"errors"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
)

// checkNeeds fails a task that its child could not do, before a token is spent on it.
func (s *Service) checkNeeds(ctx context.Context, child *tools.Caller, args spawnArgs) error {
	if len(args.Tools)+len(args.Files) == 0 {
		return nil
	}
	set := s.Runner.Tools().For(ctx, child)
	var problems []error
	for _, name := range args.Tools {
		_, err := set.Find(config.ToolName(name))
		problems = append(problems, err)
	}
	if len(args.Files) > 0 {
		problems = append(problems, checkReadsFiles(set))
	}
	if err := errors.Join(problems...); err != nil {
		return invalid.Errorf("the task was not started, because %s would lack what it needs:\n%w", child.Item.Agent, err)
	}
	return nil
}

// checkReadsFiles says why a set has no read tool, unless it can read files with exec.
func checkReadsFiles(set tools.Set) error {
	if _, err := set.Find("exec"); err == nil {
		return nil
	}
	_, err := set.Find("read")
	return err
}
