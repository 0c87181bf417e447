package admin

import (
	"cmp"
	"context"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// MemoryQuery selects memories. Each field that is set narrows it.
type MemoryQuery struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Scope store.Scope    `json:"scope,omitempty"`
	Text  string         `json:"text,omitempty"`
	Limit int            `json:"limit,omitempty"` // for each agent
}

// Memories lists memories, newest or best first.
func (g *Service) Memories(_ context.Context, q MemoryQuery) ([]store.Memory, error) {
	agents, scopes, limit := []config.AgentID{q.Agent}, []store.Scope(nil), cmp.Or(q.Limit, defaultLimit)
	if q.Agent == "" {
		agents = g.Current.Config().Agents.IDs()
	}
	if q.Scope != "" {
		scopes = []store.Scope{q.Scope}
	}
	return store.Read(g.Store, func(tx *store.Tx) ([]store.Memory, error) {
		all := []store.Memory{}
		for _, agent := range agents {
			found, err := FindMemories(tx, agent, scopes, q.Text, limit)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	})
}

func FindMemories(tx *store.Tx, agent config.AgentID, scopes []store.Scope, text string, limit int) ([]store.Memory, error) {
	if text == "" {
		return tx.Memories(agent, scopes, limit)
	}
	return tx.SearchMemories(agent, scopes, text, limit)
}

// DeleteMemory forgets a memory, whosever it is.
func (g *Service) DeleteMemory(_ context.Context, ref Ref) (store.Memory, error) {
	return store.Write(g.Store, func(tx *store.Tx) (store.Memory, error) {
		return Forget(tx, ref.ID, func(store.Memory) bool { return true })
	})
}

func Forget(tx *store.Tx, id store.Seq, may func(store.Memory) bool) (store.Memory, error) {
	memory, found, err := tx.Memory(id)
	if err != nil {
		return memory, err
	}
	if !found || !may(memory) {
		return store.Memory{}, invalid.Errorf("there is no memory %d for you to delete", id)
	}
	return memory, tx.ForgetMemory(memory)
}
