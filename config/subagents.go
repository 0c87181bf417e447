package config

import (
	"fmt"
	"slices"
)

// Subagents is how an agent delegates.
type Subagents struct {
	// AllowAgents lists the agents that it may call, beyond those visible to it. Any stands for all.
	AllowAgents []string `yaml:"allowAgents"`
	// Model is for its temporary children. Resident agents keep their own.
	Model         ModelRef `yaml:"model"`
	MaxConcurrent int      `yaml:"maxConcurrent" positive:""`
	MaxSpawnDepth int      `yaml:"maxSpawnDepth"`
	// MaxChildren counts all the tasks that stem from one request.
	MaxChildren       int `yaml:"maxChildren" positive:""`
	RunTimeoutSeconds int `yaml:"runTimeoutSeconds" positive:""`
	// Background lets it delegate in the background in chats too, as it always may in a terminal.
	Background bool `yaml:"background"`
}

func defaultSubagents() Subagents {
	return Subagents{MaxConcurrent: 8, MaxSpawnDepth: 3, MaxChildren: 50, RunTimeoutSeconds: 1800}
}

// Visibility is which agents may call an agent without listing it.
type Visibility string

// The visibilities.
const (
	Private   Visibility = "private"
	SameOwner Visibility = "user"
	Public    Visibility = "public"
)

// UnmarshalText refuses unknown visibilities.
func (v *Visibility) UnmarshalText(text []byte) error {
	return oneOf(v, text, Private, SameOwner, Public)
}

// Barrier says why one agent may not call another, and is "" if it may.
func (a Agents) Barrier(caller, callee AgentID) string {
	from := a.Entries[caller]
	to := a.Entries[callee]
	switch {
	case from.MayCall(callee, to):
		return ""
	case to.Visibility == Private && to.Owner != "" && to.Owner != from.Owner:
		return fmt.Sprintf("%s is a private agent of %s; only its visibility can open it", callee, to.Owner)
	default:
		return fmt.Sprintf("agents.entries.%s.subagents.allowAgents does not list %s, and its visibility is %s", caller, callee, to.Visibility)
	}
}

// MayCall reports whether the agent may hand work to another.
func (a Agent) MayCall(id AgentID, callee Agent) bool {
	listed := slices.Contains(a.Subagents.AllowAgents, string(id)) || slices.Contains(a.Subagents.AllowAgents, Any)
	switch callee.Visibility {
	case Public:
		return true
	case SameOwner:
		return listed || callee.Owner == a.Owner
	default:
		return listed && (callee.Owner == "" || callee.Owner == a.Owner)
	}
}

func (c *Config) checkSubagents() {
	for id, agent := range c.Agents.Entries {
		if agent.Visibility == SameOwner && agent.Owner == "" {
			c.source.fault(c.agentKey(id, "visibility"), "user means the agents of the same owner, so %s needs an owner", id)
		}
		for i, name := range agent.Subagents.AllowAgents {
			if name != Any {
				c.checkCallee(c.agentKey(id, "subagents.allowAgents").index(i), id, AgentID(name))
			}
		}
	}
}

func (c *Config) checkCallee(at path, caller, callee AgentID) {
	if _, err := c.Agents.Find(callee); err != nil {
		c.source.fault(at, "%v", err)
		return
	}
	if barrier := c.Agents.Barrier(caller, callee); barrier != "" && callee != caller {
		c.source.warn(at, "%s cannot call it: %s", caller, barrier)
	}
}
