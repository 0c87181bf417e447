package jobs

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/scheduler"
	"roost/store"
)

// alerter tells people when a job is in trouble, and when the trouble is over.
type alerter struct {
	owners Owners
	log    *slog.Logger
}

// runEnded passes on the scheduler's news. text is the run's last words.
func (a alerter) runEnded(tx *store.Tx, job *store.ScheduledJob, news scheduler.News, text string) error {
	var outlook string
	switch news {
	case scheduler.NoNews:
		return nil
	case scheduler.Recovered:
		return a.send(tx, job, "works again.")
	case scheduler.FailedWillRetry:
		outlook = "I will try again. You will hear from me when it works"
	case scheduler.FailedNoRetry:
		outlook = "This run will not be repeated. You will hear from me when it works"
	case scheduler.GaveUp:
		outlook = "It will not be repeated"
	}
	if job.Source == store.FromHook {
		outlook += ". Requests that fail for good are kept for `roost aside retry`"
	}
	reason, _, _ := strings.Cut(text, "\n") // the rest is the run's partial output
	return a.send(tx, job, fmt.Sprintf("failed: %s\n\n%s; `roost cron runs %s` has the details.", reason, outlook, job.ID))
}

func (a alerter) deliveryChanged(tx *store.Tx, job *store.ScheduledJob, reply store.Reply) error {
	if reply.Problem == "" {
		return a.send(tx, job, fmt.Sprintf("reaches `%s` again.", reply.To))
	}
	return a.send(tx, job, fmt.Sprintf("could not deliver to `%s`: %s. The output is kept, and `roost cron runs %s` shows it.", reply.To, reply.Problem, job.ID))
}

func (a alerter) suspended(tx *store.Tx, job *store.ScheduledJob) error {
	return a.owners.TellOwners(tx, fmt.Sprintf("A job of `%s` is paused, because %s. `roost cron list` shows it.", job.Creator.Sender, job.Paused))
}

// nameClash logs a clash every time, and tells the owners once a day.
func (a alerter) nameClash(tx *store.Tx, id config.JobID) error {
	text := fmt.Sprintf("The job `%s` in the config file is not in force, because `roost cron add` has made one of that name. Rename or remove one of them.", id)
	tx.AfterCommit(func() { a.log.Error(text) })
	first, err := tx.FirstNotice("job name "+string(id), tx.Now(), 24*time.Hour)
	if err != nil || !first {
		return err
	}
	return a.owners.TellOwners(tx, text)
}

// send tells the people who answer for a job, in a sentence that starts with the job's name.
func (a alerter) send(tx *store.Tx, job *store.ScheduledJob, news string) error {
	text := fmt.Sprintf("Job `%s` %s", job.ID, news)
	tx.AfterCommit(func() { a.log.Warn(text) })
	chats, err := a.recipients(tx, job)
	if err != nil {
		return err
	}
	for _, to := range chats {
		if err := tx.Post(store.Reply{To: to, Markdown: discreet(job, to, text), Tone: channels.Interim}); err != nil {
			return err
		}
	}
	return nil
}

// discreet keeps the name and the errors of a job that was made in a chat from anyone but its creator and its destination.
func discreet(job *store.ScheduledJob, to channels.Address, text string) string {
	creator := job.Creator
	toCreator := to.Platform == creator.In.Platform && to.User == creator.Identity.User
	if job.Source != store.FromChat || creator.Identity.User == "" || toCreator || store.ChatOf(to) == store.ChatOf(job.To) {
		return text
	}
	return fmt.Sprintf("I could not deliver to `%s` for one of their jobs. `roost cron list` shows how it stands.", creator.Sender)
}

// recipients is the creator's direct chat, or else the owners' chats, or else the job's destination.
func (a alerter) recipients(tx *store.Tx, job *store.ScheduledJob) ([]channels.Address, error) {
	creator := job.Creator.In
	if !creator.Direct() {
		creator = channels.Address{Account: creator.Account, User: job.Creator.Identity.User}
	}
	owners, err := a.owners.OwnerChats(tx)
	if err != nil {
		return nil, err
	}
	unreachable := func(at channels.Address) bool {
		nowhere := at.Platform == "" || at.User == "" && at.Chat == ""
		return nowhere || job.Undelivered && store.ChatOf(at) == store.ChatOf(job.To)
	}
	for _, candidates := range [][]channels.Address{{creator}, owners, {job.To}} {
		if chats := slices.DeleteFunc(candidates, unreachable); len(chats) > 0 {
			return chats, nil
		}
	}
	return nil, nil
}
