package agents

import (
	"slices"
	"time"

	"roost/store"
)

// maxBatchBytes bounds the text of the messages that one turn answers together.
const maxBatchBytes = 32 << 10

// work is what a session has to do next.
type work struct {
	session store.SessionKey
	// turn is the stored turn, or else a new one, or nil if no turn is due.
	turn *store.Turn
	// isNew reports that the store has no record of turn yet.
	isNew   bool
	answers []store.Item
	edits   []store.Item
	// chores are the items at the head of the queue that need no model.
	chores []store.Item
	// heldUntil is when the next turn is due, if it waits for more items.
	heldUntil time.Time
}

func findWork(tx *store.Tx, session store.SessionKey) (*work, error) {
	if !tx.Runners().Runs(session) { // it has been emptied, or has passed to another node, since it was woken
		return &work{session: session}, nil
	}
	inbox, err := tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	stored, err := tx.OpenTurn(session, inbox)
	if err != nil {
		return nil, err
	}
	w := &work{session: session, turn: stored, answers: ofKind(inbox, store.Answer), edits: ofKind(inbox, store.Edit)}
	if stored != nil {
		return w, nil
	}
	queue := queueOf(inbox)
	w.chores = leadingChores(queue)
	if w.hasChores() || len(queue) == 0 {
		return w, nil
	}
	items := withinLogins(tx, batch(queue))
	if due := dueTime(items, queue); tx.Now().Before(due) {
		w.heldUntil = due
		return w, nil
	}
	w.isNew = true
	w.turn, err = startTurn(tx, items)
	if err != nil || items[0].Failures == 0 {
		return w, err
	}
	return w, resumeAccounts(tx, w.turn)
}

// leadingChores lists the items at the head of a queue that need no model.
func leadingChores(queue []store.Item) []store.Item {
	count := 0
	for count < len(queue) && !queue[count].Kind.Traits().StartsTurn {
		count++
	}
	return queue[:count]
}

// itemsWhere copies the items of an inbox that keep accepts. An item is nearly a kilobyte, so keep is given no copy.
func itemsWhere(inbox []store.Item, keep func(*store.Item) bool) []store.Item {
	var items []store.Item
	for i := range inbox {
		if keep(&inbox[i]) {
			items = append(items, inbox[i:i+1]...)
		}
	}
	return items
}

func ofKind(inbox []store.Item, kind store.ItemKind) []store.Item {
	return itemsWhere(inbox, func(item *store.Item) bool { return item.Kind == kind })
}

// queueOf reduces an inbox to the items that take effect in order. It works in place, since a flood makes an inbox a megabyte.
func queueOf(inbox []store.Item) []store.Item {
	return slices.DeleteFunc(inbox, func(item store.Item) bool { return item.Kind.Traits().SkipsQueue })
}

// batch takes the items at the head of a queue that one reply can answer.
func batch(queue []store.Item) []store.Item {
	first := &queue[0]
	// An item that keeps failing goes alone, so that it takes no other down with it.
	if !first.Kind.Traits().Batches || first.Failures >= maxFailures-2 {
		return queue[:1]
	}
	size := len(first.Text)
	for i := 1; i < len(queue); i++ {
		item := &queue[i]
		size += len(item.Text)
		if item.Kind != first.Kind || item.ReplyTo != first.ReplyTo || !sameAllowances(item, first) || !sameRules(item, first) || size > maxBatchBytes {
			return queue[:i]
		}
	}
	return queue
}

// withinLogins cuts a batch where its sender changes, if either of the two holds a login. A turn can use only one person's.
func withinLogins(tx *store.Tx, items []store.Item) []store.Item {
	first := &items[0].From
	for i := range items {
		if from := &items[i].From; from.Sender != first.Sender && (tx.HoldsLogin(*first) || tx.HoldsLogin(*from)) {
			return items[:i]
		}
	}
	return items
}

// sameAllowances reports that the same allowances apply to two items, so that neither can be refused for the other's spending.
func sameAllowances(a, b *store.Item) bool {
	return a.From.Sender == b.From.Sender || !a.From.Metered && !b.From.Metered && store.CrowdOf(a) == store.CrowdOf(b)
}

// sameRules reports that one turn can answer two items without giving one person's tool rules to another.
func sameRules(a, b *store.Item) bool {
	return a.From.Sender == b.From.Sender || !a.From.OwnRules && !b.From.OwnRules
}

