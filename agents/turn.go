package agents

import (
	"context"
	"errors"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// maxFailures is how often an item may crash or fail before it is set aside.
const maxFailures = 5

// turn is a store.Turn while a goroutine works on it. It decides what comes next, and has parts that do the rest:
// a journal, equipment, an asker, a waiter and a closer. None of them calls the turn.
type turn struct {
	equipment
	asker asker

	opened   bool // its items are in the history
	insisted bool // the model has been told that it must answer
	progress Progress
}

func (r *Runner) newTurn(stored *store.Turn) *turn {
	t := &turn{progress: NoProgress{}}
	t.equipment = equipment{journal: r.newJournal(stored, time.Now()), setup: r.setup.Load(), runner: r}
	t.asker = asker{equipment: &t.equipment, showText: t.showText}
	return t
}

func (t *turn) waiter() waiter { return waiter{&t.equipment} }

func (t *turn) closer() closer {
	return closer{journal: &t.journal, config: t.config, runner: t.runner}
}

// run works on the turn until it ends, parks or is interrupted. A parked turn returns its next deadline, if it has one.
func (t *turn) run(ctx context.Context, w *work) (again time.Time, err error) {
	if t.Unspoken != "" {
		return time.Time{}, t.speak(ctx)
	}
	t.opened = !w.isNew
	defer func() { t.progress.Close() }()
	end, err := t.takeSteps(ctx, w.answers)
	if errors.Is(err, errParked) {
		if err := t.pauseTeamClock(); err != nil {
			return time.Time{}, err
		}
		return nextDeadline(t.Turn), nil
	}
	if errors.Is(err, errDelayed) {
		return t.patience().nextAttempt(time.Now()), nil
	}
	if err != nil {
		return time.Time{}, err
	}
	if err := t.bookLostCallAgain(); err != nil {
		return time.Time{}, err
	}
	if end.outcome == store.Answered && t.caller != nil {
		if answer := withWordsSaid(t.Turn, *end); wantsVoice(t.Turn, t.caller, answer) {
			t.Unspoken = answer
			again = time.Now()
		}
	}
	t.progress.Finish()
	return again, t.closer().end(end)
}

// takeSteps goes on until it knows how the turn ends. Otherwise it returns an error, which may be errParked or errDelayed.
func (t *turn) takeSteps(ctx context.Context, answers []store.Item) (*ending, error) {
	if err := t.extendDeadline(); err != nil {
		return nil, err
	}
	if end := t.cannotRun(); end != nil {
		return end, nil
	}
	if end, err := t.recheckAccess(); end != nil || err != nil {
		return end, err
	}
	if err := t.takeAnswers(answers); err != nil {
		return nil, err
	}
	if err := t.interruptWait(); err != nil {
		return nil, err
	}
	if onlyWaits(t.Turn) {
		if err := remindOfConfirmation(t.runner.store, t.Turn); err != nil {
			return nil, err
		}
		if err := tellOfTeam(t.runner.store, t.runner.parts.Teams, t.Turn); err != nil {
			return nil, err
		}
		return nil, errParked
	}
	if err := t.loadHistory(); err != nil {
		return nil, err
	}
	if t.Delay != nil {
		if err := t.waiter().resumeDelayed(); err != nil {
			return nil, err
		}
	}
	// Once a delay has been announced, the chat sees no typing until the model is back.
	announced := t.Delay != nil && t.Delay.AnnounceAt.IsZero()
	if !announced || !t.patience().outlastsOutages() {
		t.startProgress()
	}

	timed, cancel := context.WithTimeout(ctx, t.limits().timeLeft())
	defer cancel()
	for {
		end, err := t.step(timed)
		if end == nil && err == nil {
			end, err = t.recheckAccess()
		}
		timedOut := (timed.Err() != nil || t.limits().overdue()) && ctx.Err() == nil
		if err != nil && timedOut && !errors.Is(err, errParked) && !errors.Is(err, errDelayed) {
			return t.limits().outOfTime(), nil
		}
		if end != nil || err != nil {
			return end, err
		}
	}
}

func (t *turn) startProgress() {
	t.progress = t.runner.parts.StartProgress(t.Turn)
	if len(t.Said) > 0 { // or the next update would take them out of the preview
		t.showText("")
	}
}

func (t *turn) cannotRun() *ending {
	if t.Items[0].Failures >= maxFailures {
		return &ending{outcome: store.SetAside, text: textSetAside, cause: "it failed five times", forget: true, withhold: true}
	}
	if _, err := t.config.Agents.Find(t.Run.Agent); err != nil {
		return &ending{outcome: store.Failed, text: textAgentGone, cause: err.Error(), forget: true}
	}
	if t.limits().overdue() {
		return t.limits().outOfTime()
	}
	return nil
}

// recheckAccess lowers the turn's roles to those that its requesters have now, and ends it if none of them is still admitted.
func (t *turn) recheckAccess() (*ending, error) {
	var reasons []string
	for i := range t.Items {
		var role config.Role
		var lost string
		// A read that fails midway finds no pairing, and may run again. So the role is lowered only afterwards.
		err := t.runner.store.View(func(tx *store.Tx) error {
			role, lost = t.runner.parts.Access.Recheck(tx, t.Items[i])
			return nil
		})
		if err != nil {
			return nil, err
		}
		t.Items[i].From.Role = role
		if lost != "" {
			reasons = append(reasons, lost)
		}
	}
	if len(reasons) < len(t.Items) {
		return nil, nil
	}
	cause := "its requester has lost access: " + reasons[len(reasons)-1]
	return &ending{outcome: store.Stopped, text: textNoAccess, cause: cause, oncePerDay: true, forget: true, withhold: true}, nil
}

// step finishes the calls that are open, or else asks the model what comes next. It returns nil while the turn goes on.
func (t *turn) step(ctx context.Context) (*ending, error) {
	if !t.opened {
		if end, err := t.open(ctx); end != nil || err != nil {
			return end, err
		}
	}
	if deadline := t.Items[0].Deadline; !deadline.IsZero() { // a team's member learns of it only as its turn opens
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	if err := t.equip(ctx); err != nil {
		return nil, err
	}
	if len(t.Calls) > 0 {
		if err := t.asker.bookLostTool(); err != nil {
			return nil, err
		}
		if err := t.finishCalls(ctx); err != nil {
			return nil, err
		}
		return nil, t.steer(ctx)
	}
	if t.caller.Team != nil {
		if end, err := t.checkTeam(ctx); end != nil || err != nil {
			return end, err
		}
	}
	if err := t.asker.bookLostRequest(); err != nil {
		return nil, err
	}
	end, err := t.asker.checkLimits()
	if end != nil || err != nil {
		return end, err
	}
	response, err := t.asker.askUnlessJoined(ctx)
	if errors.Is(err, errJoined) {
		t.showText("")
		return nil, t.steer(ctx)
	}
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return t.waiter().delayOrEnd(failure)
	}
	if err != nil {
		return nil, err
	}
	t.endDelay()
	return t.takeResponse(ctx, response)
}

// takeResponse makes a response's calls the next step. A response without calls is the answer.
func (t *turn) takeResponse(ctx context.Context, response *model.Response) (*ending, error) {
	if response.Cut != "" {
		return t.asker.cutShort(response)
	}
	if len(response.Message.Calls) > 0 {
		t.say(response.Message)
		t.keepWords(response.Message.Text)
		for _, call := range response.Message.Calls {
			t.Calls = append(t.Calls, store.Call{ToolCall: call})
		}
		return nil, nil
	}
	end := answered(t.Turn, t.history, response)
	if spec := t.Principal().Spec; spec != nil {
		return t.reviewResult(end, spec)
	}
	if t.caller.Team != nil {
		return t.answerTeam(ctx, end)
	}
	if end.unanswered && !t.insisted {
		t.insistOnAnswer()
		return nil, nil
	}
	return end, nil
}

// finishCalls runs the open calls and moves their results to the history, or returns errParked.
func (t *turn) finishCalls(ctx context.Context) error {
	calls := executor{
		turn: t.Turn, caller: t.caller, tools: t.tools, progress: t.progress, alerts: t.runner.parts.Alerts, log: t.runner.log,
		history: t.history, unsavedLinks: t.unsaved.provenance.Links,
		store: t.runner.store, save: t.save, stepUnsaved: len(t.unsaved.messages) > 0,
	}
	if err := calls.run(ctx); err != nil {
		return err
	}
	if t.Parked() {
		return errParked
	}
	countFruitless(t.Turn)
	for _, call := range t.Calls {
		t.absorb(call.Provenance)
		call.Result = t.tools.Paging(call.Provenance).Page(call.Result) // an answer from a child comes at any length
		t.say(resultMessage(call))
	}
	t.Calls = nil
	return nil
}
