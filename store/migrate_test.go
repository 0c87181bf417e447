package store

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"roost/store/kv"
	"roost/store/kv/bolt"
)

// firstFormatStore unpacks the store of the sample home that has format 1.
func firstFormatStore(t *testing.T) string {
	packed, err := os.Open("../testdata/homes/format-1.tar.gz")
	must(t, err)
	defer packed.Close()
	unzipped, err := gzip.NewReader(packed)
	must(t, err)
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		must(t, err)
		if strings.HasSuffix(header.Name, "roost.db") {
			data, err := io.ReadAll(archive)
			must(t, err)
			file := tempFile(t)
			must(t, os.WriteFile(file, data, 0o600))
			return file
		}
	}
}

// crashingDB ends every write transaction without its commit.
type crashingDB struct{ kv.DB }

type crashingTx struct{ kv.Tx }

func (db crashingDB) BeginWrite() (kv.Tx, error) {
	tx, err := db.DB.BeginWrite()
	return crashingTx{tx}, err
}

func (crashingTx) Commit() error { return errors.New("crash") }

func TestFormat1OpensWholeAfterAnInterruptedAttempt(t *testing.T) {
	file := firstFormatStore(t)
	backend, err := bolt.Open(file, bolt.Options{})
	must(t, err)
	_, err = New(crashingDB{backend}, Options{})
	same(t, ourFault(err), true)
	must(t, backend.Close())

	s, db := counting(t, file, bolt.Options{})
	same(t, db.commits, 1)
	must(t, s.View(func(tx *Tx) error {
		same(t, tx.Backlog(), Backlog{Items: 1, Replies: 1})
		same(t, names(t, func(team Team) TeamName { return team.Name })(tx.LatestTeams(0)), "[crew]")
		same(t, names(t, func(j *ScheduledJob) string { return string(j.ID) })(tx.Jobs(AllJobs, all, nil)), "[yearly]")
		same(t, names(t, func(m Memory) string { return m.Text })(tx.SearchMemories("main", nil, "passports", 1)), "[the passport is in the drawer]")
		messages, err := tx.MessagesOf(Run{ID: 3, Session: "main/telegram/default/direct:700000001"}, 10)
		same(t, names(t, func(m Message) Speaker { return m.Speaker })(messages, err), "[user assistant tool assistant]")
		same(t, messages[2].Text, "Saved as #4.")
		same(t, names(t, func(p Profile) string { return string(p.Name) + "=" + p.IDs[0].String() })(tx.Roster()), "[ana=telegram:700000001 ben=telegram:700000002 kid=telegram:700000003]")
		receipts, err := tx.Receipts(ReceiptFilter{Text: "direct:700000001"}, 1)
		must(t, err)
		same(t, len(receipts), 1)
		_, err = tx.Examine()
		return err
	}))
	if id := do(t, s, (*Tx).NextSeq); id <= 15 {
		t.Errorf("the id %d was given again", id)
	}
}

// The sample home has no row for most indexes, so this test takes a fuller store back to format 1.
func TestMigrationBuildsWhatWritingWouldHave(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	populate(t, s)
	change(t, s, func(tx *Tx) []error { return []error{runsTable.putRaw(tx, idKey(1), []byte("damaged"))} })
	for _, guess := range []func(*Tx) error{markExposedSessions, markSummariesForMembers, markUnpostedMessages} {
		must(t, s.Update(guess)) // format 1 does not say, so a migration can only guess
	}
	want := dump(t, s)

	busy := rows{name: "busyjobs"}
	change(t, s, func(tx *Tx) []error {
		job, err := jobsTable.getRaw(tx, key("busy"))
		return []error{
			err, busy.putRaw(tx, key("busy"), slices.Clone(job)), jobsTable.putRaw(tx, key("busy"), []byte(`{"id":"busy"}`)),
			questionsTable.drop(tx), movedToTable.drop(tx), teamsByAgeTable.drop(tx), troubledTable.drop(tx),
			delegationsTable.drop(tx), trialsTable.drop(tx), historyBreaksTable.drop(tx), sourcesTable.drop(tx),
			metaTable.deleteRange(tx, under(nil)), metaTable.put(tx, key("format"), 1),
		}
	})
	s = reopen(t, s, file)
	same(t, dump(t, s), want)
	same(t, do(t, s, func(tx *Tx) (bool, error) { return busy.has(tx, key("busy")), nil }), false)
}
