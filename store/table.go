package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"roost/channels"

	fastjson "github.com/segmentio/encoding/json"
	"go.etcd.io/bbolt"
)

// Seq numbers everything in the store that needs an id, in the order it was made.
type Seq uint64

// table is a bucket of JSON records of one type.
type table[T any] string

// The comments give each table's key.
const (
	metaTable     table[int]       = "meta"
	marksTable    table[string]    = "marks"    // account, name
	receiptsTable table[Receipt]   = "receipts" // id
	seenTable     table[Seq]       = "seen"     // account, chat, message
	inboxTable    table[Item]      = "inbox"    // session, id
	turnsTable    table[Turn]      = "turns"    // session
	sessionsTable table[Session]   = "sessions" // session
	historyTable  table[Message]   = "history"  // session, position
	runsTable     table[Run]       = "runs"     // id
	outboxTable   table[Reply]     = "outbox"   // chat, id
	progressTable table[int]       = "progress" // reply
	asideTable    table[Reply]     = "aside"    // id
	requestsTable table[Pairing]   = "requests" // account, user
	pairedTable   table[Pairing]   = "paired"   // account, user
	contactsTable table[contact]   = "contacts" // sender
	asksTable     table[Ask]       = "asks"     // id
	ledgerTable   table[Spending]  = "ledger"   // day, agent, sender, model, job
	totalsTable   table[Usage]     = "totals"   // day, payer
	noticesTable  table[time.Time] = "notices"  // topic

	jobsTable     table[ScheduledJob] = "jobs"     // job
	busyJobsTable table[ScheduledJob] = "busyjobs" // job; it overrides jobsTable
	jobIndexTable table[struct{}]     = "jobindex" // shelf, job
	jobLogTable   table[LogEntry]     = "joblog"   // job, position

	memoriesTable  table[Memory]          = "memories"  // id
	scopedTable    table[struct{}]        = "scoped"    // shelf, id
	digestsTable   table[Seq]             = "digests"   // shelf, digest of the text
	documentsTable table[indexedDocument] = "documents" // agent, name
	passagesTable  table[Passage]         = "passages"  // id
	shelvesTable   table[shelfSize]       = "shelves"   // shelf
	postingsTable  table[block]           = "postings"  // shelf, term, bound; not JSON
	ratesTable     table[minuteCount]     = "rates"     // sender
	errandsTable   table[Errand]          = "errands"   // parent session, id
	branchesTable  table[branch]          = "branches"  // root run, run
	sharesTable    table[Share]           = "shares"    // holder, owner, name
	previewsTable  table[Preview]         = "previews"  // run
	chatterTable   table[[]Remark]        = "chatter"   // chat, thread
	movesTable     table[channels.ChatID] = "moves"     // account, new chat
	stuckTable     table[AsideItem]       = "stuck"     // id
	floorsTable    table[floor]           = "floors"    // session, position
	aliasesTable   table[Alias]           = "aliases"   // person, identity
	erasedTable    table[time.Time]       = "erased"    // digest of a key of seen
	incidentsTable table[Incident]        = "incidents" // subject

	treesTable     table[treeTotal] = "trees"     // root run
	teamsTable     table[Team]      = "teams"     // name
	seatsTable     table[Seat]      = "seats"     // session
	teamUsageTable table[Usage]     = "teamUsage" // team
	boardTable     table[BoardTask] = "board"     // team, id
	readyTable     table[TaskID]    = "ready"     // team, owner, rank, id
	mailTable      table[Mail]      = "mail"      // team, receiver, urgency, id
	teamLogTable   table[Mail]      = "teamLog"   // team, id
)

func tableNames() []string {
	return []string{
		string(metaTable), string(marksTable), string(receiptsTable), string(seenTable), string(inboxTable),
		string(turnsTable), string(sessionsTable), string(historyTable), string(runsTable), string(outboxTable),
		string(asideTable), string(requestsTable), string(pairedTable), string(contactsTable), string(asksTable),
		string(ledgerTable), string(totalsTable), string(noticesTable), string(ratesTable),
		string(errandsTable), string(branchesTable), string(sharesTable),
		string(previewsTable), string(chatterTable), string(movesTable), string(incidentsTable),
		string(stuckTable), string(progressTable), string(floorsTable), string(aliasesTable), string(erasedTable),
		string(treesTable), string(teamsTable), string(seatsTable), string(teamUsageTable),
		string(boardTable), string(readyTable), string(mailTable), string(teamLogTable),

		string(jobsTable), string(busyJobsTable), string(jobIndexTable), string(jobLogTable),

		string(memoriesTable), string(scopedTable), string(digestsTable), string(documentsTable),
		string(passagesTable), string(shelvesTable), string(postingsTable),
	}
}

// key sorts by its parts, and is a prefix of exactly the keys that extend it.
type key []byte

func keyOf[S ~string](parts ...S) key {
	size := 0
	for _, part := range parts {
		size += len(part) + 1
	}
	k := make(key, 0, size)
	for _, part := range parts {
		k = append(append(k, part...), 0)
	}
	return k
}

func (k key) at(n Seq) key { return binary.BigEndian.AppendUint64(k[:len(k):len(k)], uint64(n)) }

