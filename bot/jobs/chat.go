package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
	"roost/store"
)

// jobUser is someone who deals with jobs from a chat, by /jobs or through the model.
type jobUser struct {
	service *Service
	tx      *store.Tx
	store.Requester
	// in is the chat. The terminal is none: it cannot be written to later.
	in channels.Address
	// moved is in by the id that it has now, which a job from elsewhere may name.
	moved channels.Address
	// private reports that nobody else reads the answer.
	private bool
	// agent, if set, hides the jobs of other agents.
	agent config.AgentID
}

func (g *Service) jobUser(tx *store.Tx, item store.Item) jobUser {
	u := jobUser{service: g, tx: tx, Requester: item.From, in: item.ReplyTo, private: item.ReplyTo.Direct() && item.Origin.Job == ""}
	if u.in.Traits().Fleeting {
		u.in = channels.Address{}
	}
	u.moved = u.in
	u.moved.Chat = tx.LatestChatID(u.in)
	return u
}

func (u jobUser) here(job *store.ScheduledJob) bool {
	chat := store.ChatOf(job.To)
	return u.in.Platform != "" && (chat == store.ChatOf(u.in) || chat == store.ChatOf(u.moved)) &&
		(u.in.Traits().PublicThreads || job.To.Thread == "" || job.To.Thread == u.in.Thread) // such a thread may be private
}

// sees keeps a job from another chat out of any answer that others read.
func (u jobUser) sees(job *store.ScheduledJob) bool {
	own := job.Creator.Sender == u.Sender
	return (u.agent == "" || u.agent == job.Agent) &&
		(u.here(job) || u.private && (own || u.Role == config.Owner) || own && u.in.Platform == "" && job.To.Platform == "")
}

func (u jobUser) find(id config.JobID) (*store.ScheduledJob, error) {
	job, err := u.tx.Job(id)
	if err == nil && (job == nil || !u.sees(job)) {
		return nil, invalid.Errorf("there is no job %q here", id)
	}
	return job, err
}

func (u jobUser) list() (string, error) {
	shelves := []store.JobShelf{store.JobsIn(u.in), store.JobsIn(u.moved), store.JobsBy(u.Sender)}
	if u.private && u.Role == config.Owner {
		shelves = append(shelves, store.AllJobs)
	}
	var (
		listed []config.JobID
		lines  []string
	)
	for _, shelf := range shelves {
		jobs, err := u.tx.Jobs(shelf, defaultLimit+1-len(lines), func(job *store.ScheduledJob) bool {
			return u.sees(job) && job.Expires.IsZero() && !slices.Contains(listed, job.ID)
		})
		for _, job := range jobs {
			line, unread := u.describe(job)
			listed, lines, err = append(listed, job.ID), append(lines, "- "+line), errors.Join(err, unread)
		}
		if err != nil {
			return "", err
		}
	}
	if len(lines) > defaultLimit {
		lines[defaultLimit] = "\nThere are more; `roost cron list` shows them all."
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no jobs here."), nil
}

// describe names what a job does, its zone, its destination and its next runs.
func (u jobUser) describe(job *store.ScheduledJob) (string, error) {
	info, err := u.service.describeJob(u.tx, job)
	destination := "`" + job.To.String() + "`"
	if job.To.Platform == "" {
		destination = "no chat (`roost cron runs` shows the output)"
	} else if u.here(job) {
		destination = "this chat"
	}
	text := fmt.Sprintf("`%s` %q: `%s` in %s, to %s, %s.",
		job.ID, excerpt.Headline(job.Prompt+job.Text), info.When(), info.ZoneName(), destination, info.State)
	if len(info.Next) > 0 {
		text += " Next: " + info.NextRuns() + "."
	}
	if !u.service.serving.Load() {
		text += " Note: " + info.Warnings[0] + "."
	}
	return text, err
}

// act carries out an action by its name.
func (u jobUser) act(verb string, id config.JobID) (string, error) {
	var (
		action jobAction
		done   string
	)
	switch verb {
	case "", "list":
		return u.list()
	case "pause":
		action, done = (*Service).pauseJob, "Paused"
	case "resume":
		action, done = (*Service).resumeJob, "Resumed"
	case "run":
		action, done = u.run, "Started"
	case "remove":
		action, done = (*Service).deleteJob, "Removed"
	default:
		return "", invalid.Errorf("%q is not something to do with a job: use list, pause, resume, run or remove", verb)
	}
	job, err := u.find(id)
	switch {
	case id == "":
		return "", invalid.Errorf("give the id of the job to %s; /jobs lists them", verb)
	case err != nil:
		return "", err
	case u.Role < config.Member && (job.Creator.Sender != u.Sender || verb == "run"):
		return "", invalid.Errorf("guests cannot change jobs")
	}
	if err := action(u.service, u.tx, job); err != nil || verb == "remove" {
		return fmt.Sprintf("%s job `%s`.", done, id), err
	}
	text, err := u.describe(job)
	return done + " job " + text, err
}

// run is runJob at the user's own cost. One who cannot pay is told here, since the run's failure would go to the creator.
func (u jobUser) run(g *Service, tx *store.Tx, job *store.ScheduledJob) error {
	if err := mayRunByHand(job); err != nil {
		return err
	}
	c := g.Current.Config()
	spent, err := tx.SpentBySender(store.DayOf(time.Now(), c.Gateway.Timezone), u.Sender)
	if err != nil {
		return err
	}
	if _, limit := c.BudgetOf(u.Person()).Reached(spent.Tokens(), spent.Dollars); limit != "" && job.Text == "" {
		return invalid.Errorf("you have reached your daily budget limit of %s, so job %s was not started", limit, job.ID)
	}
	_, err = g.queueJobFor(tx, u.Requester, job, store.Firing{Due: time.Now(), Manual: true}, cmp.Or(job.Prompt, job.Text))
	return errors.Join(err, tx.PutJob(job))
}
