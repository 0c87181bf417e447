package store

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"roost/config"
)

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
	Job    string          `json:"job,omitempty"`
	// Team also counts it against that team's limits.
	Team TeamName `json:"-"`
	// Usage comes last, for usageReader.
	Usage
}

func agentTotal(day Day, agent config.AgentID) key { return keyOf(string(day), "agent", string(agent)) }
func senderTotal(day Day, sender Sender) key       { return keyOf(string(day), "sender", string(sender)) }

// Spend adds to the ledger, and to the day's totals that budgets are checked against.
func (tx *Tx) Spend(s Spending) error {
	var err error
	for _, k := range []key{agentTotal(s.Day, s.Agent), senderTotal(s.Day, s.Sender)} {
		total, _, unread := totalsTable.get(tx, k)
		total.Add(s.Usage)
		err = errors.Join(err, unread, totalsTable.put(tx, k, total))
	}
	if s.Team != "" && teamsTable.has(tx, keyOf(s.Team)) {
		total, unread := tx.TeamUsage(s.Team)
		total.Add(s.Usage)
		err = errors.Join(err, unread, teamUsageTable.put(tx, keyOf(s.Team), total))
	}
	return errors.Join(err, tx.book(s))
}

func (tx *Tx) book(s Spending) error {
	k := keyOf(string(s.Day), string(s.Agent), string(s.Sender), string(s.Model), s.Job)
	earlier, _, err := ledgerTable.get(tx, k)
	s.Add(earlier.Usage)
	return errors.Join(err, ledgerTable.put(tx, k, s))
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

type minuteCount struct {
	Minute int64 `json:"minute"`
	Count  int   `json:"count"`
}

// CountMessage counts a sender's message, and returns how many they have sent in that minute.
func (tx *Tx) CountMessage(sender Sender, sent time.Time) (int, error) {
	latest, _, err := ratesTable.get(tx, keyOf(sender))
	if minute := sent.Unix() / 60; latest.Minute != minute {
		latest = minuteCount{Minute: minute}
	}
	latest.Count++
	return latest.Count, errors.Join(err, ratesTable.put(tx, keyOf(sender), latest))
}

// LedgerQuery picks lines of the ledger, and says how to sum them.
type LedgerQuery struct {
	Since Day
	// Senders, if there are any, keeps only their lines.
	Senders []Sender
	// By are the columns that tell sums apart.
	By []LedgerColumn
	// Limit, if positive, is the most sums that are given one by one.
	Limit int
}

// ByDayAndAgent reports that no other column tells the sums apart, so that they are few.
func (q LedgerQuery) ByDayAndAgent() bool {
	return !slices.ContainsFunc(q.By, func(column LedgerColumn) bool { return column > AgentColumn })
}

// Breakdown is the answer to a LedgerQuery.
type Breakdown struct {
	// Sums are in the order of their fields, or if there are Others, the costliest first.
	Sums []Spending
	// Others counts the sums beyond the limit, and Rest is what they come to.
	Others int
	Rest   Usage
}

// SumLedger breaks spending down. With a limit, its memory does not grow with the number of people.
func (tx *Tx) SumLedger(q LedgerQuery) (Breakdown, error) {
	r, by := ranking{limit: q.Limit}, func(column LedgerColumn) bool { return slices.Contains(q.By, column) }
	var err error
	switch {
	case q.ByDayAndAgent() && len(q.Senders) == 0:
		err = r.addScattered(tx.agentTotals(q))
	case by(SenderColumn) && (by(ModelColumn) || !by(JobColumn)): // then grouping keeps each stretch in order
		err = r.addOrdered(merged(tx.stretches(q)))
	default:
		err = r.addScattered(func(yield func(key, []byte) bool) {
			for _, s := range tx.stretches(q) {
				for more := true; more; more = s.advance() {
					if !yield(s.group, s.record) {
						return
					}
				}
			}
		})
	}
	return r.breakdown(), err
}

// CostliestFirst orders by dollars, and then by tokens.
func CostliestFirst(a, b Usage) int {
	return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), cmp.Compare(b.Tokens(), a.Tokens()))
}

// sum is what was spent in a group.
type sum struct {
	group key
	Usage
}

func byGroup(a, b sum) int { return bytes.Compare(a.group, b.group) }

func byCost(a, b sum) int { return cmp.Or(CostliestFirst(a.Usage, b.Usage), byGroup(a, b)) }

// ranking keeps the costliest sums, and adds up the rest.
type ranking struct {
	limit  int
	top    []sum
	others int
	rest   Usage
	reader usageReader
}

func (r *ranking) offer(s sum) {
	if r.limit <= 0 || len(r.top) < r.limit {
		r.top = append(r.top, sum{bytes.Clone(s.group), s.Usage})
		return
	}
	if r.others++; r.others == 1 {
		slices.SortFunc(r.top, byCost)
	}
	if last := r.top[r.limit-1]; byCost(s, last) < 0 {
		rank, _ := slices.BinarySearchFunc(r.top, s, byCost)
		r.top = slices.Insert(r.top[:r.limit-1], rank, sum{append(last.group[:0], s.group...), s.Usage})
		s = last
	}
	r.rest.Add(s.Usage)
}

