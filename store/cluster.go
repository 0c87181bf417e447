package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"roost/config"
)

var (
	nodesTable = table[Node]{rows{name: "nodes"}} // key: node
	// beatsTable has a number that each node raises for as long as it lives.
	beatsTable   = table[int]{rows{name: "beats", quiet: true}}  // key: node
	reportsTable = table[json.RawMessage]{rows{name: "reports"}} // key: node
	factsTable   = table[string]{rows{name: "facts"}}            // key: a clusterFact
)

// clusterFact names something on which all nodes must agree.
type clusterFact string

const (
	homeFact   clusterFact = "home"
	configFact clusterFact = "config"
)

// clusterTables say who does what now, and who is signed in. They are empty unless the store is shared, and mean nothing in a copy of it.
func clusterTables() []declaration {
	declarations := []declaration{stashedDeclaration()}
	for _, t := range []anyTable{nodesTable, beatsTable, reportsTable, factsTable, slotsTable, runnersTable, claimsTable, errandsTable} {
		declarations = append(declarations, declaration{
			table:     t,
			retention: kept("a row goes with its node, or with the work that it is about"),
			erasure:   notErased("a row goes with the work that it is about, which is stopped before Erase; Erase drops reports last"),
		})
	}
	return declarations
}

// NodeID names one process among those that share a store. A store that is not shared has none.
type NodeID string

func newNodeID() NodeID {
	host, _ := os.Hostname() // the rest of the name will do
	return NodeID(host + "-" + strings.ToLower(rand.Text()[:6]))
}

// Host is the name of the node's machine.
func (id NodeID) Host() string { return string(id[:max(0, strings.LastIndex(string(id), "-"))]) }

// Node is a process that runs turns from a shared store.
type Node struct {
	ID      NodeID    `json:"id"`
	URL     string    `json:"url"`
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	// Serving nodes take any work. The others run only what is typed at their own terminal.
	Serving bool `json:"serving"`
	// Leaving nodes are given nothing more.
	Leaving bool `json:"leaving,omitempty"`
	// Home is the path at which the node has mounted the home, and Inode is that of the file that it keeps locked there.
	Home  string `json:"home"`
	Inode uint64 `json:"inode"`
	// ConfigDigest identifies the config that it has in force.
	ConfigDigest string `json:"configDigest"`
}

// Cluster is the nodes that share a store. What each owns is in Runners and Claims.
type Cluster struct{ tx *Tx }

// Cluster gives the operations on nodes.
func (tx *Tx) Cluster() Cluster { return Cluster{tx} }

// Nodes lists the nodes. One that has died stays until another evicts it.
func (c Cluster) Nodes() ([]Node, error) { return nodesTable.list(c.tx, under(nil), all, nil) }

// Beats has each node's latest beat. A failure is left in the transaction.
func (c Cluster) Beats() map[NodeID]int {
	beats := map[NodeID]int{}
	for k, beat := range beatsTable.records(c.tx, under(nil)) {
		beats[NodeID(k.parts()[0])] = beat
	}
	return beats
}

// Beat shows the others that this node lives. The report is what it says of itself.
func (c Cluster) Beat(beat int, report json.RawMessage) error {
	k := keyOf(c.tx.self())
	if last, _ := reportsTable.getRaw(c.tx, k); string(last) != string(report) {
		if err := reportsTable.putRaw(c.tx, k, report); err != nil {
			return err
		}
	}
	return beatsTable.put(c.tx, k, beat)
}

// Report is what a node has last said of itself, or nil.
func (c Cluster) Report(node NodeID) (json.RawMessage, error) {
	report, _, err := reportsTable.get(c.tx, keyOf(node))
	return report, err
}

// dropReportsNaming deletes the reports that name a person, as the chat of a reply that is retried. Each node's next beat brings a new one.
func (c Cluster) dropReportsNaming(p Person) error {
	for _, k := range reportsTable.keys(c.tx, under(nil), all) {
		report, err := reportsTable.getRaw(c.tx, k)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(p.IDs, func(id config.Identity) bool { return bytes.Contains(report, []byte(id.User)) }) {
			if err := reportsTable.delete(c.tx, k); err != nil {
				return err
			}
		}
	}
	return c.tx.err
}

// ConfigDigest identifies the config that the nodes have in force.
func (c Cluster) ConfigDigest() (string, error) {
	digest, _, err := factsTable.get(c.tx, keyOf(configFact))
	return digest, err
}

// SetConfigDigest has all nodes put a config in force.
func (c Cluster) SetConfigDigest(digest string) error {
	if last, err := c.ConfigDigest(); err != nil || last == digest || c.tx.alone() {
		return err
	}
	c.tx.Raise(ClusterChanged)
	return factsTable.put(c.tx, keyOf(configFact), digest)
}

