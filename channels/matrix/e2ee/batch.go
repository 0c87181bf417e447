//go:build goolm

package e2ee

import (
	"bytes"
	"cmp"
	"encoding/json"

	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// batch gathers changes to a vault, so that they are stored together. After any failure it stores nothing.
type batch struct {
	vault   channels.Vault
	entries map[string]*channels.VaultChange // all that have been read or written
	err     error
}

func newBatch(vault channels.Vault) *batch {
	return &batch{vault: vault, entries: map[string]*channels.VaultChange{}}
}

// check notes a failure, and returns the batch's first.
func (b *batch) check(err error) error {
	b.err = cmp.Or(b.err, err)
	return b.err
}

func (b *batch) entry(name string) *channels.VaultChange {
	if b.entries[name] == nil {
		value, err := b.vault.Get(name)
		b.err = cmp.Or(b.err, err)
		b.entries[name] = &channels.VaultChange{Name: name, Old: value, New: value}
	}
	return b.entries[name]
}

func read[Record any](b *batch, name string) (record Record, found bool) {
	data := b.entry(name).New
	return record, data != nil && b.check(json.Unmarshal(data, &record)) == nil
}

func (b *batch) write(name string, record any, about id.UserID, life channels.Life) error {
	data, err := json.Marshal(record)
	entry := b.entry(name)
	entry.New, entry.About, entry.Life = data, channels.UserID(about), life
	return b.check(err)
}

func (b *batch) delete(name string) error {
	b.entry(name).New = nil
	return b.err
}

// commit stores the changes so far. The batch can be used further.
func (b *batch) commit() error {
	var changes []channels.VaultChange
	for _, entry := range b.entries {
		if !bytes.Equal(entry.Old, entry.New) {
			changes = append(changes, *entry)
			entry.Old = entry.New
		}
	}
	if b.err != nil || len(changes) == 0 {
		return b.err
	}
	return b.check(b.vault.Apply(changes))
}
