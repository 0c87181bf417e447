package store

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

var turnsTable = table[Turn]{rows{name: "turns"}} // key: session

func turnTables() []declaration {
	return []declaration{{
		table:     turnsTable,
		retention: kept("a turn is deleted when it ends"),
		erasure:   notErased("the person's work is stopped before Erase, which ends their turns"),
		shown:     everyRow(turnsTable.rows),
	}}
}

// ErrTurnOver reports that a turn was ended from outside, as by /stop.
var ErrTurnOver = errors.New("the turn has already ended")

// Turn is work in progress on some of a session's items. One that needs no tool is
// never stored: until it ends, its items in the inbox are all there is to remember.
type Turn struct {
	Items []Item `json:"-"`
	Run   Run    `json:"-"`

	ItemIDs []Seq `json:"items"`
	// Began is the length that the history had before the turn.
	Began Seq `json:"began"`
	// Calls are the last model step's, until all are done and join the history.
	Calls []Call `json:"calls,omitempty"`
	// Seen fingerprints the calls and results so far; Fruitless counts the
	// latest steps that brought only errors and repeats.
	Seen      []uint64 `json:"seen,omitempty"`
	Fruitless int      `json:"fruitless,omitempty"`
	// Repaired reports that a result has had its one chance to fit its schema.
	Repaired bool `json:"repaired,omitempty"`
	// LastWord reports that a lead has been given its one turn after its team was stopped.
	LastWord bool `json:"lastWord,omitempty"`
	// StepFloor is how many model calls had been made when the turn began afresh, or a lead's team last brought it news. The limit on steps counts from there.
	StepFloor int `json:"stepFloor,omitempty"`
	// Acknowledged is how many items the turn had when its lead last began to wait for the team.
	Acknowledged int `json:"acknowledged,omitempty"`
	// Replied reports that a tool has put a file or a reaction in the chat, so the turn may end without words.
	Replied bool `json:"replied,omitempty"`
	// PrivateTo is set once a turn in a group could use a login that is not everyone's. See Message.PrivateTo.
	PrivateTo Holder `json:"privateTo,omitempty"`
	// Allowed are the accounts that the requester has let the turn use until it ends.
	Allowed []Target `json:"allowed,omitempty"`
	// Said is what the model has written beside its tool calls. It is sent ahead of the answer.
	Said []string `json:"said,omitempty"`
	// Unspoken is an answer that has been sent in writing. All that is left of the turn is to make its voice note.
	Unspoken string `json:"unspoken,omitempty"`
	// ClockPaused reports that the turn works for a team, which has been told that the turn is parked.
	ClockPaused bool `json:"clockPaused,omitempty"`
	// Delay is set while the turn waits for its model.
	Delay *Delay `json:"delay,omitempty"`
	// Worked is the time spent running, as opposed to parked.
	Worked time.Duration `json:"worked,omitempty"`
}

// Principal is the item whose authority the turn has: the first with the lowest role.
func (t *Turn) Principal() *Item {
	principal := &t.Items[0]
	for i := range t.Items {
		if t.Items[i].From.Role < principal.From.Role {
			principal = &t.Items[i]
		}
	}
	return principal
}

// SoleSender is who sent all of the turn's items, or empty if several people did.
func (t *Turn) SoleSender() Sender {
	sender := t.Items[0].From.Sender
	for i := range t.Items {
		if t.Items[i].From.Sender != sender {
			return ""
		}
	}
	return sender
}

// Requester is the authority that the turn works under. An answer to several people uses the logins of none of them.
func (t *Turn) Requester() Requester {
	from := t.Principal().From
	from.Impersonal = from.Impersonal || t.SoleSender() == ""
	return from
}

// Overheard reports that none of the turn's messages was addressed to the agent.
func (t *Turn) Overheard() bool {
	return !slices.ContainsFunc(t.Items, func(i Item) bool { return i.Attention != Overheard })
}

// Parked reports that the turn waits for something outside it.
func (t *Turn) Parked() bool {
	return slices.ContainsFunc(t.Calls, func(c Call) bool { return c.State == Waiting })
}

// Resting reports that the turn is only a record: it is parked, or between two attempts at a model that is down.
func (t *Turn) Resting() bool { return t.Parked() || t.Delay != nil && !t.Delay.Trying }

// CallState is how far a tool call has got.
type CallState string

