package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/store"
)

// Dimension is a way to break spending down.
type Dimension string

// The dimensions.
const (
	ByDay    Dimension = "day"
	ByAgent  Dimension = "agent"
	ByPerson Dimension = "person"
	ByModel  Dimension = "model"
	ByJob    Dimension = "job"
)

// Dimensions lists them all.
func Dimensions() []Dimension { return []Dimension{ByDay, ByAgent, ByPerson, ByModel, ByJob} }

// Of is a ledger line's value in the dimension.
func (d Dimension) Of(s store.Spending) string {
	return map[Dimension]string{
		ByDay: string(s.Day), ByAgent: string(s.Agent), ByPerson: string(s.Sender), ByModel: string(s.Model), ByJob: s.Job,
	}[d]
}

// UsageQuery asks what the last Days days cost, broken down By some dimensions (default all).
type UsageQuery struct {
	Days int         `json:"days,omitempty"`
	By   []Dimension `json:"by,omitempty"`
}

// Usage sums the ledger.
func (g *Gateway) Usage(_ context.Context, q UsageQuery) ([]store.Spending, error) {
	return store.Read(g.store, func(tx *store.Tx) ([]store.Spending, error) { return q.sum(tx, g.Config(), "") })
}

// sum counts one sender's lines, or everyone's if only is empty.
func (q UsageQuery) sum(tx *store.Tx, c *config.Config, only store.Sender) ([]store.Spending, error) {
	for _, d := range q.By {
		if !slices.Contains(Dimensions(), d) {
			return nil, refusef("spending has no breakdown by %q: use day, agent, person, model or job", d)
		}
	}
	rows, places := []store.Spending{}, map[store.Spending]int{}
	add := func(line store.Spending) {
		if len(q.By) == 0 { // each line is its own sum
			rows = append(rows, line)
			return
		}
		group := store.Spending{
			Day: keep(q, ByDay, line.Day), Agent: keep(q, ByAgent, line.Agent), Sender: keep(q, ByPerson, line.Sender),
			Model: keep(q, ByModel, line.Model), Job: keep(q, ByJob, line.Job),
		}
		place, known := places[group]
		if !known {
			place, places[group], rows = len(rows), len(rows), append(rows, group)
		}
		rows[place].Add(line.Usage)
	}
	var err error
	since := store.DayOf(time.Now().AddDate(0, 0, 1-cmp.Or(q.Days, 30)), c.Gateway.Timezone)
	if only == "" && len(q.By) > 0 && !slices.ContainsFunc(q.By, func(d Dimension) bool { return d != ByDay && d != ByAgent }) {
		err = tx.AgentTotals(since, add)
	} else {
		err = tx.Ledger(since, only, add)
	}
	slices.SortFunc(rows, func(a, b store.Spending) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Sender, b.Sender),
			cmp.Compare(a.Model, b.Model), cmp.Compare(a.Job, b.Job))
	})
	return rows, err
}

func keep[S ~string](q UsageQuery, d Dimension, value S) S {
	if !slices.Contains(q.By, d) {
		return ""
	}
	return value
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
			fmt.Fprintf(&text, "- %s: %s\n", cmp.Or(by.Of(row), "(none)"), row.Usage)
		}
		if len(rows) == 0 {
			text.WriteString("- 0 tokens\n")
		}
		text.WriteString("\n")
	}
	return text.String() + "Also by: /usage day, agent, person, model or job.", nil
}
