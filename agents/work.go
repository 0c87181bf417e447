package agents

import (
	"errors"
	"slices"
	"time"

	"roost/store"
)

// maxBatchBytes bounds the text of the messages that one turn answers together.
const maxBatchBytes = 32 << 10

// work is what a session has to do next.
type work struct {
	session store.SessionKey
	// turn is the stored turn, or else a new one, or nil if the queue starts with a chore.
	turn    *store.Turn
	fresh   bool
	answers []store.Item
	edits   []store.Item
	// chores are the items at the head of the queue that need no model.
	chores []store.Item
	// heldUntil is when the next turn is due, if it waits for more items.
	heldUntil time.Time
}

func findWork(tx *store.Tx, session store.SessionKey) (*work, error) {
	w := &work{session: session}
	inbox, err := tx.Inbox(session)
	if err != nil {
		return w, err
	}
	var queue []store.Item
	for _, item := range inbox {
		switch item.Kind {
		case store.Answer:
			w.answers = append(w.answers, item)
		case store.Edit:
			w.edits = append(w.edits, item)
		default:
			queue = append(queue, item)
		}
	}
	if w.turn, err = tx.OpenTurn(session, inbox); w.turn != nil || err != nil {
		return w, err
	}
	for len(queue) > 0 && isChore(queue[0]) {
		w.chores, queue = append(w.chores, queue[0]), queue[1:]
	}
	if w.needsTidying() || len(queue) == 0 {
		return w, nil
	}
	items := batch(queue)
	// A job's retry waits whatever is behind it. Other items wait only for more of their kind.
	if hold := items[len(items)-1].HoldUntil; (len(items) == len(queue) || items[0].Kind == store.Job) && time.Now().Before(hold) {
		w.heldUntil = hold
		return w, nil
	}
	w.fresh = true
	w.turn, err = startTurn(tx, items)
	return w, err
}

func (w *work) needsTidying() bool { return len(w.chores)+len(w.answers)+len(w.edits) > 0 }

func isChore(item store.Item) bool {
	return item.Kind == store.Reset || item.Kind == store.Note || item.Kind == store.Edit
}

// tidy applies the edits, does the chores, and drops the answers that no turn waits for any more.
func (w *work) tidy(tx *store.Tx) (err error) {
	if err := applyEdits(tx, w.session, w.edits, nil); err != nil {
		return err
	}
	done := slices.Concat(w.chores, w.answers)
	for _, chore := range w.chores {
		switch {
		case chore.Kind == store.Note:
			err = errors.Join(err, tx.Append(chore, chore.Messages...))
		case chore.ReplyTo.Platform == "": // the answer to the message that came with it is confirmation enough
			err = errors.Join(err, tx.Restart(w.session))
		default:
			err = errors.Join(err, tx.Restart(w.session), tx.Post(store.ReplyTo(chore, "Started a new conversation.")))
		}
	}
	return errors.Join(err, tx.Retire(w.session, done...))
}

// batch takes the items at the head of a queue that one reply can answer.
func batch(queue []store.Item) []store.Item {
	first, size := queue[0], 0
	for i, item := range queue {
		size += len(item.Text)
		// An item that keeps failing goes alone, so that it takes no other down with it.
		joins := item.Kind == first.Kind && (item.Kind == store.Chat || item.Kind == store.Report) && item.ReplyTo == first.ReplyTo &&
			size <= maxBatchBytes && first.Failures < maxFailures-2
		onePayer := item.From.Sender == first.From.Sender || !item.From.Metered && !first.From.Metered
		if i > 0 && (!joins || !onePayer) {
			return queue[:i]
		}
	}
	return queue
}

func startTurn(tx *store.Tx, items []store.Item) (*store.Turn, error) {
	first := items[0]
	session, err := tx.Session(first.Session)
	turn := &store.Turn{Items: items, Began: session.Length}
	for _, item := range items {
		turn.ItemIDs = append(turn.ItemIDs, item.ID)
	}
	turn.Run = store.RunOf(first)
	turn.Run.Sender = turn.Lead().From.Sender
	return turn, err
}
