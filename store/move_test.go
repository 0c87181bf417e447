package store

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
	"roost/store/kv/postgres/pgtest"
)

// site is a home that starts with the released store of format 1, and an empty database.
type site struct {
	*testing.T
	home     config.Home
	database pgtest.Store
	url      config.Secret
	// original has the records that the home must never lose.
	original *Store
}

func newSite(t *testing.T, server *pgtest.Server) *site {
	s := &site{T: t, home: config.HomeAt(t.TempDir()), database: server.NewStore(t)}
	s.url = config.Secret(s.database.URL())
	must(t, s.home.Create())
	must(t, os.Rename(firstFormatStore(t), s.home.StoreFile()))
	s.original = openAt(t, firstFormatStore(t))
	return s
}

func (s *site) open(url config.Secret) (*Store, error) {
	return OpenHome(&config.Config{Home: s.home, Store: config.Store{URL: url}}, nil)
}

// use opens the store wherever it is.
func (s *site) use(use func(*Store)) {
	s.Helper()
	var url config.Secret
	if InPostgres(s.home) {
		url = s.url
	}
	opened, err := s.open(url)
	must(s, err)
	defer opened.Close()
	use(opened)
}

func (s *site) expectWhole() {
	s.Helper()
	s.use(func(opened *Store) { must(s, s.original.verifyCopy(s.Context(), opened)) })
}

func (s *site) toPostgres() Moved {
	s.Helper()
	moved, err := MoveToPostgres(s.Context(), s.home, s.url)
	must(s, err)
	return moved
}

func (s *site) toFile() Moved {
	s.Helper()
	moved, err := MoveToFile(s.Context(), s.home, s.url)
	must(s, err)
	return moved
}

func (s *site) refused(err error, want string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("got %v, want an error with %q", err, want)
	}
}

// endsAfter is a context that is cancelled once it has been asked so many times.
type endsAfter struct {
	context.Context
	left *int
}

