package store

import "time"

var (
	ratesTable   = table[minuteCount]{rows{name: "rates"}} // key: sender
	noticesTable = table[time.Time]{rows{name: "notices"}} // key: topic
)

func throttleTables() []declaration {
	return []declaration{{
		table:     ratesTable,
		retention: deleteIf(ratesTable, func(p *pruning, _ key, c minuteCount) bool { return c.Minute < minuteOf(p.now.Add(-time.Hour)) }),
		erasure:   deleteIf(ratesTable, func(e *erasure, k key, _ minuteCount) bool { return e.startsKey(k) }),
	}, {
		table:     noticesTable,
		retention: deleteIf(noticesTable, func(p *pruning, _ key, until time.Time) bool { return !p.now.Before(until) }),
		erasure:   deleteIf(noticesTable, func(e *erasure, topic key, _ time.Time) bool { return e.namedIn(topic) }),
	}}
}

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

type minuteCount struct {
	Minute int64 `json:"minute"`
	Count  int   `json:"count"`
}

// CountMessage counts a sender's message, and returns how many they have sent in that minute.
func (tx *Tx) CountMessage(sender Sender, sent time.Time) (int, error) {
	latest, _, err := ratesTable.get(tx, keyOf(sender))
	if err != nil {
		return 0, err
	}
	if minute := minuteOf(sent); latest.Minute != minute {
		latest = minuteCount{Minute: minute}
	}
	latest.Count++
	return latest.Count, ratesTable.put(tx, keyOf(sender), latest)
}

// FirstNotice reports that a topic is not being kept quiet, and then keeps it quiet for a while.
func (tx *Tx) FirstNotice(topic string, now time.Time, quietFor time.Duration) (bool, error) {
	until, _, err := noticesTable.get(tx, key(topic))
	if err != nil || now.Before(until) {
		return false, err
	}
	return true, noticesTable.put(tx, key(topic), now.Add(quietFor))
}
