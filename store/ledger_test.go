package store

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"roost/config"
)

// Whatever way SumLedger takes, it agrees with adding up all that was spent.
func TestSumLedgerAgreesWithPlainAddition(t *testing.T) {
	s := fresh(t)
	days, senders := []Day{"2027-01-01", "2027-01-02", "2027-01-03"}, []Sender{"", "an", "ana", "ben", `calls":`}
	random := rand.New(rand.NewPCG(1, 1))
	var spent []Spending
	for range 200 {
		spent = append(spent, Spending{
			Day: days[random.IntN(3)], Agent: []config.AgentID{"a", "a-b", "b"}[random.IntN(3)], Sender: senders[random.IntN(5)],
			Model: []config.ModelRef{"p/x", "p/y"}[random.IntN(2)], Job: []config.JobID{"", "calls"}[random.IntN(2)],
			Usage: Usage{Calls: 1, Input: random.IntN(10), Dollars: float64(random.IntN(2))},
		})
	}
	must(t, s.Update(func(tx *Tx) (err error) {
		for _, line := range spent {
			err = cmp.Or(err, tx.Spend(line))
		}
		return err
	}))

	for columns := range 1 << (JobColumn + 1) {
		for _, q := range []LedgerQuery{{}, {Limit: 1}, {Limit: 3, Since: days[1]}, {Limit: 5, Senders: senders[:2]}, {Since: days[2], Senders: senders[4:]}} {
			for column := range JobColumn + 1 {
				if columns&(1<<column) != 0 {
					q.By = append(q.By, column)
				}
			}
			got, err := Read(s, func(tx *Tx) (Breakdown, error) { return tx.SumLedger(q) })
			if want := addPlainly(spent, q); err != nil || !slices.Equal(got.Sums, want.Sums) || got.Others != want.Others || got.Rest != want.Rest {
				t.Fatalf("%+v gives %+v, %v\nwant %+v", q, got, err, want)
			}
		}
	}
}

func addPlainly(spent []Spending, q LedgerQuery) (b Breakdown) {
	sums := map[string]Spending{}
	for _, line := range spent {
		if line.Day < q.Since || len(q.Senders) > 0 && !slices.Contains(q.Senders, line.Sender) {
			continue
		}
		parts := []string{string(line.Day), string(line.Agent), string(line.Sender), string(line.Model), string(line.Job)}
		for column := range parts {
			if !slices.Contains(q.By, LedgerColumn(column)) {
				parts[column] = ""
			}
		}
		group := string(keyOf(parts...))
		line.Add(sums[group].Usage)
		sums[group] = Spending{
			Day: Day(parts[0]), Agent: config.AgentID(parts[1]), Sender: Sender(parts[2]), Model: config.ModelRef(parts[3]), Job: config.JobID(parts[4]), Usage: line.Usage,
		}
	}
	for _, group := range slices.Sorted(maps.Keys(sums)) {
		b.Sums = append(b.Sums, sums[group])
	}
	if q.Limit > 0 && len(b.Sums) > q.Limit {
		slices.SortStableFunc(b.Sums, func(a, b Spending) int { return CostliestFirst(a.Usage, b.Usage) })
		for _, other := range b.Sums[q.Limit:] {
			b.Rest.Add(other.Usage)
		}
		b.Sums, b.Others = b.Sums[:q.Limit], len(b.Sums)-q.Limit
	}
	return b
}
