package agents

import (
	"fmt"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// warnAtPercent is how much of a day's allowance is spent when the owners are warned.
const warnAtPercent = 80

// spendingWarnings tells the owners what they should know of a finished turn's spending.
type spendingWarnings struct {
	config *config.Config
	turn   *store.Turn
	alerts Alerts
}

// warnOfAllowances tells the owners of each shared allowance that is nearly spent, and again when it is spent.
// The turn's spending must be in tx.
func (w spendingWarnings) warnOfAllowances(tx *store.Tx) error {
	if w.turn.Run.Usage.Tokens() == 0 && w.turn.Run.Outcome != store.Limited {
		return nil
	}
	allowances, err := limits{config: w.config, turn: w.turn}.allowances(tx)
	if err != nil {
		return err
	}
	agentsCap := allowances[0].DollarsPerDay
	for _, a := range allowances {
		if key, _ := a.Part(warnAtPercent).Reached(a.spent.Tokens(), a.spent.Dollars); key == "" || a.name == "" {
			continue
		}
		state := fmt.Sprintf("has passed %d%% of", warnAtPercent)
		if a.left().Exhausted() {
			state = "has used up"
		}
		today := store.DayOf(tx.Now(), w.config.Gateway.Timezone)
		// With the caps in the topic, a cap that is raised gets a warning of its own.
		topic := fmt.Sprint("budget ", today, " ", w.turn.Run.Agent, " ", state, " ", a.name, a.Allowance)
		first, err := tx.FirstNotice(topic, tx.Now(), 48*time.Hour)
		if err != nil {
			return err
		}
		if !first {
			continue
		}
		warning := store.Reply{
			Markdown: fmt.Sprintf("⚠️ `%s` %s %s, with %s so far. `/usage person` shows for whom.", w.turn.Run.Agent, state, a.name, a.spent),
			Tone:     channels.Interim,
		}
		if a.DollarsPerDay > 0 && a.spent.Dollars >= a.Part(warnAtPercent).DollarsPerDay {
			offerRaise(&warning, w.turn.Run.Agent, 2*agentsCap)
		}
		if err := w.tell(tx, warning); err != nil {
			return err
		}
	}
	return nil
}

// offerRaise adds the command that raises an agent's cap for the day, also as a button if the command fits in one.
func offerRaise(warning *store.Reply, agent config.AgentID, dollars float64) {
	const longestCommand = 64
	command := fmt.Sprintf("/budget %s %g", agent, dollars)
	warning.Markdown += fmt.Sprintf(" `%s` raises its cap for today.", command)
	if len(command) <= longestCommand {
		warning.Buttons = []channels.Button{{Label: fmt.Sprintf("Allow $%g today", dollars), Command: command}}
	}
}

func (w spendingWarnings) tell(tx *store.Tx, reply store.Reply) error {
	chats, err := w.alerts.OwnerChats(tx)
	if err != nil {
		return err
	}
	for _, to := range chats {
		reply.To = to
		if err := tx.Post(reply); err != nil {
			return err
		}
	}
	return nil
}
