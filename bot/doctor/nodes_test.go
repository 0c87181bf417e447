package doctor

import (
	"strings"
	"testing"
	"time"

	"roost/bot/cluster"
	"roost/store"
)

func TestWhatGoesWrongWithNodesIsWarnedOf(t *testing.T) {
	connection := func(change func(*store.Connection)) []Finding {
		c := store.Connection{RoundTrip: time.Millisecond, Encrypted: true, HasCredentials: true, Syncs: true}
		change(&c)
		return judgeConnection(c)
	}
	nodes := func(state cluster.MemberState, version string) []Finding {
		return judgeNodes([]cluster.Member{{ID: "a", State: cluster.Serving, Version: "1"}, {ID: "b", State: state, Version: version}})
	}
	for i, test := range []struct {
		findings []Finding
		want     []string
	}{
		{connection(func(*store.Connection) {}), nil},
		{connection(func(c *store.Connection) { c.RoundTrip = 30 * time.Millisecond }), []string{"30.0 ms"}},
		{connection(func(c *store.Connection) { c.Encrypted = false }), []string{"not encrypted"}},
		{connection(func(c *store.Connection) { c.Encrypted, c.Local = false, true }), nil},
		{nodes(cluster.Serving, "1"), nil},
		{nodes(cluster.Serving, "2"), []string{"versions: 1, 2"}},
		{nodes(cluster.AtTerminal, "2"), []string{"only one node"}},
		{nodes(cluster.Dead, "1"), []string{"b has died", "only one node"}},
		{judgeNodes(nil), []string{"no node"}},
	} {
		var warnings []string
		for _, f := range test.findings {
			if f.Severity != Fine {
				warnings = append(warnings, f.Detail)
			}
		}
		if len(warnings) != len(test.want) {
			t.Errorf("case %d: got %q, want %q", i, warnings, test.want)
			continue
		}
		for j, want := range test.want {
			if !strings.Contains(warnings[j], want) {
				t.Errorf("case %d: got %q, want %q", i, warnings[j], want)
			}
		}
	}
}
