package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"roost/bot/jobs"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
	"roost/store/kv/postgres/pgtest"
)

// nodesCampaign is the campaign on three nodes, with the faults that only a cluster has.
type nodesCampaign struct {
	*campaign
	cluster *nodes
	books   books
	metered *meteredModel
	// senders are the webhook's, which go on until a node has taken their event.
	senders sync.WaitGroup

	mu      sync.Mutex // for senders to read running; only the test's own goroutine writes it
	running [3]*node
}

func TestCampaignOnThreeNodes(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for leases to run out")
	}
	config := slices.DeleteFunc(campaignConfig(), func(section string) bool { return strings.HasPrefix(section, "cron:") })
	cluster := newNodesWithOwnServer(t, 0, append(config, booksConfig()...)...)
	c := &nodesCampaign{campaign: newCampaign(cluster.world), cluster: cluster, books: books{ticks: map[store.Seq]jobs.Run{}}}
	c.metered = &meteredModel{unsteady: c.unsteady}
	c.model.Script(c.metered.answer)
	c.nearTroubles = []trouble{
		{"cut-database", 0, func() { c.anyNode().network.Cut() }},
		{"commit-lost", 0, func() { c.anyNode().network.FailNextCommit(pgtest.LoseRequest) }},
		{"commit-unanswered", 0, func() { c.anyNode().network.FailNextCommit(pgtest.LoseAnswer) }},
	}
	c.discord.Say(channeltest.Utterance{From: stranger, Group: booksChat, Text: "This makes the channel."})
	for slot := range c.running {
		c.startNode(slot)
	}
	c.running[0].log.await(t, "msg=connected", len(c.services))
	defer c.logWhatIsLeft()
	c.introduce()

	// A short run has each episode once. In a long one, an episode follows every fourth kill.
	episodes := []func(){c.freeze, c.restartDatabase, c.strandCommit, c.upgrade, c.cutOff, c.crashDatabase, c.audit}
	held := 0
	for kill := range *campaignKills {
		c.postEvent()
		c.live(kill)
		c.killNodes()
		c.refillDiscord(kill)
		if kill%4 == 3 || *campaignKills-kill <= len(episodes)-held {
			episodes[held%len(episodes)]()
			held++
			c.readTicks()
		}
	}
	c.report(c.conclude())
	c.Logf("%d events, %d due times, %d commits broken; audits %+v", c.books.events, len(c.books.ticks), c.brokenCommits(), c.books.audits)
}

func (c *nodesCampaign) conclude() verdict {
	c.roost("cron", "pause", "tick")
	c.calm()
	c.readTicks()
	c.books.audits = append(c.books.audits, audit{served: c.metered.served(), booked: c.booked()})
	for _, n := range c.running {
		c.cluster.end(n, syscall.SIGTERM)
	}
	v := c.judge()
	c.books.judge(&v, c.shown[channels.Discord])
	return v
}

// logWhatIsLeft helps to explain a failure.
func (c *nodesCampaign) logWhatIsLeft() {
	if !c.Failed() {
		return
	}
	c.Log(c.roost("approvals"))
	c.inStore(func(s *store.Store) error {
		return s.View(func(tx *store.Tx) error {
			for _, session := range tx.BusySessions() {
				inbox, _ := tx.Inbox(session) // View reports a failure
				c.Logf("%s has %d items, first %s %d: %q", session, len(inbox), inbox[0].Kind, inbox[0].ID, inbox[0].Text)
			}
			return nil
		})
	})
}

func (c *nodesCampaign) calm() {
	c.senders.Wait()
	c.settle()
}

func (c *nodesCampaign) anyNode() *node { return c.running[c.IntN(len(c.running))] }

func (c *nodesCampaign) startNode(slot int) {
	n := c.cluster.add()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running[slot] = n
}

// noteInterruption allows for a repeat of what Telegram has just been sent.
func (c *nodesCampaign) noteInterruption() { c.noteKill(c.tg.Transcript().Now().Posts) }

func (c *nodesCampaign) killNode(n *node) {
	c.cluster.end(n, syscall.SIGKILL)
	c.noteInterruption()
}

// killNodes kills one node, or now and then two or all, and starts others in their place.
func (c *nodesCampaign) killNodes() {
	slots := c.Perm(len(c.running))
	if c.IntN(10) > 0 {
		slots = slots[:1]
	} else {
		slots = slots[:2+c.IntN(2)]
		c.faults["kill-of-several"]++
	}
	for _, slot := range slots {
		c.killNode(c.running[slot])
	}
	c.workFor(c.upTo(400 * time.Millisecond)) // sometimes long enough for the others to take over
	if c.IntN(10) == 0 {
		c.faults["kill-at-start"]++
		starting := c.cluster.launch()
		<-time.After(c.upTo(100 * time.Millisecond))
		c.killNode(starting)
	}
	for _, slot := range slots {
		c.startNode(slot)
	}
}

// workUntil gives the nodes work and trouble until one of them logs something that it has not yet.
func (c *nodesCampaign) workUntil(logged string) {
	count := func() (n int) {
		for _, node := range c.running {
			n += strings.Count(node.log.String(), logged)
		}
		return n
	}
	before := count()
	c.until("a node logs "+logged, func() bool {
		c.workFor(200 * time.Millisecond)
		c.noteInterruption() // a node that has lost the database can still make one more post in each chat
		return count() > before
	})
}

func evictionOf(n *node) string { return `take over its work" node=` + string(n.id) }

