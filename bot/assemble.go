package bot

import (
	"log/slog"
	"time"

	"roost/agents"
	"roost/agents/delegation"
	"roost/agents/skills"
	"roost/agents/teams"
	"roost/agents/tools"
	"roost/agents/tools/browser"
	"roost/agents/tools/mcp"
	"roost/bot/access"
	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/alerts"
	"roost/bot/attachments"
	"roost/bot/cluster"
	"roost/bot/commands"
	"roost/bot/compare"
	"roost/bot/conversation"
	"roost/bot/conversation/history"
	"roost/bot/delivery"
	"roost/bot/doctor"
	"roost/bot/editing"
	"roost/bot/housekeeping"
	"roost/bot/intake"
	"roost/bot/jobs"
	"roost/bot/lanes"
	"roost/bot/local"
	"roost/bot/logins"
	"roost/bot/metrics"
	"roost/bot/setup"
	"roost/bot/toolbox"
	"roost/channels/terminal"
	"roost/config"
	"roost/store"
)

// assemble builds the parts, each from those above it.
func assemble(s *store.Store, c *config.Config, log *slog.Logger) *Gateway {
	g := &Gateway{store: s, log: log, current: access.NewCurrent(c), activity: &activity{opened: time.Now()}, Meters: metrics.New()}
	if s.Self() != "" {
		g.node = cluster.New(s, c.Home, log)
	}

	// The way to the chats.
	term := terminal.New()
	term.Uploads = delivery.Folder(c.Home) // where housekeeping deletes them after a day
	g.Accounts = accounts.NewRegistry(s, term, accounts.NewChannel, log)
	g.alerts = alerts.New(g.current, g.Accounts.Working)

	// Turns, and the kinds of work that start and stop them.
	g.runner = agents.NewRunner(s, log)
	g.lanes = lanes.NewPool(g.advance, s.Changed.Raise, log)
	tasks := &delegation.Service{Runner: g.runner, Config: g.current.Config}
	g.teamService = &teams.Service{Store: s, Runner: g.runner, Log: log, Config: g.current.Config, URL: g.servedAt}
	g.Teams = teams.NewOperations(g.teamService, access.TerminalOwner())
	g.Editing = &editing.Service{Store: s, Current: g.current, Reload: g.Reload, Idle: g.activity.Idle, Warnings: doctor.Warnings, OnChange: s.RaiseChanged}
	g.Jobs = jobs.New(jobs.Options{Store: s, Current: g.current, Runner: g.runner, Owners: g.alerts, Editing: g.Editing, Log: log})
	g.Editing.RestoreJob = g.Jobs.Restore
	chats := &conversation.Handler{
		Endpoints:   g.Accounts,
		Attachments: &attachments.Unpacker{Store: s, Endpoints: g.Accounts, Models: g.runner.Models, Log: log},
		Log:         log,
	}
	g.dispatcher = delivery.New(delivery.Options{
		Store: s, Home: c.Home, Endpoints: g.Accounts, Alerts: g.alerts, Log: log,
		OnFinish: func(tx *store.Tx, reply store.Reply) (bool, error) {
			tx.AfterCommit(func() { g.Meters.Reply(reply) })
			if reply.Relay != nil {
				return conversation.RelayFinished(tx, reply)
			}
			return g.Jobs.ReplyFinished(tx, reply)
		},
	})
	past := &history.Reader{Current: g.current, Endpoints: g.Accounts, Attachments: chats.Attachments}
	g.browsers = browser.NewPool(s, log)
	builtin := toolbox.Builtin(tasks, g.teamService, g.Jobs, past, g.browsers)
	g.mcp = mcp.NewHub(s, log, tools.Names(builtin))
	g.logins = logins.New(s, g.current, g.mcp, log)
	g.runner.Wire(agents.Wiring{
		Handlers: map[store.ItemKind]agents.Handler{
			store.Chat:     chats,
			store.Report:   chats,
			store.Task:     tasks,
			store.Job:      g.Jobs,
			store.Teamwork: g.teamService,
		},
		Tools:         tools.Box{Builtin: builtin, Remote: g.mcp.Tools, Skills: new(skills.Cache)},
		Access:        g.current,
		Alerts:        g.alerts,
		Children:      tasks,
		Teams:         g.teamService,
		StartProgress: g.dispatcher.StartProgress,
		OnEnd:         g.Meters.Turn,
	})

	// The way in.
	g.chatEditor = &commands.Editor{Store: s, Editing: g.Editing, Log: log}
	slashCommands := &commands.Service{Turns: g.runner, Tasks: tasks, Jobs: g.Jobs, Editor: g.chatEditor, Logins: g.logins, Servers: g.mcp}
	messages := intake.New(intake.Options{
		Store: s, Current: g.current, Commands: slashCommands, Owners: g.alerts, OnReceipt: g.Meters.Message, Log: log,
	})
	g.listener = accounts.Listener{Intake: messages, Alerts: g.alerts, Menu: slashCommands.Menu()}
	g.Local = &local.Service{Store: s, Current: g.current, Terminal: term, Intake: messages, Runner: g.runner, Tasks: tasks, Teams: g.Teams, Log: log}

	// The operator's services.
	g.Compare = &compare.Service{Store: s, Current: g.current, Local: g.Local, Tasks: tasks, Log: log}
	g.Doctor = &doctor.Service{Store: s, Current: g.current, Accounts: g.Accounts, MCP: g.mcp, Node: g.node}
	g.housekeeping = &housekeeping.Service{Store: s, Current: g.current, Teams: g.Teams, Log: log}
	g.Admin = admin.Services{
		Agents:      admin.Agents{Store: s, Current: g.current, EditConfig: g.editConfig, Models: g.runner.Models},
		Approvals:   admin.Approvals{Store: s},
		Bindings:    admin.Bindings{Store: s, Current: g.current, EditConfig: g.editConfig, Warnings: doctor.Warnings},
		DeadLetters: admin.DeadLetters{Store: s, Hooks: g.Jobs},
		Grants:      admin.Grants{Store: s, Editing: g.Editing},
		Logins:      admin.Logins{Store: s, Current: g.current, Service: g.logins},
		Memories:    admin.Memories{Store: s, Current: g.current},
		Monitor:     admin.Monitor{Store: s, Current: g.current, Activity: g.activity, Accounts: g.Accounts, Lanes: g.lanes, Delivery: g.dispatcher, Node: g.node},
		Pairings:    admin.Pairings{Store: s, Current: g.current, EditConfig: g.editConfig, Editing: g.Editing},
		Prompts:     admin.Prompts{Current: g.current, EditFile: g.Editing.EditFile},
		Runs:        admin.Runs{Store: s, Current: g.current},
		Sessions:    admin.Sessions{Store: s, Current: g.current, Activity: g.activity},
		Shares:      admin.Shares{Store: s, Current: g.current},
		Tools:       admin.Tools{Store: s, Current: g.current, Box: g.runner.Tools, MCP: g.mcp},
		Usage:       admin.Usage{Store: s, Current: g.current},
		Eraser: admin.Eraser{
			Store: s, Current: g.current, Runner: g.runner,
			Tasks: tasks, Jobs: g.Jobs, Teams: g.teamService, TeamOperations: g.Teams, Browsers: g.browsers,
		},
	}
	g.Setup = &setup.Service{Store: s, Current: g.current, Accounts: g.Accounts, Pairings: g.Admin.Pairings, Editing: g.Editing}
	return g
}

// watcher passes the store's news of work to those who do it.
type watcher struct {
	runner     *agents.Runner
	lanes      *lanes.Pool
	dispatcher *delivery.Dispatcher
}

func (w watcher) InboxReady(session store.SessionKey, sender store.Sender) {
	w.runner.Notify(session)
	w.lanes.Wake(session, sender)
}

func (w watcher) OutboxReady(chat store.ChatKey) { w.dispatcher.Wake(chat) }

func (w watcher) DraftReady(draft store.Draft) { w.dispatcher.Show(draft) }
