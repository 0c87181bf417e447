package scheduler

import (
	"cmp"
	"time"

	"roost/config"
	"roost/store"
)

// maxDoublings caps the backoff between retries at 4,096 times cron.retryAfter.
const maxDoublings = 12

// A check that fails is reported at its maxFailedChecks-th failure in a row, so that a site's hiccup
// troubles nobody. It is reported sooner if the next try is more than maxUnreported away.
const (
	maxFailedChecks = 3
	maxUnreported   = time.Hour
)

// Ending is how a run ended.
type Ending struct {
	// Item is the run's inbox item, as its turn left it.
	Item    store.Item
	Outcome store.Outcome
	// Cause is why the run gave no answer.
	Cause string
	// HeldByPause reports a stopped run that did no work because its job was paused.
	HeldByPause bool
	// Repeatable reports a failed run that had no side effect, so that a retry is safe.
	Repeatable bool
	// CheckFailed reports a failed run that got no further than its check, or the page that it watches.
	CheckFailed bool
}

// News is what the people who answer for a job should be told when a run ends.
type News int

// A streak of failures is reported once, at its start, and so is the success that ends it.
const (
	NoNews News = iota
	// Recovered is the first success after a failure.
	Recovered
	// FailedWillRetry is a first failure, for which a retry is queued.
	FailedWillRetry
	// FailedNoRetry is a first failure that is not retried, of a job that will run again.
	FailedNoRetry
	// GaveUp is the last failure of a one-shot job. It is always reported, since no success will follow.
	GaveUp
)

// EndRun closes a run, and queues a retry if the run failed and the policy allows one.
func (s *Scheduler) EndRun(tx *store.Tx, job *store.ScheduledJob, end Ending, policy config.Cron) (News, error) {
	news, err := applyOutcome(tx, job, end, policy)
	if err != nil {
		return NoNews, err
	}
	if err := closeRun(tx, job, end.Item.ID); err != nil {
		return NoNews, err
	}
	return news, s.save(tx, job)
}

func applyOutcome(tx *store.Tx, job *store.ScheduledJob, end Ending, policy config.Cron) (News, error) {
	switch end.Outcome {
	case store.Answered:
		return succeed(job, *end.Item.Firing), nil
	case store.Stopped:
		if end.HeldByPause {
			restoreDueTime(job, *end.Item.Firing)
			return NoNews, keepRequest(tx, job, end)
		}
		return NoNews, nil
	default:
		return fail(tx, job, end, policy)
	}
}

func succeed(job *store.ScheduledJob, firing store.Firing) News {
	job.Checked = cmp.Or(firing.Checked, job.Checked)
	job.FailedChecks = 0
	if !job.Failing {
		return NoNews
	}
	job.Failing = false
	return Recovered
}

// restoreDueTime makes a one-shot job due again after a pause stopped its only run, so that the job runs once it is resumed.
func restoreDueTime(job *store.ScheduledJob, firing store.Firing) {
	if Finished(job) && !firing.Manual && firing.Due.Equal(job.Served) {
		job.Next = firing.Due
		job.Expires = time.Time{}
	}
}

func fail(tx *store.Tx, job *store.ScheduledJob, end Ending, policy config.Cron) (News, error) {
	news, nextTry := FailedNoRetry, job.Next
	retryAt := tx.Now().Add(backoff(policy, end.Item.Firing.Retry))
	if shouldRetry(job, end, policy, retryAt) {
		if _, err := openRun(tx, job, retryOf(end.Item, retryAt)); err != nil {
			return NoNews, err
		}
		news, nextTry = FailedWillRetry, retryAt
	} else {
		if err := keepRequest(tx, job, end); err != nil {
			return NoNews, err
		}
		if Finished(job) {
			news = GaveUp
		}
	}
	if end.CheckFailed {
		job.FailedChecks++
		triesSoon := job.Paused == "" && !nextTry.IsZero() && nextTry.Sub(tx.Now()) <= maxUnreported
		if triesSoon && job.FailedChecks < maxFailedChecks {
			return NoNews, nil
		}
	}
	if job.Failing && news != GaveUp {
		return NoNews, nil
	}
	job.Failing = true
	return news, nil
}

// keepRequest sets aside a webhook's run that will not be retried. The request's text exists nowhere else.
func keepRequest(tx *store.Tx, job *store.ScheduledJob, end Ending) error {
	if job.Source != store.FromHook {
		return nil
	}
	return tx.AddDeadItem(store.DeadItem{Item: end.Item, Since: tx.Now(), Cause: cmp.Or(end.Cause, "the hook was paused")})
}

// backoff is the wait before a retry. Each is four times as long as the one before.
func backoff(policy config.Cron, earlierRetries int) time.Duration {
	return policy.RetryAfter.Std() << min(2*earlierRetries, maxDoublings)
}

// shouldRetry refuses a retry that would do no good, repeat a side effect or hold up the next run.
func shouldRetry(job *store.ScheduledJob, end Ending, policy config.Cron, at time.Time) bool {
	if job.Paused != "" && end.Item.Firing.Manual { // the pause would stop it
		return false
	}
	dueSooner := !job.Next.IsZero() && job.Next.Before(at)
	return end.Outcome == store.Failed && end.Repeatable && end.Item.Firing.Retry < policy.Retries && !dueSooner
}

// retryOf is the item for another attempt. A run that had a fresh session gets another fresh one.
func retryOf(item store.Item, at time.Time) store.Item {
	firing := *item.Firing
	firing.Retry++
	item.Firing = &firing
	item.At = at
	item.HoldUntil = at
	item.Failures = 0
	item.Crash = store.Crash{}
	if item.Session == store.FreshJobSession(item.Agent, item.Origin.Job, item.ID) {
		item.Session = ""
	}
	return item
}
