//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"roost/channels"
	"roost/store/kv/postgres/pgtest"
)

// cluster is gateways that share a home and a real PostgreSQL, which syncs each commit to disk.
type cluster struct {
	*testing.B
	server *pgtest.Server
	nodes  []*gateway
}

// newCluster puts the database so much further away. The first node gets the bot.
func newCluster(b *testing.B, count int, delay time.Duration, sections ...string) *cluster {
	c := &cluster{B: b, server: pgtest.Start(b)}
	address := c.server.Address
	if delay > 0 {
		address = c.server.NewProxy(b, delay).Address
	}
	first := newGateway(b, append(sections, fmt.Sprintf("store: {url: %q}", c.server.NewStore(b).URLVia(address)))...)
	c.nodes = []*gateway{first}
	for len(c.nodes) < count {
		next := *first
		c.nodes = append(c.nodes, &next)
		b.Cleanup(next.stop)
	}
	c.start()
	return c
}

func (c *cluster) start() {
	c.nodes[0].start(1)
	for _, node := range c.nodes[1:] {
		node.start(0)
	}
}

// restart empties the nodes' caches.
func (c *cluster) restart() {
	for _, node := range c.nodes {
		node.stop()
	}
	c.start()
}

func (c *cluster) check(err error) { c.nodes[0].check(err) }

func (c *cluster) nodesCPU() (used time.Duration) {
	for _, node := range c.nodes {
		used += node.cpu()
	}
	return used
}

// databaseCPU is the processor time of the server's present processes.
func (c *cluster) databaseCPU() (used time.Duration) {
	pidFile, err := os.ReadFile(filepath.Join(c.server.Dir, "data", "postmaster.pid"))
	c.check(err)
	parent, _, _ := strings.Cut(string(pidFile), "\n")
	children, err := os.ReadFile(fmt.Sprintf("/proc/%s/task/%[1]s/children", parent))
	c.check(err)
	for child := range strings.FieldsSeq(string(children)) {
		if stat, err := os.ReadFile("/proc/" + child + "/schedstat"); err == nil { // it may have just ended
			nanoseconds, err := strconv.ParseInt(strings.Fields(string(stat))[0], 10, 64)
			c.check(err)
			used += time.Duration(nanoseconds)
		}
	}
	return used
}

// reportRate has people take turns, and reports the rate and its cost under a name.
func (c *cluster) reportRate(name string, people, turnsEach int, turn func(who int) error) {
	began, nodes, database := time.Now(), c.nodesCPU(), c.databaseCPU()
	c.check(crowd(people, turnsEach, turn))
	turns := float64(people * turnsEach)
	c.ReportMetric(turns/time.Since(began).Seconds(), name+"-turns/s")
	c.ReportMetric(milliseconds(c.nodesCPU()-nodes)/turns, name+"-nodes-cpu-ms")
	c.ReportMetric(milliseconds(c.databaseCPU()-database)/turns, name+"-database-cpu-ms")
}

// BenchmarkNodes is BenchmarkTurns on three nodes, then one turn in each of 2,000 conversations after all have restarted, and then lone turns.
func BenchmarkNodes(b *testing.B) {
	const people, coldPeople = 200, 2000
	for _, delay := range []time.Duration{0, time.Millisecond} {
		b.Run(delay.String(), func(b *testing.B) {
			p := newPlatform(b, channels.Telegram, coldPeople+people)
			c := newCluster(b, 3, delay, p.section())
			c.reportRate("warm", people, full(50), p.turn)

			order := rand.New(rand.NewPCG(1, 2)).Perm(coldPeople)
			var next atomic.Int64
			anyone := func(int) error { return p.turn(order[(next.Add(1)-1)%coldPeople]) }
			c.check(crowd(people, coldPeople/people, anyone))
			c.restart()
			c.reportRate("cold", people, coldPeople/people, anyone)

			const askers = 20 // so that the turns are spread as usual, and most cross between nodes twice
			turn := func(i int) { c.check(p.turn(coldPeople + i%askers)) }
			measure(askers, turn)
			var took timings
			for i := range 200 {
				time.Sleep(10 * time.Millisecond) // for the last reply to be recorded as sent
				took = append(took, measure(1, func(int) { turn(i) })...)
			}
			b.ReportMetric(took.percentile(50), "lone-p50-ms")
			b.ReportMetric(took.percentile(95), "lone-p95-ms")
		})
	}
}

// BenchmarkNodesSoak is BenchmarkSoak on three nodes. It reports the one with the largest heap.
func BenchmarkNodesSoak(b *testing.B) {
	p := newPlatform(b, channels.Telegram, soakers)
	c := newCluster(b, 3, 0, p.section())
	soak(c.nodes[0], p, func() map[string]float64 {
		largest := 0.0
		for _, node := range c.nodes {
			largest = max(largest, node.megabytes(heap))
		}
		return map[string]float64{"heap-MB": largest}
	})
}

// BenchmarkNodesScale is work that waits for slots: 240 people with three turns each, for a model that takes 200 ms, and 10 slots on a node.
func BenchmarkNodesScale(b *testing.B) {
	const people, turnsEach, thinking = 240, 3, 200 * time.Millisecond
	rate := func(nodes int) float64 {
		p := newPlatform(b, channels.Telegram, people)
		c := newCluster(b, nodes, 0, p.section(), fmt.Sprintf("gateway: {%s, maxConcurrent: 10}", gatewayKeys))
		c.nodes[0].model.follow(func([]byte) string {
			time.Sleep(thinking)
			return says(answer)
		})
		began := time.Now()
		c.check(crowd(people, turnsEach, p.turn))
		return people * turnsEach / time.Since(began).Seconds()
	}
	one, three := rate(1), rate(3)
	b.ReportMetric(one, "one-turns/s")
	b.ReportMetric(three, "three-turns/s")
	b.ReportMetric(three/one, "times")
}
