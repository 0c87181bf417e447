package cli

import (
	"context"
	"fmt"
	"log/slog"

	"roost/bot/api"
)

const openLink = "open this link. It works once, for ten minutes; `roost console` prints another.\n\n  %s\n\n"

const withoutABrowser = `Or run "roost init" in a terminal. Or start again with these set:

  OPENAI_API_KEY       or ROOST_MODEL for another model, like ollama/qwen3
  TELEGRAM_BOT_TOKEN   or SLACK_BOT_TOKEN with SLACK_APP_TOKEN, or DISCORD_BOT_TOKEN,
                       or MATRIX_HOMESERVER with MATRIX_ACCESS_TOKEN
`

// offerSetupLink prints a sentence that ends in a link to the set-up.
func (a *app) offerSetupLink(server *api.Server, opening string) {
	link, err := server.NewSetupLink()
	if err != nil {
		fmt.Fprintf(a.errOut, "\n%s, run `roost console`. No link could be made just now: %s\n", opening, printable(err.Error()))
		return
	}
	fmt.Fprintf(a.errOut, "\n%s, "+openLink, opening, link.URL)
}

// firstRun offers the set-up of a gateway that serves with nothing configured. At a terminal
// it also asks the questions, until they are answered or a browser has taken over.
func (a *app) firstRun(ctx context.Context, server *api.Server, level *slog.LevelVar) {
	a.offerSetupLink(server, "Nothing is set up yet. To do it in a browser")
	if !a.interactive() {
		fmt.Fprint(a.errOut, withoutABrowser)
		return
	}
	fmt.Fprintln(a.errOut, "Or answer here.")
	level.Set(slog.LevelWarn) // the log would run into the questions
	defer level.Set(slog.LevelInfo)

	questions, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-server.Visited():
			stop()
		case <-questions.Done():
		}
	}()
	err := a.setUp(questions)
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(a.errOut)
	case questions.Err() != nil:
		fmt.Fprintln(a.errOut, "\n\nThe set-up goes on in the browser. Leave this running.")
	case err != nil:
		fmt.Fprintf(a.errOut, "\n%s. The gateway runs until Ctrl-C.\n", printable(err.Error()))
	default:
		fmt.Fprintln(a.errOut, "\nDone. The gateway runs until Ctrl-C, and `roost chat` talks to an agent from another terminal.")
	}
}
