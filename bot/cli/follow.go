package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"roost/bot"
	"roost/bot/api"
	"roost/store"
)

// patient is ask for an operation that waits. With no gateway to wait in, it looks again and
// again, and lets go of the store in between, so that one can start.
func patient[In, Out any](a *app, op api.Operation[In, Out]) func(context.Context, In) (Out, error) {
	const rest = 500 * time.Millisecond
	explain := sync.OnceFunc(func() {
		fmt.Fprintln(a.errOut, "No gateway is running, so no member works until `roost run` starts one. Waiting.")
	})
	return func(ctx context.Context, in In) (Out, error) {
		for {
			out, err := ask(ctx, a, op, in)
			if !errors.Is(err, bot.ErrWouldWait) {
				return out, err
			}
			explain()
			select {
			case <-time.After(rest):
			case <-ctx.Done():
				return out, ctx.Err()
			}
		}
	}
}

// follow reports a team's log, and then each addition, until the team ends or ctx does.
func (a *app) follow(ctx context.Context, team bot.TeamRef, report func([]store.Mail) error) error {
	next := patient(a, api.TeamLog)
	for query := (bot.LogQuery{TeamRef: team, Wait: true}); ; {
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

// unlessInterrupted is for commands that Ctrl-C is the usual end of.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the interruption is what failed it
	}
	return err
}
