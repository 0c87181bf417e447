package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

const (
	maxParallelCalls = 8
	maxCallsPerStep  = 64

	textOutcomeUnknown = "The gateway restarted while this call was running, so its outcome is unknown. " +
		"It was not run again: check whether it took effect before you repeat it."
)

var errParked = errors.New("the turn is parked")

// runCalls runs the open calls and moves their results to the history, or returns errParked.
// Calls without side effects run together. One with side effects runs alone, in its place.
func (t *turn) runCalls(ctx context.Context) error {
	for i := range t.Calls {
		if call := &t.Calls[i]; call.State == store.Started {
			t.settle(call, tools.Result{Refusal: textOutcomeUnknown})
		} else if call.State == store.Ready && i >= maxCallsPerStep {
			t.settle(call, tools.Result{Refusal: fmt.Sprintf("not run: make at most %d calls at once", maxCallsPerStep)})
		}
	}
	for wave := t.nextWave(); len(wave) > 0; wave = t.nextWave() {
		if err := t.runWave(ctx, wave); err != nil {
			return err
		}
	}
	if t.Parked() {
		return errParked
	}
	t.noteProgress()
	for _, call := range t.Calls {
		call.Result = t.tools.Page(call.Result) // an answer from a child comes at any length
		t.say(resultOf(call))
	}
	t.Calls = nil
	return nil
}

func resultOf(call store.Call) store.Message {
	if call.ID == "" {
		return store.Message{Speaker: store.User, Text: call.Result}
	}
	return store.Message{Speaker: store.Tool, Answers: call.ID, Text: call.Result}
}

// attempt is a call that is about to run.
type attempt struct {
	call   *store.Call
	tool   tools.Tool
	result tools.Result
}

// nextWave picks the calls that can run now.
func (t *turn) nextWave() (wave []attempt) {
	unfinished := false
	for i := range t.Calls {
		call := &t.Calls[i]
		if call.State == store.Done {
			continue
		}
		tool, err := t.tools.Find(call.Name)
		next := attempt{call: call, tool: tool}
		if err != nil {
			next.result.Refusal = err.Error()
		} else if tools.NeedsApproval(t.caller, tool) && !call.Approved {
			next.result.NeedsApproval = "the config asks for approval of this tool"
		}
		alone := tool.Effect != tools.None
		if call.State == store.Ready && (!alone || !unfinished) {
			wave = append(wave, next)
		}
		if unfinished = true; alone {
			break
		}
	}
	return wave
}

func (a attempt) decided() bool { return a.result.Refusal != "" || a.result.NeedsApproval != "" }

func (t *turn) runWave(ctx context.Context, wave []attempt) error {
	external := wave[0].tool.Effect == tools.External && !wave[0].decided()
	if err := ctx.Err(); err != nil {
		return err
	}
	if external {
		wave[0].call.State = store.Started
	}
	// The model's step is recorded before its calls run: it would be costly to repeat.
	if external || len(t.unsaved.messages) > 0 {
		if err := t.save(nil); err != nil {
			return err
		}
	}
	var using []config.ToolName
	for _, a := range wave {
		if !a.decided() {
			using = append(using, a.tool.Name)
		}
	}
	if len(using) > 0 {
		t.progress.Tools(using)
	}
	var group errgroup.Group
	group.SetLimit(maxParallelCalls)
	for i := range wave {
		if a := &wave[i]; !a.decided() {
			a.call.Since = time.Now()
			group.Go(func() error { return t.invoke(ctx, a) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}

	var commits []attempt
	for _, a := range wave {
		if a.result.NeedsApproval != "" {
			a.result = t.seekApproval(a.call.ToolCall, a.result.NeedsApproval)
		}
		if a.result.Commit != nil {
			commits = append(commits, a)
		} else {
			t.settle(a.call, a.result)
		}
	}
	if !external && len(commits) == 0 && !t.Parked() {
		return nil
	}
	steps := len(t.Run.Steps)
	return t.save(func(tx *store.Tx) error {
		t.Run.Steps = t.Run.Steps[:steps] // the transaction may be on its second try
		for _, a := range commits {
			result, err := a.result.Commit(tx)
			if err != nil {
				return err
			}
			t.settle(a.call, result)
		}
		return nil
	})
}

// invoke runs one tool. It fails only if ctx ended the call, which then has no result.
func (t *turn) invoke(ctx context.Context, a *attempt) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.runner.log.Error("a tool panicked", "tool", a.tool.Name, "cause", cause, "stack", string(debug.Stack()))
			a.result = tools.Result{Refusal: "the tool broke, and its outcome is unknown"}
		}
	}()
	caller := *t.caller
	caller.Approved = a.call.Approved
	if a.result, err = a.tool.Run(ctx, &caller, a.call.Arguments); err != nil {
		a.result = tools.Result{Refusal: t.tools.Page(err.Error())}
		return ctx.Err()
	}
	a.result.Text = t.tools.Page(a.result.Text)
	return nil
}

// settle gives a call its result, or has it wait for one.
func (t *turn) settle(call *store.Call, result tools.Result) {
	if call.Since.IsZero() {
		call.Since = time.Now()
	}
	if call.Wait = result.Wait; call.Wait.Ticket != 0 {
		call.State = store.Waiting
		return
	}
	call.State, call.Result, call.Failed = store.Done, result.Text, result.Refusal != ""
	t.Replied = t.Replied || result.Replied
	if call.Failed {
		call.Result = "Error: " + result.Refusal
	}
	t.Run.Steps = append(t.Run.Steps, store.Step{Tool: cmp.Or(call.Name, "(waiting)"), At: call.Since, Took: time.Since(call.Since), Failed: call.Failed})
}

// takeAnswers gives waiting calls what has come for them, and ends the waits that have run out.
func (t *turn) takeAnswers(answers []store.Item) error {
	var over []store.Seq
	for i := range t.Calls {
		call := &t.Calls[i]
		if call.State != store.Waiting {
			continue
		}
		wait := call.Wait
		found := slices.IndexFunc(answers, func(a store.Item) bool { return a.Ticket == wait.Ticket })
		switch {
		case found >= 0 && answers[found].Approved:
			call.State, call.Approved, call.Wait = store.Ready, true, store.Wait{}
		case found >= 0 && answers[found].Failed:
			t.settle(call, tools.Result{Refusal: answers[found].Text})
		case found >= 0:
			t.settle(call, tools.Result{Text: answers[found].Text})
		case !wait.Until.IsZero() && !time.Now().Before(wait.Until):
			t.settle(call, tools.Result{Refusal: wait.Otherwise})
		default:
			continue
		}
		over = append(over, wait.Ticket)
	}
	if len(over)+len(answers) == 0 {
		return nil
	}
	return t.save(func(tx *store.Tx) (err error) {
		for _, ticket := range over {
			err = errors.Join(err, tx.DropAsk(ticket))
		}
		return errors.Join(err, tx.Retire(t.Run.Session, answers...))
	})
}

// blocked reports that the turn has nothing to do but wait.
func (t *turn) blocked() bool {
	return t.Parked() && !slices.ContainsFunc(t.Calls, func(c store.Call) bool { return c.State == store.Ready })
}

// nextDeadline is when the turn or its first wait runs out, or zero if none does.
func (t *turn) nextDeadline() (next time.Time) {
	next = t.Items[0].Deadline
	for _, call := range t.Calls {
		if until := call.Wait.Until; !until.IsZero() && (next.IsZero() || until.Before(next)) {
			next = until
		}
	}
	return next
}
