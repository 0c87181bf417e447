package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/bot/doctor"
	"roost/config"
)

func (a *app) checkCommand() *cobra.Command {
	type verdict struct {
		OK       bool            `json:"ok"`
		Agents   int             `json:"agents"`
		Accounts int             `json:"accounts"`
		Bindings int             `json:"bindings"`
		Warnings config.Problems `json:"warnings"`
	}
	return command("check", "Check the config, without any network", cobra.NoArgs, func(context.Context, []string) error {
		c, err := a.loadConfig()
		if err != nil {
			return err
		}
		if c.Blank() {
			return fmt.Errorf(nothingToRun, c.Home.ConfigFile)
		}
		if err := c.Ready(); err != nil {
			return err
		}
		return show(a, verdict{true, len(c.Agents.Entries), len(c.Accounts()), len(c.Bindings), doctor.Warnings(c)}, func(p *page, v verdict) {
			for _, warning := range v.Warnings {
				p.line("warning: %s", warning)
			}
			p.line("The config is valid. Agents: %d, accounts: %d, bindings: %d.", v.Agents, v.Accounts, v.Bindings)
		})
	})
}
