package store

import (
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
	ID      Seq             `json:"id"`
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
	// Cause is the operator's version of what went wrong.
	Cause    string   `json:"cause,omitempty"`
	Delivery Delivery `json:"delivery,omitzero"`
}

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
	return runsTable.list(runsTable.before(tx, nil, Latest), limit, keep)
}
