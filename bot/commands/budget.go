package commands

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"roost/bot/intake"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// raiseBudget is /budget. It names the new cap rather than an increase, so a second press of the alert's button adds nothing.
func raiseBudget(a *intake.Arrival, argument string) (string, error) {
	if a.Item.From.Role != config.Owner {
		return ownersOnly, nil
	}
	name, amount := splitVerb(argument)
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(amount, "$"), 64)
	if err != nil || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return "", invalid.Errorf("give an agent and its cap in dollars for today, as in `/budget %s 40`", a.Item.Agent)
	}
	id := config.AgentID(name)
	agent, err := a.Policy.Agents.Find(id)
	if err != nil {
		return "", err
	}
	today := store.DayOf(a.Tx.Now(), a.Policy.Gateway.Timezone)
	current, err := a.Tx.DollarCap(today, id, agent.Budget.DollarsPerDay)
	if err != nil {
		return "", err
	}
	if dollars <= current {
		return fmt.Sprintf("`%s` may already spend $%g today.", id, current), nil
	}
	if err := a.Tx.RaiseDollarCap(today, id, dollars); err != nil {
		return "", err
	}
	return fmt.Sprintf("`%s` may spend $%g today. To raise the cap for good, set `budget.dollarsPerDay`.", id, dollars), nil
}
