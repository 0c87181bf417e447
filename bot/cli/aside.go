package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/bot/api"
)

func (a *app) asideCommand() *cobra.Command {
	var query admin.DeadLetterQuery
	list := command("list", "List it, newest first; --json has the whole text", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.DeadLetters.List, query, table("Nothing has been set aside.", "ID KIND FROM CHAT PROBLEM TEXT", func(x admin.DeadLetter) []any {
			chat := "-"
			if x.Chat.Platform != "" {
				chat = x.Chat.String()
			}
			return []any{x.ID, x.Kind, x.At, chat, x.Problem, headline(x.Text)}
		}))
	})
	limitFlag(list, &query.Limit)

	change := func(verb, short, done string, op api.Method[admin.DeadLetters, admin.DeadLetterRef, []admin.DeadLetter]) *cobra.Command {
		var ref admin.DeadLetterRef
		cmd := command(verb+" ID|--all", short, cobra.MaximumNArgs(1), func(ctx context.Context, args []string) (err error) {
			if ref.All == (len(args) == 1) {
				return errors.New("give either an id from `roost aside list`, or --all")
			}
			if ref.ID, err = parseID(args); err != nil {
				return err
			}
			return perform(ctx, a, op, ref, func(p *page, changed []admin.DeadLetter) {
				for _, x := range changed {
					p.line("%s %s %d.", done, x.Kind, x.ID)
				}
				if len(changed) == 0 {
					p.line("There is nothing to %s.", verb)
				}
			})
		})
		cmd.Flags().BoolVar(&ref.All, "all", false, verb+" everything")
		return cmd
	}
	return group("aside", "Deal with messages that were never answered and replies that never arrived", list,
		change("retry", "Queue it again", "Queued", admin.DeadLetters.Retry), change("drop", "Forget it", "Dropped", admin.DeadLetters.Drop))
}
