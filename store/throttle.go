package store

import (
	"errors"
	"time"
)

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

// FirstNotice reports that a topic is not being kept quiet, and then keeps it quiet for a while.
func (tx *Tx) FirstNotice(topic string, now time.Time, quietFor time.Duration) (bool, error) {
	until, _, err := noticesTable.get(tx, key(topic))
	if err != nil || now.Before(until) {
		return false, err
	}
	return true, noticesTable.put(tx, key(topic), now.Add(quietFor))
}
