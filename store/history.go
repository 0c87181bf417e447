package store

import (
	"context"
	"slices"
	"sort"
	"time"

	"roost/store/kv"
)

var (
	historyTable = table[Message]{rows{name: "history"}} // key: session, position
	// historyBreaksTable lists the messages whose run is lower than that of the message before.
	// They are few, and between them a run's messages can be found by binary search.
	historyBreaksTable = index{rows{name: "historyBreaks"}} // key: session, position
	floorsTable        = table[floor]{rows{name: "floors"}} // key: session, position
)

func historyTables() []declaration {
	const (
		behindFloor = "a row goes with its session, or with the expired floor that it is behind"
		withSession = "a row goes with its session"
	)
	return []declaration{
		{table: historyTable, retention: kept(behindFloor), erasure: rule[*erasure]{apply: erasePrivateMessages}},
		{table: historyBreaksTable, retention: kept(behindFloor), erasure: notErased(withSession)},
		{table: floorsTable, retention: eachRow(floorsTable, pruneBehindFloor), erasure: notErased(withSession)},
	}
}

// erasePrivateMessages empties what the person's own logins brought into a group's history. The rest of that
// conversation is not one person's, and stays. Their direct conversations go with their sessions.
func erasePrivateMessages(ctx context.Context, s *Store, e *erasure) error {
	return historyTable.sweep(ctx, s.Update, func(tx *Tx, k key, data []byte) error {
		if !SessionKey(k.parts()[0]).scope().IsGroup() {
			return nil
		}
		var m Message
		readable := unmarshal(data, &m) == nil // a damaged message must not stop an erasure
		if !readable || !e.Is(Sender(m.PrivateTo)) {
			return nil
		}
		erased := m.Withheld("(Erased.)")
		erased.Run = m.Run
		erased.At = m.At
		erased.PrivateTo = Holder(Nobody)
		return historyTable.put(tx, k, erased)
	})
}

// History lists a session's messages from a position on.
func (tx *Tx) History(k SessionKey, from Seq) ([]Message, error) {
	const (
		spare = 2 // for what a plain turn adds
		// mostReserved is for a position that lies far behind the messages that are still kept.
		mostReserved = 1024
	)
	session, err := tx.Session(k)
	if err != nil {
		return nil, err
	}
	messages := make([]Message, 0, min(max(session.Length, from)-from, mostReserved)+spare)
	for _, data := range historyTable.scan(tx, startingAt(keyOf(k), keyOf(k).at(from))) {
		messages = append(messages, Message{})
		if err := historyTable.decodeInto(tx, data, &messages[len(messages)-1]); err != nil {
			return nil, err
		}
	}
	if tx.err != nil {
		return nil, tx.err
	}
	return messages, nil
}

// Append adds to a session's history on behalf of an item.
func (tx *Tx) Append(by Item, messages ...Message) error {
	session, err := tx.Session(by.Session)
	if err != nil {
		return err
	}
	if len(messages) > 0 {
		if err := tx.noteBreak(by.Session, session.Length, by.ID); err != nil {
			return err
		}
		if err := linesIn(tx).noteBacklog(by.Session, session.Length); err != nil {
			return err
		}
	}
	for _, message := range messages {
		message.Run = by.ID
		message.At = max(0, by.At.Unix())
		message.Exposed = session.Exposed
		if err := historyTable.put(tx, keyOf(by.Session).at(session.Length), message); err != nil {
			return err
		}
		if err := linesIn(tx).noteSentFor(by, session.Length, message); err != nil {
			return err
		}
		session.Length++
	}
	if session.Epoch == 0 {
		session.Epoch = by.ID
	}
	if by.Session.throwaway() {
		session.For = by.From.Sender
	}
	session.Updated = by.At
	return sessionsTable.put(tx, keyOf(by.Session), session)
}

// FindSpoken looks through a session's latest messages for the one that holds the words with a receipt.
func (tx *Tx) FindSpoken(k SessionKey, receipt Seq) (message Message, position Seq, found bool, err error) {
	const reach = 500 // messages; it bounds the time for which an edit holds the writer
	looked := 0
	for row, message := range historyTable.records(tx, before(keyOf(k), Latest)) {
		if slices.ContainsFunc(message.Spans, func(s Span) bool { return s.Receipt == receipt }) {
			return message, row.seq(), true, nil
		}
		looked++
		if looked == reach {
			break
		}
	}
	return Message{}, 0, false, tx.err
}