// A call found Started after a crash may or may not have had its effect.
const (
	Ready   CallState = ""
	Started CallState = "started"
	Waiting CallState = "waiting"
	Done    CallState = "done"
)

// Call is a tool call and its progress. One with no ID is a wait for a person or a team.
type Call struct {
	ToolCall
	State    CallState `json:"state,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Approved bool      `json:"approved,omitempty"`
	Wait     Wait      `json:"wait,omitzero"`
	Result   string    `json:"result,omitempty"`
	Failed   bool      `json:"failed,omitempty"`
	// Confirmed reports that the requester has let the call carry data out. Only Approved has an owner's authority.
	Confirmed bool `json:"confirmed,omitempty"`
	// Images go with Result.
	Images []Image `json:"images,omitempty"`
	// Provenance is that of Result.
	Provenance Provenance `json:"provenance,omitzero"`
}

// Wait is what a parked call waits for: an Answer that bears its Ticket.
type Wait struct {
	Ticket Seq `json:"ticket"`
	// Confirms reports that a yes makes the call Confirmed, and not Approved.
	Confirms bool `json:"confirms,omitempty"`
	// Allows, if set, is what a yes adds to the turn's Allowed.
	Allows Target `json:"allows,omitzero"`
	// ForOwner marks a wait for an owner's approval.
	ForOwner bool `json:"forOwner,omitempty"`
	// ForTeam marks a lead's wait for its team, which a message from the requester also ends.
	ForTeam bool `json:"forTeam,omitempty"`
	// Until, if set, is when the call stops waiting and has Otherwise for its result.
	Until     time.Time `json:"until,omitzero"`
	Otherwise string    `json:"otherwise,omitempty"`
}

// OpenTurn returns a session's stored turn, or nil. inbox is the session's.
func (tx *Tx) OpenTurn(session SessionKey, inbox []Item) (*Turn, error) {
	turn, found, err := turnsTable.get(tx, keyOf(session))
	if !found || err != nil {
		return nil, err
	}
	turn.Items = slices.DeleteFunc(slices.Clone(inbox), func(i Item) bool { return !slices.Contains(turn.ItemIDs, i.ID) })
	turn.Run, _, err = runsTable.get(tx, idKey(turn.ItemIDs[0]))
	return &turn, err
}

// Holds returns ErrTurnOver unless the turn's items are still its own.
func (tx *Tx) Holds(turn *Turn) error {
	for i := range turn.Items {
		if !inboxTable.has(tx, turn.Items[i].key()) {
			return cmp.Or(tx.err, ErrTurnOver)
		}
	}
	return nil
}

// SaveTurn records a step, from which the turn can resume.
func (tx *Tx) SaveTurn(turn *Turn) error {
	for _, item := range turn.Items {
		if item.Failures > 0 {
			if err := inboxTable.edit(tx, item.key(), func(i *Item) { i.Failures = 0 }); err != nil {
				return err
			}
		}
	}
	return tx.PutTurn(turn)
}

// PutTurn records a change that is no progress, so the failures that count against the turn's items remain.
func (tx *Tx) PutTurn(turn *Turn) error {
	if err := turnsTable.put(tx, keyOf(turn.Run.Session), *turn); err != nil {
		return err
	}
	return tx.putRunOf(turn)
}

// EndTurn records a turn's outcome and retires its items.
func (tx *Tx) EndTurn(turn *Turn) error {
	session := turn.Run.Session
	stored, _, err := turnsTable.get(tx, keyOf(session))
	if err != nil {
		return err
	}
	if slices.Equal(stored.ItemIDs, turn.ItemIDs) {
		if err := turnsTable.delete(tx, keyOf(session)); err != nil {
			return err
		}
	}
	if turn.Run.Outcome == SetAside {
		if err := tx.setAside(turn); err != nil {
			return err
		}
	}
	if err := tx.putRunOf(turn); err != nil {
		return err
	}
	return tx.Retire(session, turn.Items...)
}

func (tx *Tx) putRunOf(turn *Turn) error {
	// A run has its first item's id. The other items' receipts must be told.
	for i := 1; i < len(turn.Items); i++ {
		if err := receiptsTable.edit(tx, idKey(turn.Items[i].ID), func(r *Receipt) { r.Run = turn.Run.ID }); err != nil {
			return err
		}
	}
	if err := tx.indexTrial(&turn.Items[0]); err != nil {
		return err
	}
	return tx.PutRun(turn.Run)
}
