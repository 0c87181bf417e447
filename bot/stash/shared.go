package stash

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"

	"roost/store"
)

// shared is the backend of a node. It seals each value with its name, so the database holds neither in the clear.
type shared struct{ store *store.Store }

func (s shared) get(name string) (entry, error) {
	return store.Read(s.store, func(tx *store.Tx) (entry, error) { return load(tx.Stash(), name) })
}

func (s shared) update(name string, change func(entry) entry) error {
	return s.store.Update(func(tx *store.Tx) error {
		last, err := load(tx.Stash(), name)
		if err != nil {
			return err
		}
		return save(tx.Stash(), name, change(last))
	})
}

func load(stash store.Stash, name string) (entry, error) {
	d := digestOf(name)
	stashed, found, err := stash.Get(d[:])
	if err != nil || !found {
		return entry{}, err
	}
	seal, err := sealOf(name)
	if err != nil {
		return entry{}, err
	}
	value, err := seal.Open(nil, nil, stashed.Sealed, nil)
	if err != nil {
		return entry{}, fmt.Errorf("unseal a stashed value: %w", err)
	}
	return entry{string(value), stashed.Expires}, nil
}

func save(stash store.Stash, name string, e entry) error {
	d := digestOf(name)
	if !e.live() {
		return stash.Delete(d[:])
	}
	seal, err := sealOf(name)
	if err != nil {
		return err
	}
	return stash.Put(d[:], store.Stashed{Sealed: seal.Seal(nil, nil, []byte(e.value), nil), Expires: e.expires})
}

func sealOf(name string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("key\x00" + name))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