// ReplaceMessage overwrites the message at a position in a session's history.
func (tx *Tx) ReplaceMessage(k SessionKey, position Seq, message Message) error {
	if err := linesIn(tx).unindexFrom(k, position); err != nil {
		return err
	}
	return historyTable.put(tx, keyOf(k).at(position), message)
}

// Rewind deletes a session's messages from a position on.
func (tx *Tx) Rewind(k SessionKey, to Seq) error {
	if err := linesIn(tx).unindexFrom(k, to); err != nil {
		return err
	}
	if err := tx.deleteMessages(startingAt(keyOf(k), keyOf(k).at(to))); err != nil {
		return err
	}
	return tx.EditSession(k, func(s *Session) {
		s.Floor = min(s.Floor, to)
		s.Length = min(s.Length, to)
	})
}

// Restart puts all of a session's history behind it. The messages stay on record.
func (tx *Tx) Restart(k SessionKey) error {
	if err := deleteUnder(tx, keyOf(k), linksTable.rows, seenFilesTable.rows); err != nil {
		return err
	}
	return tx.EditSession(k, func(s *Session) {
		s.Floor = s.Length
		s.Summary = ""
		s.Trimmed = nil
		s.SummaryRetry = SummaryRetry{}
		s.Exposed = false
		s.Epoch = 0
		s.Found = nil
	})
}

// noteBreak records a break if the message that a run is about to add at a position makes one.
func (tx *Tx) noteBreak(k SessionKey, position, run Seq) error {
	if position == 0 {
		return nil
	}
	previous, _, err := historyTable.get(tx, keyOf(k).at(position-1))
	if err != nil || previous.Run <= run {
		return err
	}
	return historyBreaksTable.put(tx, keyOf(k).at(position), struct{}{})
}

// MessagesOf lists the first messages that a run added to its session's history.
//
// Runs mostly ascend in a history, but not always: an item that is stopped
// in the queue is written down ahead of the older items that wait before it.
func (tx *Tx) MessagesOf(run Run, limit int) ([]Message, error) {
	session, err := tx.Session(run.Session)
	if err != nil {
		return nil, err
	}
	prefix := keyOf(run.Session)
	messages := []Message{}
	var start Seq
	for _, end := range append(historyBreaksTable.seqs(tx, under(prefix), all), session.Length) {
		first := start + Seq(sort.Search(int(end-start), func(i int) bool {
			message, _, _ := historyTable.get(tx, prefix.at(start+Seq(i))) // a failure poisons tx
			return message.Run >= run.ID
		}))
		for _, message := range historyTable.records(tx, kv.Range{From: prefix.at(first), To: prefix.at(end)}) {
			if message.Run != run.ID || len(messages) == limit {
				break
			}
			messages = append(messages, message)
		}
		start = end
	}
	return messages, tx.err
}

// floor records when a session's model stopped seeing the messages below a position.
type floor struct {
	Session  SessionKey `json:"session"`
	Position Seq        `json:"position"`
	At       time.Time  `json:"at"`
	// Reset reports that nothing of those messages was carried on.
	Reset bool `json:"reset,omitempty"`
}

func pruneBehindFloor(p *pruning, tx *Tx, k key, f floor) error {
	if !p.expired(f.At, p.keep.History) {
		return nil
	}
	session, err := tx.Session(f.Session)
	if err != nil {
		return err
	}
	kept := min(f.Position, session.Summarised())
	if err := linesIn(tx).unindexBefore(f.Session, kept); err != nil {
		return err
	}
	if err := tx.deleteMessages(before(keyOf(f.Session), kept)); err != nil {
		return err
	}
	return floorsTable.delete(tx, k)
}

func (tx *Tx) deleteMessages(span kv.Range) error {
	for _, table := range []rows{
		historyTable.rows, historyBreaksTable.rows, unlistedTable.rows, sentForTable.rows, readingsTable.rows, notedTable.rows, erasedWordsTable.rows,
	} {
		if err := table.deleteRange(tx, span); err != nil {
			return err
		}
	}
	return nil
}
