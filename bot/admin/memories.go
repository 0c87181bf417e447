package admin

import (
	"cmp"
	"context"

	"roost/bot/access"
	"roost/bot/admin/memories"
	"roost/config"
	"roost/store"
)

// Memories is what all agents remember, in every scope.
type Memories struct {
	Store   *store.Store
	Current *access.Current
}

// MemoryQuery selects memories. Each field that is set narrows it.
type MemoryQuery struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Scope store.Scope    `json:"scope,omitempty"`
	Text  string         `json:"text,omitempty"`
	Limit int            `json:"limit,omitempty"` // for each agent
}

// List returns memories, newest or best first.
func (m Memories) List(_ context.Context, q MemoryQuery) ([]store.Memory, error) {
	agents := []config.AgentID{q.Agent}
	if q.Agent == "" {
		agents = m.Current.Config().Agents.IDs()
	}
	var scopes []store.Scope
	if q.Scope != "" {
		scopes = []store.Scope{q.Scope}
	}
	return store.Read(m.Store, func(tx *store.Tx) ([]store.Memory, error) {
		all := []store.Memory{}
		for _, agent := range agents {
			found, err := memories.Find(tx, agent, scopes, q.Text, cmp.Or(q.Limit, defaultLimit))
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	})
}

// Delete forgets a memory, whoever saved it.
func (m Memories) Delete(_ context.Context, ref Ref) (store.Memory, error) {
	return store.Write(m.Store, func(tx *store.Tx) (store.Memory, error) {
		return memories.Forget(tx, ref.ID, func(store.Memory) bool { return true })
	})
}
