package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sort"

	"roost/config"
)

// This file holds the reads behind the console's pages, which must stay quick in a large store.

// RequestFilter picks requests: the runs that stem from no other.
type RequestFilter struct {
	Agent config.AgentID `json:"agent,omitempty"`
	// Troubled keeps those that failed, met a limit or were set aside.
	Troubled bool `json:"troubled,omitempty"`
	// Before keeps those with lower ids.
	Before Seq `json:"before,omitempty"`
}

// Troubled reports that the run ended badly, and not because someone stopped it.
func (r Run) Troubled() bool {
	return r.Outcome == Failed || r.Outcome == Limited || r.Outcome == SetAside
}

// Requests lists up to limit requests, newest first. It looks at a bounded number
// of runs, and returns the Before with which to go on, or zero if none is left.
func (tx *Tx) Requests(f RequestFilter, limit int) (runs []Run, next Seq, err error) {
	const reach = 20_000
	// Most records can be passed over without decoding them. Quotes within strings are escaped, so text cannot match.
	agent, answered, branch := []byte(`"agent":"`+f.Agent+`"`), []byte(`"outcome":"`+Answered+`"`), []byte(`,"root":`)
	seen := 0
	for k, data := range runsTable.scan(tx, before(nil, cmp.Or(f.Before, Latest))) {
		if seen++; len(runs) == limit || seen > reach {
			return runs, Seq(binary.BigEndian.Uint64(k)) + 1, nil
		}
		if f.Agent != "" && !bytes.Contains(data, agent) || f.Troubled && bytes.Contains(data, answered) || bytes.Contains(data, branch) {
			continue
		}
		run, err := runsTable.decode(tx, data)
		if err != nil {
			return nil, 0, err
		}
		if !f.Troubled || run.Troubled() {
			runs = append(runs, run)
		}
	}
	return runs, 0, nil
}

// MessagesOf lists the first messages that a run added to its session's history.
func (tx *Tx) MessagesOf(run Run, limit int) ([]Message, error) {
	session, err := tx.Session(run.Session)
	prefix := keyOf(run.Session)
	// A session takes its items in the order of their ids.
	first := sort.Search(int(session.Length), func(position int) bool {
		message, _, unread := historyTable.get(tx, prefix.at(Seq(position)))
		err = cmp.Or(err, unread)
		return message.Run >= run.ID
	})
	messages := []Message{}
	for _, data := range historyTable.scan(tx, startingAt(prefix, prefix.at(Seq(first)))) {
		message, unread := historyTable.decode(tx, data)
		if err = cmp.Or(err, unread); message.Run != run.ID || len(messages) == limit {
			break
		}
		messages = append(messages, message)
	}
	return messages, err
}
