package delegation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
)

// Callable lists the other agents that a caller may hand work to.
func Callable(c *tools.Caller) []config.AgentID {
	var ids []config.AgentID
	self := c.Agent()
	for id, other := range c.Config.Agents.Entries {
		if id != c.Item.Agent && self.MayCall(id, other) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// directory tells the model whom it can call.
func directory(c *tools.Caller) (string, error) {
	var lines strings.Builder
	for _, id := range Callable(c) {
		other := c.Config.Agents.Entries[id]
		fmt.Fprintf(&lines, "\n- %s", id)
		if other.Owner != "" && other.Owner != c.Agent().Owner {
			fmt.Fprintf(&lines, " (@agent/%s/%s)", other.Owner, id)
		}
		fmt.Fprintf(&lines, ": %s", cmp.Or(strings.Join(strings.Fields(other.Description), " "), "no description"))
	}
	if lines.Len() == 0 {
		return "", nil
	}
	return "Agents that you can call by agentId. When someone writes @agent/ID, hand the work to that one." + lines.String(), nil
}

// Resolve finds the agent that a name stands for, if the caller may call it. The
// name is an id, or as people write it: @agent/ID or @agent/OWNER/ID.
func Resolve(c *tools.Caller, name string) (config.AgentID, error) {
	id, owner := parseName(name)
	agent, exists := c.Config.Agents.Entries[id]
	switch {
	case id == "" || id == c.Item.Agent:
		return c.Item.Agent, nil
	case !exists || owner != "" && owner != agent.Owner:
		return "", invalid.Errorf("there is no agent %q for you to call; %s", name, config.Suggest(id, Callable(c)))
	}
	if barrier := c.Config.Agents.Barrier(c.Item.Agent, id); barrier != "" {
		return "", invalid.Errorf("that call is not allowed: %s", barrier)
	}
	return id, nil
}

func parseName(name string) (config.AgentID, config.PersonID) {
	name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "@"), "agent/")
	if owner, id, qualified := strings.Cut(name, "/"); qualified {
		return config.AgentID(id), config.PersonID(owner)
	}
	return config.AgentID(name), ""
}

// callee is Resolve for a task, which must not go round in a circle. An agent's own copy is no circle.
func callee(c *tools.Caller, name string, callers []config.AgentID) (config.AgentID, error) {
	id, _ := parseName(name)
	if start := slices.Index(callers, id); start >= 0 && id != c.Item.Agent {
		var cycle strings.Builder
		for _, agent := range slices.Compact(slices.Clone(callers[start:])) {
			cycle.WriteString(string(agent) + " → ")
		}
		return "", invalid.Errorf("refused, because it would be a cycle: %s%s", &cycle, id)
	}
	return Resolve(c, name)
}
