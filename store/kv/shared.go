package kv

import (
	"errors"
	"time"
)

// Shared is implemented by a DB that several processes have open at once.
//
// Its write transactions see the commits of all. Its read transactions see this process's
// commits, and those of others that it has heard of, which takes a moment.
type Shared interface {
	// CatchUp has later read transactions see all that any process had committed before the call.
	// It does not wait for a database that is away.
	CatchUp() error
	// BeginPinnedRead is a slower BeginRead, whose transaction the commits of others cannot make fail.
	BeginPinnedRead() (Tx, error)
	// Follow reports the other processes' announcements until the DB is closed. Call it at most once.
	Follow(Follower)
	// SetPatience sets for how long transactions wait for a database that is away, those that already wait included.
	SetPatience(time.Duration)
	// Size is the bytes that the database uses.
	Size() (int64, error)
	// Inspect describes the way to the database.
	Inspect() (Connection, error)
}

// Connection is how a process reaches a Shared DB.
type Connection struct {
	// Server names the database, without any secret.
	Server string
	// RoundTrip is the median of a few.
	RoundTrip time.Duration
	// Local reports that the server is on this machine.
	Local     bool
	Encrypted bool
	// HasCredentials reports that the process has a password or a certificate to sign in with.
	HasCredentials bool
	// Syncs reports that the server writes commits through to its disk.
	Syncs bool
}

// Announcer is implemented by the write transactions of a Shared DB.
type Announcer interface {
	// Announce gives the commit a message for the other processes.
	Announce(message []byte)
}

// Follower hears what other processes announce. Its methods must neither block nor use the DB.
type Follower interface {
	// Heard is called in the order of the commits, each time that read transactions can see one that has a message.
	Heard(message []byte)
	// Missed reports that some commits have passed unheard.
	Missed()
}

var (
	// ErrRetry reports that a transaction has had no effect, and may well succeed if it is run again.
	ErrRetry = errors.New("the transaction must start again")
	// ErrAway reports that the database cannot be reached.
	ErrAway = errors.New("the database cannot be reached")
	// ErrOutcomeUnknown is the only error after which a commit may have taken effect.
	ErrOutcomeUnknown = errors.New("the database was lost during a commit, which may or may not have taken effect")
)
