package kv

// Rehearser is implemented by a DB that caches rows, and whose writers would otherwise fetch those while all others wait.
type Rehearser interface {
	// Cold reports that the cache has lately lacked rows.
	Cold() bool
	// BeginRehearsal starts a transaction that takes writes, but cannot commit and holds up no other. What it reads is cached.
	BeginRehearsal() (Tx, error)
}
