package store

// ItemKind says what an inbox item asks of its session.
type ItemKind string

const (
	// Chat is a person's message.
	Chat ItemKind = "message"
	// Job is a scheduled job's or a webhook's prompt.
	Job ItemKind = "job"
	// Task is work for a child.
	Task ItemKind = "task"
	// Report is a background task's result, which starts a turn of its own.
	Report ItemKind = "report"
	// Teamwork wakes a member of a team, whose mail and next task become its text.
	Teamwork ItemKind = "team"
	// Note adds Messages to the history between turns.
	Note ItemKind = "note"
	// Reset starts the history afresh, in its place in the queue.
	Reset ItemKind = "reset"
	// Edit gives new words to the message whose item was Edits.
	Edit ItemKind = "edit"
	// Answer is what a parked turn waits for.
	Answer ItemKind = "answer"
)

// KindTraits are the ways in which the kinds of item differ.
type KindTraits struct {
	// StartsTurn items are run by a model, through their kind's agents.Handler. The others only change the store.
	StartsTurn bool
	// SkipsQueue items take effect while earlier items still run or wait.
	SkipsQueue bool
	// Batches reports that neighbours of this kind can share one turn and one reply.
	Batches bool
	// AlwaysHeld items wait for their HoldUntil whatever is behind them. Others wait only for more of their batch.
	AlwaysHeld bool
	// InChat turns are part of a conversation with people, where their input and output can be read.
	InChat bool
	// FromPerson items hold a person's own words, which have an author, can be edited and can join a running turn.
	FromPerson bool
	// Request items are put to whoever has the session: an agent, or the team that the agent leads.
	Request bool
}

// Traits declares what each kind of item is like.
func (k ItemKind) Traits() KindTraits {
	switch k {
	case Chat:
		return KindTraits{StartsTurn: true, Request: true, Batches: true, InChat: true, FromPerson: true}
	case Report:
		return KindTraits{StartsTurn: true, Request: true, Batches: true, InChat: true}
	case Task:
		return KindTraits{StartsTurn: true, Request: true}
	case Job:
		return KindTraits{StartsTurn: true, AlwaysHeld: true}
	case Teamwork:
		return KindTraits{StartsTurn: true}
	case Edit, Answer:
		return KindTraits{SkipsQueue: true}
	default: // Note and Reset
		return KindTraits{}
	}
}
