package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"roost/internal/invalid"
	"roost/store/kv"
	"roost/store/kv/bolt"
)

// Salvaged says what Salvage kept and what was lost.
type Salvaged struct {
	Records int    `json:"records"`
	Losses  []Loss `json:"losses"`
	// MissingTables were not found at all. Some may never have been used.
	MissingTables []string `json:"missingTables,omitempty"`
	// Shortened are the sessions that lost messages, and now start after the gap.
	Shortened []SessionKey `json:"shortened,omitempty"`
	// Original is where the damaged file is now, if there was one.
	Original string `json:"original,omitempty"`
}

// Loss is what one table has lost. Nobody knows how many records a damaged page held.
type Loss struct {
	Table   string `json:"table"`
	Records int    `json:"records"`
	Pages   int    `json:"pages"`
}

const damagedSuffix = ".damaged-"

// DamagedCopies lists the files that Salvage has left beside a store.
func DamagedCopies(file string) ([]string, error) { return filesStartingWith(file + damagedSuffix) }

func filesStartingWith(file string) ([]string, error) {
	names, err := fs.Glob(os.DirFS(filepath.Dir(file)), filepath.Base(file)+"*")
	for i, name := range names {
		names[i] = filepath.Join(filepath.Dir(file), name)
	}
	return names, err
}

// Salvage copies what is readable of a store into a new file, which takes the store's place.
// The original is kept, unchanged, under another name.
func Salvage(file string) (Salvaged, error) {
	unlock, err := bolt.Lock(file)
	if errors.Is(err, ErrLocked) {
		return Salvaged{}, invalid.Errorf("roost is running: stop it first")
	}
	if err != nil {
		return Salvaged{}, err
	}
	defer unlock()
	draft := file + ".salvaging"
	if err := os.RemoveAll(draft); err != nil {
		return Salvaged{}, err
	}
	defer os.Remove(draft)
	defer os.Remove(LogFile(draft))
	report, err := salvageInto(draft, file)
	if err != nil {
		return Salvaged{}, err
	}
	// With the marker there, a crash between the renames is not taken for a first start.
	if err := os.WriteFile(Marker(file), nil, 0o600); err != nil {
		return Salvaged{}, err
	}
	original := stamped(file + damagedSuffix)
	if err := moveStore(file, original); err == nil {
		report.Original = original
	} else if !errors.Is(err, fs.ErrNotExist) {
		return Salvaged{}, err
	}
	return report, moveStore(draft, file)
}

// stamped ends a name with the time.
func stamped(name string) string { return name + time.Now().Format("20060102-150405.000") }

// moveStore renames a store's file and then its log, if it has one.
func moveStore(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	if err := os.Rename(LogFile(from), LogFile(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// salvage is the state of one call of Salvage.
type salvage struct {
	Salvaged
	from *bolt.Remains
	to   *Store
	// lastID is the highest id that a key has shown.
	lastID Seq
}

func salvageInto(draft, file string) (Salvaged, error) {
	remains, err := bolt.OpenRemains(file)
	if err != nil {
		return Salvaged{}, err
	}
	defer remains.Close()
	db, err := bolt.Open(draft, bolt.Options{})
	if err != nil {
		return Salvaged{}, err
	}
	defer db.Close()
	fresh, err := New(db, Options{})
	if err != nil {
		return Salvaged{}, err
	}
	s := salvage{Salvaged: Salvaged{Losses: []Loss{}}, from: remains, to: fresh}
	if err := s.copyTables(); err != nil {
		return Salvaged{}, err
	}
	if remains.LogGaps > 0 {
		s.Losses = append(s.Losses, Loss{Table: "write-ahead log", Pages: remains.LogGaps})
	}
	last := remains.Sequence()
	if remains.Partial {
		const margin = 10_000 // for ids that only lost records, or no keys, had
		last = max(last, uint64(s.lastID)) + margin
	}
	if err := fresh.Update(func(tx *Tx) error { return tx.skipSeq(last) }); err != nil {
		return Salvaged{}, err
	}
	if err := fresh.Update((*Tx).prepare); err != nil { // it refuses a newer format
		return Salvaged{}, err
	}
	s.Shortened, err = Write(fresh, (*Tx).repair)
	return s.Salvaged, err
}

func (s *salvage) copyTables() error {
	for _, d := range schema() {
		name := d.table.kv().Name
		if slices.ContainsFunc(rebuiltTables(), func(r rows) bool { return r.name == name }) {
			continue
		}
		if s.from.Partial && !s.from.Has(d.table.kv()) {
			s.MissingTables = append(s.MissingTables, name)
		}
		if err := s.copyTable(d.table, d.table.kv()); err != nil {
			return err
		}
	}
	return s.copyTable(table[ScheduledJob]{busyJobs()}, jobsTable.kv())
}

func (s *salvage) copyTable(from anyTable, to kv.Table) error {
	const batchRows = 2000
	var (
		batch []kv.Row
		err   error
	)
	loss := Loss{Table: from.kv().Name}
	loss.Pages = s.from.Rows(from.kv(), func(row kv.Row) {
		if err != nil {
			return
		}
		if !from.decodes(row.Value) {
			loss.Records++
			return
		}
		s.Records++
		s.noteID(row.Key)
		batch = append(batch, row)
		if len(batch) == batchRows {
			err = s.write(to, batch)
			batch = nil
		}
	})
	if err != nil {
		return err
	}
	if loss.Records+loss.Pages > 0 {
		s.Losses = append(s.Losses, loss)
	}
	return s.write(to, batch)
}

// noteID looks for an id at the end of a key. Text does not start with zero bytes, and times are greater than any id.
func (s *salvage) noteID(k key) {
	if len(k) >= seqBytes && bytes.HasPrefix(k[len(k)-seqBytes:], []byte{0, 0, 0}) {
		s.lastID = max(s.lastID, k.seq())
	}
}

func (s *salvage) write(to kv.Table, batch []kv.Row) error {
	return rows{name: to.Name, ascending: to.Ascending}.putAll(s.to, batch)
}
