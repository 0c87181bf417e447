package jobs

import (
	"cmp"

	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/scheduler"
)

// usualAgent runs a job that names none. It is the one that answers in the job's chat, or else the default agent.
// Any other would post there what it knows from its own workspace and memory.
func usualAgent(router *routing.Router, to channels.Address) config.AgentID {
	return router.Route(routing.OriginAt(to)).Agent
}

// configJobs lists the config's jobs and webhooks, each with its agent. One for which there is none is disabled.
func configJobs(c *config.Config, router *routing.Router) []scheduler.ConfigJob {
	jobs := scheduler.ConfigJobs(c)
	for i, job := range jobs {
		jobs[i].Agent = cmp.Or(job.Agent, usualAgent(router, job.To))
		jobs[i].Disabled = job.Disabled || jobs[i].Agent == ""
	}
	return jobs
}
