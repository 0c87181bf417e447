package e2e

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"regexp"
	"syscall"

	"roost/config"
	"roost/store"
	"roost/store/kv/postgres/pgtest"
)

// backendVariable chooses where every world keeps its store, so that the same tests run on each backend.
const backendVariable = "ROOST_TEST_STORE"

type backend string

const (
	inFile     backend = ""
	inPostgres backend = "postgres"
	// onTwoNodes is PostgreSQL with a second gateway. The first has the bots, the second takes the API's requests, and each runs some turns.
	onTwoNodes backend = "nodes"
)

func chosenBackend() backend { return backend(os.Getenv(backendVariable)) }

// chooseStore puts a new world's store where backendVariable says.
func (w *world) chooseStore() {
	switch chosen := chosenBackend(); chosen {
	case inFile:
	case inPostgres, onTwoNodes:
		w.useDatabase(pgtest.Shared(w).NewStore(w))
	default:
		w.Fatalf("%s is %q: it can be %s or %s", backendVariable, chosen, inPostgres, onTwoNodes)
	}
}

func (w *world) useDatabase(database pgtest.Store) {
	w.database = database
	w.env = append(w.env, "ROOST_STORE_URL="+database.URL())
}

func (w *world) hasDatabase() bool { return w.database != pgtest.Store{} }

// onlyInFile skips a test on PostgreSQL.
func (w *world) onlyInFile(because string) *world {
	w.Helper()
	if w.hasDatabase() {
		w.Skip("not on PostgreSQL: ", because)
	}
	return w
}

// onOneNode starts no second gateway, for a test of what each process has to itself.
func (w *world) onOneNode() *world {
	w.alone = true
	return w
}

// stored is every byte that the store has.
func (w *world) stored() string {
	w.Helper()
	if w.hasDatabase() {
		return w.database.Exec(w, `SELECT string_agg(encode(key || value, 'escape'), '') FROM roost_rows`)
	}
	return w.read("state/roost.db") + w.readIfWritten("state/roost.db-wal")
}

// inStore opens the store for as long as use runs. If that is a file, no gateway may be running.
func (w *world) inStore(use func(*store.Store) error) {
	w.Helper()
	s, err := w.openStore()
	w.check(err)
	w.check(errors.Join(use(s), s.Close()))
}

func (w *world) openStore() (*store.Store, error) {
	if w.hasDatabase() {
		return store.OpenShared(config.Secret(w.database.URL()), slog.New(slog.DiscardHandler))
	}
	home := config.HomeAt(w.home)
	if err := home.Create(); err != nil {
		return nil, err
	}
	return store.Open(home.StoreFile())
}

// startPeer starts the second gateway, if the backend has one.
func (w *world) startPeer() {
	w.Helper()
	if chosenBackend() != onTwoNodes || w.alone {
		return
	}
	w.peer = &node{Cmd: w.command("run", "--listen", "127.0.0.1:0")}
	w.peer.Stderr = io.MultiWriter(&w.peer.log, &peerLog{to: &w.log})
	w.check(w.peer.Start())
	w.peer.awaitJoining(w)
}

// signalPeer signals the second gateway, and returns how to wait for its end.
func (w *world) signalPeer(signal syscall.Signal) (wait func() error) {
	peer := w.peer
	if peer == nil {
		return func() error { return nil }
	}
	w.peer = nil
	w.check(peer.Process.Signal(signal))
	return peer.Wait
}

// saidByEveryNode matches the lines that tests count as if there were one gateway.
var saidByEveryNode = regexp.MustCompile(`msg=running|reloaded the config|waiting for the config|#code=`)

// peerLog adds the second gateway's other lines to the first's.
type peerLog struct {
	to      io.Writer
	partial []byte
}

func (l *peerLog) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	whole := bytes.LastIndexByte(l.partial, '\n') + 1
	for line := range bytes.Lines(l.partial[:whole]) {
		if !saidByEveryNode.Match(line) {
			_, _ = l.to.Write(line) // an output cannot fail
		}
	}
	l.partial = l.partial[whole:]
	return len(p), nil
}
