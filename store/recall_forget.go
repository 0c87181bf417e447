package store

import (
	"cmp"
	"slices"

	"roost/channels"
	"roost/internal/search"
	"roost/store/fulltext"
	"roost/store/kv"
)

// This file takes lines out of the index of conversations. Their terms are found
// again from their messages, so that must happen before those change or go.

// unindexFrom is for messages that are about to change or go, from a position to the end. What is left of them is indexed anew.
func (x lineIndex) unindexFrom(k SessionKey, position Seq) error {
	if k.scope() == "" {
		return nil
	}
	if err := x.dropLines(x.linesWhile(before(keyOf(k), Latest), func(l line) bool { return l.Position >= position })); err != nil {
		return err
	}
	if err := x.noteBacklog(k, position); err != nil {
		return err
	}
	return backlogsTable.edit(x.tx, keyOf(k), func(b *backlog) { b.From = min(b.From, position) })
}

// unindexBefore is for the messages below a position, which are about to go.
func (x lineIndex) unindexBefore(k SessionKey, position Seq) error {
	return x.dropLines(x.linesWhile(under(keyOf(k)), func(l line) bool { return l.Position < position }))
}

// linesWhile reads a range of a session's lines, up to the first that keep refuses. A failure is left in tx.err.
func (x lineIndex) linesWhile(span kv.Range, keep func(line) bool) []line {
	var lines []line
	for _, id := range lineOrderTable.records(x.tx, span) {
		l, found, _ := linesTable.get(x.tx, idKey(id))
		if !found {
			continue
		}
		if !keep(l) {
			break
		}
		lines = append(lines, l)
	}
	return lines
}

func (x lineIndex) dropLines(lines []line) error {
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(a.ID, b.ID) })
	entries := entriesByCorpus{}
	for _, l := range lines {
		entries.add(l, x.messageOf(l))
		if err := linesTable.delete(x.tx, idKey(l.ID)); err != nil {
			return err
		}
		if err := lineOrderTable.delete(x.tx, l.orderKey()); err != nil {
			return err
		}
	}
	return cmp.Or(entries.apply(x.tx, corpus.remove), x.tx.err)
}

// unlist drops lines for good, although their messages stay.
func (x lineIndex) unlist(lines ...line) error {
	for _, l := range lines {
		if err := unlistedTable.put(x.tx, l.unlistedKey(), struct{}{}); err != nil {
			return err
		}
	}
	return x.dropLines(lines)
}

// unlistMentions keeps a search of conversations from bringing back a memory that is being forgotten.
// It unlists the turn that saved the memory, and the lines that have most of the memory's words.
func (x lineIndex) unlistMentions(m Memory) error {
	scopes := []Scope{m.Scope}
	if m.Scope == m.By.scope() {
		scopes = append(scopes, x.tx.aliasScopes(m.By)...)
	}
	if savedIn := m.Source.Session.scope(); savedIn != "" && !slices.Contains(scopes, savedIn) {
		scopes = append(scopes, savedIn)
	}
	sessions, err := x.backlogs(key(SessionOf(m.Agent)), func(b backlog) bool { return slices.Contains(scopes, b.Session.scope()) })
	for err == nil && len(sessions) > 0 {
		sessions, err = x.indexBatch(sessions)
	}
	if err != nil {
		return err
	}
	if err := x.unlistTurn(m.Source); err != nil {
		return err
	}
	var corpora []corpus
	for _, scope := range scopes {
		corpora = append(corpora, conversationsOf(m.Agent, scope))
	}
	return x.unlistRepeats(corpora, m.Text)
}

// aliasScopes are those of a listed person's chats on each platform. A failure is left in tx.err.
func (tx *Tx) aliasScopes(person Sender) []Scope {
	var scopes []Scope
	for _, alias := range aliasesTable.records(tx, under(keyOf(person))) {
		scopes = append(scopes, UserScope(alias.ID))
	}
	return scopes
}

// unlistTurn unlists the lines of the run that added a message.
func (x lineIndex) unlistTurn(source HistoryRef) error {
	k := source.Session
	rest := x.tx.turnAt(k, source.Position, Latest)
	if len(rest) == 0 || rest[0].position != source.Position {
		return x.tx.err
	}
	first, last := source.Position, rest[len(rest)-1].position
	for row, m := range historyTable.records(x.tx, before(keyOf(k), first)) {
		if m.Run != rest[0].Run {
			break
		}
		first = row.seq()
	}
	lines := x.linesWhile(before(keyOf(k), Latest), func(l line) bool { return l.Position >= first })
	return x.unlist(slices.DeleteFunc(lines, func(l line) bool { return l.Position > last })...)
}

// unlistRepeats unlists the lines that have at least two thirds of a text's terms.
func (x lineIndex) unlistRepeats(corpora []corpus, text string) error {
	repeats := fulltext.Repeats(openCorpora(x.tx, corpora), search.QueryStems(text))
	lines, err := linesTable.each(x.tx, idsOf(repeats))
	if err != nil {
		return err
	}
	return x.unlist(lines...)
}

// ChatSessions lists a session, and those of the threads in its chat unless it is a thread's itself.
func (tx *Tx) ChatSessions(k SessionKey) ([]SessionKey, error) {
	sessions := []SessionKey{k}
	for row := range sessionsTable.scan(tx, under(key(k+":"))) {
		thread := SessionKey(row.parts()[0])
		if at, _ := thread.address(); at.Thread != "" {
			sessions = append(sessions, thread)
		}
	}
	return sessions, tx.err
}

// ClearChatterWithin drops the remarks and the log kept at an address and in the threads under it.
func (tx *Tx) ClearChatterWithin(at channels.Address) error {
	if at.Thread != "" || at.Traits().ThreadIsChat {
		return deleteUnder(tx, chatterKey(at), chatterTable.rows, chatLogTable.rows)
	}
	return deleteUnder(tx, keyOf(ChatOf(at)), chatterTable.rows, chatLogTable.rows)
}

// ForgetHistory erases all that was said in a session that has no open work, and by the sub-agents that worked for it.
// The session keeps its settings.
func (tx *Tx) ForgetHistory(k SessionKey) error {
	if !sessionsTable.has(tx, keyOf(k)) {
		return tx.err
	}
	requests, err := tx.Delegations(k)
	if err != nil {
		return err
	}
	for _, request := range requests {
		if err := tx.EraseTasks(request); err != nil {
			return err
		}
	}
	if err := tx.Restart(k); err != nil {
		return err
	}
	if err := tx.EditSession(k, func(s *Session) { s.Events = nil }); err != nil {
		return err
	}
	if err := tx.deleteHistory(k); err != nil {
		return err
	}
	return tx.oweScrub()
}

// deleteHistory deletes a session's messages, and all that points to them.
func (tx *Tx) deleteHistory(k SessionKey) error {
	if err := linesIn(tx).unindexBefore(k, Latest); err != nil {
		return err
	}
	if err := tx.deleteMessages(under(keyOf(k))); err != nil {
		return err
	}
	return deleteUnder(tx, keyOf(k), floorsTable.rows, backlogsTable.rows)
}
