package agents

import (
	"cmp"
	"context"
	"errors"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// maxFailures is how often an item may crash or fail before it is set aside.
const maxFailures = 5

// turn is a store.Turn while a goroutine works on it.
type turn struct {
	*store.Turn
	*setup
	runner *Runner

	fresh       bool // nothing of it is in the history yet
	session     store.Session
	history     []store.Message // from the session's floor on, unsaved messages included
	system      string
	showsImages bool // in the latest request
	progress    Progress
	caller      *tools.Caller
	tools       tools.Set

	clock   time.Time // up to which Worked is counted
	unsaved changes
	// progressed is called whenever a step has been recorded.
	progressed func()
}

func (r *Runner) newTurn(stored *store.Turn) *turn {
	return &turn{Turn: stored, setup: r.setup.Load(), runner: r, clock: time.Now(), progressed: func() {}}
}

// advance runs the turn until it ends, parks or is interrupted.
//
// The functions from here down to the model's request keep few locals, since a waiting turn holds all their frames.
func (t *turn) advance(ctx context.Context, w *work) (again time.Time, err error) {
	if end := t.cannotRun(); end != nil {
		return time.Time{}, t.end(end)
	}
	if end, err := t.heedAccess(); err != nil {
		return time.Time{}, err
	} else if end != nil {
		return time.Time{}, t.end(end)
	}
	if err := t.takeAnswers(w.answers); err != nil || t.blocked() {
		return t.nextDeadline(), err
	}
	if err := t.load(); err != nil {
		return time.Time{}, err
	}
	t.progress = t.runner.parts.StartProgress(t.Turn)
	defer t.progress.Close()

	timed, cancel := context.WithTimeout(ctx, t.timeLeft())
	defer cancel()
	t.fresh = w.fresh
	for {
		end, err := t.step(timed)
		if end == nil && err == nil {
			end, err = t.heedAccess()
		}
		switch {
		case end != nil:
			return time.Time{}, t.end(end)
		case errors.Is(err, errParked):
			return t.nextDeadline(), nil
		case err != nil && timed.Err() != nil && ctx.Err() == nil:
			return time.Time{}, t.end(t.outOfTime())
		case err != nil:
			return time.Time{}, err
		}
	}
}

func (t *turn) cannotRun() *ending {
	if t.Items[0].Failures >= maxFailures {
		return &ending{outcome: store.SetAside, text: textSetAside, cause: "it failed five times", forget: true}
	}
	if _, err := t.config.Agents.Find(t.Run.Agent); err != nil {
		return &ending{outcome: store.Failed, text: textAgentGone, cause: err.Error(), forget: true}
	}
	if t.overdue() {
		return t.outOfTime()
	}
	return nil
}

// heedAccess lowers the turn's roles to those that its requesters have now, and ends it if none of them is still admitted.
func (t *turn) heedAccess() (*ending, error) {
	return store.Read(t.runner.store, func(tx *store.Tx) (*ending, error) {
		end := &ending{outcome: store.Stopped, text: textNoAccess, once: textNoAccess, forget: true}
		for i := range t.Items {
			role, lost := t.runner.parts.Access.Recheck(tx, t.Items[i])
			if t.Items[i].From.Role = role; lost == "" {
				end = nil
			} else if end != nil {
				end.cause = "its requester has lost access: " + lost
			}
		}
		return end, nil
	})
}

// step finishes the calls that are open, or else asks the model what comes next.
func (t *turn) step(ctx context.Context) (*ending, error) {
	if t.fresh {
		if end, err := t.open(ctx); end != nil || err != nil {
			return end, err
		}
	}
	if err := t.equip(ctx); err != nil {
		return nil, err
	}
	if len(t.Calls) > 0 {
		if err := t.runCalls(ctx); err != nil {
			return nil, err
		}
		return nil, t.steer(ctx)
	}
	if t.caller.Team != nil {
		if end, err := t.checkTeam(ctx); end != nil || err != nil {
			return end, err
		}
	}
	if limit, err := t.limitReached(); limit != nil || err != nil {
		return limit, err
	}
	response, err := t.ask(ctx)
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return modelFailed(failure), nil
	}
	if err != nil {
		return nil, err
	}
	return t.act(ctx, response)
}

