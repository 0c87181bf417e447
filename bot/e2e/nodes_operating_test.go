package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"roost/bot/api"
	"roost/bot/cluster"
)

// scrape sums a metric over all nodes, and counts its series.
func (c *nodes) scrape(name string) (sum float64, series int) {
	for _, n := range c.all {
		text := c.fetchFrom(n, "GET /metrics", "").body
		for _, found := range regexp.MustCompile(`(?m)^roost_`+name+`(?:\{.*})? (\S+)$`).FindAllStringSubmatch(text, -1) {
			value, err := strconv.ParseFloat(found[1], 64)
			c.check(err)
			sum += value
			series++
		}
	}
	return sum, series
}

func TestTheOperatorSeesEachNodeAndCountsEachFactOnce(t *testing.T) {
	c := newNodes(t, 2, openToAll, `gateway: {maxConcurrent: 1}`)
	owner := c.botOwner()
	release := c.holding("held")
	for i := range 2 {
		c.say(someone(i), fmt.Sprint("held ", i, "."))
	}
	c.awaitAsked("held", 2)
	for _, n := range c.all {
		c.find("reports its turn", func(m cluster.Member) bool { return m.ID == n.id && m.Turns == 1 })
	}

	type total struct {
		sum    float64
		series int
	}
	for name, want := range map[string]total{
		"turns_running": {2, 2}, "node_sessions": {2, 2}, "node_info": {2, 2}, "node_chores": {1, 2},
		"inbox_items": {2, 1}, "account_receiving": {1, 1}, "nodes_serving": {2, 1},
	} {
		if sum, series := c.scrape(name); (total{sum, series}) != want {
			t.Errorf("%s sums to %v over %d series, want %v", name, sum, series, want)
		}
	}
	if status := c.roost("status"); !regexp.MustCompile(string(owner.id) + ` +serving .* telegram/default, chores`).MatchString(status) {
		t.Error(status)
	}
	release()
}

func TestCommandsCannotFindTheDatabase(t *testing.T) {
	needSandbox(t)
	c := newNodes(t, 1, `tools: {profile: coding}`)
	c.ask(ben, call("exec", "command", fmt.Sprintf("env; cat %s/state/cluster %[1]s/state/nodes/%s.json; echo ran$?", c.home, c.all[0].id)))
	requests := c.model.Requests()
	shown := requests[len(requests)-1].Last().Content
	c.contains(shown, "PATH=", "ran1")
	c.lacks(shown, "postgres://", strings.TrimSpace(c.read("state/cluster")), c.all[0].url)
}

func TestTheConsoleShowsTheNodes(t *testing.T) {
	chromium := needChromium(t)
	c := newNodes(t, 1)
	first := c.botOwner()
	b := newBrowser(c.world, chromium)
	b.open(roostJSON[api.Link](c.world, "console").URL)
	b.sees("main", string(first.id))
	b.sees("main", "Has telegram/default, pruning and indexing")
	second := c.add()
	b.sees("main", string(second.id))
	c.end(second, syscall.SIGTERM)
	b.misses("main", string(second.id))
}

func TestTheDoctorChecksTheDatabaseAndTheNodes(t *testing.T) {
	c := newNodes(t, 2)
	owner := c.botOwner()
	c.lacks(c.diagnose(), "only one node", "not encrypted", "different versions")
	c.end(c.other(owner), syscall.SIGTERM)
	c.contains(c.diagnose(), "a round trip to", "only one node", "without a password", "fsync off", string(owner.id))
}
