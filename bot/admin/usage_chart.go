package admin

import (
	"cmp"
	"context"
	"errors"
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

func (s *Series) add(days []store.Day, spent store.Spending) {
	if day, shown := slices.BinarySearch(days, spent.Day); shown {
		s.Total.Add(spent.Usage)
		s.Tokens[day] += spent.Tokens()
		s.Dollars[day] += spent.Dollars
	}
}

// Spending charts the ledger.
func (g *Service) Spending(_ context.Context, q ChartQuery) (Chart, error) {
	const mostDays = 366
	days, by, zone := cmp.Or(q.Days, 30), cmp.Or(q.By, ByAgent), g.Current.Config().Gateway.Timezone
	if days < 1 || days > mostDays || by == ByDay || !slices.Contains(Dimensions(), by) {
		return Chart{}, fmt.Errorf("a chart covers from 1 to %d days, by agent, person, model or job", mostDays)
	}
	chart, now := Chart{All: newSeries("", days), Top: []Series{}}, time.Now().In(zone.Location())
	for day := range days {
		chart.Days = append(chart.Days, store.DayOf(now.AddDate(0, 0, day+1-days), zone))
	}
	err := g.Store.View(func(tx *store.Tx) error { return chart.fill(tx, by) })
	return chart, err
}

func (c *Chart) fill(tx *store.Tx, by Dimension) error {
	const mostSeries = 20
	column, err := by.column()
	if err != nil {
		return err
	}
	each := store.LedgerQuery{Since: c.Days[0], By: []store.LedgerColumn{store.DayColumn, column}}
	if by == ByPerson { // who may be too many to hold, so only those at the top are read day by day
		ranked, err := tx.SumLedger(store.LedgerQuery{Since: c.Days[0], By: []store.LedgerColumn{column}, Limit: mostSeries})
		if err != nil {
			return err
		}
		for _, sum := range ranked.Sums {
			each.Senders = append(each.Senders, sum.Sender)
		}
		c.Count = ranked.Others
	}
	daily, unread := tx.SumLedger(each)
	all := daily
	if c.Count > 0 { // some were left out
		all, err = tx.SumLedger(store.LedgerQuery{Since: c.Days[0], By: []store.LedgerColumn{store.DayColumn}})
	}
	for _, sum := range all.Sums {
		c.All.add(c.Days, sum)
	}
	places := map[string]int{}
	for _, sum := range daily.Sums {
		name := by.Of(sum)
		if _, known := places[name]; !known {
			places[name], c.Top = len(c.Top), append(c.Top, newSeries(name, len(c.Days)))
		}
		c.Top[places[name]].add(c.Days, sum)
	}
	slices.SortFunc(c.Top, func(a, b Series) int {
		return cmp.Or(store.CostliestFirst(a.Total, b.Total), cmp.Compare(a.Name, b.Name))
	})
	c.Count, c.Top = c.Count+len(c.Top), c.Top[:min(len(c.Top), mostSeries)]
	return errors.Join(err, unread)
}
