package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/internal/filelock"
	"roost/internal/invalid"
)

// A move can be killed at any point, because one rename decides it. The records are in PostgreSQL if and only if
// the home has its ClusterFile. Under the name that unfinishedFile gives, that same file says that the database has
// rows of this home which count for nothing: a copy that is being made, or one that is being deleted.

const (
	movedSuffix  = ".moved-"
	movingSuffix = ".moving"
)

func unfinishedFile(home config.Home) string { return home.ClusterFile() + movingSuffix }

// MoveUnfinished reports that a home's records are in its file, and that a move has left a copy of some in PostgreSQL.
func MoveUnfinished(home config.Home) bool { return exists(unfinishedFile(home)) }

// OldCopies lists the files in which moves have left a home's records. None of them is in use.
func OldCopies(home config.Home) ([]string, error) {
	file := home.StoreFile()
	copies, err := filesStartingWith(file + movedSuffix)
	copies = slices.DeleteFunc(copies, func(name string) bool { return strings.HasSuffix(name, LogFile("")) })
	if exists(file + movingSuffix) {
		copies = append(copies, file+movingSuffix)
	}
	if InPostgres(home) && exists(file) && !Blank(file) {
		copies = append(copies, file)
	}
	return copies, err
}

// IsCopy reports that a name is one under which a move or a salvage leaves a copy of a store's file.
func IsCopy(file, name string) bool {
	return slices.ContainsFunc([]string{movedSuffix, movingSuffix, damagedSuffix}, func(suffix string) bool { return strings.HasPrefix(name, file+suffix) })
}

// Remove deletes a store's file with its log.
func Remove(file string) error { return errors.Join(os.RemoveAll(LogFile(file)), os.RemoveAll(file)) }

// Moved is what a move has done.
type Moved struct {
	Tally
	// Already reports that the records were where they were to go.
	Already bool `json:"already,omitempty"`
	// Database names the database, without its password.
	Database string `json:"database"`
	// OldCopy is the file that the records have left. A database that they leave is emptied.
	OldCopy string `json:"oldCopy,omitempty"`
}

// mover has a home and a database to itself.
type mover struct {
	Moved
	home     config.Home
	database *Store
	// name is the database's homeName.
	name string
}

// MoveToPostgres takes a home's records from its file to a database that has none.
func MoveToPostgres(ctx context.Context, home config.Home, url config.Secret) (Moved, error) {
	return move(ctx, home, url, (*mover).toPostgres)
}

// MoveToFile takes a home's records from a database to its file, and empties the database.
func MoveToFile(ctx context.Context, home config.Home, url config.Secret) (Moved, error) {
	return move(ctx, home, url, (*mover).toFile)
}

// ErrRunning refuses what cannot be done while any process has the store open.
var ErrRunning = invalid.Errorf("roost is running: stop the gateway, or all nodes, first")

func move(ctx context.Context, home config.Home, url config.Secret, carry func(*mover, context.Context) error) (Moved, error) {
	if url == "" {
		return Moved{}, invalid.Errorf("name the database first: set store.url in the config, or ROOST_STORE_URL")
	}
	unlock, err := filelock.Try(useLock(home))
	if errors.Is(err, filelock.ErrHeld) {
		return Moved{}, ErrRunning
	}
	if err != nil {
		return Moved{}, err
	}
	defer unlock()
	database, err := OpenShared(url, nil)
	if err != nil {
		return Moved{}, err
	}
	defer database.Close()
	connection, err := database.Inspect()
	if err != nil {
		return Moved{}, err
	}
	m := &mover{Moved: Moved{Database: connection.Server}, home: home, database: database}
	if m.name, err = database.homeName(); err != nil {
		return Moved{}, err
	}
	err = carry(m, ctx)
	return m.Moved, err
}

func (m *mover) toPostgres(ctx context.Context) error {
	if m.Already = InPostgres(m.home); m.Already {
		if err := checkPaired(m.home, m.name); err != nil {
			return err
		}
	} else if err := m.fillDatabase(ctx); err != nil {
		return err
	}
	if err := Remove(m.home.StoreFile() + movingSuffix); err != nil { // of a move back that was given up
		return err
	}
	return m.setFileAside()
}

// fillDatabase keeps the file open until the database has taken its place, so that no gateway can add to it.
func (m *mover) fillDatabase(ctx context.Context) error {
	file, err := m.openFile()
	if err != nil {
		return err
	}
	defer file.Close()
	if err := m.claimDatabase(); err != nil {
		return err
	}
	if err := m.database.clear(ctx); err != nil {
		return err
	}
	if err := m.copy(ctx, file, m.database); err != nil {
		return err
	}
	return renameDurably(unfinishedFile(m.home), m.home.ClusterFile())
}

func (m *mover) openFile() (*Store, error) {
	file, err := OpenMarked(m.home.StoreFile())
	if errors.Is(err, ErrLocked) {
		return nil, ErrRunning
	}
	return file, err
}

func (m *mover) copy(ctx context.Context, from, to *Store) (err error) {
	if m.Tally, err = from.copyTo(ctx, to); err != nil {
		return fmt.Errorf("the records are still where they were: %w", err)
	}
	if err := from.verifyCopy(ctx, to); err != nil {
		return fmt.Errorf("the records are still where they were: %w", err)
	}
	return nil
}

