package cluster

import (
	"time"

	"roost/config"
	"roost/store"
)

// maxCountedGap is the most silence that one look counts. A longer gap means that this node was held up
// itself, perhaps with all the others, and they must get their time to beat again.
const maxCountedGap = 500 * time.Millisecond

// lookout tells which of the other nodes have died.
type lookout struct {
	home     config.Home
	self     store.NodeID
	lastLook time.Time
	peers    map[store.NodeID]*peer
}

// peer is another node, as seen from this one.
type peer struct {
	store.Node
	beat   int
	silent time.Duration
	// beats counts those that this node has seen it make.
	beats int
	// present and gone are about its lock. Both are false if that could not be checked.
	present, gone bool
	// sharesLocks reports that its lock can be seen from here, so that it has died if the lock is gone.
	sharesLocks bool
}

func (p *peer) dead() bool { return p.silent > deadAfter || p.sharesLocks && p.gone }

// roll is the nodes as the store lists them.
type roll struct {
	nodes []store.Node
	beats map[store.NodeID]int
}

func readRoll(tx *store.Tx) (roll, error) {
	nodes, err := tx.Cluster().Nodes()
	return roll{nodes: nodes, beats: tx.Cluster().Beats()}, err
}

// look brings the peers up to date.
func (l *lookout) look(r roll, now time.Time) {
	gap := min(now.Sub(l.lastLook), maxCountedGap)
	l.lastLook = now
	peers := map[store.NodeID]*peer{}
	for _, node := range r.nodes {
		if node.ID == l.self {
			continue
		}
		p := l.peers[node.ID]
		switch {
		case p == nil:
			p = &peer{}
			p.sharesLocks = node.ID.Host() == l.self.Host() && node.Inode == inodeOf(presenceFile(l.home, node.ID))
		case p.beat == r.beats[node.ID]:
			p.silent += gap
		default:
			p.silent = 0
			p.beats++
		}
		p.Node = node
		p.beat = r.beats[node.ID]
		p.present = present(l.home, node.ID)
		p.gone = !p.present && gone(l.home, node.ID)
		p.sharesLocks = p.sharesLocks || p.present
		peers[node.ID] = p
	}
	l.peers = peers
}

// verdict is the nodes that were found dead, each with its last beat.
type verdict map[store.NodeID]int

func (l *lookout) verdict() verdict {
	dead := verdict{}
	for id, p := range l.peers {
		if p.dead() {
			dead[id] = p.beat
		}
	}
	return dead
}

// carryOut evicts those that have not beaten since, and returns them.
func (v verdict) carryOut(c store.Cluster) (evicted []store.NodeID, err error) {
	for id, beat := range c.Beats() {
		if last, condemned := v[id]; condemned && beat == last {
			evicted = append(evicted, id)
		}
	}
	return evicted, c.Evict(evicted...)
}
