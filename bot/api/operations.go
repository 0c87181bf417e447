package api

import "roost/bot"

var (
	Status         = query("status", (*bot.Gateway).Status)
	Traces         = query("traces", (*bot.Gateway).Traces)
	Doctor         = action("doctor", (*bot.Gateway).Doctor)
	SetAside       = query("aside", (*bot.Gateway).SetAside)
	Erase          = action("erase", (*bot.Gateway).Erase)
	RetryAside     = action("aside/retry", (*bot.Gateway).RetryAside)
	DropAside      = action("aside/drop", (*bot.Gateway).DropAside)
	Wait           = query("sessions/wait", (*bot.Gateway).Wait)
	Usage          = query("usage", (*bot.Gateway).Usage)
	Pairings       = query("pairings", (*bot.Gateway).Pairings)
	ApprovePairing = action("pairings/approve", (*bot.Gateway).ApprovePairing)
	RevokePairing  = action("pairings/revoke", (*bot.Gateway).RevokePairing)
	Approvals      = query("approvals", (*bot.Gateway).Approvals)
	Decide         = action("approvals/decide", (*bot.Gateway).Decide)
	Sessions       = query("sessions", (*bot.Gateway).Sessions)
	Transcript     = query("sessions/show", (*bot.Gateway).Transcript)
	DeleteSession  = action("sessions/delete", (*bot.Gateway).DeleteSession)
	Memories       = query("memories", (*bot.Gateway).Memories)
	DeleteMemory   = action("memories/delete", (*bot.Gateway).DeleteMemory)
	Agents         = query("agents", (*bot.Gateway).Agents)
	Agent          = query("agents/show", (*bot.Gateway).Agent)
	AddAgent       = action("agents/add", (*bot.Gateway).AddAgent)
	RemoveAgent    = action("agents/remove", (*bot.Gateway).RemoveAgent)
	Tools          = query("agents/tools", (*bot.Gateway).Tools)
	MCPServers     = action("agents/mcp", (*bot.Gateway).MCPServers)
	DescribeAgent  = action("agents/describe", (*bot.Gateway).DescribeAgent)
	Shares         = query("shares", (*bot.Gateway).Shares)
	Share          = action("shares/add", (*bot.Gateway).Share)
	Unshare        = action("shares/revoke", (*bot.Gateway).Unshare)
	Contestant     = query("compare/agent", (*bot.Gateway).Contestant)
	Try            = action("compare/try", (*bot.Gateway).Try)
	Bindings       = query("bindings", (*bot.Gateway).Bindings)
	Bind           = action("bindings/add", (*bot.Gateway).Bind)
	Unbind         = action("bindings/remove", (*bot.Gateway).Unbind)
	Jobs           = query("jobs", (*bot.Gateway).Jobs)
	Job            = query("jobs/show", (*bot.Gateway).Job)
	JobRuns        = query("jobs/runs", (*bot.Gateway).JobRuns)
	AddJob         = action("jobs/add", (*bot.Gateway).AddJob)
	EditJob        = action("jobs/edit", (*bot.Gateway).EditJob)
	PauseJob       = action("jobs/pause", (*bot.Gateway).PauseJob)
	ResumeJob      = action("jobs/resume", (*bot.Gateway).ResumeJob)
	RunJob         = action("jobs/run", (*bot.Gateway).RunJob)
	RemoveJob      = action("jobs/remove", (*bot.Gateway).RemoveJob)
	Models         = query("models", (*bot.Gateway).Models)
	TestModels     = action("models/test", (*bot.Gateway).TestModels)
)

// The operations that the console's pages are made of.
var (
	Overview    = query("overview", (*bot.Gateway).Overview)
	Live        = query("sessions/live", (*bot.Gateway).Live)
	Route       = query("route", (*bot.Gateway).Route)
	PromptFiles = query("agents/prompts", (*bot.Gateway).PromptFiles)
	SavePrompt  = action("agents/prompts/save", (*bot.Gateway).SavePrompt)
	Runs        = query("runs", (*bot.Gateway).Runs)
	Timeline    = query("runs/show", (*bot.Gateway).Timeline)
	Spending    = query("usage/chart", (*bot.Gateway).Spending)
	Format      = query("markdown", (*bot.Gateway).Format)
)

func operations() []servable {
	return append(teamOperations(),
		Overview, Live, Route, PromptFiles, SavePrompt, Runs, Timeline, Spending, Format,
		Status, Traces, Usage, Pairings, ApprovePairing, RevokePairing, Approvals, Decide,
		Sessions, Transcript, DeleteSession, Memories, DeleteMemory, Wait, Doctor, SetAside, RetryAside, DropAside, Erase,
		Agents, Agent, AddAgent, RemoveAgent, Tools, MCPServers, Bindings, Bind, Unbind, Models, TestModels,
		Jobs, Job, JobRuns, AddJob, EditJob, PauseJob, ResumeJob, RunJob, RemoveJob,
		DescribeAgent, Shares, Share, Unshare, Contestant, Try,
	)
}