// hasLeftovers reports that the database's rows are those of an unfinished move of this home.
func (m *mover) hasLeftovers() bool {
	name, _ := os.ReadFile(unfinishedFile(m.home)) // without it they are not
	return m.name != "" && string(name) == m.name
}

// claimDatabase names the database as this home's, unless it is another's.
func (m *mover) claimDatabase() error {
	if m.hasLeftovers() {
		return m.checkNoNodes()
	}
	name := rand.Text()
	occupied := invalid.Errorf("the database at %s has another home's records: set store.url to an empty one", m.Database)
	if used, err := Read(m.database, (*Tx).hasRecords); err != nil {
		return err
	} else if used || m.name != "" {
		return occupied
	}
	if err := writeDurably(unfinishedFile(m.home), name); err != nil {
		return err
	}
	return m.database.Update(func(tx *Tx) error {
		if factsTable.has(tx, keyOf(homeFact)) { // another home was quicker
			return occupied
		}
		return factsTable.put(tx, keyOf(homeFact), name)
	})
}

// setFileAside leaves the marker, so that a release which knows only files refuses the home and does not start an empty store.
func (m *mover) setFileAside() error {
	file := m.home.StoreFile()
	if Blank(file) {
		return Remove(file)
	}
	aside := stamped(file + movedSuffix)
	err := moveStore(file, aside)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(LogFile(file))
	}
	if err == nil {
		m.OldCopy = aside
	}
	return err
}

func (m *mover) toFile(ctx context.Context) error {
	if m.Already = !InPostgres(m.home); !m.Already {
		if err := m.fillFile(ctx); err != nil {
			return err
		}
	}
	if !MoveUnfinished(m.home) {
		return nil
	}
	return m.emptyDatabase(ctx)
}

func (m *mover) fillFile(ctx context.Context) error {
	if err := checkPaired(m.home, m.name); err != nil {
		return err
	}
	if err := m.checkNoNodes(); err != nil {
		return err
	}
	file := m.home.StoreFile()
	draft := file + movingSuffix
	if err := Remove(draft); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := m.fillDraft(ctx, draft); err != nil {
		return err
	}
	if err := m.setFileAside(); err != nil {
		return err
	}
	if err := renameDurably(draft, file); err != nil {
		return err
	}
	if err := os.WriteFile(Marker(file), nil, 0o600); err != nil {
		return err
	}
	return renameDurably(m.home.ClusterFile(), unfinishedFile(m.home))
}

func (m *mover) fillDraft(ctx context.Context, name string) error {
	draft, err := openDraft(name)
	if err != nil {
		return err
	}
	defer draft.Close()
	if err := m.copy(ctx, m.database, draft); err != nil {
		return err
	}
	// Nodes leave no note of a clean stop, and without one the next start counts a crash against each unfinished turn.
	if err := draft.Update((*Tx).Suspend); err != nil {
		return err
	}
	return syncFile(name)
}

// emptyDatabase deletes what a move has left there. The home's name goes last, so that it can be done again.
func (m *mover) emptyDatabase(ctx context.Context) error {
	if m.name == "" {
		return os.Remove(unfinishedFile(m.home))
	}
	if !m.hasLeftovers() {
		return invalid.Errorf("the database at %s is not the one in which a move of this home has left rows: correct store.url", m.Database)
	}
	file, err := m.openFile() // the rows are not given up for a file that cannot be used
	if err != nil {
		return err
	}
	defer file.Close()
	if m.Already { // or else fillFile has just looked
		if err := m.checkNoNodes(); err != nil {
			return err
		}
	}
	if err := m.database.clear(ctx); err != nil {
		return fmt.Errorf("the records are in the file, but the database is not empty yet: %w", err)
	}
	if err := m.database.Update(func(tx *Tx) error { return factsTable.delete(tx, keyOf(homeFact)) }); err != nil {
		return err
	}
	return os.Remove(unfinishedFile(m.home))
}

// checkNoNodes looks for nodes whose locks cannot be seen from here, as from a copy of their home. The store still lists nodes that were killed, so it waits for a beat.
func (m *mover) checkNoNodes() error {
	const severalBeats = 3 * time.Second
	beats := func(tx *Tx) (map[NodeID]int, error) { return tx.Cluster().Beats(), nil }
	before, err := Read(m.database, beats)
	if err != nil || len(before) == 0 {
		return err
	}
	time.Sleep(severalBeats)
	if err := m.database.CatchUp(); err != nil {
		return err
	}
	after, err := Read(m.database, beats)
	if err == nil && !maps.Equal(before, after) {
		return ErrRunning
	}
	return err
}

// writeDurably returns once the file would outlast a power cut.
func writeDurably(file, text string) error {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return err
	}
	return errors.Join(syncFile(file), syncFile(filepath.Dir(file)))
}

// renameDurably returns once the new name would outlast a power cut.
func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncFile(filepath.Dir(to))
}

// syncFile also takes a folder.
func syncFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
