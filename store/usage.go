package store

import (
	"errors"
	"fmt"
	"time"

	"roost/config"
)

// Usage is what model calls consumed.
type Usage struct {
	Calls   int     `json:"calls"`
	Input   int     `json:"inputTokens"` // cached ones included
	Cached  int     `json:"cachedTokens,omitempty"`
	Output  int     `json:"outputTokens"`
	Dollars float64 `json:"dollars"`
	// Estimated reports that a provider gave no count for some of it.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens is input and output together.
func (u Usage) Tokens() int { return u.Input + u.Output }

func (u *Usage) Add(more Usage) {
	u.Calls += more.Calls
	u.Input += more.Input
	u.Cached += more.Cached
	u.Output += more.Output
	u.Dollars += more.Dollars
	u.Estimated = u.Estimated || more.Estimated
}

func (u Usage) String() string {
	text := fmt.Sprintf("%d tokens", u.Tokens())
	if u.Estimated {
		text = "about " + text
	}
	if u.Dollars > 0 {
		text += fmt.Sprintf(", $%.4f", u.Dollars)
	}
	return text
}

// Day is a date in the gateway's time zone, as YYYY-MM-DD.
type Day string

// DayOf is the date of t in a zone.
func DayOf(t time.Time, zone config.Zone) Day {
	return Day(t.In(zone.Location()).Format(time.DateOnly))
}

// Spending is one line of the ledger.
type Spending struct {
	Day    Day             `json:"day,omitempty"`
	Agent  config.AgentID  `json:"agent,omitempty"`
	Sender Sender          `json:"person,omitempty"`
	Model  config.ModelRef `json:"model,omitempty"`
	Job    config.JobID    `json:"job,omitempty"`
	// Team also counts it against that team's limits.
	Team TeamName `json:"-"`
	Usage
}

// The two kinds of total, as their keys name them.
const ofAgent, ofSender = "agent", "sender"

func agentTotal(day Day, agent config.AgentID) key { return keyOf(string(day), ofAgent, string(agent)) }

func senderTotal(day Day, sender Sender) key { return keyOf(string(day), ofSender, string(sender)) }

// Spend adds to the ledger, and to the day's totals that budgets are checked against.
func (tx *Tx) Spend(s Spending) error {
	err := addUsage(tx, totalsTable, agentTotal(s.Day, s.Agent), s.Usage)
	if s.Team != "" && teamsTable.has(tx, keyOf(s.Team)) {
		err = errors.Join(err, addUsage(tx, teamUsageTable, keyOf(s.Team), s.Usage))
	}
	return errors.Join(err, tx.book(s))
}

// book writes the records that name the sender.
func (tx *Tx) book(s Spending) error {
	k := keyOf(string(s.Day), string(s.Agent), string(s.Sender), string(s.Model), string(s.Job))
	return errors.Join(addUsage(tx, ledgerTable, k, s.Usage), addUsage(tx, totalsTable, senderTotal(s.Day, s.Sender), s.Usage))
}

func addUsage(tx *Tx, to table[Usage], k key, spent Usage) error {
	total, _, err := to.get(tx, k)
	total.Add(spent)
	return errors.Join(err, to.put(tx, k, total))
}

// lineOf joins a key of the ledger and its record.
func lineOf(k key, spent Usage) Spending {
	parts := k.parts()
	return Spending{
		Day: Day(parts[DayColumn]), Agent: config.AgentID(parts[AgentColumn]), Sender: Sender(parts[SenderColumn]),
		Model: config.ModelRef(parts[ModelColumn]), Job: config.JobID(parts[JobColumn]), Usage: spent,
	}
}

// SpentByAgent is what an agent has used on a day.
func (tx *Tx) SpentByAgent(day Day, agent config.AgentID) (Usage, error) {
	total, _, err := totalsTable.get(tx, agentTotal(day, agent))
	return total, err
}

// SpentBySender is what all agents have used for one person on a day.
func (tx *Tx) SpentBySender(day Day, sender Sender) (Usage, error) {
	total, _, err := totalsTable.get(tx, senderTotal(day, sender))
	return total, err
}