// dueTime is when the batch at the head of a queue may start. Once something else is behind a batch, no more can join it.
func dueTime(items, queue []store.Item) time.Time {
	if len(items) < len(queue) && !items[0].Kind.Traits().AlwaysHeld {
		return time.Time{}
	}
	return items[len(items)-1].HoldUntil
}

func startTurn(tx *store.Tx, items []store.Item) (*store.Turn, error) {
	session, err := tx.Session(items[0].Session)
	if err != nil {
		return nil, err
	}
	turn := &store.Turn{Items: items, ItemIDs: idsOf(items), Run: tx.NewRun(items[0]), Began: session.Length}
	turn.Run.Sender = turn.Principal().From.Sender
	return turn, nil
}

// resumeAccounts gives a turn that has no record what an earlier attempt at it has booked.
func resumeAccounts(tx *store.Tx, turn *store.Turn) error {
	earlier, found, err := tx.Run(turn.Run.ID)
	if err != nil || !found || earlier.Outcome != "" {
		return err
	}
	turn.Run = earlier
	turn.StepFloor = modelCalls(&earlier) // those calls' answers are gone
	return nil
}

func idsOf(items []store.Item) []store.Seq {
	ids := make([]store.Seq, len(items))
	for i := range items {
		ids[i] = items[i].ID
	}
	return ids
}

// Begun lists the items of a session's current turn, as far as the store can tell.
//
// A turn that has used no tool has no record, so Begun assumes that it started at the earliest moment
// possible. Its items are then the head of the queue, and those of the head's batch that had arrived by that
// moment. A turn that only waits for a free slot counts as begun. A message that came during
// that wait does not, although the turn may yet take it.
func Begun(tx *store.Tx, session store.SessionKey) ([]store.Seq, error) {
	inbox, err := tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	stored, err := tx.OpenTurn(session, inbox)
	if err != nil {
		return nil, err
	}
	if stored != nil {
		return stored.ItemIDs, nil
	}
	queue := queueOf(inbox)
	if len(queue) == 0 || !queue[0].Kind.Traits().StartsTurn {
		return nil, nil
	}
	idleSince, err := lastTurnEnd(tx, session)
	if err != nil {
		return nil, err
	}
	items := withinLogins(tx, batch(queue))
	for i := 1; i < len(items); i++ {
		if arrived := items[i].At; !arrived.Before(idleSince) && !arrived.Before(items[i-1].HoldUntil) {
			items = items[:i]
		}
	}
	if tx.Now().Before(dueTime(items, queue)) {
		return nil, nil
	}
	return idsOf(items), nil
}

// lastTurnEnd is when the last turn in a session's history ended, or zero if that is not known.
func lastTurnEnd(tx *store.Tx, key store.SessionKey) (time.Time, error) {
	session, err := tx.Session(key)
	if err != nil || session.Length == 0 {
		return time.Time{}, err
	}
	last, err := tx.History(key, session.Length-1)
	if err != nil || len(last) == 0 {
		return time.Time{}, err
	}
	run, _, err := tx.Run(last[0].Run)
	return run.Ended, err
}

func (w *work) hasChores() bool { return len(w.chores)+len(w.answers)+len(w.edits) > 0 }

// doChores applies the edits, does the chores, and drops the answers that no turn waits for any more.
func (w *work) doChores(tx *store.Tx) error {
	if err := applyEdits(tx, w.session, w.edits, nil); err != nil {
		return err
	}
	for _, chore := range w.chores {
		if !tx.Pending(chore) { // it was erased after the inbox was read
			continue
		}
		if err := doChore(tx, chore); err != nil {
			return err
		}
	}
	return tx.Retire(w.session, slices.Concat(w.chores, w.answers)...)
}

func doChore(tx *store.Tx, chore store.Item) error {
	if chore.Kind == store.Note {
		if err := tx.Absorb(chore, chore.Provenance); err != nil {
			return err
		}
		return tx.Append(chore, chore.Messages...)
	}
	if err := tx.Restart(chore.Session); err != nil {
		return err
	}
	// A reset that came with a message has no address: the answer to that message is confirmation enough.
	if chore.ReplyTo.Platform == "" {
		return nil
	}
	return tx.Post(store.ReplyTo(chore, "Started a new conversation."))
}
