package cli

import (
	"context"

	"roost/agents/teams"
	"roost/store"
)

// follow reports a team's log, and then each addition, until the team ends or ctx does.
func (a *app) follow(ctx context.Context, team teams.TeamRef, report func([]store.Mail) error) error {
	next := poll(a, (*teams.Operations).TeamLog)
	query := teams.LogQuery{TeamRef: team, Wait: true}
	for {
		entries, err := next(ctx, query)
		if len(entries) == 0 {
			return unlessInterrupted(ctx, err)
		}
		if err := report(entries); err != nil {
			return err
		}
		query.After = entries[len(entries)-1].ID
	}
}

// unlessInterrupted drops the error of a command that is usually ended with Ctrl-C.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the interruption is what failed it
	}
	return err
}
