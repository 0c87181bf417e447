package store_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// These benchmarks wait for the disk. Point TMPDIR at a file system in memory to see only the CPU.

func benchStore(b *testing.B) *store.Store { return openIn(b, filepath.Join(b.TempDir(), "roost.db")) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// repeat runs a change for each number below count, in one transaction.
func repeat(tb testing.TB, s *store.Store, count int, change func(tx *store.Tx, i int) error) {
	tb.Helper()
	check(tb, s.Update(func(tx *store.Tx) error {
		for i := range count {
			if err := change(tx, i); err != nil {
				return err
			}
		}
		return nil
	}))
}

// steps makes one change of several, which stops at the first error.
func steps(changes ...func(*store.Tx) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		for _, change := range changes {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	}
}

func direct(user string) channels.Address {
	account := channels.Account{Platform: channels.Telegram, ID: "default"}
	return channels.Address{Account: account, Chat: channels.ChatID(user), User: channels.UserID(user)}
}

func exchange(id store.Seq) []store.Message {
	question := strings.Repeat("What is the plan? ", 8)
	answer := strings.Repeat("First the \"roof\", then the walls.\n", 25)
	return []store.Message{
		{Speaker: store.User, Text: question, Spans: []store.Span{{Receipt: id, End: len(question)}}},
		{Speaker: store.Assistant, Text: answer},
	}
}

func BenchmarkHistoryOf50(b *testing.B) {
	s := benchStore(b)
	repeat(b, s, 25, func(tx *store.Tx, i int) error {
		id := store.Seq(i + 1)
		return tx.Append(store.Item{ID: id, Session: "main/chat"}, exchange(id)...)
	})
	for b.Loop() {
		_, err := store.Read(s, func(tx *store.Tx) ([]store.Message, error) { return tx.History("main/chat", 0) })
		check(b, err)
	}
}

// BenchmarkPlainTurn makes the three commits of a message that needs no tool.
func BenchmarkPlainTurn(b *testing.B) {
	s := benchStore(b)
	for n := 0; b.Loop(); n++ {
		at := direct(fmt.Sprint(n % 200))
		item := store.Item{
			Kind: store.Chat, Agent: "main", Session: store.SessionOf("main", at.String()), At: time.Now(),
			Text: "What is the plan?", From: store.Requester{Sender: store.Sender(at.User)}, ReplyTo: at,
		}
		check(b, s.Update(func(tx *store.Tx) (err error) {
			if item.ID, err = tx.NextSeq(); err != nil {
				return err
			}
			if err := tx.AddReceipt(store.Receipt{ID: item.ID, Address: at, Message: channels.MessageID(fmt.Sprint(n))}); err != nil {
				return err
			}
			return tx.Enqueue(item)
		}))
		turn := &store.Turn{Items: []store.Item{item}, ItemIDs: []store.Seq{item.ID}, Run: store.RunOf(item)}
		check(b, s.Update(steps(
			func(tx *store.Tx) error { return tx.Append(item, exchange(item.ID)...) },
			func(tx *store.Tx) error {
				return tx.Spend(store.Spending{Day: "2027-01-01", Agent: "main", Sender: item.From.Sender})
			},
			func(tx *store.Tx) error { return tx.Post(store.Reply{To: at, Markdown: "The roof.", Run: item.ID}) },
			func(tx *store.Tx) error { return tx.EndTurn(turn) },
		)))
		check(b, s.Update(func(tx *store.Tx) error {
			reply, _, err := tx.NextReply(store.ChatOf(at))
			if err != nil {
				return err
			}
			return tx.FinishReply(reply, time.Now())
		}))
	}
}

// BenchmarkSumLedger sums a month in which a thousand people spent something each day.
func BenchmarkSumLedger(b *testing.B) {
	s := benchStore(b)
	for day := range 30 {
		repeat(b, s, 1000, func(tx *store.Tx, i int) error {
			return tx.Spend(store.Spending{
				Day: store.Day(fmt.Sprintf("2027-01-%02d", day+1)), Agent: "main", Sender: store.Sender(fmt.Sprint("telegram:", i)),
				Model: "p/m", Usage: store.Usage{Calls: 1, Input: i},
			})
		})
	}
	for name, query := range map[string]store.LedgerQuery{
		"agents":     {By: []store.LedgerColumn{store.AgentColumn}},
		"people":     {By: []store.LedgerColumn{store.SenderColumn}, Limit: 10},
		"one-person": {Senders: []store.Sender{"telegram:7"}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := store.Read(s, func(tx *store.Tx) (store.Breakdown, error) { return tx.SumLedger(query) })
				check(b, err)
			}
		})
	}
}

// BenchmarkClaimJobs opens and then closes a run of a thousand jobs among twenty thousand.
func BenchmarkClaimJobs(b *testing.B) {
	s := benchStore(b)
	id := func(i int) config.JobID { return config.JobID(fmt.Sprintf("job-%05d", i)) }
	repeat(b, s, 20_000, func(tx *store.Tx, i int) error {
		return tx.PutJob(&store.ScheduledJob{JobTerms: store.JobTerms{ID: id(i)}, Next: time.Unix(1e9, 0)})
	})
	for b.Loop() {
		for _, open := range [][]store.OpenRun{{{}}, nil} {
			repeat(b, s, 1000, func(tx *store.Tx, i int) error {
				job, err := tx.Job(id(i * 20))
				if err != nil {
					return err
				}
				job.Open = open
				return tx.PutJob(job)
			})
		}
	}
}

// BenchmarkSearchReceipts looks in vain through twenty thousand receipts.
func BenchmarkSearchReceipts(b *testing.B) {
	s := benchStore(b)
	repeat(b, s, 20_000, func(tx *store.Tx, i int) error {
		return tx.AddReceipt(store.Receipt{ID: store.Seq(i + 1), Address: direct("1"), Message: channels.MessageID(fmt.Sprintf("%05d", i))})
	})
	check(b, s.IndexReceipts(b.Context()))
	for b.Loop() {
		_, err := store.Read(s, func(tx *store.Tx) ([]store.Receipt, error) {
			return tx.Receipts(store.ReceiptFilter{Text: "nobody"}, 20)
		})
		check(b, err)
	}
}
