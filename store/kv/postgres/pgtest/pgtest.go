// Package pgtest runs a real PostgreSQL server for tests, on loopback and in a folder of its own.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Variable names the folder that has initdb and pg_ctl.
const Variable = "ROOST_TEST_POSTGRES"

// Server is a PostgreSQL server.
type Server struct {
	// Address is the server's host and port.
	Address string
	// Dir has the server's files.
	Dir string

	owner    *syscall.Credential // nil unless the tests run as root, which PostgreSQL refuses to
	settings string
}

// Require skips a test if PostgreSQL is not installed. In CI it fails the test instead.
func Require(tb testing.TB) {
	tb.Helper()
	if os.Getenv(Variable) != "" {
		return
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("%s is not set", Variable)
	}
	tb.Skipf("needs PostgreSQL: set %s to the folder that has initdb, like /usr/lib/postgresql/15/bin", Variable)
}

// Start runs a server for as long as a test lasts. Each setting is like "fsync=off".
func Start(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	Require(tb)
	s, err := New(settings...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s
}

// New runs a server until Close.
func New(settings ...string) (*Server, error) {
	return newServer(settings, "initdb", "--username=roost", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
}

// StartStandby runs a streaming copy of the server for as long as a test lasts. In synchronous_standby_names it is "walreceiver".
func (s *Server) StartStandby(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	standby, err := newServer(settings, "pg_basebackup", "--dbname=postgres://roost@"+s.Address, "--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(standby.Close)
	return standby
}

// newServer starts a server on the files that one of PostgreSQL's programs makes.
func newServer(settings []string, program string, arguments ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "roost-postgres")
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir}
	for _, setting := range settings {
		s.settings += " -c " + setting
	}
	if err := s.create(program, arguments); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) create(program string, arguments []string) error {
	if os.Geteuid() == 0 {
		if err := s.giveTo("nobody"); err != nil {
			return err
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.Address = free.Addr().String()
	defer free.Close()
	if err := s.command(program, arguments...); err != nil {
		return err
	}
	free.Close()
	return s.Resume()
}

func (s *Server) giveTo(name string) error {
	account, err := user.Lookup(name)
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(uidErr, gidErr, os.Chown(s.Dir, uid, gid))
}

func (s *Server) command(name string, arguments ...string) error {
	if s.Dir == "" {
		return errors.New("other tests share this server: use Start for one that a test may stop")
	}
	cmd := exec.Command(filepath.Join(os.Getenv(Variable), name), arguments...)
	cmd.Dir = s.Dir
	cmd.Env = []string{"PGDATA=" + filepath.Join(s.Dir, "data"), "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
		return fmt.Errorf("%s: %w\n%s%s", name, err, output, log)
	}
	return nil
}

// Resume starts a server that was stopped, and returns once it takes connections.
func (s *Server) Resume() error {
	host, port, _ := net.SplitHostPort(s.Address)
	options := fmt.Sprintf("-c listen_addresses=%s -c port=%s -c unix_socket_directories=''%s", host, port, s.settings)
	return s.command("pg_ctl", "start", "--wait", "--log=log", "--options="+options)
}

// Stop shuts the server down in good order.
func (s *Server) Stop() error { return s.command("pg_ctl", "stop", "--wait", "--mode=fast") }

// Crash ends the server at once, so that it has to recover from its write-ahead log.
func (s *Server) Crash() error { return s.command("pg_ctl", "stop", "--wait", "--mode=immediate") }

// Promote makes a standby a primary.
func (s *Server) Promote() error { return s.command("pg_ctl", "promote", "--wait") }

// Close ends the server, and deletes its files.
func (s *Server) Close() {
	_ = s.Crash() // it may have been stopped
	_ = os.RemoveAll(s.Dir)
}

// Store is an empty place for one store: a schema of its own.
type Store struct {
	server *Server
	schema string
}

// NewStore makes a Store.
func (s *Server) NewStore(tb testing.TB) Store {
	tb.Helper()
	store := Store{server: s, schema: "store_" + strings.ToLower(rand.Text()[:12])}
	store.Exec(tb, "CREATE SCHEMA "+store.schema)
	return store
}

// URL is for store.url.
func (s Store) URL() string { return s.URLVia(s.server.Address) }

// URLVia is URL for a way to the server, such as a Proxy's address.
func (s Store) URLVia(address string) string {
	return fmt.Sprintf("postgres://roost@%s/postgres?sslmode=disable&search_path=%s", address, s.schema)
}

// Exec runs SQL in the store's schema, and returns the first field of its last result, if there is one.
func (s Store) Exec(tb testing.TB, sql string) string {
	tb.Helper()
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.URL())
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}
