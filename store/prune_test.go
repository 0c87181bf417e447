package store

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
)

func keeping(days int) config.Retention {
	d := config.Duration(time.Duration(days) * 24 * time.Hour)
	return config.Retention{Runs: d, Receipts: d, SetAside: d, History: d, Threads: d, Usage: d}
}

// busyDay records so many answered messages, each in a thread of its own.
func busyDay(tb testing.TB, s *Store, at time.Time, messages int) {
	must(tb, s.Update(func(tx *Tx) (err error) {
		for range messages {
			id, _ := tx.NextSeq()
			item := Item{ID: id, At: at, Session: SessionOf("main", "slack/default", fmt.Sprint("group:C1:thread:", id))}
			err = errors.Join(err,
				tx.AddReceipt(Receipt{ID: id, At: at, Address: chat("a", "-1", ""), Message: channels.MessageID(fmt.Sprint(id))}),
				tx.PutRun(Run{ID: id, Agent: "main", Started: at, Session: item.Session}), tx.Append(item, Message{Text: "question"}, Message{Text: "answer"}),
			)
		}
		return err
	}))
}

func TestTheFileStopsGrowingOnceRetentionIsReached(t *testing.T) {
	const days, perDay = 4, sweepRows + 50
	s := fresh(t)
	must(t, s.Update(func(tx *Tx) error {
		return tx.Append(Item{At: noon(), Session: "main/slack/default/direct:U1"}, Message{})
	}))
	var sizes []int64
	for day := range 6 * days {
		now := noon().AddDate(0, 0, day)
		busyDay(t, s, now, perDay)
		must(t, s.Prune(t.Context(), keeping(days), now.Add(time.Hour)))
		size, err := s.Size()
		must(t, err)
		sizes = append(sizes, size)
	}
	if middle, last := sizes[len(sizes)/2], sizes[len(sizes)-1]; last > middle+middle/10 {
		t.Errorf("the sizes by day: %v", sizes)
	}
	same(t, len(do(t, s, func(tx *Tx) ([]Run, error) { return tx.Runs(all, nil) })), days*perDay)
	// The direct chat is as old as any thread, and stays.
	same(t, len(do(t, s, func(tx *Tx) ([]Session, error) { return tx.Sessions("", all) })), days*perDay+1)
}

// BenchmarkPrune reports the time to prune one message's receipt, run and thread.
func BenchmarkPrune(b *testing.B) {
	s := fresh(b)
	for left := b.N; left > 0; left -= 1000 {
		busyDay(b, s, noon(), min(left, 1000))
	}
	b.ResetTimer()
	must(b, s.Prune(b.Context(), keeping(4), noon().AddDate(0, 0, 5)))
}
