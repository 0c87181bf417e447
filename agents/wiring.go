package agents

import (
	"context"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// Wiring is what a Runner needs from the gateway around it. Every field must be set.
type Wiring struct {
	// Handlers has one entry for each kind of item that starts a turn.
	Handlers map[store.ItemKind]Handler
	Tools    tools.Box
	Access   Access
	Alerts   Alerts
	Children Concluder
	Teams    Teams
	// StartProgress gives a turn somewhere to show that it is at work.
	StartProgress func(*store.Turn) Progress
	// OnEnd is told of each turn once its end is on disk.
	OnEnd func(*store.Run)
}

// Handler is what is particular to the turns for one kind of inbox item.
type Handler interface {
	// Prepare does the slow work that the caller's item needs before a model reads it. It may
	// change the caller's Item. After a crash it may be called again for the same item.
	Prepare(context.Context, *tools.Caller) (Prepared, error)
	// Finish sends a finished turn's text where it belongs, in the turn's last transaction. The
	// text is empty if there is nothing to say. A turn that was stopped may never have been prepared.
	Finish(tx *store.Tx, turn *store.Turn, text string) error
}

// Prepared is the result of preparing an item. With the zero value, the model reads the item as it is.
type Prepared struct {
	// Changed reports that the caller's Item was changed and must be stored.
	Changed bool
	// Outcome, if set, ends the item's turn without a model, for the reason in Cause.
	Outcome store.Outcome
	Cause   string
	// Text is the whole answer if Outcome is set, and otherwise a notice ahead of the model's answer.
	Text string
}

// Access knows who may use the agents.
type Access interface {
	// Recheck returns the role that an item's requester has today, or else why they have lost access.
	Recheck(*store.Tx, store.Item) (role config.Role, lost string)
}

// Alerts reaches the owners.
type Alerts interface {
	// OwnerChats lists where the owners can be reached.
	OwnerChats(*store.Tx) ([]channels.Address, error)
	// WatchProviders raises or clears alarms about the model providers that a run used.
	WatchProviders(*store.Tx, store.Run) error
}

// Concluder has a part in the end of every turn, whatever its kind.
type Concluder interface {
	// Conclude runs in the turn's last transaction. It returns the turn's text with whatever it has to add.
	Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error)
}

// Teams is what turns need from the teams that their sessions belong to.
type Teams interface {
	Coordinator
	Concluder
	// TakeRequest puts the caller's team to work for whoever has written to its lead.
	TakeRequest(*tools.Caller) (Prepared, error)
	// ExtendTime gives the team of an item's session, if there is one, the time that the item's turn has waited for a model.
	ExtendTime(tx *store.Tx, item store.Item, waited time.Duration) error
	// AwaitApproval tells the team of an item's session whether the item's turn, with its sub-agents, only waits for people. It returns the item's new deadline.
	AwaitApproval(tx *store.Tx, item store.Item, waiting bool) (time.Time, error)
	// Tally counts the tasks of the team that a session leads.
	Tally(tx *store.Tx, lead store.SessionKey) (completed, all int, err error)
	// BudgetLeft is what a team's limits still let its members spend.
	BudgetLeft(tx *store.Tx, team store.TeamName) (model.Budget, error)
}

// Progress is what those who wait for a turn see of it. Its methods do not block.
type Progress interface {
	// Text shows the answer so far.
	Text(soFar string)
	// Tools shows which tools are at work.
	Tools([]config.ToolName)
	// Finish is called once the turn knows its end, before that is recorded. No update is of use from then on.
	Finish()
	// Close is called when the turn ends, parks or is interrupted.
	Close()
}

// NoProgress is for turns that nobody watches.
type NoProgress struct{}

func (NoProgress) Text(string)             {}
func (NoProgress) Tools([]config.ToolName) {}
func (NoProgress) Finish()                 {}
func (NoProgress) Close()                  {}
