package agents

import (
	"errors"
	"slices"
	"time"

	"roost/agents/tools"
	"roost/store"
)

// errParked reports that a turn waits for an answer, and holds no goroutine until that comes.
var errParked = errors.New("the turn is parked")

// takeAnswers gives waiting calls what has come for them, and ends the waits that have run out.
func (t *turn) takeAnswers(answers []store.Item) error {
	unused := longestWait(t.Calls)
	var tickets []store.Seq
	for i := range t.Calls {
		call := &t.Calls[i]
		ticket := call.Wait.Ticket
		if call.State == store.Waiting && endWait(t.Turn, call, answers) {
			tickets = append(tickets, ticket)
		}
	}
	if len(tickets)+len(answers) == 0 {
		return nil
	}
	resumesClock := t.ClockPaused && len(tickets) > 0
	deadline := postponed(t.Items[0].Deadline, -unused)
	return t.save(func(tx *store.Tx) error {
		if resumesClock {
			if err := t.setClockPaused(tx, false, deadline); err != nil {
				return err
			}
		}
		for _, ticket := range tickets {
			if err := tx.DropAsk(ticket); err != nil {
				return err
			}
		}
		return tx.Retire(t.Run.Session, answers...)
	})
}

// endWait applies a waiting call's answer or timeout, and reports whether there was either.
func endWait(turn *store.Turn, call *store.Call, answers []store.Item) bool {
	now := time.Now()
	i := slices.IndexFunc(answers, func(answer store.Item) bool { return answer.Ticket == call.Wait.Ticket })
	if i < 0 {
		expired := !call.Wait.Until.IsZero() && !now.Before(call.Wait.Until)
		if expired {
			setResult(turn, call, tools.Result{Refusal: call.Wait.Otherwise}, now)
		}
		return expired
	}
	switch answer := answers[i]; {
	case answer.Approved:
		call.State = store.Ready
		call.Approved = call.Approved || !call.Wait.Confirms
		call.Confirmed = call.Wait.Confirms
		if call.Wait.Allows.IsAccount() {
			turn.Allowed = append(turn.Allowed, call.Wait.Allows)
		}
		call.Wait = store.Wait{}
	case call.Wait.Confirms:
		setResult(turn, call, tools.Result{Refusal: textDeclined + answer.Text, Provenance: answer.Provenance}, now)
	case answer.Failed:
		setResult(turn, call, tools.Result{Refusal: answer.Text, Provenance: answer.Provenance}, now)
	default:
		setResult(turn, call, tools.Result{Text: answer.Text, Provenance: answer.Provenance}, now)
	}
	return true
}

// onlyWaits reports that a turn has nothing to do but wait.
func onlyWaits(turn *store.Turn) bool {
	return turn.Parked() && !slices.ContainsFunc(turn.Calls, func(c store.Call) bool { return c.State == store.Ready })
}

// nextDeadline is when a turn or its first wait runs out, or zero if none does.
func nextDeadline(turn *store.Turn) time.Time {
	next := turn.Items[0].Deadline
	for _, call := range turn.Calls {
		if until := call.Wait.Until; !until.IsZero() && (next.IsZero() || until.Before(next)) {
			next = until
		}
	}
	return next
}