// addOrdered takes records that come group by group.
func (r *ranking) addOrdered(records iter.Seq2[key, []byte]) error {
	var open sum
	for group, record := range records {
		if !bytes.Equal(group, open.group) {
			if open.group != nil {
				r.offer(open)
			}
			open = sum{group: append(open.group[:0], group...)}
		}
		if err := r.reader.addTo(&open.Usage, record); err != nil {
			return err
		}
	}
	if open.group != nil {
		r.offer(open)
	}
	return nil
}

// addScattered takes records in any order.
func (r *ranking) addScattered(records iter.Seq2[key, []byte]) error {
	var sums []sum
	places := map[string]int{}
	for group, record := range records {
		place, known := places[string(group)]
		if !known {
			place, places[string(group)], sums = len(sums), len(sums), append(sums, sum{group: bytes.Clone(group)})
		}
		if err := r.reader.addTo(&sums[place].Usage, record); err != nil {
			return err
		}
	}
	for _, s := range sums {
		r.offer(s)
	}
	return nil
}

func (r *ranking) breakdown() Breakdown {
	if r.others == 0 {
		slices.SortFunc(r.top, byGroup)
	}
	b := Breakdown{Sums: make([]Spending, len(r.top)), Others: r.others, Rest: r.rest}
	for i, s := range r.top {
		parts := s.group.parts()
		b.Sums[i] = Spending{
			Day: Day(parts[DayColumn]), Agent: config.AgentID(parts[AgentColumn]), Sender: Sender(parts[SenderColumn]),
			Model: config.ModelRef(parts[ModelColumn]), Job: parts[JobColumn], Usage: s.Usage,
		}
	}
	return b
}

// usageReader decodes only the Usage at the end of a record, which is half the work for a line of the ledger.
type usageReader struct {
	text  []byte
	spent Usage
}

func (r *usageReader) addTo(total *Usage, record []byte) error {
	// Quotes within strings are escaped, so no name can match.
	if at := bytes.Index(record, []byte(`calls":`)); at > 0 {
		r.text = append(append(r.text[:0], `{"`...), record[at:]...)
		record = r.text
	}
	r.spent = Usage{}
	err := ledgerTable.decodeInto(&r.spent, record)
	total.Add(r.spent)
	return err
}

// group writes over buffer the key of a line's sum: its own, with the columns that are not in By left empty.
func (q LedgerQuery) group(buffer, line key) key {
	buffer = buffer[:0]
	for column := range JobColumn + 1 {
		var part []byte
		if part, line, _ = bytes.Cut(line, []byte{0}); slices.Contains(q.By, column) {
			buffer = append(buffer, part...)
		}
		buffer = append(buffer, 0)
	}
	return buffer
}

// agentTotals yields a group and a record for each day and agent, however many people there are.
func (tx *Tx) agentTotals(q LedgerQuery) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		for _, day := range totalsTable.owners(tx) {
			if Day(day) < q.Since {
				continue
			}
			for k, record := range totalsTable.under(tx, keyOf(day, "agent")) {
				if !yield(q.group(nil, keyOf(day, k.parts()[2])), record) {
					return
				}
			}
		}
	}
}

// stretch is a place in the lines whose keys have one prefix.
type stretch struct {
	query  *LedgerQuery
	prefix key
	cursor *bbolt.Cursor

	group  key
	record []byte
}

func (s *stretch) stand(k, record []byte) (within bool) {
	if within = bytes.HasPrefix(k, s.prefix); within {
		s.group, s.record = s.query.group(s.group, k), record
	}
	return within
}

func (s *stretch) advance() (more bool) { return s.stand(s.cursor.Next()) }

// stretches divides the query's lines by day and agent, and by sender if it names any. Each is at its first line.
func (tx *Tx) stretches(q LedgerQuery) (all []*stretch) {
	ledger := ledgerTable.in(tx)
	begin := func(prefix key) {
		if s := (&stretch{query: &q, prefix: prefix, cursor: ledger.Cursor()}); s.stand(s.cursor.Seek(prefix)) {
			all = append(all, s)
		}
	}
	c := ledger.Cursor()
	for k, _ := c.Seek(keyOf(q.Since)); k != nil; {
		parts := key(k).parts()
		day, agent := parts[DayColumn], parts[AgentColumn]
		if len(q.Senders) == 0 {
			begin(keyOf(day, agent))
		}
		for _, sender := range q.Senders {
			begin(keyOf(day, agent, string(sender)))
		}
		k, _ = c.Seek(keyOf(day, agent+"\x01"))
	}
	return all
}

// merged yields in the order of their groups the records of stretches that are each in that order.
func merged(stretches []*stretch) iter.Seq2[key, []byte] {
	order := func(a, b *stretch) int { return bytes.Compare(a.group, b.group) }
	return func(yield func(key, []byte) bool) {
		slices.SortFunc(stretches, order)
		for len(stretches) > 0 && yield(stretches[0].group, stretches[0].record) {
			first, rest := stretches[0], stretches[1:]
			if !first.advance() {
				stretches = rest
			} else if len(rest) > 0 && order(first, rest[0]) > 0 {
				place, _ := slices.BinarySearchFunc(rest, first, order)
				copy(stretches, rest[:place])
				stretches[place] = first
			}
		}
	}
}
