// Package delegation lets an agent hand a task to a temporary child or to another agent.
//
// A task is an inbox item of the child's session, and its result an inbox item of the
// parent's. Each is written in the transaction that records the step before it, so a
// crash can neither lose nor repeat one, and a parent that waits holds no goroutine.
package delegation

import (
	"fmt"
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
func (s *Service) Tools() []tools.Tool { return []tools.Tool{s.spawnTool(), shareTool(), askTool()} }

// startWaiting starts a session's waiting tasks, as far as its agent's maxConcurrent allows.
func startWaiting(tx *store.Tx, c *config.Config, parent store.SessionKey) error {
	subtasks, err := tx.Subtasks(parent)
	if err != nil {
		return err
	}
	settings := c.Agents.Entries[parent.Agent()].Subagents
	free := max(settings.MaxConcurrent, 1)
	for _, subtask := range subtasks {
		if subtask.Running {
			free--
		}
	}
	for _, subtask := range subtasks {
		if subtask.Running || free <= 0 {
			continue
		}
		free--
		// The task's time starts now, and ends no later than its parent's.
		deadline := tx.Now().Add(time.Duration(settings.RunTimeoutSeconds) * time.Second)
		if subtask.Item.Deadline.IsZero() || deadline.Before(subtask.Item.Deadline) {
			subtask.Item.Deadline = deadline
		}
		subtask.Running = true
		if err := tx.SaveSubtask(subtask); err != nil {
			return err
		}
		if err := tx.Enqueue(subtask.Item); err != nil {
			return err
		}
	}
	return nil
}

// Conclude stops the children that a turn still waited for, since nobody is left to read
// their results. If the turn was cut short, Conclude adds what the children did finish to its text.
func (s *Service) Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error) {
	run := &turn.Run
	if run.Outcome == store.Limited || run.Outcome == store.Failed {
		partial, err := partialResults(tx, *run)
		if err != nil {
			return "", err
		}
		text += partial
	}
	awaited := func(task store.Item) bool { return task.Spec.ParentRun == run.ID && !task.Spec.Background }
	_, err := s.Abandon(tx, s.Config(), run.Session, awaited)
	return text, err
}

// Finish gives a finished task's text to its parent, if that still waits for it.
func (s *Service) Finish(tx *store.Tx, turn *store.Turn, text string) error {
	task := turn.Items[0]
	s.removeCopies(tx, task)
	if awaited, err := tx.CloseSubtask(task); !awaited || err != nil {
		return err
	}
	exposed, err := resultExposed(tx, turn.Run)
	if err != nil {
		return err
	}
	sources, err := tx.SourcesOf(task)
	if err != nil {
		return err
	}
	parent := task.Spec.Parent
	result := store.Item{
		Provenance: store.Provenance{Exposed: exposed, Sources: sources},
		Session:    parent, Agent: parent.Agent(), At: tx.Now(), From: task.From,
		Text: resultText(turn.Run, text), Failed: turn.Run.Outcome != store.Answered,
	}
	deliver := answerParent
	if task.Spec.Background {
		deliver = wakeParent
	}
	if err := deliver(tx, task, result); err != nil {
		return err
	}
	return startWaiting(tx, s.Config(), parent)
}

// resultExposed reports that a task's result may hold outside text. A failed task's result may quote the request's other tasks.
func resultExposed(tx *store.Tx, task store.Run) (bool, error) {
	runs := []store.Run{task}
	if task.Outcome != store.Answered {
		tree, err := tx.Tree(task.Request())
		if err != nil {
			return false, err
		}
		runs = append(runs, tree...)
	}
	for _, run := range runs {
		if session, err := tx.Session(run.Session); session.Exposed || err != nil {
			return session.Exposed, err
		}
	}
	return false, nil
}

// answerParent gives a task's result to the call that waits for it.
func answerParent(tx *store.Tx, task, result store.Item) error {
	result.Kind = store.Answer
	result.Ticket = task.ID
	return tx.Enqueue(result)
}

// wakeParent gives a background task's result a turn of its own.
func wakeParent(tx *store.Tx, task, result store.Item) error {
	result.Kind = store.Report
	result.Origin = task.Origin
	result.ReplyTo = task.ReplyTo
	result.Message = task.Message
	result.Text = fmt.Sprintf("[Background task: %s]\n%s", excerpt.Headline(task.Text), result.Text)
	siblings, err := tx.Subtasks(result.Session)
	if err != nil {
		return err
	}
	if len(siblings) > 0 {
		result.HoldUntil = result.At.Add(gatherTime)
	}
	return tx.Enqueue(result)
}

func resultText(run store.Run, text string) string {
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
func (s *Service) Cancel(tx *store.Tx, subtask store.Subtask) error {
	if !subtask.Running {
		// Through the inbox like any other, so that it gets its record and its report.
		if err := tx.Enqueue(subtask.Item); err != nil {
			return err
		}
	}
	_, err := s.Runner.Stop(tx, subtask.Item.Session, func(item store.Item, _ bool) bool { return item.ID == subtask.Item.ID })
	return err
}

// Abandon stops those of a session's tasks that pick accepts, with no word to the session, and returns them.
func (s *Service) Abandon(tx *store.Tx, c *config.Config, parent store.SessionKey, pick func(store.Item) bool) ([]store.Item, error) {
	subtasks, err := tx.Subtasks(parent)
	if err != nil {
		return nil, err
	}
	var abandoned []store.Item
	for _, subtask := range subtasks {
		if !pick(subtask.Item) {
			continue
		}
		if _, err := tx.CloseSubtask(subtask.Item); err != nil {
			return nil, err
		}
		if err := s.Cancel(tx, subtask); err != nil {
			return nil, err
		}
		abandoned = append(abandoned, subtask.Item)
	}
	if len(abandoned) == 0 {
		return nil, nil
	}
	return abandoned, startWaiting(tx, c, parent)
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
func Open(tx *store.Tx, session store.SessionKey) ([]store.Subtask, error) {
	subtasks, err := tx.Subtasks(session)
	if err != nil {
		return nil, err
	}
	var open []store.Subtask
	for _, subtask := range subtasks {
		below, err := Open(tx, subtask.Item.Session)
		if err != nil {
			return nil, err
		}
		open = append(open, subtask)
		open = append(open, below...)
	}
	return open, nil
}
