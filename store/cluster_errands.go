package store

import (
	"slices"
	"time"
)

var errandsTable = table[Errand]{rows{name: "nodeErrands"}} // key: node, id

// errandPatience outlasts the lease of a node that has died, in case no other is there to evict it.
const errandPatience = 15 * time.Second

// Errand is something that only one node can do, because it concerns that node's goroutines or programs.
// It is deleted once it is done, or with its node.
type Errand struct {
	ID Seq `json:"id"`
	// Stopped are items of Session that have been ended. The node interrupts its work on them, and waits until that has stopped.
	Session SessionKey `json:"session,omitempty"`
	Stopped []Seq      `json:"stopped,omitempty"`
	// EndedLogin has been deleted or replaced. The node closes its connection under that login.
	EndedLogin LoginID `json:"endedLogin,omitempty"`
	// WantedProfile is the folder of a browser's profile. The node closes that browser once it is not in use.
	WantedProfile string `json:"wantedProfile,omitempty"`
	// BrowsersOf is being erased. The node closes that person's browsers, and waits until they have gone.
	BrowsersOf *Person `json:"browsersOf,omitempty"`
}

// Ask gives a node an errand. It does nothing if that node is this process, which has a shorter way.
func (c Cluster) Ask(node NodeID, errand Errand) error {
	if node == "" || node == c.self() {
		return nil
	}
	id, err := c.tx.NextSeq()
	if err != nil {
		return err
	}
	errand.ID = id
	c.tx.Raise(ErrandsChanged)
	return errandsTable.put(c.tx, keyOf(node).at(id), errand)
}

// AskOthers gives an errand to every other node.
func (c Cluster) AskOthers(errand Errand) error {
	if c.alone() {
		return nil
	}
	nodes, err := c.Nodes()
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if err := c.Ask(node.ID, errand); err != nil {
			return err
		}
	}
	return nil
}

// Errands lists this node's errands, oldest first.
func (c Cluster) Errands() ([]Errand, error) {
	return errandsTable.list(c.tx, under(keyOf(c.self())), all, nil)
}

// FinishErrand deletes one of this node's errands.
func (c Cluster) FinishErrand(errand Errand) error {
	c.tx.Raise(ErrandsChanged)
	return errandsTable.delete(c.tx, keyOf(c.self()).at(errand.ID))
}

// AwaitErrands returns once the errands that picks accepts are done, or have had their time.
func (s *Store) AwaitErrands(picks func(Errand) bool) {
	if s.Self() == "" {
		return
	}
	timeout := time.After(errandPatience)
	for {
		changed := s.Signal(ErrandsChanged).Next()
		errands, err := Read(s, func(tx *Tx) ([]Errand, error) { return errandsTable.list(tx, under(nil), all, nil) })
		if err == nil && !slices.ContainsFunc(errands, picks) {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			return
		}
	}
}
