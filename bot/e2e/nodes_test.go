package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/cluster"
	"roost/channels"
	"roost/store"
	"roost/store/kv/postgres/pgtest"
)

// nodes is a world whose store is in PostgreSQL, with the gateways that share it.
type nodes struct {
	*world
	server *pgtest.Server
	all    []*node
}

// node is one gateway. It reaches the database through a network of its own, and the model with a key of its own.
type node struct {
	*exec.Cmd
	id       store.NodeID
	url      string
	network  *pgtest.Proxy
	modelKey string
	log      output
}

const openToAll = `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, dmPolicy: open, allowFrom: ["*"]}}`

// newNodes starts nodes on the server that the tests share. The first has the bots.
func newNodes(tb testing.TB, count int, sections ...string) *nodes {
	pgtest.Require(tb)
	w := newWorld(tb, sections...)
	return nodesOn(w, pgtest.Shared(tb), count)
}

// newNodesWithOwnServer is newNodes for a test that stops the database.
func newNodesWithOwnServer(tb testing.TB, count int, sections ...string) *nodes {
	pgtest.Require(tb)
	w := newWorld(tb, sections...)
	return nodesOn(w, pgtest.Start(tb, "fsync=off"), count)
}

func nodesOn(w *world, server *pgtest.Server, count int) *nodes {
	c := &nodes{world: w, server: server}
	w.useDatabase(server.NewStore(w))
	for range count {
		c.add()
	}
	return c
}

// add starts a node, and waits until it serves.
func (c *nodes) add() *node {
	c.Helper()
	n := c.launch()
	n.awaitJoining(c)
	return n
}

// launch starts a node. Each of the variables is like "NAME=value".
func (c *nodes) launch(variables ...string) *node {
	c.Helper()
	return c.launchAs(c.command("run", "--listen", "127.0.0.1:0"), variables...)
}

func (c *nodes) launchAs(cmd *exec.Cmd, variables ...string) *node {
	c.Helper()
	n := &node{Cmd: cmd, network: c.server.NewProxy(c, 0), modelKey: fmt.Sprint(modelKey, "-", len(c.all))}
	n.Env = slices.Concat(n.Env, []string{"ROOST_STORE_URL=" + c.database.URLVia(n.network.Address), "MODEL_KEY=" + n.modelKey}, variables)
	n.Stderr = &n.log
	c.check(n.Start())
	c.Cleanup(func() {
		_ = n.Process.Kill() // it may have ended
		_ = n.Wait()
		if log := n.log.String(); c.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			c.Errorf("the log of %s:\n%s", n.id, log)
		}
	})
	c.all = append(c.all, n)
	return n
}

func (n *node) awaitJoining(tb testing.TB) {
	tb.Helper()
	n.log.await(tb, "share the store", 1)
	n.id = store.NodeID(regexp.MustCompile(`share the store" node=(\S+)`).FindStringSubmatch(n.log.String())[1])
	n.url = addressIn(n.log.String())
}

func (c *nodes) members() []cluster.Member { return roostJSON[admin.Status](c.world, "status").Nodes }

// find waits until a node is as wanted.
func (c *nodes) find(what string, wanted func(cluster.Member) bool) *node {
	c.Helper()
	var id store.NodeID
	c.until("a node "+what, func() bool {
		members := c.members()
		i := slices.IndexFunc(members, wanted)
		if i >= 0 {
			id = members[i].ID
		}
		return i >= 0
	})
	return c.all[slices.IndexFunc(c.all, func(n *node) bool { return n.id == id })]
}

func (c *nodes) botOwner() *node {
	return c.find("has the bot", func(m cluster.Member) bool { return len(m.Bots) > 0 && m.Bots[0].Receiving })
}

// askerOf is the node that has made a request of the model.
func (c *nodes) askerOf(r modeltest.Request) *node {
	return c.all[slices.IndexFunc(c.all, func(n *node) bool { return r.Header.Get("Authorization") == "Bearer "+n.modelKey })]
}

// other is the first node that is not n.
func (c *nodes) other(n *node) *node {
	return c.all[slices.IndexFunc(c.all, func(candidate *node) bool { return candidate != n })]
}

func (c *nodes) signal(n *node, signal syscall.Signal) { c.check(n.Process.Signal(signal)) }

// freeze stops a node, and waits until all its threads stand still.
func (c *nodes) freeze(n *node) {
	c.Helper()
	c.signal(n, syscall.SIGSTOP)
	_, err := syscall.Wait4(n.Process.Pid, nil, syscall.WUNTRACED, nil)
	c.check(err)
}

// end signals a node, and waits for its process to end.
func (c *nodes) end(n *node, signal syscall.Signal) {
	c.Helper()
	c.signal(n, signal)
	err := n.Wait()
	if signal == syscall.SIGKILL && !strings.Contains(n.ProcessState.String(), "killed") {
		c.Fatalf("%s had ended by itself: %s", n.id, n.ProcessState)
	}
	if signal != syscall.SIGKILL && err != nil {
		c.Errorf("%s did not stop cleanly: %v", n.id, err)
	}
}

// fetchFrom makes a request of one node, with the token.
func (c *nodes) fetchFrom(n *node, route, body string) answer {
	return c.fetchAt(c.Context(), n.url, c.token(), route, body)
}

func someone(i int) channels.UserID { return channels.UserID(fmt.Sprint(800000000 + i)) }

func TestTurnsSpreadOverNodesAndOutliveThem(t *testing.T) {
	c := newNodes(t, 3, openToAll, `gateway: {maxConcurrent: 2}`)
	release := c.holding("held")
	for i := range 6 {
		c.say(someone(i), fmt.Sprint("held ", i, "."))
	}
	c.awaitAsked("held", 6) // which no two nodes have the slots for

	c.end(c.botOwner(), syscall.SIGKILL)
	c.until("the dead node is evicted", func() bool { return len(c.members()) == 2 })
	release()
	for i := range 6 {
		c.heard(fmt.Sprint("held ", i, "."))
	}
	c.postsOnce("held 0.", "held 1.", "held 2.", "held 3.", "held 4.", "held 5.")

	leaver := c.botOwner()
	c.signal(leaver, syscall.SIGTERM)
	c.check(leaver.Wait())
	c.contains(c.ask(ana, "still there?"), "still there?")
}

func TestAFrozenNodeIsReplacedAndComesBack(t *testing.T) {
	c := newNodes(t, 1)
	frozen := c.botOwner()
	release := c.holding("held")
	c.say(ana, "held")
	c.awaitAsked("held", 1)
	other := c.add()

	c.freeze(frozen)
	release() // the frozen node finds this answer when it wakes
	other.log.await(c, "a node has died", 1)
	c.heard("held")

	c.signal(frozen, syscall.SIGCONT)
	frozen.log.await(c, "at work again", 1)
	c.contains(c.ask(ana, "and now?"), "and now?")
	c.postsOnce("held", "and now?")
}

func TestNodesWaitOutTheDatabase(t *testing.T) {
	c := newNodesWithOwnServer(t, 2)
	owner := c.botOwner()
	c.check(c.server.Crash())
	c.say(ana, "during the outage")
	for _, n := range c.all {
		n.log.await(c, "has stopped its work", 1)
	}
	if c.tg.Unconfirmed() != 1 {
		t.Error("the message was acknowledged although it could not be stored")
	}
	c.check(c.server.Resume())
	c.heard("during the outage")
	c.postsOnce("during the outage")
	c.lacks(owner.log.String(), "a node has died")
}
