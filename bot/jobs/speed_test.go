package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"roost/agents"
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/scheduler"
	"roost/store"
)

const storedJobs, dueTogether = 100_000, 1000

func insist(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func cpuTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	insist(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func fillWithJobs(b *testing.B, s *Service) {
	for first := 0; first < storedJobs; first += 2000 {
		insist(b, s.store.Update(func(tx *store.Tx) error {
			for i := first; i < first+2000; i++ {
				to := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: "default"}, User: channels.UserID(fmt.Sprint(700000000 + i))}
				creator := store.Creator{Requester: store.Requester{Sender: store.Sender("telegram:" + to.User), Role: config.Member}, In: to}
				terms := draftNew(s.current.Config(), store.FromChat, creator, tx.Now()).terms
				terms.ID, terms.To, terms.Agent, terms.Prompt = config.JobID(fmt.Sprint(i)), to, config.MainAgent, "Summarise today's plans."
				terms.Cron, terms.Zone = "0 7 * * 1-5", "America/New_York"
				job, err := scheduler.Preview(store.ScheduledJob{Logged: 1}, terms, tx.Now().AddDate(0, 0, 1))
				insist(b, err)
				insist(b, tx.PutLogEntry(job.ID, store.LogEntry{Position: 1, Outcome: store.Missed}))
				insist(b, tx.PutJob(&job))
			}
			return nil
		}))
	}
}

// timedExecutor reports when each run is on disk.
type timedExecutor struct {
	executor
	queued chan<- time.Time
}

func (e timedExecutor) Item(tx *store.Tx, job store.JobTerms, request scheduler.Request) (store.Item, error) {
	tx.AfterCommit(func() { e.queued <- time.Now() })
	return e.executor.Item(tx, job, request)
}

// BenchmarkManyJobs runs the real scheduler on a gateway whose lanes stay shut.
func BenchmarkManyJobs(b *testing.B) {
	c, err := config.Parse(config.HomeAt(b.TempDir()), nil)
	insist(b, err)
	db, err := store.Open(filepath.Join(b.TempDir(), "roost.db"))
	insist(b, err)
	log := slog.New(slog.DiscardHandler)
	s := New(Options{Store: db, Current: access.NewCurrent(c), Runner: agents.NewRunner(db, log), Log: log})
	fillWithJobs(b, s)
	queued := make(chan time.Time, dueTogether)
	s.scheduler = scheduler.New(db, timedExecutor{executor{s.current, s.runner}, queued}, log)

	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			insist(b, s.store.Update(s.Sync))
		}
	})
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { s.scheduler.Run(ctx) })
	b.Run("due", func(b *testing.B) {
		var total, worst time.Duration
		for b.Loop() {
			due := time.Now().Add(time.Second).Truncate(time.Millisecond)
			insist(b, s.store.Update(func(tx *store.Tx) error {
				for i := 0; i < storedJobs; i += storedJobs / dueTogether { // spread out, so that each is on a page of its own
					job, err := tx.Job(config.JobID(fmt.Sprint(i)))
					insist(b, err)
					for _, run := range slices.Clone(job.Open) { // the last round's
						insist(b, tx.Retire(run.Session, store.Item{Session: run.Session, ID: run.Run}))
						end := scheduler.Ending{Item: store.Item{ID: run.Run, Firing: &run.Firing}, Outcome: store.Answered}
						_, err := s.scheduler.EndRun(tx, job, end, c.Cron)
						insist(b, err)
					}
					job.Next = due
					insist(b, s.scheduler.Change(tx, job, job.JobTerms))
				}
				return nil
			}))
			var delay time.Duration
			for range dueTogether {
				delay = (<-queued).Sub(due)
			}
			total, worst = total+delay, max(worst, delay)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms-mean")
		b.ReportMetric(worst.Seconds()*1000, "ms-worst")
	})
	b.Run("idle", func(b *testing.B) {
		const watch = 5 * time.Second
		before := cpuTime(b)
		for b.Loop() {
			time.Sleep(watch)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(100*float64(cpuTime(b)-before)/float64(watch)/float64(b.N), "%cpu")
	})
	stop()
	running.Wait()
	insist(b, db.Close())
}
