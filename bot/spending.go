package bot

import (
	"cmp"
	"context"
	"fmt"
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

// spender is a name in a chart. Only those that reach the top are worth a Series.
type spender struct {
	name  string
	total store.Usage
	lines []spentOn
}

type spentOn struct {
	day int
	store.Usage
}

func mostFirst(a, b *spender) int {
	return cmp.Or(cmp.Compare(b.total.Dollars, a.total.Dollars), cmp.Compare(b.total.Tokens(), a.total.Tokens()), cmp.Compare(a.name, b.name))
}

// Spending charts the ledger.
func (g *Gateway) Spending(_ context.Context, q ChartQuery) (Chart, error) {
	const mostDays, mostSeries = 366, 20
	days, zone := cmp.Or(q.Days, 30), g.Config().Gateway.Timezone
	column, known := map[Dimension]store.LedgerColumn{
		ByAgent: store.AgentColumn, ByPerson: store.SenderColumn, ByModel: store.ModelColumn, ByJob: store.JobColumn,
	}[cmp.Or(q.By, ByAgent)]
	if days < 1 || days > mostDays || !known {
		return Chart{}, fmt.Errorf("a chart covers from 1 to %d days, by agent, person, model or job", mostDays)
	}
	chart, now := Chart{All: newSeries("", days), Top: []Series{}}, time.Now().In(zone.Location())
	spenders := map[string]*spender{}
	err := g.store.View(func(tx *store.Tx) (err error) {
		for day := 0; day < days && err == nil; day++ {
			chart.Days = append(chart.Days, store.DayOf(now.AddDate(0, 0, day+1-days), zone))
			err = tx.Tally(chart.Days[day], column, func(name string, spent store.Usage) {
				chart.All.add(day, spent)
				s := spenders[name]
				if s == nil {
					s = &spender{name: name}
					spenders[name] = s
				}
				if s.total.Add(spent); len(s.lines) == 0 || s.lines[len(s.lines)-1].day != day {
					s.lines = append(s.lines, spentOn{day: day})
				}
				s.lines[len(s.lines)-1].Add(spent)
			})
		}
		return err
	})
	var top []*spender
	for _, s := range spenders {
		if len(top) < mostSeries || mostFirst(s, top[mostSeries-1]) < 0 {
			rank, _ := slices.BinarySearchFunc(top, s, mostFirst)
			top = slices.Insert(top[:min(len(top), mostSeries-1)], rank, s)
		}
	}
	for _, s := range top {
		series := newSeries(s.name, days)
		for _, line := range s.lines {
			series.add(line.day, line.Usage)
		}
		chart.Top = append(chart.Top, series)
	}
	chart.Count = len(spenders)
	return chart, err
}
