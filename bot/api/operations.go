package api

import (
	"roost/bot/admin"
	"roost/bot/compare"
	"roost/bot/doctor"
	"roost/bot/jobs"
)

var (
	Status         = query("status", adminOf, (*admin.Service).Status)
	Traces         = query("traces", adminOf, (*admin.Service).Traces)
	Doctor         = action("doctor", doctorOf, (*doctor.Service).Doctor)
	SetAside       = query("aside", adminOf, (*admin.Service).SetAside)
	Erase          = action("erase", adminOf, (*admin.Service).Erase)
	RetryAside     = action("aside/retry", adminOf, (*admin.Service).RetryAside)
	DropAside      = action("aside/drop", adminOf, (*admin.Service).DropAside)
	Wait           = query("sessions/wait", adminOf, (*admin.Service).Wait)
	Usage          = query("usage", adminOf, (*admin.Service).Usage)
	Pairings       = query("pairings", adminOf, (*admin.Service).Pairings)
	ApprovePairing = action("pairings/approve", adminOf, (*admin.Service).ApprovePairing)
	RevokePairing  = action("pairings/revoke", adminOf, (*admin.Service).RevokePairing)
	Approvals      = query("approvals", adminOf, (*admin.Service).Approvals)
	Decide         = action("approvals/decide", adminOf, (*admin.Service).Decide)
	Sessions       = query("sessions", adminOf, (*admin.Service).Sessions)
	Transcript     = query("sessions/show", adminOf, (*admin.Service).Transcript)
	DeleteSession  = action("sessions/delete", adminOf, (*admin.Service).DeleteSession)
	Memories       = query("memories", adminOf, (*admin.Service).Memories)
	DeleteMemory   = action("memories/delete", adminOf, (*admin.Service).DeleteMemory)
	Agents         = query("agents", adminOf, (*admin.Service).Agents)
	Agent          = query("agents/show", adminOf, (*admin.Service).Agent)
	AddAgent       = action("agents/add", adminOf, (*admin.Service).AddAgent)
	RemoveAgent    = action("agents/remove", adminOf, (*admin.Service).RemoveAgent)
	Tools          = query("agents/tools", adminOf, (*admin.Service).Tools)
	MCPServers     = action("agents/mcp", adminOf, (*admin.Service).MCPServers)
	DescribeAgent  = action("agents/describe", adminOf, (*admin.Service).DescribeAgent)
	Shares         = query("shares", adminOf, (*admin.Service).Shares)
	Share          = action("shares/add", adminOf, (*admin.Service).Share)
	Unshare        = action("shares/revoke", adminOf, (*admin.Service).Unshare)
	Contestant     = query("compare/agent", compareOf, (*compare.Service).Contestant)
	Try            = action("compare/try", compareOf, (*compare.Service).Try)
	Bindings       = query("bindings", adminOf, (*admin.Service).Bindings)
	Bind           = action("bindings/add", adminOf, (*admin.Service).Bind)
	Unbind         = action("bindings/remove", adminOf, (*admin.Service).Unbind)
	Jobs           = query("jobs", jobsOf, (*jobs.Service).Jobs)
	Job            = query("jobs/show", jobsOf, (*jobs.Service).Job)
	JobRuns        = query("jobs/runs", jobsOf, (*jobs.Service).JobRuns)
	AddJob         = action("jobs/add", jobsOf, (*jobs.Service).AddJob)
	EditJob        = action("jobs/edit", jobsOf, (*jobs.Service).EditJob)
	PauseJob       = action("jobs/pause", jobsOf, (*jobs.Service).PauseJob)
	ResumeJob      = action("jobs/resume", jobsOf, (*jobs.Service).ResumeJob)
	RunJob         = action("jobs/run", jobsOf, (*jobs.Service).RunJob)
	RemoveJob      = action("jobs/remove", jobsOf, (*jobs.Service).RemoveJob)
	Models         = query("models", doctorOf, (*doctor.Service).Models)
	TestModels     = action("models/test", doctorOf, (*doctor.Service).TestModels)
)

// The operations that the console's pages are made of.
var (
	Overview    = query("overview", adminOf, (*admin.Service).Overview)
	Live        = query("sessions/live", adminOf, (*admin.Service).Live)
	Route       = query("route", adminOf, (*admin.Service).Route)
	PromptFiles = query("agents/prompts", adminOf, (*admin.Service).PromptFiles)
	SavePrompt  = action("agents/prompts/save", adminOf, (*admin.Service).SavePrompt)
	Runs        = query("runs", adminOf, (*admin.Service).Runs)
	Timeline    = query("runs/show", adminOf, (*admin.Service).Timeline)
	Spending    = query("usage/chart", adminOf, (*admin.Service).Spending)
	Format      = query("markdown", adminOf, (*admin.Service).Format)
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
