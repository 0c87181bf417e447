package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/routing"
	"roost/scheduler"
	"roost/store"
)

const (
	pausedInFile = "the config file has enabled: false"
	// checkInFile stands in for a config job's check, which may hold a secret from the environment.
	checkInFile = "(in the config file)"
)

// jobsInFile lists the config's jobs and hooks. Their senders have a prefix that no platform has.
func jobsInFile(c *config.Config) map[config.JobID]store.JobTerms {
	jobs := map[config.JobID]store.JobTerms{}
	for id, job := range c.Cron.Jobs {
		if job.Check != "" {
			job.Check = checkInFile
		}
		jobs[id] = store.JobTerms{
			ID: id, JobSpec: job.JobSpec, To: job.To.Address(), Source: store.FromConfig, Approved: job.Check != "",
			Creator: store.Creator{Requester: store.Requester{Sender: store.Sender("job:" + id), Role: config.Member}},
		}
	}
	for name, hook := range c.Hooks {
		spec := config.JobSpec{Work: hook.Work, Overlap: true, Schedule: config.Schedule{Zone: c.Gateway.Timezone.Name()}}
		jobs[name.Job()] = store.JobTerms{
			ID: name.Job(), JobSpec: spec, To: hook.To.Address(), Source: store.FromHook,
			Creator: store.Creator{Requester: store.Requester{Sender: store.Sender(name.Job()), Role: config.Guest}},
		}
	}
	return jobs
}

// Sync brings the store in line with the config. If it is so already, nothing is written.
func (g *Service) Sync(tx *store.Tx) error {
	wanted := jobsInFile(g.Current.Config())
	gone, err := tx.Jobs(store.JobsInFile, -1, func(job *store.ScheduledJob) bool { return wanted[job.ID].ID == "" })
	for _, job := range gone {
		err = errors.Join(err, g.removeJob(tx, job))
	}
	for _, terms := range wanted {
		err = errors.Join(err, g.syncJob(tx, terms))
	}
	return err
}

func (g *Service) syncJob(tx *store.Tx, terms store.JobTerms) error {
	job, err := tx.Job(terms.ID)
	switch {
	case err != nil:
		return err
	case job == nil:
		job = &store.ScheduledJob{JobTerms: store.JobTerms{Created: time.Now()}}
	case !job.Source.InFile():
		return g.reportNameClash(tx, job.ID)
	}
	disabled := terms.Source == store.FromConfig && !g.Current.Config().Cron.Jobs[terms.ID].Enabled
	if job.JobSpec == terms.JobSpec && job.To == terms.To && disabled == (job.Paused == pausedInFile) {
		return nil
	}
	terms.Created = job.Created
	err = rewrite(job, terms)
	if disabled {
		job.Paused = pausedInFile
	} else if job.Paused == pausedInFile {
		err = errors.Join(err, unpause(job))
	}
	return errors.Join(err, g.saveJob(tx, job))
}

// rewrite gives a job new terms. It keeps its place in a schedule that has not changed.
func rewrite(job *store.ScheduledJob, terms store.JobTerms) error {
	before := job.JobTerms
	if job.JobTerms = terms; before.Check != terms.Check {
		job.Checked = ""
	}
	if before.Work != terms.Work || before.To != terms.To || before.Check != terms.Check || before.At != terms.At {
		job.Revision++
	}
	if before.Schedule == terms.Schedule {
		return nil
	}
	// Another zone, or another spelling of the same moment, does not bring a finished job back.
	done, expires := job.Next.IsZero() && before.At != "", job.Expires
	err := scheduler.Plan(job, time.Now())
	if done && (job.Next.Equal(job.Served) || before.At == terms.At && job.Next.Before(time.Now())) {
		job.Next, job.Expires = time.Time{}, expires
	}
	return err
}

func (g *Service) reportNameClash(tx *store.Tx, id config.JobID) error {
	text := fmt.Sprintf("The job `%s` in the config file is not in force, because `roost cron add` has made one of that name. Rename or remove one of them.", id)
	tx.AfterCommit(func() { g.Log.Error(text) })
	first, err := tx.FirstNotice("job name "+string(id), time.Now(), 24*time.Hour)
	if !first {
		return err
	}
	return errors.Join(err, g.Owners.TellOwners(tx, text))
}

// Warnings finds the config's jobs and hooks whose check cannot run, or whose output nobody could reply to.
func Warnings(c *config.Config) (warnings config.Problems) {
	jobs := jobsInFile(c)
	if len(jobs) == 0 {
		return nil
	}
	router := routing.New(c)
	for _, id := range slices.Sorted(maps.Keys(jobs)) {
		key := "cron.jobs." + string(id)
		if _, name, isHook := strings.Cut(string(id), ":"); isHook {
			key = "hooks." + name
		}
		if warning := destinationWarning(c, router, jobs[id]); warning != "" {
			warnings = append(warnings, c.AtKey(key+".to", warning))
		}
		if warning := checkWarning(c, jobs[id]); warning != "" {
			warnings = append(warnings, c.AtKey(key+".check", warning))
		}
	}
	return warnings
}

func destinationWarning(c *config.Config, router *routing.Router, job store.JobTerms) string {
	if job.To.Platform == "" {
		return ""
	}
	if slices.ContainsFunc(c.Accounts(), func(a config.Account) bool { return a.Account == job.To.Account && !a.Enabled }) {
		return fmt.Sprintf("%s is not enabled, so the output cannot be delivered", job.To.Account)
	}
	origin := routing.OriginAt(job.To)
	bound := router.Route(origin).Agent
	// An address does not say which server or workspace it is in, so it may be in any that is bound.
	for _, binding := range c.Bindings {
		if bound != job.Agent && (binding.Match.Guild != "" || binding.Match.Team != "") {
			origin.Guild, origin.Roles, origin.Team = binding.Match.Guild, binding.Match.Roles, binding.Match.Team
			if router.Route(origin).Agent == job.Agent {
				return ""
			}
		}
	}
	if bound == job.Agent {
		return ""
	}
	return fmt.Sprintf("%s is bound to %s, not to %s, so a reply there will not reach the agent that sent the output",
		job.To, cmp.Or(bound, "no agent"), job.Agent)
}
