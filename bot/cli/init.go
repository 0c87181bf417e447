package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"roost/bot"
	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/api"
	"roost/channels"
	"roost/config"
)

func (a *app) initCommand() *cobra.Command {
	return command("init", "Set up a model, bots and the first owner", cobra.NoArgs, func(ctx context.Context, _ []string) error {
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

// wizard asks for what the config lacks. Each answer is saved once it has been checked,
// so an interrupted set-up carries on where it stopped.
type wizard struct {
	*interview
	config *config.Config
}

func (a *app) setUp(ctx context.Context) error {
	c, err := a.loadConfig()
	if err != nil {
		return err
	}
	if err := c.Home.Create(); err != nil {
		return err
	}
	w := &wizard{newInterview(a), c}
	w.say("Setting up Roost in %s.", c.Home.Dir)
	if c.Agents.Entries[c.Agents.IDs()[0]].Model.Primary == "" {
		var answers modelAnswers
		if err := w.untilRight(ctx, func(ctx context.Context) error { return w.chooseModel(ctx, &answers) }); err != nil {
			return err
		}
	}
	for _, platform := range config.Platforms() {
		if !slices.ContainsFunc(w.config.Accounts(), func(a config.Account) bool { return a.Platform == platform }) {
			if err := w.untilRight(ctx, func(ctx context.Context) error { return w.addBot(ctx, platform) }); err != nil {
				return err
			}
		}
	}
	for _, person := range w.config.People {
		if person.Role == config.Owner {
			return nil
		}
	}
	if len(w.config.Accounts()) == 0 {
		return nil
	}
	return a.withGateway(ctx, bot.Serving, func(client *api.Client) error {
		w.say("\nNow send your bot a direct message. It will answer with a pairing code.")
		return w.untilRight(ctx, func(ctx context.Context) error { return w.pairOwner(ctx, client) })
	})
}

// save writes secrets to the .env file, and then a change to the config that refers to them.
func (w *wizard) save(secrets map[string]string, change func(*config.Document) error) error {
	if err := config.SetVariables(w.config.Home, secrets); err != nil {
		return err
	}
	c, err := config.Edit(w.config.Home, change)
	if err == nil {
		w.config = c
	}
	return err
}

func (w *wizard) addBot(ctx context.Context, platform channels.Platform) error {
	w.say("\n%s (Enter to skip)", config.SetUpHint(platform))
	secrets := map[string]string{}
	var tokens [2]config.Secret
	for i, key := range config.TokenKeys(platform) {
		tokens[i] = w.askSecret(ctx, key.Key)
		if tokens[i] == "" {
			return w.err
		}
		secrets[key.Variable] = tokens[i].Reveal()
	}
	identity, err := accounts.NewChannel(config.Connection{
		Account: channels.Account{Platform: platform}, Token: tokens[0], AppToken: tokens[1], APIRoot: w.config.APIRoot(platform),
		Proxy: w.config.Gateway.Proxy,
	}).Identify(ctx)
	if err != nil {
		return err
	}
	w.say("Connected as %s.", identity.Name)
	return w.save(secrets, func(d *config.Document) error {
		if err := d.ListAccounts(w.config); err != nil {
			return err
		}
		return d.AddAccount(platform)
	})
}

func (w *wizard) pairOwner(ctx context.Context, client *api.Client) error {
	approval := admin.PairingApproval{Code: w.ask(ctx, "Code (Enter to do this later)", "")}
	if approval.Code == "" {
		w.say("Later, use: roost pair approve CODE --owner YOUR-NAME")
		return w.err
	}
	err := w.untilRight(ctx, func(ctx context.Context) error {
		name := w.ask(ctx, "Your name in the config", "owner")
		if w.err != nil {
			return w.err
		}
		return approval.Owner.UnmarshalText([]byte(idOf(name)))
	})
	if err != nil {
		return err
	}
	paired, err := api.Call(ctx, client, admin.Pairings.Approve, approval)
	if err == nil {
		w.say("%s is now the owner.", paired.Name)
	}
	return err
}

// idOf spells a name as ids are: "Ana María" is ana-maria.
func idOf(name string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }), "-")
}