// act takes up a response: its calls become the next step, and without any it is the answer.
func (t *turn) act(ctx context.Context, response *model.Response) (*ending, error) {
	switch brief := t.Lead().Brief; {
	case len(response.Message.Calls) > 0:
		t.say(response.Message)
		for _, call := range response.Message.Calls {
			t.Calls = append(t.Calls, store.Call{ToolCall: call})
		}
		return nil, nil
	case brief != nil:
		return t.review(t.answered(response), brief)
	case t.caller.Team != nil:
		return t.answerTeam(ctx, t.answered(response))
	default:
		return t.answered(response), nil
	}
}

func (t *turn) load() error {
	return t.runner.store.View(func(tx *store.Tx) (err error) {
		if t.session, err = tx.Session(t.Run.Session); err == nil {
			t.history, err = tx.History(t.Run.Session, t.session.Floor)
		}
		return err
	})
}

// equip applies the config in force, so that a tool taken away by a reload is gone at the next step.
func (t *turn) equip(ctx context.Context) error {
	if latest := t.runner.setup.Load(); latest != t.setup {
		if _, stillThere := latest.config.Agents.Entries[t.Run.Agent]; stillThere {
			t.setup = latest
		}
	}
	caller, err := t.callerFor(t.Lead())
	t.caller = caller
	t.tools = t.runner.parts.Tools.For(ctx, t.caller)
	return err
}

func (t *turn) callerFor(item *store.Item) (*tools.Caller, error) {
	caller := tools.NewCaller(t.config, t.runner.store, *item)
	caller.Run, caller.Session, caller.PageSize = t.Run.ID, t.session, t.pageSize()
	caller.Session.Epoch = cmp.Or(t.session.Epoch, t.Run.ID)
	err := caller.Load()
	if caller.Team != nil {
		t.Run.Member = caller.Member.Name
		t.runner.parts.Teams.AddFolders(caller)
	}
	return caller, err
}

// say adds to the history. It is stored with the next step.
func (t *turn) say(message store.Message) {
	t.history = append(t.history, message)
	t.unsaved.messages = append(t.unsaved.messages, message)
}

// complete makes one model call and accounts for it.
func (t *turn) complete(ctx context.Context, request *model.Request) (*model.Response, error) {
	choice, began := t.modelChoice(), time.Now()
	response, err := t.models.Complete(ctx, choice, request)
	t.Run.Model = cmp.Or(response.Model, choice.Primary)
	t.account(response, store.Step{Model: t.Run.Model, At: began, Took: time.Since(began), Tokens: response.Usage.Tokens(), Failed: err != nil})
	return response, err
}

func (t *turn) account(response *model.Response, step store.Step) {
	for _, setback := range response.Setbacks {
		if trouble, lasting := map[model.Kind]string{model.Billing: "is out of credit", model.Auth: "does not accept its key"}[setback.Kind]; lasting {
			if t.Run.Troubles == nil {
				t.Run.Troubles = map[config.ModelRef]string{}
			}
			t.Run.Troubles[setback.Model] = trouble
		}
	}
	t.Run.Usage.Add(response.Usage)
	t.Run.Steps = append(t.Run.Steps, step)
	if response.Usage != (store.Usage{}) {
		t.unsaved.spending = append(t.unsaved.spending, store.Spending{
			Day: t.today(), Agent: t.Run.Agent, Sender: t.Run.Sender, Model: t.Run.Model, Job: t.Run.Job, Team: t.caller.Origin().Team, Usage: response.Usage,
		})
	}
}
