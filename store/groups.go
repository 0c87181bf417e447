package store

import (
	"cmp"
	"slices"
	"time"

	"roost/channels"
)

var (
	chatterTable = table[[]Remark]{rows{name: "chatter"}}        // key: chat, thread
	movesTable   = table[channels.ChatID]{rows{name: "moves"}}   // key: account, new chat
	movedToTable = table[channels.ChatID]{rows{name: "movedTo"}} // key: account, first chat
)

func groupTables() []declaration {
	return []declaration{{
		table: chatterTable,
		retention: deleteIf(chatterTable, func(p *pruning, _ key, remarks []Remark) bool {
			return p.expired(remarks[len(remarks)-1].At, p.keep.Receipts)
		}),
		erasure: eachRow(chatterTable, eraseChatter),
	}, {
		table:     movesTable,
		retention: kept("a group is known by its first id for as long as it exists"),
		erasure:   notErased("it names only groups"),
	}, {
		table:     movedToTable,
		retention: kept("it is the inverse of the table of moves"),
		erasure:   notErased("it names only groups"),
	}}
}

// MaxRemarks is how much of a group's talk an agent is shown when it is called.
const MaxRemarks = 20

// Remark is something said in a group, but not to the agent.
type Remark struct {
	// Receipt is that of the message, if Roost heard it arrive.
	Receipt Seq       `json:"receipt,omitempty"`
	Author  string    `json:"author"`
	Sender  Sender    `json:"sender,omitempty"`
	Text    string    `json:"text"`
	At      time.Time `json:"at"`
	// Trusted reports that Text holds no outside text, and Links are the addresses that Text vouches for.
	Trusted bool   `json:"trusted,omitempty"`
	Links   []Link `json:"links,omitempty"`
	// For is whose work a remark of the agent's is.
	For Sender `json:"for,omitempty"`
	// Follows counts the remarks before this one that Overhear has let go.
	Follows int `json:"follows,omitempty"`
}

func chatterKey(at channels.Address) key { return keyOf(string(ChatOf(at)), string(at.Thread)) }

// Overhear keeps a remark, and lets the oldest go.
func (tx *Tx) Overhear(at channels.Address, remark Remark) error {
	remarks, err := tx.Chatter(at)
	if err != nil {
		return err
	}
	remarks = append(remarks, remark)
	if len(remarks) > MaxRemarks {
		remarks[1].Follows = remarks[0].Follows + 1
		remarks = remarks[1:]
	}
	return chatterTable.put(tx, chatterKey(at), remarks)
}

// Chatter lists the remarks kept at an address, oldest first.
func (tx *Tx) Chatter(at channels.Address) ([]Remark, error) {
	remarks, _, err := chatterTable.get(tx, chatterKey(at))
	return remarks, err
}

// EditRemark gives a kept remark a new text, or drops it if that is empty. It reports whether the remark was there.
func (tx *Tx) EditRemark(at channels.Address, receipt Seq, text string) (bool, error) {
	remarks, err := tx.Chatter(at)
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(remarks, func(r Remark) bool { return r.Receipt == receipt })
	if i < 0 {
		return false, nil
	}
	remarks[i].Text = text
	if text == "" {
		remarks = slices.Delete(remarks, i, i+1)
	}
	if len(remarks) == 0 {
		return true, tx.ClearChatter(at)
	}
	return true, chatterTable.put(tx, chatterKey(at), remarks)
}

// ClearChatter drops the remarks kept at an address.
func (tx *Tx) ClearChatter(at channels.Address) error { return chatterTable.delete(tx, chatterKey(at)) }

func eraseChatter(e *erasure, tx *Tx, k key, remarks []Remark) error {
	if !e.dropRemarks(tx, &remarks) {
		return nil
	}
	if len(remarks) == 0 {
		return chatterTable.delete(tx, k)
	}
	return chatterTable.put(tx, k, remarks)
}

// MoveChat records that a group has a new id. It goes on being known by its first.
func (tx *Tx) MoveChat(account channels.Account, from, to channels.ChatID) error {
	if err := movesTable.put(tx, keyOf(account.String(), string(to)), from); err != nil {
		return err
	}
	return movedToTable.put(tx, keyOf(account.String(), string(from)), to)
}

// FirstChatID is the id that a group had before it moved, or else the one that it has.
func (tx *Tx) FirstChatID(at channels.Address) (channels.ChatID, error) {
	first, moved, err := movesTable.get(tx, keyOf(at.Account.String(), string(at.Chat)))
	if !moved {
		first = at.Chat
	}
	return first, err
}

// LatestChatID is the inverse of FirstChatID.
func (tx *Tx) LatestChatID(at channels.Address) channels.ChatID {
	latest, _, _ := movedToTable.get(tx, keyOf(at.Account.String(), string(at.Chat))) // a failure poisons tx
	return cmp.Or(latest, at.Chat)
}
