package bot

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"roost/config"
	"roost/store"
)

// Dimension is a way to break spending down.
type Dimension string

const (
	ByDay    Dimension = "day"
	ByAgent  Dimension = "agent"
	ByPerson Dimension = "person"
	ByModel  Dimension = "model"
	ByJob    Dimension = "job"
)

func Dimensions() []Dimension { return []Dimension{ByDay, ByAgent, ByPerson, ByModel, ByJob} }

// Of is a ledger line's value in the dimension.
func (d Dimension) Of(s store.Spending) string {
	switch d {
	case ByDay:
		return string(s.Day)
	case ByAgent:
		return string(s.Agent)
	case ByPerson:
		return string(s.Sender)
	case ByModel:
		return string(s.Model)
	default:
		return string(s.Job)
	}
}

// column is where the ledger has the dimension.
func (d Dimension) column() (store.LedgerColumn, error) {
	column, known := map[Dimension]store.LedgerColumn{
		ByDay: store.DayColumn, ByAgent: store.AgentColumn, ByPerson: store.SenderColumn, ByModel: store.ModelColumn, ByJob: store.JobColumn,
	}[d]
	if !known {
		return 0, refusef("spending has no breakdown by %q: use day, agent, person, model or job", d)
	}
	return column, nil
}

// UsageQuery asks what the last Days days (default 30) cost, broken down By some dimensions (default all).
type UsageQuery struct {
	Days int         `json:"days,omitempty"`
	By   []Dimension `json:"by,omitempty"`
	// Limit keeps the rows that cost most, or all if it is negative. The default is 50, or all of a breakdown by only day and agent.
	Limit int `json:"limit,omitempty"`
}

// UsageRow is a row of a breakdown.
type UsageRow struct {
	store.Spending
	// Others marks the last row as the sum of so many that the limit left out.
	Others int `json:"others,omitempty"`
}

// Usage sums the ledger.
func (g *Gateway) Usage(_ context.Context, q UsageQuery) ([]UsageRow, error) {
	return store.Read(g.store, func(tx *store.Tx) ([]UsageRow, error) { return q.sum(tx, g.Config(), "") })
}

// sum counts one sender's lines, or everyone's if only is empty.
func (q UsageQuery) sum(tx *store.Tx, c *config.Config, only store.Sender) ([]UsageRow, error) {
	if q.Days < 0 {
		return nil, refusef("days counts back from today, so it cannot be negative")
	}
	if len(q.By) == 0 {
		q.By = Dimensions()
	}
	ledger := store.LedgerQuery{Since: store.DayOf(time.Now().AddDate(0, 0, 1-cmp.Or(q.Days, 30)), c.Gateway.Timezone), Limit: q.Limit}
	for _, d := range q.By {
		column, err := d.column()
		if err != nil {
			return nil, err
		}
		ledger.By = append(ledger.By, column)
	}
	if only != "" {
		ledger.Senders = []store.Sender{only}
	}
	if q.Limit == 0 && !ledger.ByDayAndAgent() {
		ledger.Limit = defaultLimit
	}
	breakdown, err := tx.SumLedger(ledger)
	rows := make([]UsageRow, 0, len(breakdown.Sums)+1)
	for _, sum := range breakdown.Sums {
		rows = append(rows, UsageRow{Spending: sum})
	}
	if breakdown.Others > 0 {
		rows = append(rows, UsageRow{store.Spending{Usage: breakdown.Rest}, breakdown.Others})
	}
	return rows, err
}

// usage shows people their own spending. An owner in private sees everyone's.
func (a arrival) usage(argument string) (string, error) {
	only, whose := a.item.From.Sender, "Your usage"
	if a.item.From.Role == config.Owner && a.item.ReplyTo.Direct() {
		only, whose = "", "Usage"
	}
	by := Dimension(cmp.Or(strings.TrimPrefix(strings.ToLower(argument), "by "), string(ByAgent)))
	var text strings.Builder
	for _, period := range []struct {
		name string
		days int
	}{{"today", 1}, {"in the last 30 days", 30}} {
		rows, err := UsageQuery{Days: period.days, By: []Dimension{by}}.sum(a.tx, a.settings.Config, only)
		if err != nil {
			return orRefusal("", err)
		}
		fmt.Fprintf(&text, "**%s %s**\n", whose, period.name)
		for _, row := range rows {
			name := cmp.Or(by.Of(row.Spending), "(none)")
			if row.Others > 0 {
				name = fmt.Sprint(row.Others, " more")
			}
			fmt.Fprintf(&text, "- %s: %s\n", name, row.Usage)
		}
		if len(rows) == 0 {
			text.WriteString("- 0 tokens\n")
		}
		text.WriteString("\n")
	}
	return text.String() + "Also by: /usage day, agent, person, model or job.", nil
}
