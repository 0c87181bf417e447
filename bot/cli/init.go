package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/admin"
	"roost/bot/api"
	"roost/bot/setup"
	"roost/config"
)

func (a *app) initCommand() *cobra.Command {
	return command("init", "Set up a model, bots, the first owner and a recipe", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		if err := a.setUp(ctx); err != nil {
			return err
		}
		if a.json {
			return perform(ctx, a, admin.Monitor.Status, admin.None{}, renderStatus)
		}
		fmt.Fprintln(a.errOut, "\nDone. `roost` runs the gateway, and `roost chat` talks to an agent here.")
		return nil
	})
}

// wizard asks for what the config lacks. The operations of package setup check and save
// each answer, so an interrupted set-up carries on where it stopped.
type wizard struct {
	*interview
	progress setup.Progress
	choices  setup.Choices
}

func (a *app) setUp(ctx context.Context) error {
	home, err := a.home()
	if err != nil {
		return err
	}
	w := &wizard{interview: newInterview(a)}
	w.say("Setting up Roost in %s.", home.Dir)
	for _, step := range []func(context.Context) error{w.modelStep, w.botsStep, w.ownerStep, w.recipeStep} {
		if err := w.catchUp(ctx); err != nil {
			return err
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *wizard) catchUp(ctx context.Context) (err error) {
	if w.progress, err = ask(ctx, w.app, (*setup.Service).Progress, admin.None{}); err != nil {
		return err
	}
	w.choices, err = ask(ctx, w.app, (*setup.Service).Choices, admin.None{})
	return err
}

func (w *wizard) botsStep(ctx context.Context) error {
	for _, guide := range w.choices.Platforms {
		if slices.ContainsFunc(w.progress.Bots, func(b setup.BotState) bool { return b.Platform == guide.Platform }) {
			continue
		}
		w.say("\n%s (Enter to skip)", guide.Title)
		for i, step := range guide.Steps {
			w.say("  %d. %s", i+1, spell(step))
		}
		if err := w.untilRight(ctx, func(ctx context.Context) error { return w.addBot(ctx, guide) }); err != nil {
			return err
		}
	}
	return nil
}

// spell leaves out an address that would fill the screen. The text of such a step says what it holds.
func spell(step config.Instruction) string {
	const longest = 200
	if step.Link == nil || len(step.Link.URL) > longest {
		return step.Text
	}
	return step.Text + " " + step.Link.URL
}

func (w *wizard) askField(ctx context.Context, field config.BotField) string {
	switch {
	case field.Public:
		return w.ask(ctx, field.Label+", like "+field.Example, "")
	case field.Optional:
		return w.askSecret(ctx, field.Label+" (Enter for none)")
	default:
		return w.askSecret(ctx, field.Label)
	}
}

func (w *wizard) addBot(ctx context.Context, guide config.Guide) error {
	entered := setup.NewBot{Platform: guide.Platform}
	for _, field := range guide.Fields {
		value := w.askField(ctx, field)
		if value == "" && !field.Optional || w.err != nil {
			return w.err
		}
		entered.Values = append(entered.Values, value)
	}
	added, err := ask(ctx, w.app, (*setup.Service).AddBot, entered)
	if err != nil {
		return err
	}
	w.say("Connected as %s.", added.Name)
	for _, flaw := range added.Flaws {
		w.say("But %s: %s.", flaw.Problem, flaw.Fix)
	}
	return nil
}

func (w *wizard) ownerStep(ctx context.Context) error {
	if w.progress.Owner != "" || len(w.progress.Bots) == 0 {
		return nil
	}
	return w.withGateway(ctx, bot.Serving, func(client *api.Client) error {
		w.say("\nNow send your bot a direct message. It will answer with a pairing code.")
		for _, state := range w.progress.Bots {
			if checked, err := api.Call(ctx, client, (*setup.Service).CheckBot, state.Account); err == nil {
				w.say("  %s", spell(checked.Way))
			} else {
				w.say("  %s: %v", state.Account, err)
			}
		}
		return w.untilRight(ctx, func(ctx context.Context) error { return w.pairOwner(ctx, client) })
	})
}

func (w *wizard) pairOwner(ctx context.Context, client *api.Client) error {
	claim := setup.Claim{Code: w.ask(ctx, "Code (Enter to do this later)", "")}
	if claim.Code == "" {
		w.say("Later, use: roost pair approve CODE --owner YOUR-NAME")
		return w.err
	}
	err := w.untilRight(ctx, func(ctx context.Context) error {
		claim.Name = w.ask(ctx, "Your name in the config", "owner")
		return setup.CheckName(claim.Name)
	})
	if err != nil {
		return err
	}
	paired, err := api.Call(ctx, client, (*setup.Service).BecomeOwner, claim)
	if err == nil {
		w.say("%s is now the owner.", paired.Name)
	}
	return err
}
