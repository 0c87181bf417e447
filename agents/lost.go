package agents

import (
	"slices"
	"time"

	"roost/agents/model"
	"roost/agents/tools/media"
	"roost/store"
)

// This file books the model call that a crash has cut off. Nothing records that a call begins, since that would cost
// every turn a commit. But a turn goes on from its last recorded step, so the first call that it comes to is the one that it lost.

// hasLostCall reports a crash that the run does not yet account for.
func (e *equipment) hasLostCall() bool {
	crash := e.Items[0].Crash
	return crash.Number > e.Run.Crash && crash.Ahead < e.config.Gateway.MaxConcurrent
}

// bookLostCall commits at once, since the next crash may come before the turn's next step.
// The run takes the crash's number in the same transaction, and so the call is booked once.
func (j *journal) bookLostCall(lost store.Spending) error {
	run := j.Run
	run.Crash = j.Items[0].Crash.Number
	if lost.Calls == 0 {
		return j.saveAccounts(run, j.unsaved.spending)
	}
	run.Lost = append(slices.Clip(run.Lost), store.LostCall{Model: lost.Model, Usage: lost.Usage})
	run.Usage.Add(lost.Usage)
	return j.saveAccounts(run, append(slices.Clip(j.unsaved.spending), lost))
}

// bookLostRequest comes before the turn asks its model, and before its limits are checked.
func (a *asker) bookLostRequest() error {
	if !a.hasLostCall() {
		return nil
	}
	next, err := a.nextRequest()
	if err != nil {
		return err
	}
	ref := a.modelChoice().Primary
	return a.bookLostCall(a.meter().spending(ref, a.models.LostCompletion(ref, &next.Request)))
}

// bookLostTool accounts for a crash during a tool call that is not repeated. Only one that draws was calling a model.
func (a *asker) bookLostTool() error {
	i := slices.IndexFunc(a.Calls, func(call store.Call) bool { return call.State == store.Started })
	if i < 0 || !a.hasLostCall() {
		return nil
	}
	if a.Calls[i].Name != media.ImageTool {
		return a.bookLostCall(store.Spending{})
	}
	ref := a.caller.Agent().ImageModel
	return a.bookLostCall(a.meter().spending(ref, a.models.LostDrawing(ref, model.Drawing{Prompt: a.Calls[i].Arguments})))
}

// bookLostCallAgain is for a turn that ends before it comes to a call, as after its fifth crash.
// Preparing the call may be what crashes, so the estimate is the one for the crash before.
func (e *equipment) bookLostCallAgain() error {
	if !e.hasLostCall() || len(e.Run.Lost) == 0 {
		return nil
	}
	last := e.Run.Lost[len(e.Run.Lost)-1]
	return e.bookLostCall(store.Spending{
		Day: store.DayOf(time.Now(), e.config.Gateway.Timezone), Agent: e.Run.Agent, Sender: e.Run.Sender, Model: last.Model,
		Job: e.Run.Job, Team: e.Items[0].Origin.Team, Crowd: store.CrowdOf(e.Principal()), Usage: last.Usage,
	})
}
