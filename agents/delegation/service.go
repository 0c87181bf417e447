// Package delegation lets an agent hand a task to a temporary child or to another agent.
//
// A task is an inbox item of the child's session, and its result an inbox item of the
// parent's. Each is written in the transaction that records the step before it, so a
// crash can neither lose nor repeat one, and a parent that waits holds no goroutine.
package delegation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// gatherTime is how long a background result waits for its siblings, to be reported with them.
const gatherTime = 500 * time.Millisecond

// Service hands tasks out and brings their results back.
type Service struct {
	Runner *agents.Runner
	// Config returns the config in force.
	Config func() *config.Config
}

// Tools returns the tools of delegation.
func (s *Service) Tools() []tools.Tool { return []tools.Tool{s.spawnTool(), shareTool()} }

// dispatch starts a session's waiting tasks, as far as its agent's maxConcurrent allows.
func dispatch(tx *store.Tx, c *config.Config, parent store.SessionKey) error {
	errands, err := tx.Errands(parent)
	settings := c.Agents.Entries[parent.Agent()].Subagents
	free := max(settings.MaxConcurrent, 1)
	for _, errand := range errands {
		if errand.Running {
			free--
		}
	}
	for _, errand := range errands {
		if errand.Running || free <= 0 {
			continue
		}
		free--
		// Its time starts now, and ends no later than its parent's.
		own := time.Now().Add(time.Duration(settings.RunTimeoutSeconds) * time.Second)
		if errand.Item.Deadline.IsZero() || own.Before(errand.Item.Deadline) {
			errand.Item.Deadline = own
		}
		errand.Running = true
		err = errors.Join(err, tx.SaveErrand(errand), tx.Enqueue(errand.Item))
	}
	return err
}

// Prepare implements agents.Handler. A task is ready as it was handed out.
func (s *Service) Prepare(context.Context, *tools.Caller) (agents.Prepared, error) {
	return agents.Prepared{}, nil
}

// Conclude stops the children that a turn still waited for, since nobody is left to read
// their results. If the turn was cut short, Conclude adds what the children did finish to its text.
func (s *Service) Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error) {
	run := &turn.Run
	if run.Outcome == store.Limited || run.Outcome == store.Failed {
		partial, err := salvage(tx, turn)
		if err != nil {
			return "", err
		}
		text += partial
	}
	awaited := func(task store.Item) bool { return task.Brief.ParentRun == run.ID && !task.Brief.Background }
	_, err := s.Abandon(tx, s.Config(), run.Session, awaited)
	return text, err
}

// Finish gives a finished task's text to its parent, if that still waits for it.
func (s *Service) Finish(tx *store.Tx, turn *store.Turn, text string) error {
	task := turn.Items[0]
	if awaited, err := tx.CloseErrand(task); !awaited || err != nil {
		return err
	}
	brief := task.Brief
	result := store.Item{
		Kind: store.Answer, Session: brief.Parent, Agent: brief.Parent.Agent(), At: time.Now(),
		From: task.From, Ticket: task.ID, Text: report(turn.Run, text), Failed: turn.Run.Outcome != store.Answered,
	}
	siblings, err := tx.Errands(brief.Parent)
	if brief.Background {
		result.Kind, result.Ticket, result.Origin = store.Report, 0, task.Origin
		result.ReplyTo, result.Message = task.ReplyTo, task.Message
		result.Text = fmt.Sprintf("[Background task: %s]\n%s", excerpt.Headline(task.Text), result.Text)
		if len(siblings) > 0 {
			result.HoldUntil = result.At.Add(gatherTime)
		}
	}
	return errors.Join(err, tx.Enqueue(result), dispatch(tx, s.Config(), brief.Parent))
}

func report(run store.Run, text string) string {
	switch run.Outcome {
	case store.Answered:
		return fmt.Sprintf("[Task %d, done by %s]\n%s", run.ID, run.Agent, text)
	case store.Stopped:
		return fmt.Sprintf("[Task %d for %s was cancelled]", run.ID, run.Agent)
	default:
		return fmt.Sprintf("[Task %d for %s failed: %s]\n%s", run.ID, run.Agent, run.Cause, text)
	}
}

// Cancel stops a task and all below it. Its parent hears that it was cancelled.
func (s *Service) Cancel(tx *store.Tx, errand store.Errand) error {
	if !errand.Running {
		// Through the inbox like any other, so that it gets its record and its report.
		if err := tx.Enqueue(errand.Item); err != nil {
			return err
		}
	}
	_, err := s.Runner.Stop(tx, errand.Item.Session, func(item store.Item, _ bool) bool { return item.ID == errand.Item.ID })
	return err
}

// Abandon stops those of a session's tasks that pick accepts, with no word to the session, and returns them.
func (s *Service) Abandon(tx *store.Tx, c *config.Config, parent store.SessionKey, pick func(store.Item) bool) ([]store.Item, error) {
	errands, err := tx.Errands(parent)
	var abandoned []store.Item
	for _, errand := range errands {
		if pick(errand.Item) {
			_, unclosed := tx.CloseErrand(errand.Item)
			err, abandoned = errors.Join(err, unclosed, s.Cancel(tx, errand)), append(abandoned, errand.Item)
		}
	}
	if len(abandoned) == 0 {
		return nil, err
	}
	return abandoned, errors.Join(err, dispatch(tx, c, parent))
}

// Halt stops all of a session's work, and all that it has handed out.
func (s *Service) Halt(tx *store.Tx, c *config.Config, session store.SessionKey) error {
	if _, err := s.Runner.Stop(tx, session, func(store.Item, bool) bool { return true }); err != nil {
		return err
	}
	_, err := s.Abandon(tx, c, session, func(store.Item) bool { return true })
	return err
}

// Open lists the tasks that stem from a session and are not back yet, each followed by its own.
func Open(tx *store.Tx, session store.SessionKey) ([]store.Errand, error) {
	errands, err := tx.Errands(session)
	var open []store.Errand
	for _, errand := range errands {
		below, unread := Open(tx, errand.Item.Session)
		open, err = slices.Concat(open, []store.Errand{errand}, below), errors.Join(err, unread)
	}
	return open, err
}

// salvage says what a turn that was cut short got from its children, and what it did not.
// It calls no model: the budget may be what ran out.
func salvage(tx *store.Tx, turn *store.Turn) (string, error) {
	runs, err := tx.Tree(turn.Run.Request())
	var have, missing strings.Builder
	for _, run := range runs {
		switch {
		case run.Trigger != store.Task || run.Parent != turn.Run.ID && (turn.Run.Trigger != store.Report || !run.Background):
		case run.Outcome == store.Answered:
			fmt.Fprintf(&have, "\n\n**%s** (%s)\n%s", excerpt.Headline(run.Input), run.Agent, run.Output)
		case run.Outcome == "":
			fmt.Fprintf(&missing, "\n- %s (%s): not finished", excerpt.Headline(run.Input), run.Agent)
		default:
			fmt.Fprintf(&missing, "\n- %s (%s): %s", excerpt.Headline(run.Input), run.Agent, run.Outcome)
			if _, below, found := strings.Cut(run.Output, haveHeading); found {
				have.WriteString(strings.Split(below, missingHeading)[0])
			}
		}
	}
	if have.Len()+missing.Len() == 0 {
		return "", err
	}
	text := missingHeading + missing.String() + "\n- the combined answer"
	if have.Len() > 0 {
		text = haveHeading + have.String() + text
	}
	return text, err
}

const (
	haveHeading    = "\n\nWhat I have so far:"
	missingHeading = "\n\nStill missing:"
)
