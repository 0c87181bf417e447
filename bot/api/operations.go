package api

import (
	"roost/bot/admin"
	"roost/bot/compare"
	"roost/bot/doctor"
	"roost/bot/jobs"
)

var (
	Status         = query("Status", "status", adminOf, (*admin.Service).Status)
	Traces         = query("Traces", "traces", adminOf, (*admin.Service).Traces)
	Doctor         = action("Doctor", "doctor", doctorOf, (*doctor.Service).Doctor)
	SetAside       = query("SetAside", "aside", adminOf, (*admin.Service).SetAside)
	Erase          = action("Erase", "erase", adminOf, (*admin.Service).Erase)
	RetryAside     = action("RetryAside", "aside/retry", adminOf, (*admin.Service).RetryAside)
	DropAside      = action("DropAside", "aside/drop", adminOf, (*admin.Service).DropAside)
	Wait           = query("Wait", "sessions/wait", adminOf, (*admin.Service).Wait)
	Usage          = query("Usage", "usage", adminOf, (*admin.Service).Usage)
	Pairings       = query("Pairings", "pairings", adminOf, (*admin.Service).Pairings)
	ApprovePairing = action("ApprovePairing", "pairings/approve", adminOf, (*admin.Service).ApprovePairing)
	RevokePairing  = action("RevokePairing", "pairings/revoke", adminOf, (*admin.Service).RevokePairing)
	Approvals      = query("Approvals", "approvals", adminOf, (*admin.Service).Approvals)
	Decide         = action("Decide", "approvals/decide", adminOf, (*admin.Service).Decide)
	Sessions       = query("Sessions", "sessions", adminOf, (*admin.Service).Sessions)
	Transcript     = query("Transcript", "sessions/show", adminOf, (*admin.Service).Transcript)
	DeleteSession  = action("DeleteSession", "sessions/delete", adminOf, (*admin.Service).DeleteSession)
	Memories       = query("Memories", "memories", adminOf, (*admin.Service).Memories)
	DeleteMemory   = action("DeleteMemory", "memories/delete", adminOf, (*admin.Service).DeleteMemory)
	Agents         = query("Agents", "agents", adminOf, (*admin.Service).Agents)
	Agent          = query("Agent", "agents/show", adminOf, (*admin.Service).Agent)
	AddAgent       = action("AddAgent", "agents/add", adminOf, (*admin.Service).AddAgent)
	RemoveAgent    = action("RemoveAgent", "agents/remove", adminOf, (*admin.Service).RemoveAgent)
	Tools          = query("Tools", "agents/tools", adminOf, (*admin.Service).Tools)
	MCPServers     = action("MCPServers", "agents/mcp", adminOf, (*admin.Service).MCPServers)
	DescribeAgent  = action("DescribeAgent", "agents/describe", adminOf, (*admin.Service).DescribeAgent)
	Shares         = query("Shares", "shares", adminOf, (*admin.Service).Shares)
	Share          = action("Share", "shares/add", adminOf, (*admin.Service).Share)
	Unshare        = action("Unshare", "shares/revoke", adminOf, (*admin.Service).Unshare)
	Contestant     = query("Contestant", "compare/agent", compareOf, (*compare.Service).Contestant)
	Try            = action("Try", "compare/try", compareOf, (*compare.Service).Try)
	Bindings       = query("Bindings", "bindings", adminOf, (*admin.Service).Bindings)
	Bind           = action("Bind", "bindings/add", adminOf, (*admin.Service).Bind)
	Unbind         = action("Unbind", "bindings/remove", adminOf, (*admin.Service).Unbind)
	Jobs           = query("Jobs", "jobs", jobsOf, (*jobs.Service).List)
	Job            = query("Job", "jobs/show", jobsOf, (*jobs.Service).Show)
	JobRuns        = query("JobRuns", "jobs/runs", jobsOf, (*jobs.Service).Runs)
	AddJob         = action("AddJob", "jobs/add", jobsOf, (*jobs.Service).Add)
	EditJob        = action("EditJob", "jobs/edit", jobsOf, (*jobs.Service).Edit)
	PauseJob       = action("PauseJob", "jobs/pause", jobsOf, (*jobs.Service).Pause)
	ResumeJob      = action("ResumeJob", "jobs/resume", jobsOf, (*jobs.Service).Resume)
	RunJob         = action("RunJob", "jobs/run", jobsOf, (*jobs.Service).RunNow)
	RemoveJob      = action("RemoveJob", "jobs/remove", jobsOf, (*jobs.Service).Remove)
	Models         = query("Models", "models", doctorOf, (*doctor.Service).Models)
	TestModels     = action("TestModels", "models/test", doctorOf, (*doctor.Service).TestModels)
)

// The operations that the console's pages are made of.
var (
	Overview    = query("Overview", "overview", adminOf, (*admin.Service).Overview)
	Live        = query("Live", "sessions/live", adminOf, (*admin.Service).Live)
	Route       = query("Route", "route", adminOf, (*admin.Service).Route)
	PromptFiles = query("PromptFiles", "agents/prompts", adminOf, (*admin.Service).PromptFiles)
	SavePrompt  = action("SavePrompt", "agents/prompts/save", adminOf, (*admin.Service).SavePrompt)
	Runs        = query("Runs", "runs", adminOf, (*admin.Service).Runs)
	Timeline    = query("Timeline", "runs/show", adminOf, (*admin.Service).Timeline)
	Spending    = query("Spending", "usage/chart", adminOf, (*admin.Service).Spending)
	Format      = query("Format", "markdown", adminOf, (*admin.Service).Format)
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
