package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"roost/config"
	"roost/store/fulltext"
	"roost/store/kv"
)

// This file keeps the index of conversations. A turn only notes, once, that its session has a backlog.
// A search first indexes the backlogs that it may read, and housekeeping does the rest.

var (
	linesTable     = table[line]{rows{name: "lines", ascending: true}} // key: id
	lineOrderTable = table[Seq]{rows{name: "lineOrder"}}               // key: session, number
	backlogsTable  = table[backlog]{rows{name: "backlogs"}}            // key: session
	// unlistedTable lists what stays in a history but is never indexed again.
	unlistedTable = index{rows{name: "unlisted"}} // key: session, position, part
)

func recallTables() []declaration {
	const withMessage = "a row goes with its message"
	const withSession = "a row goes when its session is indexed or deleted"
	return []declaration{
		{table: linesTable, retention: kept(withMessage), erasure: rule[*erasure]{apply: eraseLines}},
		// After a failure the rows stay, so that the next attempt finds their lines.
		{table: sentForTable, retention: kept(withMessage), erasure: deleteIf(sentForTable, func(e *erasure, _ key, s Sender) bool { return e.completeSoFar() && e.Is(s) })},
		{table: lineOrderTable, retention: kept(withMessage), erasure: notErased(withMessage)},
		{table: backlogsTable, retention: kept(withSession), erasure: notErased(withSession)},
		{table: unlistedTable, retention: kept(withMessage), erasure: notErased(withMessage)},
	}
}

// lineIndex is the index of conversations, within a transaction.
type lineIndex struct{ tx *Tx }

func linesIn(tx *Tx) lineIndex { return lineIndex{tx} }

const lineCorpora = "lines"

// conversationsOf is the corpus of all that was said in a scope.
func conversationsOf(agent config.AgentID, scope Scope) corpus {
	return corpusOf(lineCorpora, string(agent), string(scope), "chats")
}

// groupWordsOf is the corpus of what the person with a scope has said in groups.
func groupWordsOf(agent config.AgentID, scope Scope) corpus {
	return corpusOf(lineCorpora, string(agent), string(scope), "groups")
}

func (l line) chatCorpus() corpus { return conversationsOf(l.Session.Agent(), l.Session.scope()) }

// corpora are those in which the line is filed.
func (l line) corpora() []corpus {
	corpora := []corpus{l.chatCorpus()}
	if l.Sender != "" {
		corpora = append(corpora, groupWordsOf(l.Session.Agent(), l.Sender.scope()))
	}
	return corpora
}

func (l line) orderKey() key    { return keyOf(l.Session).at(l.Number) }
func (l line) unlistedKey() key { return keyOf(l.Session).at(l.Position).at(Seq(l.Part)) }

// backlog is the messages of a session that have yet to be indexed.
type backlog struct {
	Session SessionKey `json:"-"`
	From    Seq        `json:"from"`
	Since   time.Time  `json:"since,omitzero"`
}

// noteBacklog records that a session's history has grown from a position on.
func (x lineIndex) noteBacklog(k SessionKey, from Seq) error {
	if backlogsTable.has(x.tx, keyOf(k)) || k.scope() == "" {
		return x.tx.err
	}
	return backlogsTable.put(x.tx, keyOf(k), backlog{From: from, Since: x.tx.Now()})
}

// enrolHistories gives every conversation its whole history as a backlog. It reads no message.
func enrolHistories(tx *Tx) error {
	for _, name := range historyTable.firstParts(tx) {
		if k := SessionKey(name); k.scope() != "" {
			if err := backlogsTable.put(tx, keyOf(k), backlog{}); err != nil {
				return err
			}
		}
	}
	return tx.err
}

// backlogs lists the backlogs under a prefix that pick accepts.
func (x lineIndex) backlogs(prefix key, pick func(backlog) bool) ([]SessionKey, error) {
	var sessions []SessionKey
	for k, b := range backlogsTable.records(x.tx, under(prefix)) {
		b.Session = SessionKey(k.parts()[0])
		if pick(b) {
			sessions = append(sessions, b.Session)
		}
	}
	return sessions, x.tx.err
}

// IndexHistories indexes the conversations that have been waiting for it since before a time.
func (s *Store) IndexHistories(ctx context.Context, before time.Time) error {
	return s.indexBacklogs(ctx, nil, func(b backlog) bool { return b.Since.Before(before) })
}

// indexBacklogs works in small transactions, so that no message waits long for it.
func (s *Store) indexBacklogs(ctx context.Context, prefix key, pick func(backlog) bool) error {
	sessions, err := Read(s, func(tx *Tx) ([]SessionKey, error) { return linesIn(tx).backlogs(prefix, pick) })
	for err == nil && len(sessions) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		sessions, err = Write(s, func(tx *Tx) ([]SessionKey, error) { return linesIn(tx).indexBatch(sessions) })
	}
	return err
}

