package agents

import (
	"context"
	"fmt"
	"slices"

	"roost/agents/model"
	"roost/store"
)

// This file finds the messages for which a request is refused, and keeps them from the model.

const (
	// maxSplits bounds a search, at two trials each. That finds one message among 512.
	maxSplits = 9

	textRefusedMessage = "(Left out: the model provider refuses requests that contain this message.)"
	textRefusedResult  = "(Left out: the tool ran, but the model provider refuses requests that contain its result. Do not ask for it again.)"
	textRefusedSummary = "(Left out: the model provider refuses requests that contain the summary.)"

	noticeRefusedEarlier = "The model provider refuses an earlier part of this conversation, so I go on without that part."
	noticeRefusedResult  = "The model provider refuses what one of my tools returned, so I go on without it."
)

// part is a range of a turn's history. Position -1 is the summary.
type part struct{ from, to int }

const summaryPosition = -1

func (p part) size() int { return p.to - p.from }

func (p part) has(position int) bool { return p.from <= position && position < p.to }

// findings are the result of a search. The zero value says that no part is refused alone.
type findings struct {
	// hopeless reports that the request is refused whatever the history says, as for a wrong model id or a tool's schema.
	hopeless bool
	// culprits are the positions of messages that are refused even with the rest of the history blanked out.
	culprits []int
}

// search halves the refused history down to single messages. Those that its trials do not reach are left to the next search.
func (d *diagnosis) search(ctx context.Context) (findings, error) {
	whole := part{to: len(d.history)}
	if d.session.Summary != "" {
		whole.from = summaryPosition
	}
	refused, err := d.refuses(ctx, 0, part{})
	if err != nil {
		return findings{}, err
	}
	if refused {
		return d.blameShape(ctx)
	}

	// The first cut is before the newest messages, which no request has passed with yet.
	cut := len(d.history)
	for cut > 0 && d.history[cut-1].Speaker != store.Assistant {
		cut--
	}
	suspects, err := d.refusedAmong(ctx, part{cut, whole.to}, part{whole.from, cut})
	if err != nil {
		return findings{}, err
	}
	return d.narrow(ctx, suspects)
}

// narrow follows one refused part to its end before the next. It stops at a part that is refused only as a whole.
func (d *diagnosis) narrow(ctx context.Context, suspects []part) (findings, error) {
	var found findings
	splits := 0
	for len(suspects) > 0 {
		suspect := suspects[0]
		suspects = suspects[1:]
		if suspect.size() == 1 {
			found.culprits = append(found.culprits, suspect.from)
			continue
		}
		if splits == maxSplits {
			continue
		}
		splits++
		middle := suspect.from + suspect.size()/2
		halves, err := d.refusedAmong(ctx, part{middle, suspect.to}, part{suspect.from, middle})
		if err != nil || len(halves) == 0 {
			return found, err
		}
		suspects = append(halves, suspects...)
	}
	return found, nil
}

// blameShape follows the refusal of a history that says nothing. A shorter one may still pass, for having fewer messages.
func (d *diagnosis) blameShape(ctx context.Context) (findings, error) {
	if d.turn.Began <= d.session.Floor {
		return findings{hopeless: true}, nil
	}
	refused, err := d.refuses(ctx, int(d.turn.Began-d.session.Floor), part{})
	return findings{hopeless: refused}, err
}

func (d *diagnosis) refusedAmong(ctx context.Context, parts ...part) ([]part, error) {
	var suspects []part
	for _, shown := range parts {
		if shown.size() == 0 {
			continue
		}
		refused, err := d.refuses(ctx, 0, shown)
		if err != nil {
			return nil, err
		}
		if refused {
			suspects = append(suspects, shown)
		}
	}
	return suspects, nil
}

// refuses tries the history from a position on, with all but one part blanked out. The answer is not used.
func (d *diagnosis) refuses(ctx context.Context, start int, shown part) (bool, error) {
	summary, history := audienceOf(d.turn).visibleContext(d.session, d.history)
	history = slices.Clone(history)
	for i := range history {
		if !shown.has(i) {
			history[i] = withStandIn(history[i], "…")
		}
	}
	if !shown.has(summaryPosition) {
		summary = ""
	}
	trial := d.refused.Request
	trial.Messages = afterRecap(recap(summary, d.session), history[start:])
	trial.Messages = clipResults(trial, d.refused.EstimateTokens())
	trial.OnText = nil
	trial.CapOutput(trialOutput)
	answer, err := d.try(ctx, trial)
	if answer != nil && shown.size() > 0 {
		d.largestPassed = max(d.largestPassed, trial.EstimateTokens())
	}
	return answer == nil, err
}

// leaveOut has the model see stand-ins for the culprits from now on. They stay on record.
// If the turn's own request is among them, it returns rejection, which retracts the turn.
func (d *diagnosis) leaveOut(culprits []int, rejection *model.Error) error {
	standIns := map[int]string{}
	notice := noticeRefusedEarlier
	ownRequest := false
	for _, i := range culprits {
		switch {
		case i == summaryPosition:
			standIns[i] = textRefusedSummary
		case d.history[i].Speaker == store.User && d.session.Floor+store.Seq(i) >= d.turn.Began:
			ownRequest = true
		case d.history[i].Speaker == store.Tool:
			standIns[i] = textRefusedResult
			notice = noticeRefusedResult
		default:
			standIns[i] = textRefusedMessage
		}
	}
	if len(standIns) > 0 {
		if err := d.saveStandIns(standIns, notice); err != nil {
			return err
		}
	}
	if ownRequest {
		return rejection
	}
	return nil
}

// saveStandIns records stand-ins, by position in the turn's history, and tells the person who asked.
func (j *journal) saveStandIns(standIns map[int]string, notice string) error {
	err := j.save(func(tx *store.Tx) error {
		if err := writeStandIns(tx, j.Run.Session, j.session.Floor, standIns); err != nil {
			return err
		}
		asker := j.Principal()
		if !asker.Kind.Traits().FromPerson {
			return nil
		}
		first, err := tx.FirstNotice(fmt.Sprint("refusal in ", j.Run.ID), tx.Now(), maxDelay)
		if err != nil || !first {
			return err
		}
		return tx.Post(Notice(*asker, notice))
	})
	if err != nil {
		return err
	}
	j.log.Warn("the model provider refuses messages, which are left out from now on", "run", j.Run.ID, "messages", len(standIns))
	return j.loadHistory()
}

func writeStandIns(tx *store.Tx, session store.SessionKey, floor store.Seq, standIns map[int]string) error {
	stored, err := tx.History(session, floor)
	if err != nil {
		return err
	}
	for i, standIn := range standIns {
		if i == summaryPosition {
			err = tx.EditSession(session, func(s *store.Session) { s.Summary = standIn })
		} else {
			stored[i].StandIn = standIn
			err = tx.ReplaceMessage(session, floor+store.Seq(i), stored[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