// freeze stops a node for longer than its lease. Then it either wakes, or stays away like a machine that has lost its power.
func (c *nodesCampaign) freeze() {
	c.faults["freeze"]++
	slot := c.IntN(len(c.running))
	frozen := c.running[slot]
	c.cluster.signal(frozen, syscall.SIGSTOP)
	c.workUntil(evictionOf(frozen))
	c.workFor(c.upTo(time.Second))
	if c.faults["freeze"]%3 == 0 {
		c.killNode(frozen)
		c.startNode(slot)
		return
	}
	c.awaitReturn(frozen, func() { c.cluster.signal(frozen, syscall.SIGCONT) })
}

// cutOff keeps a node from the database for longer than its lease. It can still reach the platforms and the model.
func (c *nodesCampaign) cutOff() {
	c.faults["cut-off"]++
	n := c.anyNode()
	n.network.Block(true)
	c.workUntil(evictionOf(n))
	c.awaitReturn(n, func() { n.network.Block(false) })
}

func (c *nodesCampaign) awaitReturn(n *node, allow func()) {
	const back = "at work again"
	returns := strings.Count(n.log.String(), back)
	allow()
	c.workFor(300 * time.Millisecond)
	n.log.await(c, back, returns+1)
}

// strandCommit leaves a half-sent commit holding the lock, which stops every node until one of them has that connection ended.
func (c *nodesCampaign) strandCommit() {
	c.faults["commit-stranded"]++
	c.anyNode().network.FailNextCommit(pgtest.Strand)
	c.workFor(time.Second)
}

func (c *nodesCampaign) restartDatabase() {
	c.faults["database-restart"]++
	c.check(c.cluster.server.Stop())
	c.workFor(c.upTo(time.Second))
	c.check(c.cluster.server.Resume())
}

// crashDatabase keeps the database down, every other time, until the nodes' leases have run out.
func (c *nodesCampaign) crashDatabase() {
	c.faults["database-crash"]++
	c.check(c.cluster.server.Crash())
	c.postEvent()
	if c.faults["database-crash"]%2 == 0 {
		c.workUntil("has stopped its work")
	}
	c.workFor(c.upTo(time.Second))
	c.check(c.cluster.server.Resume())
}

// upgrade replaces the nodes one by one.
func (c *nodesCampaign) upgrade() {
	c.faults["rolling-upgrade"]++
	for slot, old := range c.running {
		c.postEvent()
		c.workFor(300 * time.Millisecond)
		var leaving sync.WaitGroup
		leaving.Go(func() { c.cluster.end(old, syscall.SIGTERM) })
		c.workFor(300 * time.Millisecond)
		leaving.Wait()
		c.startNode(slot)
	}
}

// audit breaks commits while nothing else goes wrong, so that the ledger must match what the model has served to the token.
// Over the whole campaign, what is lost with the nodes that die could hide what is booked twice.
func (c *nodesCampaign) audit() {
	c.calm()
	c.metered.steady.Store(true)
	defer c.metered.steady.Store(false)
	served, booked, lapses := c.metered.served(), c.booked(), c.lapses()
	for _, who := range campaignSpeakers() { // one each, since a second message would cut the first one's model call short
		if who.user == teamLeader {
			continue
		}
		for _, n := range c.running {
			n.network.FailNextCommit([]pgtest.Fault{pgtest.LoseAnswer, pgtest.LoseAnswer, pgtest.LoseRequest}[c.IntN(3)])
		}
		c.send(who, campaignMix[c.IntN(len(campaignMix))])
		<-time.After(c.upTo(50 * time.Millisecond))
	}
	c.calm()
	c.books.audits = append(c.books.audits, audit{served: c.metered.served().since(served), booked: c.booked().since(booked), whole: c.lapses() == lapses})
}

// lapses counts the times that the running nodes have lost their lease.
func (c *nodesCampaign) lapses() (n int) {
	for _, node := range c.running {
		n += strings.Count(node.log.String(), "has stopped its work")
	}
	return n
}

func (c *nodesCampaign) brokenCommits() (n int) {
	for _, node := range c.cluster.all {
		n += node.network.Faults()
	}
	return n
}

func (c *nodesCampaign) booked() (total bill) {
	for _, row := range roostJSON[[]store.Spending](c.world, "usage", "--by", "agent", "--days", "2") {
		total.calls += row.Calls - row.LostCalls
		total.lost += row.LostCalls
		total.inputTokens += row.Input
	}
	return total
}

func (c *nodesCampaign) readTicks() {
	for _, run := range roostJSON[[]jobs.Run](c.world, "cron", "runs", "tick", "--limit", "-1") {
		if run.ID != 0 {
			c.books.ticks[run.ID] = run
		}
	}
}

// postEvent has two senders deliver one event, as a service does that retries too early. Each tries any node until one takes it.
func (c *nodesCampaign) postEvent() {
	c.books.events++
	mark := eventMark(c.books.events)
	for range 2 {
		random := rand.New(rand.NewPCG(c.Uint64(), 0))
		c.senders.Go(func() {
			for c.Context().Err() == nil {
				c.mu.Lock()
				n := c.running[random.IntN(len(c.running))]
				c.mu.Unlock()
				if deliverEvent(c.Context(), n, mark) {
					return
				}
				<-time.After(100 * time.Millisecond)
			}
		})
	}
}

// deliverEvent reports that a node has taken an event, or knows that one has.
func deliverEvent(ctx context.Context, n *node, mark string) bool {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.url+"/hooks/event", strings.NewReader(fmt.Sprintf(`{"mark": %q}`, mark)))
	if err != nil {
		return false
	}
	request.Header = http.Header{"Authorization": {"Bearer " + hookSecret}, "Idempotency-Key": {mark}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusAccepted || response.StatusCode == http.StatusOK
}