// indexBatch indexes some of the sessions' backlogs, and returns the sessions that it has not finished.
func (x lineIndex) indexBatch(sessions []SessionKey) ([]SessionKey, error) {
	batch := lineBatch{entries: entriesByCorpus{}}
	for len(sessions) > 0 && !batch.full() {
		finished, err := batch.addBacklog(x.tx, sessions[0])
		if err != nil {
			return nil, err
		}
		if finished {
			sessions = sessions[1:]
		}
	}
	return sessions, batch.entries.apply(x.tx, corpus.add)
}

// entriesByCorpus gathers lines, so that each term's postings are rewritten once for them all.
type entriesByCorpus map[corpus][]fulltext.Text

func (e entriesByCorpus) add(l line, m Message) {
	for _, c := range l.corpora() {
		e[c] = append(e[c], l.indexed(m))
	}
}

func (e entriesByCorpus) apply(tx *Tx, change func(corpus, *Tx, ...fulltext.Text) error) error {
	for _, c := range slices.Sorted(maps.Keys(e)) {
		if err := change(c, tx, e[c]...); err != nil {
			return err
		}
	}
	return nil
}

// lineBatch is the lines that one transaction indexes.
type lineBatch struct {
	entries entriesByCorpus
	bytes   int
}

func (b *lineBatch) full() bool { return b.bytes >= 64<<10 }

// addBacklog takes whole turns from a backlog until the batch is full. It leaves a turn that is still open.
func (b *lineBatch) addBacklog(tx *Tx, k SessionKey) (finished bool, err error) {
	waiting, found, err := backlogsTable.get(tx, keyOf(k))
	if !found || err != nil {
		return true, err
	}
	session, err := tx.Session(k)
	if err != nil {
		return false, err
	}
	end := session.Length
	open, isOpen, err := turnsTable.get(tx, keyOf(k))
	if err != nil {
		return false, err
	}
	if isOpen {
		end = open.Began
	}
	if isOpen && waiting.From >= end {
		return true, nil
	}
	for waiting.From < end && !b.full() {
		turn := tx.turnAt(k, waiting.From, end)
		if len(turn) == 0 {
			waiting.From = end
			break
		}
		if err := b.addTurn(tx, session, turn); err != nil {
			return false, err
		}
		waiting.From = turn[len(turn)-1].position + 1
	}
	if waiting.From >= session.Length {
		return true, backlogsTable.delete(tx, keyOf(k))
	}
	return waiting.From >= end, backlogsTable.put(tx, keyOf(k), waiting)
}

// turnAt reads the messages of the first run between two positions. It passes over
// damaged ones, which must not keep the rest from being found. A failure is left in tx.err.
func (tx *Tx) turnAt(k SessionKey, from, to Seq) []positioned {
	var turn []positioned
	for row, data := range historyTable.scan(tx, kv.Range{From: keyOf(k).at(from), To: keyOf(k).at(to)}) {
		m := positioned{position: row.seq()}
		if unmarshal(data, &m.Message) != nil {
			continue
		}
		if len(turn) > 0 && m.Run != turn[0].Run {
			break
		}
		turn = append(turn, m)
	}
	return turn
}

func (b *lineBatch) addTurn(tx *Tx, session Session, turn []positioned) error {
	prefix := keyOf(session.Key)
	floor := lastSeq(tx, floorsTable.rows, before(prefix, turn[0].position+1))
	number := lastSeq(tx, lineOrderTable.rows, before(prefix, Latest))
	const perMessage = 50 // bytes that stand for the cost of reading one
	b.bytes += perMessage * len(turn)
	for _, l := range linesOfTurn(session.Key, turn, linesIn(tx).timeBefore(session, turn[0])) {
		l.Floor = floor
		i := slices.IndexFunc(turn, func(m positioned) bool { return m.position == l.Position })
		if unlistedTable.has(tx, l.unlistedKey()) || linesIn(tx).seesErasedWords(l, turn[i].Message) {
			continue
		}
		id, err := tx.NextSeq()
		if err != nil {
			return err
		}
		number++
		l.ID = id
		l.Number = number
		if err := linesTable.put(tx, idKey(id), l); err != nil {
			return err
		}
		if err := lineOrderTable.put(tx, l.orderKey(), id); err != nil {
			return err
		}
		b.entries.add(l, turn[i].Message)
		b.bytes += l.End - l.Start
	}
	return tx.err
}

// timeBefore dates a message that an older release stored without any time, by the line before it.
func (x lineIndex) timeBefore(session Session, m positioned) time.Time {
	if m.At == 0 {
		for _, id := range lineOrderTable.records(x.tx, before(keyOf(session.Key), Latest)) {
			previous, _, _ := linesTable.get(x.tx, idKey(id)) // a failure poisons the transaction
			return previous.At
		}
	}
	return session.Updated
}

// lastSeq is the number that the first key of a reversed range ends with, or zero.
func lastSeq(tx *Tx, table rows, span kv.Range) Seq {
	for k := range table.scan(tx, span) {
		return k.seq()
	}
	return 0
}

// messageOf reads a line's message. One that is lost or damaged reads as empty. A failure is left in tx.err.
func (x lineIndex) messageOf(l line) Message {
	var m Message
	data, _ := historyTable.getRaw(x.tx, keyOf(l.Session).at(l.Position))
	if data == nil || unmarshal(data, &m) != nil {
		return Message{}
	}
	return m
}
