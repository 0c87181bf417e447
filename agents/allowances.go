package agents

import (
	"fmt"
	"math"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// oneGuestPercent is how much of the guests' share a guest with no allowance of their own may spend.
const oneGuestPercent = 50

// allowance is a daily cap that applies to a turn, with what has been spent of it.
type allowance struct {
	config.Allowance
	spent store.Usage
	// reached begins the sentence that tells the requester when the allowance is spent.
	reached string
	// key names the setting, if that is not the cap itself.
	key string
	// name is for the owners' warning. A person's own allowance has none.
	name string
}

func (a allowance) left() model.Budget {
	whole := model.Budget{Tokens: math.MaxInt, Dollars: math.Inf(1)}
	if a.TokensPerDay > 0 {
		whole.Tokens = a.TokensPerDay
	}
	if a.DollarsPerDay > 0 {
		whole.Dollars = a.DollarsPerDay
	}
	return whole.Less(a.spent)
}

// forOneGuest is the part of the guests' share that one of them may spend, so that the others are still answered.
func (a allowance) forOneGuest(spent store.Usage) allowance {
	// A person's total includes other agents and other roles, but no more than the share's total can have come from the share.
	if spent.Tokens() > a.spent.Tokens() || spent.Dollars > a.spent.Dollars {
		spent = a.spent
	}
	return allowance{Allowance: a.Part(oneGuestPercent), spent: spent, key: "one guest's half of budget.guestPercent", reached: "You have reached your"}
}

// allowances lists the agent's allowance for the day, then those of the requester and of their crowd, if they have any.
func (l limits) allowances(tx *store.Tx) ([]allowance, error) {
	today := store.DayOf(tx.Now(), l.config.Gateway.Timezone)
	agent := l.turn.Run.Agent
	budget := l.budget()
	spent, err := tx.SpentByAgent(today, agent)
	if err != nil {
		return nil, err
	}
	if spent.Dollars > 0 { // until then, no cap in dollars is near
		budget.DollarsPerDay, err = tx.DollarCap(today, agent, budget.DollarsPerDay)
		if err != nil {
			return nil, err
		}
	}
	all := []allowance{{Allowance: budget.Allowance, spent: spent, reached: "I have reached my", name: "its budget for the day"}}

	principal := l.turn.Principal()
	own := l.config.BudgetOf(principal.From.Person(l.config)).Allowance
	hasOwn := own != config.Allowance{}
	if hasOwn {
		spent, err := tx.SpentBySender(today, l.turn.Run.Sender)
		if err != nil {
			return nil, err
		}
		all = append(all, allowance{Allowance: own, spent: spent, reached: "You have reached your"})
	}
	if crowd := store.CrowdOf(principal); crowd != "" && budget.GuestPercent < 100 {
		spent, err := tx.SpentByCrowd(today, crowd, agent)
		if err != nil {
			return nil, err
		}
		share := allowance{
			Allowance: budget.Part(budget.GuestPercent), spent: spent, key: "budget.guestPercent",
			reached: fmt.Sprintf("My %s have together reached their", crowd),
			name:    fmt.Sprintf("the day's share for %s (`budget.guestPercent`)", crowd),
		}
		all = append(all, share)
		// Guests who are answered together are not refused for what one of them has spent.
		if crowd == store.Guests && !hasOwn && l.turn.SoleSender() != "" {
			spent, err := tx.SpentBySender(today, l.turn.Run.Sender)
			if err != nil {
				return nil, err
			}
			all = append(all, share.forOneGuest(spent))
		}
	}
	for i := range all {
		for _, spending := range l.unsaved {
			all[i].spent.Add(spending.Usage)
		}
	}
	return all, nil
}
