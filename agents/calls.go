package agents

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"roost/agents/exposure"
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

// executor runs the tool calls of one model step, in waves. Calls without side
// effects run together. A call with side effects runs alone, in its place.
type executor struct {
	turn     *store.Turn
	caller   *tools.Caller
	tools    tools.Set
	progress Progress
	alerts   Alerts
	log      *slog.Logger
	history  []store.Message
	// unsavedLinks are those that the turn has met since it last wrote to the store.
	unsavedLinks []store.Link
	// save records the turn, in one transaction with the given change.
	save func(also func(*store.Tx) error) error
	// store is asked whether this process is still the one to run the calls.
	store *store.Store
	// stepUnsaved reports that the model's step is not on disk yet.
	stepUnsaved bool
}

// attempt is a call that is about to run.
type attempt struct {
	call   *store.Call
	tool   tools.Tool
	flow   tools.Flow
	ruling exposure.Ruling
	result tools.Result
}

// mayRun reports that the call was not refused, and needs no approval or confirmation first.
func (a attempt) mayRun() bool {
	return a.result.Refusal == "" && a.result.NeedsApproval == "" && a.ruling.Needs == nil
}

// run goes on until every call is done, waits, or is behind one that waits.
func (e *executor) run(ctx context.Context) error {
	// A grant may just have been revoked through another node. While the database is away, none can be.
	_ = e.store.CatchUp()
	e.caller.Allowed = e.turn.Allowed
	for i := range e.turn.Calls {
		call := &e.turn.Calls[i]
		if call.State == store.Started {
			setResult(e.turn, call, tools.Result{Refusal: textOutcomeUnknown}, time.Now())
		}
		if call.State == store.Ready && i >= maxCallsPerStep {
			setResult(e.turn, call, tools.Result{Refusal: fmt.Sprintf("not run: make at most %d calls at once", maxCallsPerStep)}, time.Now())
		}
	}
	for wave := e.nextWave(); len(wave) > 0; wave = e.nextWave() {
		if err := e.runWave(ctx, wave); err != nil {
			return err
		}
	}
	return nil
}

// nextWave picks the calls that can run now.
func (e *executor) nextWave() []attempt {
	var wave []attempt
	earlierDone := true
	for i := range e.turn.Calls {
		call := &e.turn.Calls[i]
		if call.State == store.Done {
			continue
		}
		next := e.check(call)
		runsAlone := next.tool.Effect != tools.None
		if call.State == store.Ready && (earlierDone || !runsAlone) {
			wave = append(wave, next)
		}
		if runsAlone {
			break
		}
		earlierDone = false
	}
	return wave
}

// check settles the arguments of a call, and applies the tool policy to it.
func (e *executor) check(call *store.Call) attempt {
	tool, err := e.tools.Find(call.Name)
	if err != nil {
		return attempt{call: call, result: tools.Result{Refusal: err.Error()}}
	}
	// Arguments that someone has seen stay as they are, even if the tool's schema has changed since.
	if call.State == store.Ready && !call.Approved && !call.Confirmed {
		call.Arguments, err = tool.Accept(call.Arguments)
		if err != nil {
			return attempt{call: call, tool: tool, result: tools.Result{Refusal: err.Error()}}
		}
	}
	if tools.NeedsApproval(e.caller, tool) && !call.Approved {
		return attempt{call: call, tool: tool, result: tools.Result{NeedsApproval: "the config asks for approval of this tool"}}
	}
	return attempt{call: call, tool: tool}
}

