package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/store"
)

func (a *app) traceCommand() *cobra.Command {
	var query admin.TraceQuery
	cmd := command("trace [ID]", "Show why a message was ignored, where it went and what it cost", cobra.MaximumNArgs(1),
		func(ctx context.Context, args []string) (err error) {
			if query.ID, err = parseID(args); err != nil {
				return fmt.Errorf("%w, or find a sender, chat or agent with --match", err)
			}
			traces, err := ask(ctx, a, admin.Runs.Traces, query)
			if err != nil {
				return err
			}
			if len(traces) == 0 && !a.json {
				return perform(ctx, a, admin.Monitor.Status, admin.None{}, func(p *page, s admin.Status) { renderSilence(p, query.Match, s) })
			}
			return show(a, traces, func(p *page, traces []admin.Trace) {
				if query.ID != 0 {
					renderTrace(p, traces[0])
					return
				}
				table("", "ID RECEIVED FROM IN AGENT FATE", func(t admin.Trace) []any {
					r := t.Receipt
					return []any{r.ID, r.At, r.Sender, r.Address, cmp.Or(r.Agent, "-"), fate(t)}
				})(p, traces)
			})
		})
	textFlag(cmd, &query.Match, "match", "only messages whose sender, chat or agent holds this text")
	limitFlag(cmd, &query.Limit)
	return cmd
}

// renderSilence explains a message that left no receipt.
func renderSilence(p *page, match string, s admin.Status) {
	if match == "" {
		p.line("No message has arrived.")
	} else {
		p.line("No message that matches %q has arrived. Match on an id, like telegram:700000001, or on a key of people; display names are not kept.", match)
	}
	p.line("Even a message that is ignored shows here, so this one never reached Roost, or is older than retention.receipts.\n")
	if !s.Running {
		p.line("The gateway is not running: start it with `roost run`.")
		return
	}
	renderAccounts(p, s)
	p.line(`
If the bot is receiving, check that:
  - the message went to that bot, and that no other program uses its token
  - on Telegram, privacy mode is off for groups, and the bot was added after that
  - on Slack, the app is in the channel and has its events and scopes
  - on Discord, the bot may view the channel and has the Message Content Intent
  - on Matrix, the bot has been invited to the room
"roost doctor" checks the tokens, privacy mode, scopes and intents.`)
}

func fate(t admin.Trace) string {
	run := t.Run
	switch {
	case run == nil && t.Receipt.Disposition == store.Queued:
		return "not answered yet"
	case run == nil:
		return fmt.Sprintf("%s: %s", t.Receipt.Disposition, t.Receipt.Reason)
	case run.Outcome == "":
		return "in progress"
	case run.Cause != "":
		return fmt.Sprintf("%s: %s", run.Outcome, run.Cause)
	case run.Delivery.Problem != "":
		return fmt.Sprintf("%s, but not delivered: %s", run.Outcome, run.Delivery.Problem)
	case run.Delivery.At.IsZero():
		return string(run.Outcome)
	default:
		return string(run.Outcome) + " and delivered"
	}
}

func renderTrace(p *page, t admin.Trace) {
	if r := t.Receipt; r != nil {
		p.row("Received:", fmt.Sprintf("%s, from %s in %s", clock(r.At), r.Sender, r.Address))
		if r.Disposition == store.Queued {
			p.row("Routed:", fmt.Sprintf("to %s: %s", r.Agent, r.Reason))
		}
	}
	p.row("Fate:", fate(t))
	if t.Run == nil {
		return
	}
	p.row("Session:", t.Run.Session)
	p.row("Cost:", t.Run.Usage)
	for _, lost := range t.Run.Lost {
		p.row("Of that:", fmt.Sprintf("%s, for a call of %s that was lost in a crash", lost.Usage, lost.Model))
	}
	p.line("")
	table("No model was called.", "AT TOOK STEP TOKENS", func(step store.Step) []any {
		name := cmp.Or(string(step.Model), string(step.Media), "tool "+string(step.Tool))
		if step.Failed {
			name += " (failed)"
		}
		return []any{"+" + roundDuration(step.At.Sub(t.Run.Started)).String(), roundDuration(step.Took), name, step.Tokens}
	})(p, t.Run.Steps)
	if t.Run.Root != 0 {
		p.line("\nPart of request %d.", t.Run.Root)
	}
	if !t.Run.InChat() {
		p.line("\nInput:\n%s\n\nOutput:\n%s", t.Run.Input, t.Run.Output)
	}
	if len(t.Tree) > 0 {
		p.line("")
		renderTimeline(p, *t.Run, t.Tree)
	}
}
