package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/bot/doctor"
	"roost/config"
)

func (a *app) modelsCommand() *cobra.Command {
	list := command("list", "List the models in the config", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, (*doctor.Service).Models, admin.None{}, table("No model is configured.", "MODEL WINDOW PRICE AGENTS", func(m doctor.ModelInfo) []any {
			return []any{m.Model, m.ContextWindow, priceOf(m), joined(m.Agents)}
		}))
	})
	test := command("test [MODEL|PROFILE]", "Prove that models answer and can call a tool", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		reports, err := ask(ctx, a, (*doctor.Service).TestModels, doctor.ModelTrial{Model: config.ModelRef(cmp.Or(args...))})
		if err != nil {
			return err
		}
		err = show(a, reports, table("", "MODEL TOOK RESULT", func(r doctor.ModelReport) []any {
			result := "runs"
			if r.CallsTools {
				result = "answers and calls tools"
			}
			return []any{r.Model, roundDuration(r.Took), cmp.Or(r.Problem, result)}
		}))
		if slices.ContainsFunc(reports, func(r doctor.ModelReport) bool { return r.Problem != "" }) {
			return errors.Join(err, errors.New("not every model passed"))
		}
		return err
	})
	return group("models", "Inspect and try models", list, test)
}

// priceOf gives the dollars for a million tokens of input and of output.
func priceOf(m doctor.ModelInfo) string {
	switch {
	case !m.Priced:
		return "unknown"
	case m.Cost == nil:
		return "as reported"
	case m.Cost.Input == 0 && m.Cost.Output == 0:
		return "free"
	default:
		return fmt.Sprintf("$%g in, $%g out", m.Cost.Input, m.Cost.Output)
	}
}
