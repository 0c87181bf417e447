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

func fillWithJobs(b *testing.B, g *Service) {
	for first := 0; first < storedJobs; first += 2000 {
		insist(b, g.Store.Update(func(tx *store.Tx) error {
			for i := first; i < first+2000; i++ {
				to := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: "default"}, User: channels.UserID(fmt.Sprint(700000000 + i))}
				job := newJob(g.Current.Config(), store.FromChat, store.Creator{Requester: store.Requester{Sender: store.Sender("telegram:" + to.User), Role: config.Member}, In: to})
				job.ID, job.To, job.Agent, job.Prompt = config.JobID(fmt.Sprint(i)), to, config.MainAgent, "Summarise today's plans."
				job.Cron, job.Zone = "0 7 * * 1-5", "America/New_York"
				insist(b, scheduler.Plan(job, time.Now().AddDate(0, 0, 1)))
				insist(b, tx.Log(job, store.LogEntry{Outcome: store.Missed}))
				insist(b, tx.PutJob(job))
			}
			return nil
		}))
	}
}

// BenchmarkManyJobs runs the real scheduler on a gateway whose lanes stay shut.
func BenchmarkManyJobs(b *testing.B) {
	c, err := config.Parse(config.HomeAt(b.TempDir()), nil)
	insist(b, err)
	s, err := store.Open(filepath.Join(b.TempDir(), "roost.db"))
	insist(b, err)
	log := slog.New(slog.DiscardHandler)
	g := New(Options{Store: s, Current: access.NewCurrent(c), Runner: agents.NewRunner(s, log), Log: log})
	fillWithJobs(b, g)
	queued := make(chan time.Time, dueTogether)
	g.scheduler = scheduler.New(g.Store, func(tx *store.Tx, job *store.ScheduledJob, firing store.Firing) error {
		tx.AfterCommit(func() { queued <- time.Now() })
		return g.startJob(tx, job, firing)
	}, g.Log)

	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			insist(b, g.Store.Update(g.Sync))
		}
	})
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { g.scheduler.Run(ctx) })
	b.Run("due", func(b *testing.B) {
		var total, worst time.Duration
		for b.Loop() {
			due := time.Now().Add(time.Second).Truncate(time.Millisecond)
			insist(b, g.Store.Update(func(tx *store.Tx) error {
				for i := 0; i < storedJobs; i += storedJobs / dueTogether { // spread out, so that each is on a page of its own
					job, err := tx.Job(config.JobID(fmt.Sprint(i)))
					insist(b, err)
					for _, run := range slices.Clone(job.Open) { // the last round's
						insist(b, tx.Retire(run.Session, store.Item{Session: run.Session, ID: run.Run}))
						insist(b, tx.CloseRun(job, run.Run))
					}
					job.Next = due
					insist(b, g.saveJob(tx, job))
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
	insist(b, s.Close())
}
