// Package mcp gives agents the tools of Model Context Protocol servers.
//
// A [Hub] keeps one server per agent and configured name. A server outlives its links, each of
// which is one process or one HTTP session, and remembers its tools from one to the next.
// Nothing restarts on a timer: the next model step or call does it, once the backoff has passed.
package mcp

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"roost/agents/tools"
	"roost/config"
)

// Hub runs the MCP servers of all agents.
type Hub struct {
	log      *slog.Logger
	reserved []config.ToolName
	now      func() time.Time
	// startWait is how long after a server's first start turns stop waiting for it.
	startWait time.Duration

	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu     sync.Mutex
	config *config.Config
	agents map[config.AgentID]*agentServers
}

// NewHub makes a Hub, which starts nothing yet. No server's tool gets a reserved name.
func NewHub(log *slog.Logger, reserved []config.ToolName) *Hub {
	h := &Hub{
		log: log, reserved: append(slices.Clone(reserved), tools.ToolSearch, tools.SkillSearch),
		now: time.Now, startWait: 10 * time.Second, agents: map[config.AgentID]*agentServers{},
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	return h
}

// Tools lists the tools of a caller's agent, and starts the servers that the caller could use.
// It fits [tools.Box.Remote]. The result is shared and must not be changed.
func (h *Hub) Tools(ctx context.Context, c *tools.Caller) []tools.Tool {
	if len(c.Agent().MCP.Servers) == 0 {
		return nil
	}
	r := h.serversOf(c.Config, c.Item.Agent)
	var starting []*link
	for _, s := range r.servers {
		if h.ruledOut(c, s.name) {
			continue
		}
		if l, err := s.wake(); err == nil && !l.isReady() {
			starting = append(starting, l)
		}
	}
	for _, l := range starting {
		waiting, cancel := context.WithTimeout(ctx, l.waitUntil.Sub(h.now()))
		_ = l.await(waiting) // the server logs its failure, and the turn does without it
		cancel()
	}
	return r.catalog(c.Config, h.reserved)
}

// serversOf returns an agent's servers in the config in force, which is c until Configure names one.
func (h *Hub) serversOf(c *config.Config, agent config.AgentID) *agentServers {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.config == nil {
		h.config = c
	}
	if h.agents[agent] == nil {
		h.agents[agent] = h.newAgentServers(agent, nil)
	}
	return h.agents[agent]
}

// newAgentServers takes over those of the running servers whose settings still hold.
func (h *Hub) newAgentServers(agent config.AgentID, running []*server) *agentServers {
	r := &agentServers{agent: agent}
	for _, name := range slices.Sorted(maps.Keys(h.config.Agents.Entries[agent].MCP.Servers)) {
		wanted := specOf(h.config, agent, name)
		if i := slices.IndexFunc(running, func(s *server) bool { return s.equal(wanted) }); i >= 0 {
			r.servers = append(r.servers, running[i])
		} else {
			r.servers = append(r.servers, newServer(h, wanted))
		}
	}
	return r
}

// Configure puts a config in force. The servers that it removes or changes close once their calls end.
func (h *Hub) Configure(c *config.Config) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.config = c
	for agent, old := range h.agents {
		h.agents[agent] = h.newAgentServers(agent, old.servers)
		for _, s := range old.servers {
			if !slices.Contains(h.agents[agent].servers, s) {
				s.retire()
			}
		}
	}
}

// Close ends all calls and servers, and returns once the processes are gone.
func (h *Hub) Close() {
	h.mu.Lock()
	h.cancel()
	for _, r := range h.agents {
		for _, s := range r.servers {
			s.retire() // after which it adds no task
		}
	}
	h.mu.Unlock()
	h.tasks.Wait()
}

// ServerStatus is what Probe found out about a server.
type ServerStatus struct {
	Name      config.MCPServerName `json:"name"`
	Transport Transport            `json:"transport"`
	// Tools has the names by which the model calls them.
	Tools []config.ToolName `json:"tools"`
	Error string            `json:"error,omitempty"`
}

// Probe starts all of an agent's servers, whatever its policy and their backoff, and waits for them.
func (h *Hub) Probe(ctx context.Context, c *config.Config, agent config.AgentID) []ServerStatus {
	r := h.serversOf(c, agent)
	statuses := make([]ServerStatus, len(r.servers))
	var probes sync.WaitGroup
	for i, s := range r.servers {
		statuses[i] = ServerStatus{Name: s.name, Transport: s.transport(), Tools: []config.ToolName{}}
		probes.Go(func() {
			if err := s.probe(ctx); err != nil {
				statuses[i].Error = s.explain(err)
			}
		})
	}
	probes.Wait()
	for _, tool := range r.catalog(c, h.reserved) {
		for i, status := range statuses {
			if status.Error == "" && slices.Contains(tool.Groups, tools.ServerGroup(status.Name)) {
				statuses[i].Tools = append(status.Tools, tool.Name)
			}
		}
	}
	return statuses
}