func idKey(n Seq) key { return key(nil).at(n) }

// NextSeq returns an id that was never used.
func (tx *Tx) NextSeq() (Seq, error) {
	tx.writes++
	n, err := metaTable.bucket(tx).NextSequence()
	return Seq(n), err
}

func (t table[T]) bucket(tx *Tx) *bbolt.Bucket { return tx.bolt.Bucket([]byte(t)) }

func (t table[T]) has(tx *Tx, k key) bool { return t.bucket(tx).Get(k) != nil }

func (t table[T]) get(tx *Tx, k key) (record T, found bool, err error) {
	data := t.bucket(tx).Get(k)
	if data == nil {
		return record, false, nil
	}
	record, err = t.decode(data)
	return record, true, err
}

func (t table[T]) decode(data []byte) (record T, err error) {
	err = t.decodeInto(&record, data)
	return record, err
}

// decodeInto uses a library several times faster than the standard one. put cannot, since it does not know omitzero.
func (t table[T]) decodeInto(record *T, data []byte) error {
	if err := fastjson.Unmarshal(data, record); err != nil {
		return faultf("a record in %s is damaged: %w", t, err)
	}
	return nil
}

func (t table[T]) put(tx *Tx, k key, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	tx.writes++
	bucket := t.bucket(tx)
	if t.appendOnly() {
		bucket.FillPercent = 0.9 // nothing will come to fill a half page; the rest is for records that grow
	}
	return bucket.Put(k, data)
}

func (t table[T]) appendOnly() bool {
	return slices.Contains([]string{string(receiptsTable), string(runsTable), string(memoriesTable), string(passagesTable)}, string(t))
}

// edit changes a record if it exists.
func (t table[T]) edit(tx *Tx, k key, change func(*T)) error {
	record, found, err := t.get(tx, k)
	if !found || err != nil {
		return err
	}
	change(&record)
	return t.put(tx, k, record)
}

func (t table[T]) delete(tx *Tx, k key) error {
	if !t.has(tx, k) {
		return nil
	}
	tx.writes++
	return t.bucket(tx).Delete(k)
}

// deleteAll collects first, because a cursor skips keys that are deleted under it.
func (t table[T]) deleteAll(tx *Tx, rows iter.Seq2[key, []byte]) error {
	var keys []key
	for k := range rows {
		keys = append(keys, bytes.Clone(k))
	}
	for _, k := range keys {
		if err := t.delete(tx, k); err != nil {
			return err
		}
	}
	return nil
}

// under yields the rows whose keys start with prefix, in order.
func (t table[T]) under(tx *Tx, prefix key) iter.Seq2[key, []byte] { return t.from(tx, prefix, prefix) }

// from is under, starting at first.
func (t table[T]) from(tx *Tx, prefix, first key) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		c := t.bucket(tx).Cursor()
		for k, v := c.Seek(first); k != nil && bytes.HasPrefix(k, prefix) && yield(k, v); k, v = c.Next() {
		}
	}
}

// before yields the rows prefix.at(n) with n below limit, newest first.
func (t table[T]) before(tx *Tx, prefix key, limit Seq) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		c := t.bucket(tx).Cursor()
		step := c.Prev
		if k, _ := c.Seek(prefix.at(limit)); k == nil {
			step = c.Last
		}
		for k, v := step(); k != nil && bytes.HasPrefix(k, prefix) && yield(k, v); k, v = c.Prev() {
		}
	}
}

// Latest is above every id.
const Latest = ^Seq(0)

// all stands for no limit.
const all = -1

// list decodes up to limit of the rows that keep accepts. A nil keep accepts all.
func (t table[T]) list(rows iter.Seq2[key, []byte], limit int, keep func(T) bool) ([]T, error) {
	records := []T{}
	for _, data := range rows {
		if len(records) == limit {
			break
		}
		record, err := t.decode(data)
		if err != nil {
			return nil, err
		}
		if keep == nil || keep(record) {
			records = append(records, record)
		}
	}
	return records, nil
}

// first decodes the first record under prefix.
func (t table[T]) first(tx *Tx, prefix key) (record T, found bool, err error) {
	for _, data := range t.under(tx, prefix) {
		record, err = t.decode(data)
		return record, true, err
	}
	return record, false, nil
}

// owners lists the distinct first parts of the table's keys.
func (t table[T]) owners(tx *Tx) []string {
	var names []string
	c := t.bucket(tx).Cursor()
	for k, _ := c.First(); k != nil; k, _ = c.Seek([]byte(names[len(names)-1] + "\x01")) {
		name, _, _ := bytes.Cut(k, []byte{0})
		names = append(names, string(name))
	}
	return names
}

func (t table[T]) count(tx *Tx, prefix key) int { return length(t.under(tx, prefix)) }

func length(rows iter.Seq2[key, []byte]) (n int) {
	for range rows {
		n++
	}
	return n
}

// where picks rows by their keys, which spares decoding the others.
func where(rows iter.Seq2[key, []byte], keep func(key) bool) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		for k, data := range rows {
			if keep(k) && !yield(k, data) {
				return
			}
		}
	}
}
