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

func (t *turn) budget() config.Budget { return t.config.Agents.Entries[t.Run.Agent].Budget }

func (t *turn) today() store.Day { return store.DayOf(time.Now(), t.config.Gateway.Timezone) }

func (t *turn) timeLeft() time.Duration {
	left := t.budget().TimePerTurn.Std() - t.Worked
	if deadline := t.Items[0].Deadline; !deadline.IsZero() {
		return min(left, time.Until(deadline))
	}
	return left
}

func (t *turn) overdue() bool {
	deadline := t.Items[0].Deadline
	return !deadline.IsZero() && !time.Now().Before(deadline)
}

func (t *turn) outOfTime() *ending {
	if t.overdue() {
		end := limited("it timed out at its deadline", "I stopped because I ran out of time.")
		end.forget = len(t.Run.Steps) == 0 && len(t.Calls) == 0
		return end
	}
	return limited("budget.timePerTurn", "I stopped because this reached my limit of %s for one turn.", t.budget().TimePerTurn)
}

// limitReached is asked before every model call.
func (t *turn) limitReached() (*ending, error) {
	budget, calls := t.budget(), 0
	for _, step := range t.Run.Steps {
		if step.Model != "" {
			calls++
		}
	}
	switch {
	case t.Fruitless >= maxFruitless:
		return limited("no progress", "I stopped because I was in a loop: my last %d steps brought only errors or repeats.", maxFruitless), nil
	case calls >= budget.StepsPerTurn:
		return limited("budget.stepsPerTurn", "I stopped because this reached my limit of %d steps for one turn.", budget.StepsPerTurn), nil
	}
	return store.Read(t.runner.store, func(tx *store.Tx) (*ending, error) {
		origin := t.caller.Origin()
		others, err := tx.TreeTokens(origin.Run, t.Run.ID)
		switch own := t.Run.Usage.Tokens(); {
		case err != nil:
			return nil, err
		case own+others >= origin.Tokens, own >= budget.TokensPerTurn:
			most := min(origin.Tokens, budget.TokensPerTurn)
			return limited("the token budget ran out", "I stopped because this reached my budget limit of %d tokens for one request.", most), nil
		}
		return t.dailyLimitReached(tx)
	})
}

func (t *turn) dailyLimitReached(tx *store.Tx) (*ending, error) {
	today := t.today()
	spent, err := tx.SpentByAgent(today, t.Run.Agent)
	if end := t.overAllowance("I have reached my", spent, t.budget().Allowance); end != nil || err != nil {
		return end, err
	}
	allowance := t.config.BudgetOf(t.Lead().From.Person()).Allowance
	if allowance == (config.Allowance{}) {
		return nil, nil
	}
	spent, err = tx.SpentBySender(today, t.Run.Sender)
	return t.overAllowance("You have reached your", spent, allowance), err
}

func (t *turn) overAllowance(whose string, spent store.Usage, allowance config.Allowance) *ending {
	key, amount := allowance.Reached(spent.Tokens(), spent.Dollars)
	if key == "" {
		return nil
	}
	end := limited(key, "%s daily budget limit of %s, so I can't answer until tomorrow.", whose, amount)
	end.once, end.forget = end.text, len(t.Run.Steps) == 0
	return end
}

func limited(cause, format string, args ...any) *ending {
	return &ending{outcome: store.Limited, cause: cause, text: fmt.Sprintf(format, args...)}
}

// noteProgress judges the step whose calls have just finished.
func (t *turn) noteProgress() {
	if t.Calls[0].ID == "" { // it only waited
		return
	}
	t.Fruitless++
	for _, call := range t.Calls {
		hash := fnv.New64a()
		fmt.Fprint(hash, call.Name, "\x00", call.Arguments, "\x00", call.Result)
		if sum := hash.Sum64(); !call.Failed && !slices.Contains(t.Seen, sum) {
			t.Seen, t.Fruitless = append(t.Seen, sum), 0
		}
	}
}