// ChangeConfig records that this process goes from one config to the next. The nodes follow, unless they have left the first already.
func (c Cluster) ChangeConfig(last, next string) error {
	if err := nodesTable.edit(c.tx, keyOf(c.tx.self()), func(n *Node) { n.ConfigDigest = next }); err != nil {
		return err
	}
	if theirs, err := c.ConfigDigest(); err != nil || theirs != last {
		return err
	}
	return c.SetConfigDigest(next)
}

// ReplaceAbandonedConfig is SetConfigDigest, unless another node has the present config in force.
func (c Cluster) ReplaceAbandonedConfig(digest string) error {
	present, err := c.ConfigDigest()
	if err != nil {
		return err
	}
	nodes, err := c.Nodes()
	if err != nil || slices.ContainsFunc(nodes, func(n Node) bool { return n.ID != c.tx.self() && n.ConfigDigest == present }) {
		return err
	}
	return c.SetConfigDigest(digest)
}

// Add makes this process a node, if it is not one still. It must be called through Store.Join.
// A serving node is given its slots for turns, and takes on whatever has no owner.
func (c Cluster) Add(node Node, slots int) error {
	if err := nodesTable.put(c.tx, keyOf(node.ID), node); err != nil {
		return err
	}
	c.tx.Raise(ClusterChanged)
	if !node.Serving {
		return nil
	}
	if err := c.tx.Runners().setSlots(slots); err != nil {
		return err
	}
	return c.adoptOrphans()
}

// Has reports that a node has been added, and not removed since.
func (c Cluster) Has(node NodeID) bool { return nodesTable.has(c.tx, keyOf(node)) }

// HasOther is Has for a node that is not this process.
func (c Cluster) HasOther(node NodeID) bool { return node != c.tx.self() && c.Has(node) }

// BeginLeaving has this node given nothing more. It reports whether any other is there to take over.
func (c Cluster) BeginLeaving() (hasHeir bool, err error) {
	if err := nodesTable.edit(c.tx, keyOf(c.tx.self()), func(n *Node) { n.Leaving = true }); err != nil {
		return false, err
	}
	if err := slotsTable.delete(c.tx, keyOf(c.tx.self())); err != nil {
		return false, err
	}
	return len(c.tx.Runners().vacancies()) > 0, c.tx.err
}

// Leave removes this node, which has stopped working, and gives the others what it owned.
func (c Cluster) Leave() error { return c.remove(c.tx.self()) }

// Evict removes nodes that have died, and gives the others what they owned. From then on they can write nothing.
// A death counts against the turns that the node may have been running, as after any crash.
func (c Cluster) Evict(dead ...NodeID) error {
	// All are counted first, or a turn that passes from one dead node to the next would be counted twice.
	for _, node := range dead {
		if err := c.tx.countCrash(node, c.tx.Runners().SessionsOf(node)); err != nil {
			return err
		}
	}
	for _, node := range dead {
		if err := c.remove(node); err != nil {
			return err
		}
	}
	return nil
}

func (c Cluster) remove(node NodeID) error {
	if err := deleteUnder(c.tx, keyOf(node), nodesTable.rows, beatsTable.rows, reportsTable.rows, slotsTable.rows, errandsTable.rows); err != nil {
		return err
	}
	if err := metaTable.delete(c.tx, key(runningItemKey+node)); err != nil {
		return err
	}
	c.tx.Raise(ClusterChanged)
	c.tx.Raise(ErrandsChanged)
	for _, session := range c.tx.Runners().SessionsOf(node) {
		if err := c.tx.Runners().free(session); err != nil {
			return err
		}
	}
	if err := c.tx.Claims().passOn(node, func(Resource) bool { return true }); err != nil {
		return err
	}
	return c.adoptOrphans()
}

// adoptOrphans finds owners for the work that has none, if any node serves.
func (c Cluster) adoptOrphans() error {
	if len(c.tx.Runners().vacancies()) == 0 {
		return c.tx.err
	}
	c.tx.Claims().assign(Chores)
	if err := c.tx.wakeWhere(func(item Item) bool { return c.tx.Runners().Of(item.Session) == "" }); err != nil {
		return err
	}
	return c.tx.announceOutbox()
}

// WakeOwn has this node look at all the work that it owns.
func (c Cluster) WakeOwn() error {
	for _, session := range c.tx.Runners().SessionsOf(c.tx.self()) {
		if err := c.tx.Wake(session); err != nil {
			return err
		}
	}
	return c.tx.announceOutbox()
}
