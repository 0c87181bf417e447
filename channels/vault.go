package channels

import "errors"

// ErrStale is why a Vault refuses a change to an entry that someone else has changed since it was read.
var ErrStale = errors.New("another process has changed the bot's keys meanwhile")

// Vault is where an adapter keeps what it looks up by name, such as its keys for encryption.
// It is part of the store, so it is in backups, and all nodes share it. So do all the accounts of
// a platform, which lets a bot keep its keys when the operator renames its account.
type Vault interface {
	// Get returns an entry's value, or nil if there is none.
	Get(name string) ([]byte, error)
	// Apply makes all the changes durable, or none of them.
	Apply(changes []VaultChange) error
}

// VaultChange sets an entry of a Vault.
type VaultChange struct {
	Name string
	// Old is what Get returned. If the entry has another value by now, Apply fails with ErrStale.
	Old []byte
	// New is nil to delete the entry.
	New []byte
	// About is the person with whom the entry is erased, if any.
	About UserID
	Life  Life
}

// Life is how long an entry of a Vault is kept after its last change.
type Life string

const (
	Forever      Life = ""
	LikeHistory  Life = "history"
	LikeReceipts Life = "receipts"
)
