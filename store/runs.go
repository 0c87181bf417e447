package store

import (
	"bytes"
	"cmp"
	"iter"
	"time"

	"roost/config"
	"roost/store/kv"
)

var (
	runsTable = table[Run]{rows{name: "runs", ascending: true}} // key: id
	// troubledTable lists the runs that ended badly, each under its request.
	troubledTable = index{rows{name: "troubled", ascending: true}} // key: request, and the run unless it is the request
)

func runTables() []declaration {
	return []declaration{{
		table:     runsTable,
		retention: eachRow(runsTable, pruneRun),
		erasure:   eachRow(runsTable, eraseRun),
	}, {
		table:     troubledTable,
		retention: kept("a row goes with its run"),
		erasure:   notErased("a row goes with its run"),
	}}
}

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
	// Member is the team member whose turn it was.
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
	// Troubles are what the owners should know of a provider, such as "is out of credit", by the model that met them.
	Troubles map[config.ModelRef]string `json:"troubles,omitempty"`
	Delivery Delivery                   `json:"delivery,omitzero"`
	// Lost are the calls that crashes have cut off. They are part of Usage, but not among Steps.
	Lost []LostCall `json:"lost,omitempty"`
	// Crash is the number of the latest of its item's crashes that Lost accounts for.
	Crash int `json:"crash,omitempty"`
}

// LostCall is the estimate for a model call that a crash has cut off.
type LostCall struct {
	Model config.ModelRef `json:"model"`
	Usage Usage           `json:"usage"`
}

// NewRun is RunOf by the transaction's clock.
func (tx *Tx) NewRun(item Item) Run {
	run := RunOf(item)
	run.Started = tx.Now()
	return run
}

// RunOf is the run that begins with an item.
func RunOf(item Item) Run {
	run := Run{
		ID: item.ID, Root: item.Origin.Run, Job: item.Origin.Job, Session: item.Session, Agent: item.Agent,
		Trigger: item.Kind, Sender: item.From.Sender, Started: time.Now(),
	}
	if item.Spec != nil {
		run.Parent = item.Spec.ParentRun
		run.Background = item.Spec.Background
	}
	if !run.InChat() {
		run.Input = item.Text
	}
	return run
}

// InChat reports that the run is part of a conversation with people.
func (r Run) InChat() bool { return r.Trigger.Traits().InChat }

// Request is the id of the run that started it all.
func (r Run) Request() Seq { return cmp.Or(r.Root, r.ID) }

// Troubled reports that the run ended badly, and not because someone stopped it.
func (r Run) Troubled() bool {
	return r.Outcome == Failed || r.Outcome == Limited || r.Outcome == SetAside
}

// Step is one model call or tool call.
type Step struct {
	Model config.ModelRef `json:"model,omitempty"`
	Tool  config.ToolName `json:"tool,omitempty"`
	// Media is a model of speech or images. Its calls do not count as the turn's steps.
	Media  config.ModelRef `json:"media,omitempty"`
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

// PutRun stores a run, and files it under the request that it stems from.
func (tx *Tx) PutRun(run Run) error {
	k := idKey(run.ID)
	if err := runsTable.put(tx, k, run); err != nil {
		return err
	}
	if err := tx.indexTrouble(run); err != nil {
		return err
	}
	if run.Root != 0 {
		return tx.putBranch(run)
	}
	return tx.indexDelegation(run)
}

func (r Run) troubledKey() key {
	if r.Root == 0 {
		return idKey(r.ID)
	}
	return idKey(r.Root).at(r.ID)
}

func (tx *Tx) indexTrouble(run Run) error {
	if run.Troubled() {
		return troubledTable.put(tx, run.troubledKey(), struct{}{})
	}
	return troubledTable.delete(tx, run.troubledKey())
}

// RequestFilter picks requests: the runs that stem from no other.
type RequestFilter struct {
	Agent config.AgentID `json:"agent,omitempty"`
	// Troubled keeps those in which any run failed, met a limit or was set aside.
	Troubled bool `json:"troubled,omitempty"`
	// Before keeps those with lower ids.
	Before Seq `json:"before,omitempty"`
}

// Requests lists up to limit requests, newest first. It looks at a bounded number
// of runs, and returns the Before with which to go on, or zero if none is left.
func (tx *Tx) Requests(f RequestFilter, limit int) (runs []Run, next Seq, err error) {
	span := before(nil, cmp.Or(f.Before, Latest))
	candidates := tx.runsOf(f.Agent, span)
	if f.Troubled {
		candidates = tx.troubledRuns(span)
	}
	runs, next = page(candidates, limit, func(r Run) bool { return r.ID != 0 && r.Root == 0 && (f.Agent == "" || r.Agent == f.Agent) })
	return runs, next, tx.err
}

// runsOf yields the runs in a range. A run that cannot be the agent's is not decoded, and comes as the zero Run.
func (tx *Tx) runsOf(agent config.AgentID, span kv.Range) iter.Seq2[key, Run] {
	return func(yield func(key, Run) bool) {
		mark := []byte(agent)
		for k, data := range runsTable.scan(tx, span) {
			var run Run
			if agent == "" || bytes.Contains(data, mark) {
				run, _ = runsTable.decode(tx, data) // a failure poisons tx, which ends the scan
			}
			if !yield(k, run) {
				return
			}
		}
	}
}

// troubledRuns yields each request that has a troubled run, once.
func (tx *Tx) troubledRuns(span kv.Range) iter.Seq2[key, Run] {
	return func(yield func(key, Run) bool) {
		var last Seq
		for k := range troubledTable.scan(tx, span) {
			request := k[:seqBytes]
			if request.seq() == last {
				continue
			}
			last = request.seq()
			run, _, err := runsTable.get(tx, request)
			if err != nil || !yield(request, run) {
				return
			}
		}
	}
}

// pruneRun deletes a request with all that stems from it, so that no timeline is left in part.
func pruneRun(p *pruning, tx *Tx, _ key, r Run) error {
	if runsTable.has(tx, idKey(r.Root)) { // the run goes with its request, and may have started long after it was numbered
		return nil
	}
	if !p.expired(r.Started, p.keep.Runs) {
		return errEndOfSweep
	}
	open, err := p.openWork(tx)
	if err != nil || open.ids[r.Request()] {
		return err
	}
	return tx.deleteTree(r.Request())
}

func eraseRun(e *erasure, tx *Tx, _ key, r Run) error {
	if !e.Is(r.Sender) && !e.Has(r.Session) {
		return nil
	}
	runs, err := tx.WholeTree(r.ID)
	if err != nil {
		return err
	}
	e.count(tx, &e.Runs, len(runs))
	for _, run := range runs {
		if run.Session.throwaway() {
			if err := e.deleteSession(tx, run.Session); err != nil {
				return err
			}
		}
		if err := tx.DropPreview(run.ID); err != nil {
			return err
		}
	}
	if err := tx.deleteTree(r.ID); err != nil {
		return err
	}
	return deleteUnder(tx, idKey(r.Root).at(r.ID), branchesTable.rows, troubledTable.rows)
}
