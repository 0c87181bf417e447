package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/bot/admin/sessions"
	"roost/config"
	"roost/store"
)

func (a *app) sessionsCommand() *cobra.Command {
	var query admin.SessionQuery
	list := command("list", "List conversations", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Sessions.List, query, table("There are no conversations yet.", "SESSION MESSAGES UPDATED STATE", func(s sessions.Info) []any {
			return []any{s.Key, s.Length, s.Updated, s.State}
		}))
	})
	textFlag(list, &query.Agent, "agent", "only this agent's")
	limitFlag(list, &query.Limit)

	transcript := func(whole bool) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			return perform(ctx, a, admin.Sessions.Transcript, admin.SessionRef{Key: store.SessionKey(args[0]), Whole: whole}, renderTranscript)
		}
	}
	return group("sessions", "Inspect conversations", list, a.waitCommand(),
		command("show SESSION", "Show a conversation as the model now sees it", cobra.ExactArgs(1), transcript(false)),
		command("export SESSION", "Print all of a conversation, as Markdown or JSON", cobra.ExactArgs(1), transcript(true)),
		command("delete SESSION", "Erase a conversation", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return perform(ctx, a, admin.Sessions.Delete, admin.SessionRef{Key: store.SessionKey(args[0])}, func(p *page, s sessions.Info) {
				p.line("Deleted %s and its %d messages.", s.Key, s.Length)
			})
		}),
	)
}

func (a *app) waitCommand() *cobra.Command {
	request := admin.WaitRequest{Timeout: config.Duration(10 * time.Minute)}
	cmd := command("wait SESSION", "Wait until a conversation and all its sub-agents have finished", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		request.Key = store.SessionKey(args[0])
		state, err := ask(ctx, a, admin.Sessions.Wait, request)
		if err != nil {
			return err
		}
		if err := show(a, state, func(p *page, s admin.WaitResult) { p.line("%s", s.Answer) }); err != nil || state.Finished {
			return err
		}
		return fmt.Errorf("after %s the session is still %s", request.Timeout, state.State)
	})
	parsedFlag(cmd, &request.Timeout, "timeout", "how long to wait at most (default 10m)")
	return cmd
}

func renderTranscript(p *page, t admin.Transcript) {
	p.line("# %s (%s)", t.Key, t.State)
	if t.Summary != "" && store.Seq(len(t.Messages)) < t.Length {
		p.line("\n## summary\n\n%s", t.Summary)
	}
	for _, message := range t.Messages {
		p.line("\n## %s\n", message.Speaker)
		if message.Text != "" {
			p.line("%s", message.Text)
		}
		for _, call := range message.Calls {
			p.line("- calls %s %s", call.Name, call.Arguments)
		}
	}
}
