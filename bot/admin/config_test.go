package admin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"roost/bot/admin"
	"roost/bot/bottest"
	"roost/config"
	"roost/internal/invalid"
)

// The tests here edit the file behind the gateway's back, so that the config in force is out of date.

func configWith(entries string, peers ...string) string {
	text := "agents:\n  default: main\n  defaults: {model: local/echo}\n  entries: {" + entries + "}\n"
	text += "channels: {telegram: {botToken: '1:unused'}}\nbindings:\n"
	for _, peer := range peers {
		text += "  - {agentId: work, match: {channel: telegram, peer: {kind: direct, id: '" + peer + "'}}}\n"
	}
	return text
}

const twoAgents = "main: {}, work: {}"

func fileOf(g *bottest.Gateway) *config.Config {
	c, err := config.Load(g.Home)
	g.Check(err)
	return c
}

func wantBindings(t *testing.T, g *bottest.Gateway, want ...string) {
	t.Helper()
	var got []string
	for _, binding := range fileOf(g).Bindings {
		got = append(got, fmt.Sprint(binding.Match.Peer.ID, " ", binding.Agent))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the file has the bindings %q, want %q", got, want)
	}
}

func TestRemoveDeletesTheBindingThatWasListed(t *testing.T) {
	g := bottest.Start(t, configWith(twoAgents, "111"))
	g.WriteConfig(configWith(twoAgents, "999", "111") + "gateway: {token: '${ROOST_TEST_UNSET}'}")
	_, err := g.Admin.Bindings.Remove(t.Context(), admin.Ref{ID: 1})
	if !strings.Contains(fmt.Sprint(err), "was changed, but is not in force") {
		t.Errorf("got %v", err)
	}
	wantBindings(t, g, "999 work")

	if _, err := g.Admin.Bindings.Remove(t.Context(), admin.Ref{ID: 1}); !invalid.Is(err) {
		t.Errorf("removing it again: %v", err)
	}
	wantBindings(t, g, "999 work")
}

func TestAddRepointsTheBindingWithTheSameMatch(t *testing.T) {
	g := bottest.Start(t, configWith(twoAgents, "111"))
	binding := g.Config().Bindings[0]
	binding.Agent = "main"
	g.WriteConfig(configWith(twoAgents, "999", "111"))
	info, err := g.Admin.Bindings.Add(t.Context(), binding)
	if err != nil || info.Number != 2 {
		t.Errorf("got binding %d, %v", info.Number, err)
	}
	wantBindings(t, g, "999 work", "111 main")
}

func TestAddDoesNotOverwriteAnAgentThatOnlyTheFileHas(t *testing.T) {
	g := bottest.Start(t, configWith(twoAgents))
	g.WriteConfig(configWith(twoAgents + ", new: {prompt: Mine.}"))
	_, err := g.Admin.Agents.Add(t.Context(), admin.NewAgent{ID: "new"})
	if prompt := fileOf(g).Agents.Entries["new"].Prompt; !invalid.Is(err) || prompt != "Mine." {
		t.Errorf("got %v, and the prompt %q", err, prompt)
	}
}

func TestDescribeDoesNotBringBackARemovedAgent(t *testing.T) {
	g := bottest.Start(t, configWith("main: {}, work: {prompt: Work.}"))
	g.WriteConfig(configWith("main: {}"))
	_, err := g.Admin.Agents.Describe(t.Context(), admin.Description{Agent: "work", Save: true})
	if ids := fileOf(g).Agents.IDs(); !invalid.Is(err) || len(ids) != 1 {
		t.Errorf("got %v, and the agents %v", err, ids)
	}
}
