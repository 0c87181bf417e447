package agents

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"roost/config"
	"roost/store"
)

// maxFruitless is how many steps in a row may bring only errors and repeats.
const maxFruitless = 5

// limits judges a turn by the budgets of a config. A method that returns an ending returns nil while the turn may go on.
type limits struct {
	config *config.Config
	turn   *store.Turn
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
func (l limits) reached(tx *store.Tx, origin store.Origin) (*ending, error) {
	budget := l.budget()
	run := &l.turn.Run
	if l.turn.Fruitless >= maxFruitless {
		return limited("no progress", "I stopped because I was in a loop: my last %d steps brought only errors or repeats.", maxFruitless), nil
	}
	if modelCalls(run) >= budget.StepsPerTurn {
		return limited("budget.stepsPerTurn", "I stopped because this reached my limit of %d steps for one turn.", budget.StepsPerTurn), nil
	}
	others, err := tx.TreeTokens(origin.Run, run.ID)
	if err != nil {
		return nil, err
	}
	if own := run.Usage.Tokens(); own+others >= origin.Tokens || own >= budget.TokensPerTurn {
		most := min(origin.Tokens, budget.TokensPerTurn)
		return limited("the token budget ran out", "I stopped because this reached my budget limit of %d tokens for one request.", most), nil
	}
	return l.dailyReached(tx)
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

// dailyReached checks the agent's allowance for the day, and then the requester's.
func (l limits) dailyReached(tx *store.Tx) (*ending, error) {
	today := store.DayOf(tx.Now(), l.config.Gateway.Timezone)
	spent, err := tx.SpentByAgent(today, l.turn.Run.Agent)
	if err != nil {
		return nil, err
	}
	if end := l.overAllowance("I have reached my", spent, l.budget().Allowance); end != nil {
		return end, nil
	}
	allowance := l.config.BudgetOf(l.turn.Principal().From.Person()).Allowance
	if allowance == (config.Allowance{}) {
		return nil, nil
	}
	spent, err = tx.SpentBySender(today, l.turn.Run.Sender)
	if err != nil {
		return nil, err
	}
	return l.overAllowance("You have reached your", spent, allowance), nil
}

func (l limits) overAllowance(whose string, spent store.Usage, allowance config.Allowance) *ending {
	key, amount := allowance.Reached(spent.Tokens(), spent.Dollars)
	if key == "" {
		return nil
	}
	end := limited(key, "%s daily budget limit of %s, so I can't answer until tomorrow.", whose, amount)
	end.oncePerDay = true
	end.forget = len(l.turn.Run.Steps) == 0
	return end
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
		fmt.Fprint(hash, call.Name, "\x00", call.Arguments, "\x00", call.Result)
		if sum := hash.Sum64(); !call.Failed && !slices.Contains(turn.Seen, sum) {
			turn.Seen = append(turn.Seen, sum)
			turn.Fruitless = 0
		}
	}
}
