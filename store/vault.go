package store

import (
	"bytes"
	"slices"
	"time"

	"roost/channels"
	"roost/config"
)

var vaultTable = table[vaultEntry]{rows{name: "vault"}} // key: platform, name

func vaultDeclaration() declaration {
	return declaration{
		table: vaultTable,
		retention: deleteIf(vaultTable, func(p *pruning, _ key, entry vaultEntry) bool {
			switch entry.Life {
			case channels.LikeHistory:
				return p.expired(entry.Changed, p.keep.History)
			case channels.LikeReceipts:
				return p.expired(entry.Changed, p.keep.Receipts)
			default:
				return false
			}
		}),
		erasure: deleteIf(vaultTable, func(e *erasure, k key, entry vaultEntry) bool {
			return slices.Contains(e.IDs, config.Identity{Platform: channels.Platform(k.parts()[0]), User: entry.About})
		}),
	}
}

type vaultEntry struct {
	Value   []byte          `json:"value"`
	About   channels.UserID `json:"about,omitempty"`
	Life    channels.Life   `json:"life,omitempty"`
	Changed time.Time       `json:"changed"`
}

// Vault is what a platform's adapters keep in a store. It implements channels.Vault.
type Vault struct {
	Store    *Store
	Platform channels.Platform
}

// key has a digest in place of a long name. Names hold ids that others choose, and PostgreSQL refuses long keys.
func (v Vault) key(name string) key {
	const longest = 2048
	if len(name) > longest {
		return append(keyOf(string(v.Platform), ""), digestOf(key(name))...)
	}
	return append(keyOf(string(v.Platform)), name...)
}

// Get implements channels.Vault.
func (v Vault) Get(name string) ([]byte, error) {
	return Read(v.Store, func(tx *Tx) ([]byte, error) {
		entry, _, err := vaultTable.get(tx, v.key(name))
		return entry.Value, err
	})
}

// Apply implements channels.Vault.
func (v Vault) Apply(changes []channels.VaultChange) error {
	return v.Store.Update(func(tx *Tx) error {
		for _, change := range changes {
			if err := v.apply(tx, change); err != nil {
				return err
			}
		}
		return nil
	})
}

func (v Vault) apply(tx *Tx, change channels.VaultChange) error {
	k := v.key(change.Name)
	present, _, err := vaultTable.get(tx, k)
	switch {
	case err != nil:
		return err
	case !bytes.Equal(present.Value, change.Old):
		return channels.ErrStale
	case change.New == nil:
		return vaultTable.delete(tx, k)
	default:
		return vaultTable.put(tx, k, vaultEntry{Value: change.New, About: change.About, Life: change.Life, Changed: tx.Now()})
	}
}
