package store

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
)

// Mentions finds what matches a pattern in all that a model may yet be shown: the
// contexts of conversations, open and set-aside work, boards, mail, memories and jobs. It searches JSON.
func (s *Store) Mentions(ctx context.Context, pattern *regexp.Regexp) (map[string]bool, error) {
	found := map[string]bool{}
	search := func(data []byte) {
		for _, match := range pattern.FindAll(data, -1) {
			found[string(match)] = true
		}
	}
	// Work moves from these into the history, so they are read first.
	var err error
	for _, name := range []rows{
		boardTable.rows, mailTable.rows, errandsTable.rows, inboxTable.rows, turnsTable.rows,
		asideItemsTable.rows, memoriesTable.rows, busyJobsTable.rows, jobsTable.rows,
	} {
		err = errors.Join(err, table[json.RawMessage]{name}.sweep(ctx, s.View, func(_ *Tx, _ key, data json.RawMessage) error { search(data); return nil }))
	}
	return found, errors.Join(err, sessionsTable.sweep(ctx, s.View, func(tx *Tx, k key, session Session) error {
		search([]byte(session.Summary))
		for _, data := range historyTable.scan(tx, startingAt(k, k.at(session.Floor))) {
			search(data)
		}
		return nil
	}))
}
