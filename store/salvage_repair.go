package store

import (
	"bytes"

	"roost/store/fulltext"
)

// rebuiltTables are those that Salvage does not copy, since they must agree with other tables.
// Knowledge is indexed again from its files and receipts by housekeeping, and repair fills the rest.
func rebuiltTables() []rows {
	return []rows{
		memoriesByScopeTable.rows, digestsTable.rows, corporaTable.rows, postingsTable.rows, documentsTable.rows, passagesTable.rows,
		jobIndexTable.rows, questionsTable.rows, teamsByAgeTable.rows, troubledTable.rows, historyBreaksTable.rows, sourcesTable.rows,
		linesTable.rows, lineOrderTable.rows, backlogsTable.rows, receiptNamesTable.rows,
	}
}

// repair makes salvaged tables agree with each other, and returns the sessions that it had to shorten.
func (tx *Tx) repair() ([]SessionKey, error) {
	steps := []func(*Tx) error{
		countQueues, indexAsks, indexTeams, indexRuns, indexHistory, indexSources, indexMemories, indexJobs, dropOrphanedTurns, enrolHistories,
	}
	for _, step := range steps {
		if err := step(tx); err != nil {
			return nil, err
		}
	}
	var shortened []SessionKey
	for _, session := range historyTable.firstParts(tx) {
		hadGap, err := tx.closeGaps(SessionKey(session))
		if err != nil {
			return nil, err
		}
		if hadGap {
			shortened = append(shortened, SessionKey(session))
		}
	}
	return shortened, tx.err
}

func indexMemories(tx *Tx) error {
	entries := map[corpus][]fulltext.Text{}
	var keys []key
	for _, m := range memoriesTable.records(tx, under(nil)) {
		entries[m.corpus()] = append(entries[m.corpus()], textOf(m.ID, m.Text))
		keys = append(keys, m.corpus().key().at(m.ID))
		if err := digestsTable.put(tx, m.digestKey(), m.ID); err != nil {
			return err
		}
	}
	for c, texts := range entries {
		if err := c.add(tx, texts...); err != nil {
			return err
		}
	}
	return fill(tx, memoriesByScopeTable, keys)
}

// indexJobs also forgets the open runs whose items are lost, which would keep their jobs from running again.
func indexJobs(tx *Tx) error {
	jobs, err := jobsTable.list(tx, under(nil), all, nil)
	if err != nil {
		return err
	}
	var keys []key
	for _, job := range jobs {
		var open []OpenRun
		for _, run := range job.Open {
			if inboxTable.has(tx, keyOf(run.Session).at(run.Run)) {
				open = append(open, run)
			}
		}
		job.Open = open
		if err := jobsTable.put(tx, key(job.ID), job); err != nil {
			return err
		}
		keys = append(keys, job.indexKeys()...)
	}
	return fill(tx, jobIndexTable, keys)
}

// dropOrphanedTurns deletes the turns whose items are lost.
func dropOrphanedTurns(tx *Tx) error {
	for _, session := range turnsTable.firstParts(tx) {
		if tx.InboxSize(SessionKey(session)) > 0 {
			continue
		}
		if err := turnsTable.delete(tx, keyOf(session)); err != nil {
			return err
		}
	}
	return tx.err
}

// closeGaps starts a session's context at the first request after its last lost message,
// because providers refuse a tool's result without its call. It reports whether there was a gap.
func (tx *Tx) closeGaps(k SessionKey) (bool, error) {
	session, err := tx.Session(k)
	if err != nil {
		return false, err
	}
	prefix := keyOf(k)
	floor, next := session.Floor, session.Floor
	inGap := false
	for row, message := range historyTable.records(tx, startingAt(prefix, prefix.at(session.Floor))) {
		if len(row) != len(prefix)+seqBytes || !bytes.HasPrefix(row, prefix) {
			continue
		}
		inGap = inGap || row.seq() != next
		next = row.seq() + 1
		if inGap && message.Speaker == User {
			floor = row.seq()
			inGap = false
		}
	}
	length := max(session.Length, next)
	if inGap || next < length {
		floor = length
	}
	if floor == session.Floor && length == session.Length {
		return false, tx.err
	}
	return floor > session.Floor, tx.EditSession(k, func(s *Session) {
		s.Floor = floor
		s.Length = length
	})
}
