// Package cli is the roost command.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"roost/config"
)

// app is one invocation.
type app struct {
	in          *os.File
	out, errOut io.Writer

	configFile string
	json       bool
	verbose    bool
}

// Main runs the command line and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	if err := a.root(os.Args[1:]).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(a.errOut, "roost:", printable(err.Error()))
		return 1
	}
	return 0
}

// root is the command that args are given to.
func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:          "roost",
		Short:        "Roost connects Slack, Telegram, Discord and Matrix bots to resident AI agents.",
		Long:         "Roost connects Slack, Telegram, Discord and Matrix bots to resident AI agents.\nWith no command it runs the gateway.",
		Version:      version(),
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.run(cmd.Context(), "") },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFile, "config", "", "config file (default $ROOST_HOME/roost.yaml)")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "log more")
	root.SetFlagErrorFunc(suggestFlag)
	if len(args) > 0 && args[0] == "run" { // the other commands would only slow the gateway's start, and stay in its memory
		root.AddCommand(a.runCommand())
	} else {
		a.addCommands(root)
	}
	return root
}

func (a *app) addCommands(root *cobra.Command) {
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	section("Getting started", a.runCommand(), a.initCommand(), a.demoCommand(), a.chatCommand(), a.consoleCommand())
	section("People and agents", a.pairCommand(), a.agentsCommand(), a.bindCommand(), a.modelsCommand(), a.mcpCommand(), a.skillsCommand(),
		a.knowledgeCommand(), a.configCommand(),
		a.approvalsCommand(), a.verdictCommand(true), a.verdictCommand(false), a.grantsCommand(), a.sessionsCommand(), a.memoryCommand())
	section("Jobs and teams", a.cronCommand(), a.teamCommand(), a.taskCommand(), a.boardCommand(), a.inboxCommand(), a.shareCommand(), a.compareCommand())
	section("Finding out", a.statusCommand(), a.checkCommand(), a.doctorCommand(), a.routeCommand(), a.traceCommand(), a.usageCommand(), a.asideCommand())
	section("Data and installation", a.backupCommand(), a.restoreCommand(), a.salvageCommand(), a.storeCommand(),
		a.importCommand(), a.eraseCommand(), a.serviceCommand())
	root.AddCommand(a.versionCommand())
	a.completeAgents(root)
}

func (a *app) home() (config.Home, error) { return config.FindHome(a.configFile) }

func (a *app) loadConfig() (*config.Config, error) {
	home, err := a.home()
	if err != nil {
		return nil, err
	}
	return config.Load(home)
}

func (a *app) logger(level slog.Leveler) *slog.Logger {
	if a.verbose {
		level = slog.LevelDebug
	}
	options := &slog.HandlerOptions{Level: level}
	log := slog.New(slog.NewTextHandler(a.errOut, options))
	if a.json {
		log = slog.New(slog.NewJSONHandler(a.errOut, options))
	}
	slog.SetDefault(log) // for the libraries
	return log
}

// watched reports that messages go to a terminal.
func (a *app) watched() bool {
	file, isFile := a.errOut.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (a *app) interactive() bool { return term.IsTerminal(int(a.in.Fd())) }
