package api

import (
	"slices"

	"roost/agents/teams"
	"roost/bot"
	"roost/bot/admin"
	"roost/bot/compare"
	"roost/bot/doctor"
	"roost/bot/jobs"
	"roost/bot/local"
	"roost/bot/setup"
)

// operations is the whole of /api that takes and gives JSON. One entry serves a method over HTTP,
// describes it in openapi.json, and lets the CLI Call it. Ids and paths are public, and must not change.
func operations() []operation {
	return append(slices.Concat(memberOperations(), editingOperations()),
		query("Agents", "agents", agentsOf, admin.Agents.List),
		query("Agent", "agents/show", agentsOf, admin.Agents.Show),
		action("AddAgent", "agents/add", agentsOf, admin.Agents.Add),
		action("RemoveAgent", "agents/remove", agentsOf, admin.Agents.Remove),
		action("DescribeAgent", "agents/describe", agentsOf, admin.Agents.Describe),

		query("Approvals", "approvals", approvalsOf, admin.Approvals.List),
		action("Decide", "approvals/decide", approvalsOf, admin.Approvals.Decide),

		query("Bindings", "bindings", bindingsOf, admin.Bindings.List),
		action("Bind", "bindings/add", bindingsOf, admin.Bindings.Add),
		action("Unbind", "bindings/remove", bindingsOf, admin.Bindings.Remove),
		query("Route", "route", bindingsOf, admin.Bindings.Route),

		query("Contestant", "compare/agent", compareOf, (*compare.Service).Target),
		action("Try", "compare/try", compareOf, (*compare.Service).Try),

		query("SetAside", "aside", deadLettersOf, admin.DeadLetters.List),
		action("RetryAside", "aside/retry", deadLettersOf, admin.DeadLetters.Retry),
		action("DropAside", "aside/drop", deadLettersOf, admin.DeadLetters.Drop),

		action("Doctor", "doctor", doctorOf, (*doctor.Service).Doctor).redacted(),
		query("Models", "models", doctorOf, (*doctor.Service).Models),
		action("TestModels", "models/test", doctorOf, (*doctor.Service).TestModels).redacted(),

		action("Erase", "erase", eraserOf, admin.Eraser.Erase),

		query("Grants", "grants", grantsOf, admin.Grants.List),
		action("RevokeGrant", "grants/revoke", grantsOf, admin.Grants.Revoke),

		query("Jobs", "jobs", jobsOf, (*jobs.Service).List).redacted(),
		query("Job", "jobs/show", jobsOf, (*jobs.Service).Show).redacted(),
		query("JobRuns", "jobs/runs", jobsOf, (*jobs.Service).Runs).redacted(),
		action("AddJob", "jobs/add", jobsOf, (*jobs.Service).Add).redacted(),
		action("EditJob", "jobs/edit", jobsOf, (*jobs.Service).Edit).redacted(),
		action("PauseJob", "jobs/pause", jobsOf, (*jobs.Service).Pause).redacted(),
		action("ResumeJob", "jobs/resume", jobsOf, (*jobs.Service).Resume).redacted(),
		action("RunJob", "jobs/run", jobsOf, (*jobs.Service).RunNow).redacted(),
		action("RemoveJob", "jobs/remove", jobsOf, (*jobs.Service).Remove).redacted(),

		query("Logins", "logins", loginsOf, admin.Logins.List),
		action("BeginLogin", "logins/begin", loginsOf, admin.Logins.Begin),
		action("FinishLogin", "logins/finish", loginsOf, admin.Logins.Finish),
		action("DeleteLogin", "logins/delete", loginsOf, admin.Logins.Delete),

		query("Memories", "memories", memoriesOf, admin.Memories.List),
		action("DeleteMemory", "memories/delete", memoriesOf, admin.Memories.Delete),

		query("Status", "status", monitorOf, admin.Monitor.Status).redacted(),
		query("Overview", "overview", monitorOf, admin.Monitor.Overview).redacted(),

		query("Pairings", "pairings", pairingsOf, admin.Pairings.List),
		action("ApprovePairing", "pairings/approve", pairingsOf, admin.Pairings.Approve),
		action("DenyPairing", "pairings/deny", pairingsOf, admin.Pairings.Deny),
		action("RevokePairing", "pairings/revoke", pairingsOf, admin.Pairings.Revoke),

		query("PromptFiles", "agents/prompts", promptsOf, admin.Prompts.Read),
		action("SavePrompt", "agents/prompts/save", promptsOf, admin.Prompts.Save),

		query("Traces", "traces", runsOf, admin.Runs.Traces),
		query("Runs", "runs", runsOf, admin.Runs.List),
		query("Timeline", "runs/show", runsOf, admin.Runs.Timeline),
		query("Format", "markdown", runsOf, admin.Runs.Format),

		query("Wait", "sessions/wait", sessionsOf, admin.Sessions.Wait),
		query("Sessions", "sessions", sessionsOf, admin.Sessions.List),
		query("Transcript", "sessions/show", sessionsOf, admin.Sessions.Transcript),
		action("DeleteSession", "sessions/delete", sessionsOf, admin.Sessions.Delete),
		query("Conversations", "chat/conversations", sessionsOf, admin.Sessions.Conversations),
		query("Received", "chat/received", localOf, (*local.Service).Received),
		query("Live", "sessions/live", sessionsOf, admin.Sessions.Live),

		query("SetupProgress", "setup", setupOf, (*setup.Service).Progress).redacted(),
		query("SetupChoices", "setup/choices", setupOf, (*setup.Service).Choices),
		action("SetupModels", "setup/models", setupOf, (*setup.Service).Models),
		action("ChooseModel", "setup/model", setupOf, (*setup.Service).ChooseModel),
		action("ConnectBot", "setup/bot", setupOf, (*setup.Service).AddBot),
		action("CheckBot", "setup/bot/check", setupOf, (*setup.Service).CheckBot),
		action("BecomeOwner", "setup/owner", setupOf, (*setup.Service).BecomeOwner),
		action("ApplyRecipe", "setup/recipe", setupOf, (*setup.Service).ApplyRecipe),
		query("FirstReplies", "setup/replies", setupOf, (*setup.Service).Replies),

		query("Shares", "shares", sharesOf, admin.Shares.List),
		action("Share", "shares/add", sharesOf, admin.Shares.Add),
		action("Unshare", "shares/revoke", sharesOf, admin.Shares.Revoke),

		query("Teams", "teams", teamsOf, (*teams.Operations).Teams),
		query("Team", "teams/show", teamsOf, (*teams.Operations).Team),
		query("Templates", "teams/templates", teamsOf, (*teams.Operations).Templates),
		query("TeamLog", "teams/log", teamsOf, (*teams.Operations).TeamLog),
		query("TeamFiles", "teams/files", teamsOf, (*teams.Operations).TeamFiles),
		query("TeamConflicts", "teams/conflicts", teamsOf, (*teams.Operations).TeamConflicts),
		action("CreateTeam", "teams/create", teamsOf, (*teams.Operations).CreateTeam),
		action("AddMember", "teams/add", teamsOf, (*teams.Operations).AddMember),
		action("RemoveMember", "teams/remove", teamsOf, (*teams.Operations).RemoveMember),
		action("RuleOnPlan", "teams/plan", teamsOf, (*teams.Operations).RuleOnPlan),
		action("MergeTeam", "teams/merge", teamsOf, (*teams.Operations).MergeTeam),
		action("StopTeam", "teams/stop", teamsOf, (*teams.Operations).StopTeam),
		action("ResumeTeam", "teams/resume", teamsOf, (*teams.Operations).ResumeTeam),
		action("CleanUpTeam", "teams/cleanup", teamsOf, (*teams.Operations).CleanUpTeam),

		query("Tools", "agents/tools", toolsOf, admin.Tools.List),
		query("Skills", "agents/skills", toolsOf, admin.Tools.Skills),
		action("MCPServers", "agents/mcp", toolsOf, admin.Tools.MCPServers).redacted(),

		query("Usage", "usage", usageOf, admin.Usage.Sum),
		query("Spending", "usage/chart", usageOf, admin.Usage.Chart),
	)
}

