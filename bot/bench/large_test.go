//go:build linux

package bench

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"roost/channels"
	"roost/store"
)

const (
	conversations = 100_000
	turnsStored   = 5 // in each, of two messages
)

func account() channels.Account { return channels.Account{Platform: channels.Telegram, ID: "default"} }

func senderOf(who int) store.Sender { return store.Sender("telegram:" + person(who)) }

func sessionOf(who int) store.SessionKey {
	return store.SessionOf("main", account().String(), "direct:"+string(person(who)))
}

// storeTurn leaves the records that a person's answered message does.
func storeTurn(tx *store.Tx, who int, at time.Time) error {
	id, err := tx.NextSeq()
	item := store.Item{ID: id, Kind: store.Chat, Agent: "main", Session: sessionOf(who), At: at, From: store.Requester{Sender: senderOf(who)}}
	run := store.RunOf(item)
	run.Model, run.Usage, run.Outcome = "local/light", store.Usage{Calls: 1, Input: 900, Output: 30}, store.Answered
	run.Started, run.Ended, run.Delivery.At, run.Steps = at, at, at, []store.Step{{Model: run.Model, At: at, Took: time.Second, Tokens: 930}}
	return errors.Join(err,
		tx.AddReceipt(store.Receipt{
			ID: id, At: at, Address: channels.Address{Account: account(), Chat: channels.ChatID(person(who)), User: person(who)},
			Message: channels.MessageID(fmt.Sprint("old", id)), Sender: run.Sender, Disposition: store.Queued, Agent: run.Agent, Run: id,
			Reason: "no binding matches, so the default agent answers",
		}),
		tx.Append(item, store.Message{Speaker: store.User, Text: question}, store.Message{Speaker: store.Assistant, Text: answer}),
		tx.PutRun(run),
		tx.Spend(store.Spending{Day: store.Day(at.Format(time.DateOnly)), Agent: run.Agent, Sender: run.Sender, Model: run.Model, Usage: run.Usage}),
	)
}

// fill calls add so many times, in transactions of a hundred.
func (g *gateway) fill(file string, count int, add func(tx *store.Tx, i int) error) {
	s, err := store.Open(file)
	g.check(err)
	for first := 0; first < count && err == nil; first += 100 {
		err = s.Update(func(tx *store.Tx) (err error) {
			for i := first; i < min(first+100, count) && err == nil; i++ {
				err = add(tx, i)
			}
			return err
		})
	}
	g.check(errors.Join(err, s.IndexReceipts(g.Context()), s.Close())) // as housekeeping would have
}

// withLargeStore gives the gateway a copy of a store of 100,000 people's conversations, held over the last ten days.
func (g *gateway) withLargeStore() *gateway {
	original := filepath.Join(os.Getenv(scratchVariable), fmt.Sprint(full(conversations), ".db"))
	if _, err := os.Stat(original); err != nil {
		const span = 10 * 24 * time.Hour
		people, began := full(conversations), time.Now().Add(-span)
		g.fill(original+".part", people*turnsStored, func(tx *store.Tx, i int) error {
			return storeTurn(tx, i/turnsStored, began.Add(span/time.Duration(people*turnsStored)*time.Duration(i)))
		})
		g.check(os.Rename(original+".part", original))
	}
	from, err := os.Open(original)
	g.check(err)
	to, err := os.Create(g.home.StoreFile())
	g.check(err)
	_, err = io.Copy(to, from)
	g.check(errors.Join(err, to.Sync(), to.Close(), from.Close()))
	return g
}

// reportStart reports the time from launch to a first answer, and the heap after it, as the medians of some starts. It leaves the gateway running.
func (g *gateway) reportStart(accounts int, turn func() error) {
	const starts = 7
	var took timings
	var heaps []float64
	for range starts {
		g.stop()
		took = append(took, measure(1, func(int) { g.start(accounts); g.check(turn()) })...)
		heaps = append(heaps, g.megabytes(heap))
	}
	slices.Sort(took)
	slices.Sort(heaps)
	g.ReportMetric(took.percentile(50), "start-ms")
	g.ReportMetric(milliseconds(g.cpu()), "start-cpu-ms")
	g.ReportMetric(heaps[starts/2], "heap-MB")
}

// BenchmarkStore compares an empty store with the large one. Each turn is a different person's.
func BenchmarkStore(b *testing.B) {
	const people = 500
	for _, size := range []string{"empty", "large"} {
		b.Run(size, func(b *testing.B) {
			p := newPlatform(b, channels.Telegram, people)
			g := newGateway(b, p.section())
			if size == "large" {
				g.withLargeStore()
			}
			g.reportStart(1, func() error { return p.turn(0) })
			g.reportCost("turn", people, func(who int) { g.check(p.turn(who)) })
			b.ReportMetric(g.metric("store_bytes")/1e6, "store-MB")
			g.check(g.expect("/api/sessions/show", fmt.Sprintf(`{"key":%q}`, sessionOf(1)), question)) // the stored people are the ones who spoke
		})
	}
}
