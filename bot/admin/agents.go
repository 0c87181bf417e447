package admin

import (
	"context"
	"errors"
	"fmt"
	"os"

	"roost/agents"
	"roost/agents/tools"
	"roost/agents/tools/mcp"
	"roost/agents/workspace"
	"roost/bot/access"
	"roost/config"
	"roost/store"
)

// AgentInfo describes an agent.
type AgentInfo struct {
	ID          config.AgentID     `json:"id"`
	Default     bool               `json:"default"`
	Description string             `json:"description,omitempty"`
	Model       config.ModelChoice `json:"model"`
	Budget      config.Budget      `json:"budget"`
	Folder      string             `json:"folder"`
	Workspace   string             `json:"workspace"`
	// Only a single agent is shown with these.
	Bindings []config.Binding  `json:"bindings,omitempty"`
	Prompt   string            `json:"prompt,omitempty"`
	Skills   []workspace.Skill `json:"skills,omitempty"`
}

func describeAgent(c *config.Config, id config.AgentID) AgentInfo {
	agent := c.Agents.Entries[id]
	return AgentInfo{
		ID: id, Default: id == c.Agents.Default, Description: agent.Description, Model: agent.Model, Budget: agent.Budget,
		Folder: c.Home.AgentDir(id), Workspace: c.Home.WorkspaceDir(id),
	}
}

// Agents lists the agents.
func (g *Service) Agents(context.Context, None) ([]AgentInfo, error) {
	c := g.Current.Config()
	var infos []AgentInfo
	for _, id := range c.Agents.IDs() {
		infos = append(infos, describeAgent(c, id))
	}
	return infos, nil
}

// AgentRef names an agent.
type AgentRef struct {
	ID config.AgentID `json:"id,omitempty"`
}

// Agent describes one agent in full.
func (g *Service) Agent(_ context.Context, ref AgentRef) (info AgentInfo, err error) {
	c := g.Current.Config()
	if _, err := c.Agents.Find(ref.ID); err != nil {
		return info, err
	}
	info = describeAgent(c, ref.ID)
	for _, binding := range c.Bindings {
		if binding.Agent == ref.ID {
			info.Bindings = append(info.Bindings, binding)
		}
	}
	info.Skills, _ = workspace.Skills(c.Home, ref.ID) // Check reports the broken ones
	info.Prompt, err = agents.OwnPrompt(c, ref.ID)
	return info, err
}

// NewAgent is an entry for the config file.
type NewAgent struct {
	ID          config.AgentID  `json:"id" yaml:"-"`
	Description string          `json:"description,omitempty" yaml:"description,omitempty"`
	Prompt      string          `json:"prompt,omitempty" yaml:"prompt,omitempty"`
	Model       config.ModelRef `json:"model,omitempty" yaml:"model,omitempty"`
	Tools       struct {
		Profile config.Profile `json:"profile,omitempty" yaml:"profile,omitempty"`
	} `json:"tools,omitzero" yaml:"tools,omitempty"`
}

// AddAgent adds an agent. Every message goes on reaching the agent that it reached before.
func (g *Service) AddAgent(ctx context.Context, agent NewAgent) (AgentInfo, error) {
	before := g.Current.Config()
	if _, exists := before.Agents.Entries[agent.ID]; exists {
		return AgentInfo{}, fmt.Errorf("there is already an agent %q", agent.ID)
	}
	err := g.EditConfig(func(d *config.Document) (err error) {
		if only := string(before.Agents.Default); len(before.Agents.Entries) == 1 {
			if !d.Has("agents", "default") {
				err = d.Set(only, "agents", "default")
			}
			if !d.Has("agents", "entries", only) {
				err = errors.Join(err, d.Set(NewAgent{}, "agents", "entries", only))
			}
		}
		return errors.Join(err, d.Set(agent, "agents", "entries", string(agent.ID)))
	})
	if err == nil {
		err = os.MkdirAll(before.Home.AgentDir(agent.ID), 0o700)
	}
	if err != nil {
		return AgentInfo{}, err
	}
	return g.Agent(ctx, AgentRef{agent.ID})
}

// RemoveAgent takes an agent out of the config. Its files, history and memory stay.
func (g *Service) RemoveAgent(ctx context.Context, ref AgentRef) (AgentInfo, error) {
	info, err := g.Agent(ctx, ref)
	switch {
	case err != nil:
		return info, err
	case len(g.Current.Config().Agents.Entries) == 1:
		return info, fmt.Errorf("%s is the only agent: add another first", ref.ID)
	case len(info.Bindings) > 0:
		// Dropping them unasked would hand its chats to the default agent.
		return info, fmt.Errorf("%s still has bindings: see `roost bind list`, and remove them first", ref.ID)
	}
	return info, g.EditConfig(func(d *config.Document) error { return d.Delete("agents", "entries", string(ref.ID)) })
}

// ToolQuery asks what an agent can do for someone in a role (default owner).
type ToolQuery struct {
	Agent config.AgentID `json:"agent"`
	Role  config.Role    `json:"role,omitzero"`
}

// ToolInfo is a tool's standing with an agent.
type ToolInfo struct {
	Name          config.ToolName `json:"name"`
	Allowed       bool            `json:"allowed"`
	NeedsApproval bool            `json:"needsApproval,omitempty"`
	// Rule is what keeps it from the agent.
	Rule string `json:"rule,omitempty"`
}

// Tools lists every tool, with the rule behind each omission.
func (g *Service) Tools(ctx context.Context, q ToolQuery) ([]ToolInfo, error) {
	c := g.Current.Config()
	if _, err := c.Agents.Find(q.Agent); err != nil {
		return nil, err
	}
	if q.Role == 0 {
		q.Role = config.Owner
	}
	from := access.TerminalOwner()
	from.Role = q.Role
	caller := tools.NewCaller(c, g.Store, store.Item{Kind: store.Chat, Agent: q.Agent, From: from})
	var infos []ToolInfo
	for _, tool := range g.Runner.Tools().All(ctx, caller) {
		rule := tools.Denial(caller, tool)
		infos = append(infos, ToolInfo{tool.Name, rule == "", rule == "" && tools.NeedsApproval(caller, tool), rule})
	}
	return infos, nil
}

// MCPServers starts an agent's MCP servers and reports on each.
func (g *Service) MCPServers(ctx context.Context, ref AgentRef) ([]mcp.ServerStatus, error) {
	if _, err := g.Current.Config().Agents.Find(ref.ID); err != nil {
		return nil, err
	}
	return append([]mcp.ServerStatus{}, g.MCP.Probe(ctx, g.Current.Config(), ref.ID)...), nil
}