func (e *executor) runWave(ctx context.Context, wave []attempt) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.screen(ctx, wave); err != nil {
		return err
	}
	// A call that changes the world is marked on disk first, so that a crash cannot make it run twice.
	external := wave[0].tool.Effect == tools.External && wave[0].mayRun()
	if external {
		wave[0].call.State = store.Started
	}
	// The model's step is recorded before its calls run: it would be costly to repeat.
	if external || e.stepUnsaved {
		if err := e.save(func(tx *store.Tx) error { return e.markWrites(tx, wave) }); err != nil {
			return err
		}
		e.stepUnsaved = false
	}
	if err := e.store.AwaitLease(ctx); err != nil {
		return err
	}
	if err := e.invokeAll(ctx, wave); err != nil {
		return err
	}

	seekConfirmations(e.caller, e.alerts, wave)
	var toCommit []attempt
	for _, a := range wave {
		if a.result.NeedsApproval != "" {
			a.result = seekApproval(e.caller, e.alerts, a.call.ToolCall, a.result.NeedsApproval)
		}
		if a.result.Commit != nil {
			toCommit = append(toCommit, a)
		} else {
			setResult(e.turn, a.call, a.result, time.Now())
		}
	}
	if !external && len(toCommit) == 0 && !e.turn.Parked() {
		return nil // after a crash, these calls can simply run again
	}
	return e.commit(toCommit)
}

func (e *executor) invokeAll(ctx context.Context, wave []attempt) error {
	var names []config.ToolName
	for _, a := range wave {
		if a.mayRun() {
			names = append(names, a.tool.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	e.progress.Tools(names)
	var group errgroup.Group
	group.SetLimit(maxParallelCalls)
	for i := range wave {
		if a := &wave[i]; a.mayRun() {
			a.call.Since = time.Now()
			group.Go(func() error { return e.invoke(ctx, a) })
		}
	}
	return group.Wait()
}

// invoke runs one tool. It fails only if ctx ended the call, which then has no result.
func (e *executor) invoke(ctx context.Context, a *attempt) error {
	defer func() {
		if cause := recover(); cause != nil {
			e.log.Error("a tool panicked", "tool", a.tool.Name, "cause", cause, "stack", string(debug.Stack()))
			a.result = tools.Result{Refusal: "the tool broke, and its outcome is unknown"}
		}
	}()
	caller := *e.caller
	caller.Approved = a.call.Approved
	caller.OnGrant = a.ruling.OnGrant
	result, err := a.tool.Run(ctx, &caller, a.call.Arguments)
	result.Provenance = result.Provenance.With(e.provenanceOf(a, result.Text))
	pager := e.tools.Paging(result.Provenance)
	if err != nil {
		a.result = tools.Result{Refusal: pager.Page(err.Error()), Provenance: result.Provenance}
		return ctx.Err()
	}
	result.Text = pager.Page(result.Text)
	a.result = result
	return nil
}

// commit records the wave, together with the changes that its calls make to the store.
func (e *executor) commit(attempts []attempt) error {
	steps := len(e.turn.Run.Steps)
	return e.save(func(tx *store.Tx) error {
		e.turn.Run.Steps = e.turn.Run.Steps[:steps] // the transaction may be on its second try
		for _, a := range attempts {
			result, err := a.result.Commit(tx)
			if err != nil {
				return err
			}
			setResult(e.turn, a.call, result, tx.Now())
		}
		return nil
	})
}

// setResult gives one of a turn's calls its result, or has it wait for one.
func setResult(turn *store.Turn, call *store.Call, result tools.Result, now time.Time) {
	if call.Since.IsZero() {
		call.Since = now
	}
	call.Wait = result.Wait
	if result.Wait.Ticket != 0 {
		call.State = store.Waiting
		return
	}
	call.State = store.Done
	call.Result = result.Text
	call.Images = result.Images
	call.Provenance = result.Provenance
	call.Failed = result.Refusal != ""
	if call.Failed {
		call.Result = "Error: " + result.Refusal
	}
	if result.Replied {
		turn.Replied = true
	}
	step := store.Step{Tool: cmp.Or(call.Name, "(waiting)"), At: call.Since, Took: now.Sub(call.Since), Failed: call.Failed}
	turn.Run.Steps = append(turn.Run.Steps, step)
}

// resultMessage is a call's result as the history has it. A call without an ID is a wait that the
// gateway began and not the model, such as for a person's answer, so its result is a user message.
func resultMessage(call store.Call) store.Message {
	if call.ID == "" {
		return store.Message{Speaker: store.User, Text: call.Result}
	}
	return store.Message{Speaker: store.Tool, Answers: call.ID, Text: call.Result, Images: call.Images}
}
