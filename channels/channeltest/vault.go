package channeltest

import (
	"bytes"
	"sync"

	"roost/channels"
)

// Vault is a channels.Vault in memory. The zero value is ready.
type Vault struct {
	mu       sync.Mutex
	entries  map[string]channels.VaultChange
	failNext bool
}

// FailNext makes the next Apply fail and store nothing.
func (v *Vault) FailNext() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.failNext = true
}

// Erase deletes the entries about a person.
func (v *Vault) Erase(person channels.UserID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for name, entry := range v.entries {
		if entry.About == person {
			delete(v.entries, name)
		}
	}
}

// Get implements channels.Vault.
func (v *Vault) Get(name string) ([]byte, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.entries[name].New, nil
}

// Apply implements channels.Vault.
func (v *Vault) Apply(changes []channels.VaultChange) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.failNext {
		v.failNext = false
		return ErrStoreDown
	}
	for _, change := range changes {
		if !bytes.Equal(v.entries[change.Name].New, change.Old) {
			return channels.ErrStale
		}
	}
	if v.entries == nil {
		v.entries = map[string]channels.VaultChange{}
	}
	for _, change := range changes {
		v.entries[change.Name] = change
	}
	return nil
}