// memberOperations are all that a team token is good for.
func memberOperations() []operation {
	return []operation{
		query("Tasks", "tasks", teamsOf, (*teams.Operations).Tasks),
		query("WaitForTasks", "tasks/wait", teamsOf, (*teams.Operations).WaitForTasks),
		action("CreateTask", "tasks/create", teamsOf, (*teams.Operations).CreateTask),
		action("UpdateTask", "tasks/update", teamsOf, (*teams.Operations).UpdateTask),
		query("PeekMail", "mail", teamsOf, (*teams.Operations).PeekMail),
		action("SendMail", "mail/send", teamsOf, (*teams.Operations).SendMail),
		action("ReceiveMail", "mail/receive", teamsOf, (*teams.Operations).ReceiveMail),
	}
}

func agentsOf(g *bot.Gateway) admin.Agents           { return g.Admin.Agents }
func approvalsOf(g *bot.Gateway) admin.Approvals     { return g.Admin.Approvals }
func bindingsOf(g *bot.Gateway) admin.Bindings       { return g.Admin.Bindings }
func compareOf(g *bot.Gateway) *compare.Service      { return g.Compare }
func deadLettersOf(g *bot.Gateway) admin.DeadLetters { return g.Admin.DeadLetters }
func doctorOf(g *bot.Gateway) *doctor.Service        { return g.Doctor }
func eraserOf(g *bot.Gateway) admin.Eraser           { return g.Admin.Eraser }
func grantsOf(g *bot.Gateway) admin.Grants           { return g.Admin.Grants }
func jobsOf(g *bot.Gateway) *jobs.Service            { return g.Jobs }
func localOf(g *bot.Gateway) *local.Service          { return g.Local }
func loginsOf(g *bot.Gateway) admin.Logins           { return g.Admin.Logins }
func memoriesOf(g *bot.Gateway) admin.Memories       { return g.Admin.Memories }
func monitorOf(g *bot.Gateway) admin.Monitor         { return g.Admin.Monitor }
func pairingsOf(g *bot.Gateway) admin.Pairings       { return g.Admin.Pairings }
func promptsOf(g *bot.Gateway) admin.Prompts         { return g.Admin.Prompts }
func runsOf(g *bot.Gateway) admin.Runs               { return g.Admin.Runs }
func sessionsOf(g *bot.Gateway) admin.Sessions       { return g.Admin.Sessions }
func setupOf(g *bot.Gateway) *setup.Service          { return g.Setup }
func sharesOf(g *bot.Gateway) admin.Shares           { return g.Admin.Shares }
func teamsOf(g *bot.Gateway) *teams.Operations       { return g.Teams }
func toolsOf(g *bot.Gateway) admin.Tools             { return g.Admin.Tools }
func usageOf(g *bot.Gateway) admin.Usage             { return g.Admin.Usage }
