package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/config"
	"roost/routing"
	"roost/store"
)

// Warnings finds the config's jobs and hooks whose check or watch cannot run, or whose output nobody could reply to.
func Warnings(c *config.Config) config.Problems {
	if len(c.Cron.Jobs)+len(c.Hooks) == 0 {
		return nil
	}
	var warnings config.Problems
	router := routing.New(c)
	for _, job := range configJobs(c, router) {
		if warning := destinationWarning(c, router, job.JobTerms); warning != "" {
			warnings = append(warnings, c.AtKey(configKey(job.ID)+".to", warning))
		}
		if warning := probeWarning(c, job.JobTerms); warning != "" {
			p, _ := probeOf(job.Check, job.Watch)
			warnings = append(warnings, c.AtKey(configKey(job.ID)+"."+p.key, warning))
		}
	}
	return warnings
}

func configKey(id config.JobID) string {
	if _, name, isHook := strings.Cut(string(id), ":"); isHook {
		return "hooks." + name
	}
	return "cron.jobs." + string(id)
}

func destinationWarning(c *config.Config, router *routing.Router, job store.JobTerms) string {
	if job.To.Platform == "" {
		return ""
	}
	if slices.ContainsFunc(c.Accounts(), func(a config.Account) bool { return a.Account == job.To.Account && !a.Enabled }) {
		return fmt.Sprintf("%s is not enabled, so the output cannot be delivered", job.To.Account)
	}
	if job.Agent == "" {
		return fmt.Sprintf("the bindings do not say which agent answers in %s, so this is disabled until agentId names one", job.To)
	}
	agents := possibleAgents(c, router, job.To)
	if slices.Contains(agents, job.Agent) {
		return ""
	}
	return fmt.Sprintf("%s is bound to %s, not to %s, so a reply there will not reach the agent that sent the output",
		job.To, cmp.Or(agents[0], "no agent"), job.Agent)
}
