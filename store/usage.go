package store

import (
	"fmt"
	"time"

	"roost/config"
)

var (
	ledgerTable = table[Usage]{rows{name: "ledger"}} // key: day, agent, sender, model, job
	totalsTable = table[Usage]{rows{name: "totals"}} // key: day, ofAgent, ofSender or a Crowd, the agent's or the sender's id
)

func usageTables() []declaration {
	return []declaration{{
		table:     ledgerTable,
		retention: pruneDays(ledgerTable),
		erasure:   eachRow(ledgerTable, eraseSpending),
	}, {
		table:     totalsTable,
		retention: pruneDays(totalsTable),
		erasure: deleteIf(totalsTable, func(e *erasure, k key, _ Usage) bool {
			kind, id := k.parts()[1], k.parts()[2]
			return kind == ofSender && e.Is(Sender(id))
		}),
	}}
}

// Usage is what model calls consumed.
type Usage struct {
	Calls  int `json:"calls"`
	Input  int `json:"inputTokens"` // those read from and written to the cache included
	Cached int `json:"cachedTokens,omitempty"`
	// CacheWritten is the part of Input that the provider stored in its cache.
	CacheWritten int `json:"cacheWriteTokens,omitempty"`
	Output       int `json:"outputTokens"`
	// Dollars is the cost of the priced calls: those whose cost the provider reported, or whose model has a price or an estimate of one.
	Dollars     float64 `json:"dollars"`
	PricedCalls int     `json:"pricedCalls,omitempty"`
	// EstimatedCalls are those of PricedCalls that count at config.EstimatedCost, or were lost.
	EstimatedCalls int `json:"estimatedCalls,omitempty"`
	// LostCalls are those of Calls that a crash has probably cut off. All that they consumed is an estimate.
	LostCalls int `json:"lostCalls,omitempty"`
	// Estimated reports that a provider gave no count for some of it.
	Estimated bool `json:"estimated,omitempty"`
}

// Tokens is input and output together.
func (u Usage) Tokens() int { return u.Input + u.Output }

func (u *Usage) Add(more Usage) {
	u.PricedCalls = u.pricedCalls() + more.pricedCalls()
	u.EstimatedCalls += more.EstimatedCalls
	u.LostCalls += more.LostCalls
	u.Calls += more.Calls
	u.Input += more.Input
	u.Cached += more.Cached
	u.CacheWritten += more.CacheWritten
	u.Output += more.Output
	u.Dollars += more.Dollars
	u.Estimated = u.Estimated || more.Estimated
}

func (u Usage) String() string {
	text := fmt.Sprintf("%d tokens", u.Tokens())
	if u.Estimated {
		text = "about " + text
	}
	switch {
	case u.Dollars > 0:
		return text + ", " + u.Cost()
	case u.UnpricedCalls() > 0:
		return text + ", cost unknown"
	case u.Calls > 0:
		return text + ", free"
	default:
		return text
	}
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
	// Crowd also counts it against that crowd's part of the agent's day.
	Crowd Crowd `json:"-"`
	Usage
}

// Crowd is requesters who together have only a part of an agent's day. It is empty for all others.
type Crowd string

// Webhooks are a crowd apart from guests, so that neither can silence the other.
const (
	Guests   Crowd = "guests"
	Webhooks Crowd = "webhooks"
)

// CrowdOf is the crowd that an item's work is done for.
func CrowdOf(item *Item) Crowd {
	switch {
	case item.Origin.Job.IsHook():
		return Webhooks
	case item.From.Role == config.Guest:
		return Guests
	default:
		return ""
	}
}

func crowdTotal(day Day, crowd Crowd, agent config.AgentID) key {
	return keyOf(string(day), string(crowd), string(agent))
}

// The other kinds of total, as their keys name them.
const ofAgent, ofSender = "agent", "sender"

func agentTotal(day Day, agent config.AgentID) key { return keyOf(string(day), ofAgent, string(agent)) }

func senderTotal(day Day, sender Sender) key { return keyOf(string(day), ofSender, string(sender)) }

// Spend adds to the ledger, and to the day's totals that budgets are checked against.
func (tx *Tx) Spend(s Spending) error {
	if err := addUsage(tx, totalsTable, agentTotal(s.Day, s.Agent), s.Usage); err != nil {
		return err
	}
	if s.Crowd != "" {
		if err := addUsage(tx, totalsTable, crowdTotal(s.Day, s.Crowd, s.Agent), s.Usage); err != nil {
			return err
		}
	}
	if s.Team != "" && teamsTable.has(tx, keyOf(s.Team)) {
		if err := addUsage(tx, teamUsageTable, keyOf(s.Team), s.Usage); err != nil {
			return err
		}
	}
	return tx.chargeSender(s)
}

// chargeSender writes the records that name the sender.
func (tx *Tx) chargeSender(s Spending) error {
	k := keyOf(string(s.Day), string(s.Agent), string(s.Sender), string(s.Model), string(s.Job))
	if err := addUsage(tx, ledgerTable, k, s.Usage); err != nil {
		return err
	}
	return addUsage(tx, totalsTable, senderTotal(s.Day, s.Sender), s.Usage)
}

func addUsage(tx *Tx, to table[Usage], k key, spent Usage) error {
	total, _, err := to.get(tx, k)
	if err != nil {
		return err
	}
	total.Add(spent)
	return to.put(tx, k, total)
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

// SpentByCrowd is what an agent has used for a crowd on a day.
func (tx *Tx) SpentByCrowd(day Day, crowd Crowd, agent config.AgentID) (Usage, error) {
	total, _, err := totalsTable.get(tx, crowdTotal(day, crowd, agent))
	return total, err
}

// SpentBySender is what all agents have used for one person on a day.
func (tx *Tx) SpentBySender(day Day, sender Sender) (Usage, error) {
	total, _, err := totalsTable.get(tx, senderTotal(day, sender))
	return total, err
}

// pruneDays is the retention rule of a table whose keys start with a day.
func pruneDays[V any](t table[V]) rule[*pruning] {
	return eachRow(t, func(p *pruning, tx *Tx, k key, _ V) error {
		// One more day is kept, so as to be safe in every zone.
		firstKept := p.now.Add(-p.keep.Usage.Std()).AddDate(0, 0, -1).UTC().Format(time.DateOnly)
		if k.parts()[0] >= firstKept {
			return errEndOfSweep
		}
		return t.delete(tx, k)
	})
}

// eraseSpending gives a line to Nobody, which keeps the sums true. A job's name may say what it was about, so that goes too.
func eraseSpending(e *erasure, tx *Tx, k key, spent Usage) error {
	line := lineOf(k, spent)
	if !e.Is(line.Sender) {
		return nil
	}
	e.count(tx, &e.Ledger, 1)
	if err := ledgerTable.delete(tx, k); err != nil {
		return err
	}
	line.Sender = Nobody
	line.Job = ""
	return tx.chargeSender(line)
}
