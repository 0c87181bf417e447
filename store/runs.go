package store

import (
	"cmp"
	"time"

	"roost/config"
)

// Outcome is how a run ended. It is empty while the run goes on.
type Outcome string

// The outcomes.
const (
	Answered Outcome = "answered"
	Failed   Outcome = "failed"
	Limited  Outcome = "limited" // a budget or a loop guard ended it
	Stopped  Outcome = "stopped"
	SetAside Outcome = "set aside"
)

// Run is the record of one turn: the source of traces and timelines.
type Run struct {
	ID Seq `json:"id"`
	// Root is the request that the run stems from, and Parent the run that asked for it. A request has neither.
	Root       Seq          `json:"root,omitempty"`
	Parent     Seq          `json:"parent,omitempty"`
	Background bool         `json:"background,omitempty"`
	Job        config.JobID `json:"job,omitempty"`
	// Member is the seat in a team that it worked in.
	Member  MemberName      `json:"member,omitempty"`
	Session SessionKey      `json:"session"`
	Agent   config.AgentID  `json:"agent"`
	Trigger ItemKind        `json:"trigger"`
	Sender  Sender          `json:"sender"`
	Model   config.ModelRef `json:"model,omitempty"`
	Steps   []Step          `json:"steps,omitempty"`
	Usage   Usage           `json:"usage"`
	Started time.Time       `json:"started"`
	Ended   time.Time       `json:"ended,omitzero"`
	Outcome Outcome         `json:"outcome,omitempty"`
	// Input and Output are kept for work that no chat shows.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	// Cause is the operator's version of what went wrong.
	Cause string `json:"cause,omitempty"`
	// Troubles are what only a provider's operator can mend, such as "is out of credit", by the model that met them.
	Troubles map[config.ModelRef]string `json:"troubles,omitempty"`
	Delivery Delivery                   `json:"delivery,omitzero"`
}

// RunOf is the run that begins with an item.
func RunOf(item Item) Run {
	run := Run{
		ID: item.ID, Root: item.Origin.Run, Job: item.Origin.Job, Session: item.Session, Agent: item.Agent,
		Trigger: item.Kind, Sender: item.From.Sender, Started: time.Now(),
	}
	if item.Brief != nil {
		run.Parent, run.Background = item.Brief.ParentRun, item.Brief.Background
	}
	if !run.InChat() {
		run.Input = item.Text
	}
	return run
}

// InChat reports that the run is part of a conversation with people.
func (r Run) InChat() bool { return r.Trigger == Chat || r.Trigger == Report }

// Request is the id of the run that started it all.
func (r Run) Request() Seq { return cmp.Or(r.Root, r.ID) }

// Step is one model call or tool call.
type Step struct {
	Model  config.ModelRef `json:"model,omitempty"`
	Tool   config.ToolName `json:"tool,omitempty"`
	At     time.Time       `json:"at"`
	Took   time.Duration   `json:"took"`
	Tokens int             `json:"tokens,omitempty"`
	Failed bool            `json:"failed,omitempty"`
}

// Delivery is what became of a run's reply. It is zero until that is settled.
type Delivery struct {
	At time.Time `json:"at"`
	// Problem is why the reply was set aside, if it was.
	Problem string `json:"problem,omitempty"`
}

// Run reads a run.
func (tx *Tx) Run(id Seq) (Run, bool, error) { return runsTable.get(tx, idKey(id)) }

// Runs lists the latest runs that keep accepts, newest first.
func (tx *Tx) Runs(limit int, keep func(Run) bool) ([]Run, error) {
	return runsTable.list(tx, before(nil, Latest), limit, keep)
}
