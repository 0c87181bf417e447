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

// Errands is what the nodes have asked of each other.
type Errands struct{ tx *Tx }

// Errands gives the operations on errands.
func (tx *Tx) Errands() Errands { return Errands{tx} }

// Ask gives a node an errand. It does nothing if that node is this process, which has a shorter way.
func (e Errands) Ask(node NodeID, errand Errand) error {
	if node == "" || node == e.tx.self() {
		return nil
	}
	id, err := e.tx.NextSeq()
	if err != nil {
		return err
	}
	errand.ID = id
	e.tx.Raise(ErrandsChanged)
	return errandsTable.put(e.tx, keyOf(node).at(id), errand)
}

// AskOthers gives an errand to every other node.
func (e Errands) AskOthers(errand Errand) error {
	if e.tx.alone() {
		return nil
	}
	nodes, err := e.tx.Cluster().Nodes()
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if err := e.Ask(node.ID, errand); err != nil {
			return err
		}
	}
	return nil
}

// Own lists this node's errands, oldest first.
func (e Errands) Own() ([]Errand, error) {
	return errandsTable.list(e.tx, under(keyOf(e.tx.self())), all, nil)
}

// Finish deletes one of this node's errands.
func (e Errands) Finish(errand Errand) error {
	e.tx.Raise(ErrandsChanged)
	return errandsTable.delete(e.tx, keyOf(e.tx.self()).at(errand.ID))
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