func (c endsAfter) Err() error {
	if *c.left--; *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestMoves(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off")
	for name, test := range map[string]func(*site){
		"there and back":              movesThereAndBack,
		"cut short while it copies":   isCutShortWhileItCopies,
		"cut short between renames":   isCutShortBetweenRenames,
		"not while the store is open": refusesWhileTheStoreIsOpen,
		"not into another's":          refusesAnotherHomesDatabase,
		"no crash is counted":         countsNoCrash,
		"a snapshot is a file":        snapshotsIntoAFile,
		"the old are pruned":          prunesInPostgres,
		"long words make short keys":  takesLongWords,
	} {
		t.Run(name, func(t *testing.T) { test(newSite(t, server)) })
	}
}

func movesThereAndBack(s *site) {
	_, err := s.open(s.url)
	s.refused(err, "roost store move")

	there := s.toPostgres()
	same(s, there.Records > 50 && exists(there.OldCopy) && !exists(s.home.StoreFile()), true)
	s.expectWhole()
	same(s, s.toPostgres().Already, true)
	_, err = s.open("")
	s.refused(err, "store.url is not set")

	same(s, s.toFile().Tally, there.Tally)
	s.expectWhole()
	same(s, s.database.Exec(s, `SELECT count(*) FROM roost_rows`), "1") // its format
	same(s, s.toFile().Already, true)
	s.use(func(opened *Store) { same(s, do(s, opened, (*Tx).NextSeq), do(s, s.original, (*Tx).NextSeq)) })
	copies, err := OldCopies(s.home)
	must(s, err)
	same(s, copies, []string{there.OldCopy})
}

func isCutShortWhileItCopies(s *site) {
	for _, move := range []func(context.Context, config.Home, config.Secret) (Moved, error){MoveToPostgres, MoveToFile} {
		attempts := 0
		for err := context.Canceled; err != nil; attempts++ {
			_, err = move(endsAfter{s.Context(), new(attempts * attempts * 25)}, s.home, s.url)
			if !errors.Is(err, context.Canceled) {
				must(s, err)
			}
			s.expectWhole()
			if MoveUnfinished(s.home) {
				_, err := s.open(s.url)
				s.refused(err, "has not finished")
			}
		}
		same(s, attempts > 2 && !MoveUnfinished(s.home), true)
	}
}

func isCutShortBetweenRenames(s *site) {
	// The database has all the rows, but the move is not decided, so the file goes on being used.
	must(s, os.Rename(s.toPostgres().OldCopy, s.home.StoreFile()))
	must(s, os.Rename(s.home.ClusterFile(), unfinishedFile(s.home)))
	forget := func(opened *Store) {
		must(s, opened.Update(func(tx *Tx) error { return deleteUnder(tx, nil, receiptsTable.rows) }))
	}
	s.use(forget)
	forget(s.original)
	moved := s.toPostgres()
	s.expectWhole()

	// The move is decided, but the file is still in its place.
	must(s, os.Rename(moved.OldCopy, s.home.StoreFile()))
	copies, err := OldCopies(s.home)
	must(s, err)
	same(s, copies, []string{s.home.StoreFile()})
	same(s, exists(s.toFile().OldCopy), true)
	s.expectWhole()
}

func refusesWhileTheStoreIsOpen(s *site) {
	for range 2 {
		s.use(func(*Store) {
			same(s, InUse(s.home), true)
			move := MoveToPostgres
			if InPostgres(s.home) {
				move = MoveToFile
			}
			_, err := move(s.Context(), s.home, s.url)
			same(s, err, ErrRunning)
		})
		same(s, InUse(s.home), false)
		s.toPostgres()
	}
}

func refusesAnotherHomesDatabase(s *site) {
	s.toPostgres()
	other := config.HomeAt(s.TempDir())
	must(s, other.Create())
	_, err := MoveToPostgres(s.Context(), other, s.url)
	s.refused(err, "another home's records")
	must(s, os.WriteFile(other.ClusterFile(), []byte("another"), 0o600))
	_, err = MoveToFile(s.Context(), other, s.url)
	s.refused(err, "belongs to another home")
	must(s, os.Rename(other.ClusterFile(), unfinishedFile(other)))
	_, err = MoveToFile(s.Context(), other, s.url)
	s.refused(err, "is not the one")
	s.expectWhole()
}

func countsNoCrash(s *site) {
	const session = "main/telegram/default/direct:9"
	s.use(func(opened *Store) {
		must(s, opened.Update(func(tx *Tx) error { return inboxTable.put(tx, keyOf(session).at(1), Item{ID: 1, Session: session}) }))
	})
	s.toPostgres()
	s.toFile()
	s.use(func(opened *Store) {
		must(s, opened.Update((*Tx).Resume))
		item := do(s, opened, func(tx *Tx) (Item, error) {
			item, _, err := inboxTable.first(tx, keyOf(session))
			return item, err
		})
		same(s, []int{int(item.ID), item.Failures}, []int{1, 0})
	})
}

func snapshotsIntoAFile(s *site) {
	s.toPostgres()
	file := tempFile(s)
	s.use(func(opened *Store) {
		snapshot, err := opened.Snapshot()
		must(s, err)
		defer snapshot.Close()
		content, err := io.ReadAll(snapshot)
		must(s, err)
		same(s, int64(len(content)), snapshot.Size)
		must(s, os.WriteFile(file, content, 0o600))
	})
	copied := openAt(s, file)
	must(s, s.original.verifyCopy(s.Context(), copied))
	same(s, do(s, copied, func(tx *Tx) (int, error) { return factsTable.examine(tx) }), 0)
}

func prunesInPostgres(s *site) {
	s.toPostgres()
	prune := func(opened *Store) {
		had := do(s, opened, (*Tx).Examine)
		must(s, opened.Prune(s.Context(), keeping(4), noon().AddDate(10, 0, 0)))
		same(s, do(s, opened, (*Tx).Examine) < had, true)
	}
	prune(s.original)
	s.use(prune)
	s.expectWhole()
}

func takesLongWords(s *site) {
	s.toPostgres()
	s.use(func(opened *Store) {
		vault, name := Vault{Store: opened, Platform: channels.Matrix}, strings.Repeat("id", 2000)
		must(s, vault.Apply([]channels.VaultChange{{Name: name + "1", New: []byte("one")}, {Name: name + "2", New: []byte("two")}}))
		value, err := vault.Get(name + "1")
		must(s, err)
		same(s, string(value), "one")

		for _, letter := range []string{"я", "𐐨", "語", "\u0301"} {
			must(s, opened.Update(func(tx *Tx) error {
				_, err := tx.SaveMemory(Memory{Agent: "main", Scope: "shared", Text: strings.Repeat(letter, 2000)})
				return err
			}))
		}
	})
}

func TestACopyThatDiffersIsNoticed(t *testing.T) {
	original := fresh(t)
	busyDay(t, original, noon(), 3)
	for name, spoil := range map[string]func(*Tx) error{
		"a value":       func(tx *Tx) error { return runsTable.edit(tx, idKey(2), func(r *Run) { r.Agent = "other" }) },
		"a missing row": func(tx *Tx) error { return runsTable.delete(tx, idKey(3)) },
		"an extra row":  func(tx *Tx) error { return runsTable.put(tx, idKey(4), Run{}) },
	} {
		copied := fresh(t)
		_, err := original.copyTo(t.Context(), copied)
		must(t, err)
		must(t, original.verifyCopy(t.Context(), copied))
		must(t, copied.Update(spoil))
		if err := original.verifyCopy(t.Context(), copied); !errors.Is(err, errCopyDiffers) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
