// Package cli is the roost command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/api"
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
	if err := a.root().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(a.errOut, "roost:", printable(err.Error()))
		return 1
	}
	return 0
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:          "roost",
		Short:        "Roost connects Slack, Telegram and Discord bots to resident AI agents.",
		Long:         "Roost connects Slack, Telegram and Discord bots to resident AI agents.\nWith no command it runs the gateway.",
		Version:      version(),
		SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.run(cmd.Context()) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFile, "config", "", "config file (default $ROOST_HOME/roost.yaml)")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "log more")
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	section("Getting started", a.runCommand(), a.initCommand(), a.demoCommand(), a.chatCommand(), a.consoleCommand())
	section("People and agents", a.pairCommand(), a.agentsCommand(), a.bindCommand(), a.modelsCommand(), a.mcpCommand(),
		a.approvalsCommand(), a.verdictCommand(true), a.verdictCommand(false), a.sessionsCommand(), a.memoryCommand())
	section("Jobs and teams", a.cronCommand(), a.teamCommand(), a.taskCommand(), a.boardCommand(), a.inboxCommand(), a.shareCommand(), a.compareCommand())
	section("Finding out", a.statusCommand(), a.checkCommand(), a.doctorCommand(), a.routeCommand(), a.traceCommand(), a.usageCommand(), a.asideCommand())
	section("Data and installation", a.backupCommand(), a.restoreCommand(), a.importCommand(), a.eraseCommand(), a.serviceCommand())
	root.AddCommand(a.versionCommand())
	root.SetFlagErrorFunc(suggestFlag)
	a.completeAgents(root)
	return root
}

// release is the version that the linker stamps on a release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	type build struct {
		Version string `json:"version"`
	}
	return command("version", "Print the version", cobra.NoArgs, func(context.Context, []string) error {
		return show(a, build{version()}, func(p *page, b build) { p.line("roost %s", b.Version) })
	})
}

func command(use, short string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(cmd *cobra.Command, given []string) error {
			if err := args(cmd, given); err != nil {
				return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// group holds subcommands. Without one it prints its help; with an unknown one it fails.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: knownSubcommand, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	parent.AddCommand(commands...)
	return parent
}

func (a *app) home() (config.Home, error) { return config.FindHome(a.configFile) }

func (a *app) loadConfig() (*config.Config, error) {
	home, err := a.home()
	if err != nil {
		return nil, err
	}
	return config.Load(home)
}

func (a *app) logger(level slog.Level) *slog.Logger {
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

func (a *app) connect(ctx context.Context, level slog.Level) (*api.Client, error) {
	if member := api.Member(); member != nil {
		return member, nil
	}
	home, err := a.home()
	if err != nil {
		return nil, err
	}
	return api.Connect(ctx, home, a.logger(level))
}

// working runs f with a client of a gateway that runs turns: the one that is running, or one for the while.
func (a *app) working(ctx context.Context, mode bot.Mode, f func(*api.Client) error) error {
	client, err := a.connect(ctx, slog.LevelWarn)
	if err != nil {
		return err
	}
	if client.Gateway == nil {
		return f(client)
	}
	return serving(client.Gateway, mode, func(*api.Server) error { return f(client) })
}

// ask carries out one operation.
func ask[In, Out any](ctx context.Context, a *app, op api.Operation[In, Out], in In) (out Out, err error) {
	client, err := a.connect(ctx, slog.LevelError)
	if err != nil {
		return out, err
	}
	out, err = op.Call(ctx, client, in)
	return out, errors.Join(err, client.Close())
}

// perform carries out one operation and shows its result.
func perform[In, Out any](ctx context.Context, a *app, op api.Operation[In, Out], in In, render func(*page, Out)) error {
	out, err := ask(ctx, a, op, in)
	if err != nil {
		return err
	}
	return show(a, out, render)
}
