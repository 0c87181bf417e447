package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/store/kv"
)

// format changes whenever an older release could misread what a newer one stores.
const format = 4

// metaTable holds counters and flags, by name.
var metaTable = table[int]{rows{name: "meta"}}

func metaTables() []declaration {
	return []declaration{{
		table:     metaTable,
		retention: kept("it has a fixed set of keys"),
		erasure:   notErased("it holds only numbers"),
	}}
}

// schema lists every table. The file that defines a table also declares its rules.
//
// Prune, Erase and Mentions take the tables in this order. Runs come before the job logs that
// point to them. Work moves from jobs, teams and tasks through the inbox into a session,
// so Mentions misses nothing that is on its way. Aliases come last, because an erasure
// that is cut short needs them to find the person again.
func schema() []declaration {
	return slices.Concat(
		metaTables(), clusterTables(),
		cursorTables(), receiptTables(), sourceTables(), throttleTables(), groupTables(), chatLogTables(), pairingTables(), contactTables(),
		runTables(), treeTables(), trialTables(), usageTables(), raiseTables(), openingTables(),
		jobTables(), jobLogTables(), teamTables(), boardTables(), mailTables(), leaseTables(), taskTables(), grantTables(), provenanceTables(), shareTables(),
		contributionTables(),
		inboxTables(), turnTables(), askTables(), deadLetterTables(),
		memoryTables(), knowledgeTables(), indexTables(),
		sessionTables(), historyTables(), recallTables(), readingTables(),
		outboxTables(), previewTables(), postTables(), incidentTables(),
		loginTables(), chatEditTables(),
		preferenceTables(), rosterTables(), aliasTables(),
	)
}

// declaration is a table with its rules. A test refuses one that lacks a retention or an erasure rule.
type declaration struct {
	table anyTable
	// retention is how Prune deletes old rows.
	retention rule[*pruning]
	// erasure is how Erase removes a person's data.
	erasure rule[*erasure]
	// shown is how Mentions reads the text that a model may yet be shown. Most tables have none.
	shown rule[mentions]
}

// anyTable is a table, whatever its records' type.
type anyTable interface {
	kv() kv.Table
	examine(*Tx) (int, error)
	decodes(data []byte) bool
}

// rule is what a pass over the store, whose state is a P, does with one table.
type rule[P any] struct {
	apply func(context.Context, *Store, P) error
	// reason says why there is nothing to apply.
	reason string
}

func (r rule[P]) run(ctx context.Context, s *Store, pass P) error {
	if r.apply == nil {
		return nil
	}
	return r.apply(ctx, s, pass)
}

// kept is the rule of a table that Prune leaves alone.
func kept(reason string) rule[*pruning] { return rule[*pruning]{reason: reason} }

// notErased is the rule of a table that Erase leaves alone.
func notErased(reason string) rule[*erasure] { return rule[*erasure]{reason: reason} }

// eachRow is the rule that lets visit change each row of a table.
func eachRow[P, T any](t table[T], visit func(P, *Tx, key, T) error) rule[P] {
	return rule[P]{apply: func(ctx context.Context, s *Store, pass P) error {
		return t.sweepRecords(ctx, s.Update, func(tx *Tx, k key, record T) error { return visit(pass, tx, k, record) })
	}}
}

// deleteIf is the rule that deletes the rows which a test picks.
func deleteIf[P, T any](t table[T], picks func(P, key, T) bool) rule[P] {
	return eachRow(t, func(pass P, tx *Tx, k key, record T) error {
		if !picks(pass, k, record) {
			return nil
		}
		return t.delete(tx, k)
	})
}

// prepare brings the store to the present format. On most starts it writes nothing.
// It is one transaction, so a crash leaves the store as it was.
func (tx *Tx) prepare() error {
	found, err := tx.knownFormat()
	if err != nil || found == format {
		return err
	}
	if found == 1 {
		if err := tx.migrateFrom1(); err != nil {
			return err
		}
	}
	if found < 3 {
		if err := enrolHistories(tx); err != nil {
			return err
		}
	}
	// Format 4 packs some records that were JSON. Both are read, so none is rewritten.
	return metaTable.put(tx, key("format"), format)
}

// ErrTooNew reports that a later release has changed the store's format.
var ErrTooNew = errors.New("upgrade roost")

// knownFormat returns the store's format, unless that is a later release's.
func (tx *Tx) knownFormat() (int, error) {
	found, _, err := metaTable.get(tx, key("format"))
	if found > format {
		return 0, fmt.Errorf("it has format %d and this roost knows only %d: %w", found, format, ErrTooNew)
	}
	return found, err
}
