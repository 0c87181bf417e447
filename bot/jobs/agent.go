package jobs

import (
	"slices"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/routing"
	"roost/scheduler"
)

// usualAgent runs a job that names none. It is the one that answers in the job's chat, or else the default agent.
// Any other would post there what it knows from its own workspace and memory, so in doubt there is none.
func usualAgent(c *config.Config, router *routing.Router, to channels.Address) config.AgentID {
	if agents := possibleAgents(c, router, to); len(agents) == 1 {
		return agents[0]
	}
	return ""
}

// possibleAgents tries a destination in each server and workspace that has a binding, because an address
// does not say which one it is in. The first agent is the one outside all of them, and may be empty.
func possibleAgents(c *config.Config, router *routing.Router, to channels.Address) []config.AgentID {
	origin := routing.OriginAt(to)
	agents := []config.AgentID{router.Route(origin).Agent}
	for _, binding := range c.Bindings {
		inServer := binding.Match.Guild != "" && !to.Direct()
		if !inServer && binding.Match.Team == "" {
			continue
		}
		origin.Guild = binding.Match.Guild
		origin.Roles = binding.Match.Roles
		origin.Team = binding.Match.Team
		if agent := router.Route(origin).Agent; !slices.Contains(agents, agent) {
			agents = append(agents, agent)
		}
	}
	return agents
}

// noAgentError is for a job that has no usualAgent.
func noAgentError(c *config.Config, to channels.Address) error {
	if to.Platform == "" {
		return c.NoAgentError()
	}
	return invalid.Errorf("agentId: the bindings do not say which agent answers in %s, so name one", to)
}

// configJobs lists the config's jobs and webhooks, each with its agent. One for which there is none is disabled.
func configJobs(c *config.Config, router *routing.Router) []scheduler.ConfigJob {
	jobs := scheduler.ConfigJobs(c)
	for i, job := range jobs {
		if job.Agent == "" {
			jobs[i].Agent = usualAgent(c, router, job.To)
		}
		jobs[i].Disabled = job.Disabled || jobs[i].Agent == ""
	}
	return jobs
}
