// Package memories lists and deletes agents' memories for a person.
package memories

import (
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Find returns the memories that match a text best, or the newest if the text is empty.
func Find(tx *store.Tx, agent config.AgentID, scopes []store.Scope, text string, limit int) ([]store.Memory, error) {
	if text == "" {
		return tx.Memories(agent, scopes, limit)
	}
	return tx.SearchMemories(agent, scopes, text, limit)
}

// Forget deletes a memory and returns it. A memory that is not allowed gets the same error as one that does not exist.
func Forget(tx *store.Tx, id store.Seq, allowed func(store.Memory) bool) (store.Memory, error) {
	memory, found, err := tx.Memory(id)
	if err != nil {
		return store.Memory{}, err
	}
	if !found || !allowed(memory) {
		return store.Memory{}, invalid.Errorf("there is no memory %d for you to delete", id)
	}
	return memory, tx.ForgetMemory(memory)
}
