package usage_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/bot/admin/usage"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// ledger is a store with some spending, and the config by which it is read.
type ledger struct {
	*testing.T
	store  *store.Store
	config *config.Config
}

func newLedger(t *testing.T, zone string, lines ...store.Spending) ledger {
	l := ledger{T: t}
	var err error
	l.config, err = config.Parse(config.HomeAt(t.TempDir()), []byte("gateway: {timezone: "+zone+"}"))
	l.check(err)
	l.store, err = store.Open(filepath.Join(t.TempDir(), "roost.db"))
	l.check(err)
	t.Cleanup(func() { l.check(l.store.Close()) })
	l.check(l.store.Update(func(tx *store.Tx) (err error) {
		for _, line := range lines {
			err = errors.Join(err, tx.Spend(line))
		}
		return err
	}))
	return l
}

func (l ledger) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func spent(day store.Day, agent config.AgentID, sender store.Sender, tokens int) store.Spending {
	return store.Spending{Day: day, Agent: agent, Sender: sender, Model: "p/m", Usage: store.Usage{Calls: 1, Input: tokens}}
}

// sum writes each row as its names and its tokens.
func (l ledger) sum(q usage.Query, only store.Sender) string {
	l.Helper()
	rows, err := store.Read(l.store, func(tx *store.Tx) ([]usage.Row, error) { return q.Sum(tx, l.config, only) })
	l.check(err)
	var written []string
	for _, row := range rows {
		name := string(row.Day) + string(row.Agent) + string(row.Sender)
		if row.Others > 0 {
			name = fmt.Sprint(row.Others, " more")
		}
		written = append(written, fmt.Sprint(name, "=", row.Tokens()))
	}
	return strings.Join(written, ", ")
}

func (l ledger) chart(q usage.ChartQuery) (usage.Chart, error) {
	return store.Read(l.store, func(tx *store.Tx) (usage.Chart, error) { return q.Chart(tx, l.config) })
}

func TestASumCoversItsPeriodAndNoMore(t *testing.T) {
	l := newLedger(t, "UTC",
		spent("2024-01-31", "home", "ana", 1), spent("2024-02-01", "home", "ana", 20),
		spent("2024-02-29", "work", "ben", 300), spent("2024-03-01", "work", "ana", 4000))
	february := usage.Period{Month: "2024-02"}
	by := func(d usage.Dimension) []usage.Dimension { return []usage.Dimension{d} }
	for _, c := range []struct {
		query usage.Query
		only  store.Sender
		want  string
	}{
		{usage.Query{Period: february, By: by(usage.ByDay)}, "", "2024-02-01=20, 2024-02-29=300"},
		{usage.Query{Period: february, By: by(usage.ByAgent)}, "ana", "home=20"},
		{usage.Query{Period: usage.Period{From: "2024-02-29", To: "2024-03-01"}, By: by(usage.ByAgent)}, "", "work=4300"},
		{usage.Query{Period: usage.Period{Days: 2, To: "2024-02-01"}, By: by(usage.ByPerson)}, "", "ana=21"},
		{usage.Query{Period: usage.Period{From: "2024-01-01"}, By: by(usage.ByPerson), Limit: 1}, "", "ana=4021, 1 more=300"},
		{usage.Query{}, "", ""},
	} {
		if got := l.sum(c.query, c.only); got != c.want {
			t.Errorf("%+v of %q is %q, want %q", c.query, c.only, got, c.want)
		}
	}
}

func TestAChartsTopAndRestAddUp(t *testing.T) {
	const people = 600 // more than the store reads ahead
	var lines []store.Spending
	for n := 1; n <= people; n++ {
		sender := store.Sender(fmt.Sprint("p", n))
		lines = append(lines, spent("2024-02-01", "main", sender, n))
		if n%2 == 0 {
			lines = append(lines, spent("2024-02-03", "main", sender, n))
		}
	}
	l := newLedger(t, "UTC", lines...)
	chart, err := l.chart(usage.ChartQuery{Period: usage.Period{From: "2024-02-01", To: "2024-02-03"}, By: usage.ByPerson})
	l.check(err)
	if want := []int{people * (people + 1) / 2, 0, people / 2 * (people/2 + 1)}; !slices.Equal(chart.All.Tokens, want) {
		t.Errorf("the days come to %v, want %v", chart.All.Tokens, want)
	}
	if chart.Count != people || len(chart.Top) != 20 {
		t.Fatalf("the chart has %d of %d people", len(chart.Top), chart.Count)
	}
	if first, last := chart.Top[0], chart.Top[19]; first.Name != "p600" || !slices.Equal(first.Tokens, []int{600, 0, 600}) || last.Name != "p562" {
		t.Errorf("the top goes from %+v to %+v", first, last)
	}
}

func TestAChartEndsOnTheGatewaysToday(t *testing.T) {
	// These zones are more than a day apart, so at most one of them has UTC's date.
	for _, name := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		l := newLedger(t, name)
		today := func() store.Day { return store.DayOf(time.Now(), l.config.Gateway.Timezone) }
		before := today()
		chart, err := l.chart(usage.ChartQuery{})
		l.check(err)
		if len(chart.Days) != 30 || chart.Days[29] != chart.Today || chart.Today != before && chart.Today != today() {
			t.Errorf("in %s it is %s, and the chart has the days %v", name, before, chart.Days)
		}
	}
}

func TestAWrongQuerySaysWhy(t *testing.T) {
	l := newLedger(t, "UTC")
	for want, query := range map[string]usage.ChartQuery{
		"is not a month":     {Period: usage.Period{Month: "March"}},
		"is not a day":       {Period: usage.Period{From: "2023-02-29"}},
		"either a month":     {Period: usage.Period{Month: "2024-02", To: "2024-02-03"}},
		"after its end":      {Period: usage.Period{From: "2024-02-02", To: "2024-02-01"}},
		"cannot be negative": {Period: usage.Period{Days: -1}},
		"from 1 to 366 days": {Period: usage.Period{Days: 367}},
		"by agent, person":   {By: "colour"},
	} {
		if _, err := l.chart(query); !invalid.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", query, err, want)
		}
	}
}
