package agents

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// maxFruitless is how many steps in a row may bring only errors and repeats.
const maxFruitless = 5

// limits judges a turn by the budgets of a config. A method that returns an ending returns nil while the turn may go on.
type limits struct {
	config *config.Config
	turn   *store.Turn
	// unsaved is what the turn has spent that the store's totals do not have yet.
	unsaved []store.Spending
}

func (l limits) budget() config.Budget { return l.config.Agents.Entries[l.turn.Run.Agent].Budget }

func (l limits) timeLeft() time.Duration {
	left := l.budget().TimePerTurn.Std() - l.turn.Worked
	if deadline := l.turn.Items[0].Deadline; !deadline.IsZero() {
		return min(left, time.Until(deadline))
	}
	return left
}

func (l limits) overdue() bool {
	deadline := l.turn.Items[0].Deadline
	return !deadline.IsZero() && !time.Now().Before(deadline)
}

// outOfTime is the ending of a turn that has no time left.
func (l limits) outOfTime() *ending {
	if l.overdue() {
		end := limited("it timed out at its deadline", "I stopped because I ran out of time.")
		end.forget = len(l.turn.Run.Steps) == 0 && len(l.turn.Calls) == 0
		return end
	}
	return limited("budget.timePerTurn", "I stopped because this reached my limit of %s for one turn.", l.budget().TimePerTurn)
}

// reached is asked before every model call. origin is the request whose token budget the turn shares.
// While the turn may go on, reached returns what the turn may still spend.
func (l limits) reached(tx *store.Tx, origin store.Origin) (model.Budget, *ending, error) {
	if l.turn.Fruitless >= maxFruitless {
		return model.Budget{}, limited("no progress", "I stopped because I was in a loop: my last %d steps brought only errors or repeats.", maxFruitless), nil
	}
	if steps := l.budget().StepsPerTurn; modelCalls(&l.turn.Run)-l.turn.StepFloor >= steps {
		return model.Budget{}, limited("budget.stepsPerTurn", "I stopped because this reached my limit of %d steps for one turn.", steps), nil
	}
	return l.left(tx, origin)
}

// left is the least that any budget has left for the turn, or else the ending that an exhausted budget makes.
func (l limits) left(tx *store.Tx, origin store.Origin) (model.Budget, *ending, error) {
	others, err := tx.TreeTokens(origin.Run, l.turn.Run.ID)
	if err != nil {
		return model.Budget{}, nil, err
	}
	perTurn := l.budget().TokensPerTurn
	left := model.Budget{Tokens: min(origin.Tokens-others, perTurn), Dollars: math.Inf(1)}.Less(l.turn.Run.Usage)
	if left.Exhausted() {
		most := min(origin.Tokens, perTurn)
		return left, limited("the token budget ran out", "I stopped because this reached my budget limit of %d tokens for one request.", most), nil
	}
	allowances, err := l.allowances(tx)
	if err != nil {
		return left, nil, err
	}
	for _, allowance := range allowances {
		if end := l.overAllowance(allowance); end != nil {
			return left, end, nil
		}
		left = left.Within(allowance.left())
	}
	return left, nil, nil
}

func modelCalls(run *store.Run) int {
	calls := 0
	for _, step := range run.Steps {
		if step.Model != "" {
			calls++
		}
	}
	return calls
}

// dailyReached is the ending that a spent allowance for the day makes.
func (l limits) dailyReached(tx *store.Tx) (*ending, error) {
	allowances, err := l.allowances(tx)
	if err != nil {
		return nil, err
	}
	for _, allowance := range allowances {
		if end := l.overAllowance(allowance); end != nil {
			return end, nil
		}
	}
	return nil, nil
}

func (l limits) overAllowance(a allowance) *ending {
	key, amount := a.Reached(a.spent.Tokens(), a.spent.Dollars)
	if key == "" {
		return nil
	}
	end := limited(cmp.Or(a.key, key), "%s daily budget limit of %s, so I can't answer until tomorrow.", a.reached, amount)
	end.oncePerDay = true
	end.forget = len(l.turn.Run.Steps) == 0
	return end
}

// checkLimits returns the ending that a limit makes, or else notes what the next model calls may spend.
func (a *asker) checkLimits() (*ending, error) {
	return store.Read(a.runner.store, func(tx *store.Tx) (*ending, error) {
		left, end, err := a.limits().reached(tx, a.caller.Origin())
		if end != nil || err != nil {
			return end, err
		}
		a.left, err = a.limits().withinTeam(tx, a.runner.parts.Teams, a.caller, left)
		return nil, err
	})
}

// cutShort is the ending of a turn whose answer was cut. What the model had written goes before the reason.
func (a *asker) cutShort(response *model.Response) (*ending, error) {
	end := limited("the model only repeated itself", "I stopped because I was only repeating myself.")
	if response.Cut == model.OverBudget {
		exhausted, err := store.Read(a.runner.store, func(tx *store.Tx) (*ending, error) {
			_, end, err := a.limits().left(tx, a.caller.Origin())
			return end, err
		})
		if err != nil {
			return nil, err
		}
		end = cmp.Or(exhausted, limited("the token budget ran out", "I stopped because this reached my budget limit."))
	}
	return limited(end.cause, "%s", paragraphs(response.Message.Text, end.text)), nil
}

func limited(cause, format string, args ...any) *ending {
	return &ending{outcome: store.Limited, cause: cause, text: fmt.Sprintf(format, args...)}
}

// countFruitless judges the step whose calls have just finished: it was fruitless unless a call succeeded with something new.
func countFruitless(turn *store.Turn) {
	if turn.Calls[0].ID == "" { // the turn only waited
		return
	}
	turn.Fruitless++
	for _, call := range turn.Calls {
		hash := fnv.New64a()
		fmt.Fprint(hash, call.Name, "\x00", call.Arguments, "\x00", call.Result, call.Images)
		if sum := hash.Sum64(); !call.Failed && !slices.Contains(turn.Seen, sum) {
			turn.Seen = append(turn.Seen, sum)
			turn.Fruitless = 0
		}
	}
}
