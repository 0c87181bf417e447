package api

import (
	"net/http"
	"os"

	"roost/agents/teams"
)

// The operations on teams.
var (
	Teams         = query("Teams", "teams", teamsOf, (*teams.Operations).Teams)
	Team          = query("Team", "teams/show", teamsOf, (*teams.Operations).Team)
	Templates     = query("Templates", "teams/templates", teamsOf, (*teams.Operations).Templates)
	TeamLog       = query("TeamLog", "teams/log", teamsOf, (*teams.Operations).TeamLog)
	TeamFiles     = query("TeamFiles", "teams/files", teamsOf, (*teams.Operations).TeamFiles)
	TeamConflicts = query("TeamConflicts", "teams/conflicts", teamsOf, (*teams.Operations).TeamConflicts)
	CreateTeam    = action("CreateTeam", "teams/create", teamsOf, (*teams.Operations).CreateTeam)
	AddMember     = action("AddMember", "teams/add", teamsOf, (*teams.Operations).AddMember)
	RemoveMember  = action("RemoveMember", "teams/remove", teamsOf, (*teams.Operations).RemoveMember)
	RuleOnPlan    = action("RuleOnPlan", "teams/plan", teamsOf, (*teams.Operations).RuleOnPlan)
	MergeTeam     = action("MergeTeam", "teams/merge", teamsOf, (*teams.Operations).MergeTeam)
	StopTeam      = action("StopTeam", "teams/stop", teamsOf, (*teams.Operations).StopTeam)
	CleanUpTeam   = action("CleanUpTeam", "teams/cleanup", teamsOf, (*teams.Operations).CleanUpTeam)

	Tasks        = query("Tasks", "tasks", teamsOf, (*teams.Operations).Tasks)
	WaitForTasks = query("WaitForTasks", "tasks/wait", teamsOf, (*teams.Operations).WaitForTasks)
	CreateTask   = action("CreateTask", "tasks/create", teamsOf, (*teams.Operations).CreateTask)
	UpdateTask   = action("UpdateTask", "tasks/update", teamsOf, (*teams.Operations).UpdateTask)
	PeekMail     = query("PeekMail", "mail", teamsOf, (*teams.Operations).PeekMail)
	SendMail     = action("SendMail", "mail/send", teamsOf, (*teams.Operations).SendMail)
	ReceiveMail  = action("ReceiveMail", "mail/receive", teamsOf, (*teams.Operations).ReceiveMail)
)

// memberOperations are all that a team token is good for.
func memberOperations() []servable {
	return []servable{Tasks, WaitForTasks, CreateTask, UpdateTask, PeekMail, SendMail, ReceiveMail}
}

func teamOperations() []servable {
	return append(memberOperations(),
		Teams, Team, Templates, TeamLog, TeamFiles, TeamConflicts,
		CreateTeam, AddMember, RemoveMember, RuleOnPlan, MergeTeam, StopTeam, CleanUpTeam)
}

// memberPrefix is where outside commands reach the API. No other token works there, and theirs nowhere else.
const memberPrefix = "/member"

func (s *Server) memberRoutes() http.Handler {
	mux := http.NewServeMux()
	for _, op := range memberOperations() {
		op.mount(mux, s.gateway)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusForbidden, "a team token is good only for roost task and roost inbox")
	})
	return http.StripPrefix(memberPrefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, good := s.gateway.Teams.AsMember(r.Context(), bearer(r))
		if !good {
			writeError(w, http.StatusUnauthorized, "the team token is wrong, or its command has ended")
			return
		}
		mux.ServeHTTP(w, r.WithContext(ctx))
	}))
}

// Member returns the client of an outside command that a team has started, or nil in any other process.
func Member() *Client {
	token := os.Getenv(teams.TokenVariable)
	if token == "" {
		return nil
	}
	return &Client{endpoint: endpoint{URL: os.Getenv(teams.URLVariable) + memberPrefix, Key: token}}
}
