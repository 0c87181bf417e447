package mcp

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"roost/agents/picture"
	"roost/agents/tools"
	"roost/agents/tools/mcp/mcptest"
	"roost/agents/workspace/sandbox"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// rig is a hub, in a box, with a clock that a test can put forward.
type rig struct {
	testing.TB
	hub    *Hub
	store  *store.Store
	home   config.Home
	config *config.Config
	from   store.Requester // whom the calls are for
	logged tail
	ahead  atomic.Int64
}

// newRig gives the agents "ann" and "bob" the same servers, written as a YAML mapping without its braces.
func newRig(t testing.TB, servers string, args ...any) *rig {
	if err := sandbox.Available(); err != nil && strings.Contains(servers, "command:") {
		t.Skipf("stdio servers need a sandbox: %v", err)
	}
	r := &rig{TB: t, home: config.HomeAt(t.TempDir()), store: storetest.Open(t)}
	r.from = store.Requester{Sender: "pat", Role: config.Member, Scopes: []store.Scope{"pat"}}
	r.hub = NewHub(r.store, slog.New(slog.NewTextHandler(&r.logged, nil)), []config.ToolName{"read", "write"})
	r.hub.now = func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	t.Cleanup(r.hub.Close)
	r.configure(fmt.Sprintf(servers, args...), "")
	return r
}

func parse(home config.Home, servers, policy string) (*config.Config, error) {
	return config.Parse(home, fmt.Appendf(nil, "agents:\n  defaults: {mcp: {servers: {%s}}, tools: {%s}}\n  entries: {ann: {}, bob: {}}", servers, policy))
}

func (r *rig) configure(servers, policy string) {
	r.Helper()
	var err error
	if r.config, err = parse(r.home, servers, policy); err != nil {
		r.Fatal(err)
	}
	r.hub.Configure(r.config)
}

func (r *rig) caller(agent config.AgentID) *tools.Caller {
	c := tools.NewCaller(r.config, r.store, store.Item{Agent: agent, From: r.from})
	c.PageSize = 24 << 10
	c.Pictures = picture.NewScaler()
	return c
}

func (r *rig) set(agent config.AgentID) tools.Set {
	return tools.Box{Remote: r.hub.Tools}.For(r.Context(), r.caller(agent))
}

func (r *rig) offered() string { return fmt.Sprint(r.set("ann").Names()) }

func (r *rig) wantOffered(want string) {
	r.Helper()
	if got := r.offered(); got != want {
		r.Fatalf("offered %s, want %s\n%s", got, want, r.logged.String())
	}
}

func (r *rig) callAs(agent config.AgentID, name config.ToolName, arguments string) string {
	tool, err := r.set(agent).Find(name)
	var result tools.Result
	if err == nil {
		result, err = tool.Run(r.Context(), r.caller(agent), arguments)
	}
	if err != nil {
		return "Error: " + err.Error()
	}
	return result.Text + result.Refusal
}

func (r *rig) call(name config.ToolName, arguments string) string {
	return r.callAs("ann", name, arguments)
}

func (r *rig) probe() ServerStatus { return r.hub.Probe(r.Context(), r.config, "ann")[0] }

func (r *rig) want(got string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			r.Fatalf("want %q in %q\n%s", part, got, r.logged.String())
		}
	}
}

func (r *rig) wantNone(got string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			r.Fatalf("want no %q in %q", part, got)
		}
	}
}

// until polls for what happens in the background and has no event of its own.
func (r *rig) until(what string, done func() bool) {
	r.Helper()
	deadline, tick := time.After(30*time.Second), time.Tick(2*time.Millisecond)
	for !done() {
		select {
		case <-tick:
		case <-deadline:
			r.Fatalf("gave up waiting until %s\n%s", what, r.logged.String())
		}
	}
}

func host(t testing.TB, s *mcptest.Server) *mcptest.Host { return mcptest.NewHost(t, s.Handler(false)) }
