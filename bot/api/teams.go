package api

import (
	"net/http"
	"os"

	"roost/agents/teams"
	"roost/bot"
)

// The operations on teams.
var (
	Teams         = query("teams", (*bot.Gateway).Teams)
	Team          = query("teams/show", (*bot.Gateway).Team)
	Templates     = query("teams/templates", (*bot.Gateway).Templates)
	TeamLog       = query("teams/log", (*bot.Gateway).TeamLog)
	TeamFiles     = query("teams/files", (*bot.Gateway).TeamFiles)
	TeamConflicts = query("teams/conflicts", (*bot.Gateway).TeamConflicts)
	CreateTeam    = action("teams/create", (*bot.Gateway).CreateTeam)
	AddMember     = action("teams/add", (*bot.Gateway).AddMember)
	RemoveMember  = action("teams/remove", (*bot.Gateway).RemoveMember)
	RuleOnPlan    = action("teams/plan", (*bot.Gateway).RuleOnPlan)
	MergeTeam     = action("teams/merge", (*bot.Gateway).MergeTeam)
	StopTeam      = action("teams/stop", (*bot.Gateway).StopTeam)
	CleanUpTeam   = action("teams/cleanup", (*bot.Gateway).CleanUpTeam)

	Tasks        = query("tasks", (*bot.Gateway).Tasks)
	WaitForTasks = query("tasks/wait", (*bot.Gateway).WaitForTasks)
	CreateTask   = action("tasks/create", (*bot.Gateway).CreateTask)
	UpdateTask   = action("tasks/update", (*bot.Gateway).UpdateTask)
	PeekMail     = query("mail", (*bot.Gateway).PeekMail)
	SendMail     = action("mail/send", (*bot.Gateway).SendMail)
	ReceiveMail  = action("mail/receive", (*bot.Gateway).ReceiveMail)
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
		ctx, good := s.gateway.AsMember(r.Context(), bearer(r))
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
