package pgtest

import (
	"os"
	"testing"
)

// sharedVariable has the address of a server that many tests use at once.
const sharedVariable = "ROOST_TEST_POSTGRES_ADDRESS"

// Share is for TestMain. It runs the server that Shared returns, if PostgreSQL is installed.
func Share() (stop func(), err error) {
	if os.Getenv(Variable) == "" || os.Getenv(sharedVariable) != "" {
		return func() {}, nil
	}
	s, err := New("fsync=off", "max_connections=400")
	if err != nil {
		return nil, err
	}
	return s.Close, os.Setenv(sharedVariable, s.Address)
}

// Shared is Start for a test that needs only stores and proxies, and so can do without the second that a new server takes.
// The test must not stop the server.
func Shared(tb testing.TB) *Server {
	tb.Helper()
	if address := os.Getenv(sharedVariable); address != "" {
		return &Server{Address: address}
	}
	return Start(tb, "fsync=off")
}
