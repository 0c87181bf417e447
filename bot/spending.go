package bot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"roost/store"
)

// ChartQuery asks what each of the last Days days (default 30) cost, By one dimension (default agent).
type ChartQuery struct {
	Days int       `json:"days,omitempty"`
	By   Dimension `json:"by,omitempty"`
}

// Chart is spending over time.
type Chart struct {
	Days []store.Day `json:"days"`
	All  Series      `json:"all"`
	// Top are those that spent most, out of Count.
	Top   []Series `json:"top"`
	Count int      `json:"count"`
}

// Series is what one agent, person, model or job spent: in all, and on each of the chart's days.
type Series struct {
	Name    string      `json:"name"`
	Total   store.Usage `json:"total"`
	Tokens  []int       `json:"tokens"`
	Dollars []float64   `json:"dollars"`
}

func newSeries(name string, days int) Series {
	return Series{Name: name, Tokens: make([]int, days), Dollars: make([]float64, days)}
}

func (s *Series) add(day int, u store.Usage) {
	s.Total.Add(u)
	s.Tokens[day] += u.Tokens()
	s.Dollars[day] += u.Dollars
}

// Spending charts the ledger.
func (g *Gateway) Spending(_ context.Context, q ChartQuery) (Chart, error) {
	const mostDays, mostSeries = 366, 20
	c, days, by := g.Config(), cmp.Or(q.Days, 30), cmp.Or(q.By, ByAgent)
	if days < 1 || days > mostDays {
		return Chart{}, fmt.Errorf("a chart covers from 1 to %d days", mostDays)
	}
	chart, now := Chart{All: newSeries("", days), Top: []Series{}}, time.Now().In(c.Gateway.Timezone.Location())
	for ago := days - 1; ago >= 0; ago-- {
		chart.Days = append(chart.Days, store.DayOf(now.AddDate(0, 0, -ago), c.Gateway.Timezone))
	}
	lines, err := store.Read(g.store, func(tx *store.Tx) ([]store.Spending, error) {
		if by == ByAgent {
			return tx.AgentLedger(chart.Days)
		}
		return UsageQuery{Days: days, By: []Dimension{ByDay, by}}.sum(tx, c, "")
	})
	totals := map[string]store.Usage{}
	for _, line := range lines {
		name := by.Of(line)
		total := totals[name]
		total.Add(line.Usage)
		totals[name] = total
	}
	names := slices.SortedFunc(maps.Keys(totals), func(a, b string) int {
		return cmp.Or(cmp.Compare(totals[b].Dollars, totals[a].Dollars), cmp.Compare(totals[b].Tokens(), totals[a].Tokens()), cmp.Compare(a, b))
	})
	chart.Count, names = len(names), names[:min(len(names), mostSeries)]
	for _, name := range names {
		chart.Top = append(chart.Top, newSeries(name, days))
	}
	for _, line := range lines {
		if day, shown := slices.BinarySearch(chart.Days, line.Day); shown {
			chart.All.add(day, line.Usage)
			if i := slices.Index(names, by.Of(line)); i >= 0 {
				chart.Top[i].add(day, line.Usage)
			}
		}
	}
	return chart, err
}
