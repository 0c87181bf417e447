package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"roost/agents/teams"
	"roost/store"
)

func (a *app) inboxCommand() *cobra.Command {
	return group("inbox", "Send and read a team's mail",
		command("send TEAM MEMBER TEXT", `Write to a member, to "lead" or to "all"`, cobra.MinimumNArgs(3), func(ctx context.Context, args []string) error {
			letter := teams.Letter{TeamRef: teamRef(args), To: store.MemberName(args[1]), Text: strings.Join(args[2:], " ")}
			return perform(ctx, a, (*teams.Operations).SendMail, letter, func(p *page, sent []store.Mail) {
				for _, mail := range sent {
					p.line("Sent to %s.", mail.To)
				}
			})
		}),
		command("peek TEAM [MEMBER]", "Show unread mail, yours or a member's, and leave it unread", cobra.RangeArgs(1, 2), func(ctx context.Context, args []string) error {
			return perform(ctx, a, (*teams.Operations).PeekMail, memberRef(args), renderMail)
		}),
		command("receive TEAM [MEMBER]", "Take unread mail", cobra.RangeArgs(1, 2), func(ctx context.Context, args []string) error {
			return perform(ctx, a, (*teams.Operations).ReceiveMail, teams.MailOrder{MemberRef: memberRef(args)}, renderMail)
		}),
		command("watch TEAM [MEMBER]", "Take mail as it comes, until the team ends", cobra.RangeArgs(1, 2), func(ctx context.Context, args []string) error {
			for next := poll(a, (*teams.Operations).ReceiveMail); ; {
				mail, err := next(ctx, teams.MailOrder{MemberRef: memberRef(args), Wait: true})
				if len(mail) == 0 {
					return unlessInterrupted(ctx, err)
				}
				if err := show(a, mail, renderMail); err != nil {
					return err
				}
			}
		}),
	)
}

func (a *app) teamLogCommand() *cobra.Command {
	var live bool
	cmd := command("logs TEAM", "Show a team's mail and events", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		if !live {
			return perform(ctx, a, (*teams.Operations).TeamLog, teams.LogQuery{TeamRef: teamRef(args)}, renderMail)
		}
		return a.follow(ctx, teamRef(args), func(entries []store.Mail) error { return show(a, entries, renderMail) })
	})
	cmd.Flags().BoolVarP(&live, "follow", "f", false, "go on until the team ends")
	return cmd
}

func mailHeading(m store.Mail) string {
	heading := m.At.Local().Format(time.TimeOnly) + " " + string(cmp.Or(m.From, "roost"))
	if m.To != "" {
		heading += fmt.Sprintf(" → %s (%s)", m.To, m.Kind)
	}
	return heading + ":"
}

func renderMail(p *page, mail []store.Mail) {
	if len(mail) == 0 {
		p.line("There is no mail.")
	}
	for _, m := range mail {
		p.line("%s %s", mailHeading(m), strings.ReplaceAll(m.Text, "\n", "\n    "))
	}
}
