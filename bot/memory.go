package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/config"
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
func (g *Gateway) Memories(_ context.Context, q MemoryQuery) ([]store.Memory, error) {
	agents, scopes, limit := []config.AgentID{q.Agent}, []store.Scope(nil), cmp.Or(q.Limit, defaultLimit)
	if q.Agent == "" {
		agents = g.Config().Agents.IDs()
	}
	if q.Scope != "" {
		scopes = []store.Scope{q.Scope}
	}
	return store.Read(g.store, func(tx *store.Tx) ([]store.Memory, error) {
		all := []store.Memory{}
		for _, agent := range agents {
			found, err := findMemories(tx, agent, scopes, q.Text, limit)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	})
}

func findMemories(tx *store.Tx, agent config.AgentID, scopes []store.Scope, text string, limit int) ([]store.Memory, error) {
	if text == "" {
		return tx.Memories(agent, scopes, limit)
	}
	return tx.SearchMemories(agent, scopes, text, limit)
}

// DeleteMemory forgets a memory, whosever it is.
func (g *Gateway) DeleteMemory(_ context.Context, ref Ref) (store.Memory, error) {
	return store.Write(g.store, func(tx *store.Tx) (store.Memory, error) {
		return forget(tx, ref.ID, func(store.Memory) bool { return true })
	})
}

func forget(tx *store.Tx, id store.Seq, may func(store.Memory) bool) (store.Memory, error) {
	memory, found, err := tx.Memory(id)
	if err != nil {
		return memory, err
	}
	if !found || !may(memory) {
		return store.Memory{}, refusef("there is no memory %d for you to delete", id)
	}
	return memory, tx.ForgetMemory(memory)
}

func (a arrival) memory(argument string) (string, error) {
	from := a.item.From
	scopes := from.Readable()
	if verb, number := splitVerb(argument); verb == "forget" || verb == "delete" {
		id, _ := strconv.ParseUint(number, 10, 64)
		if id == 0 {
			return "Give the memory's number, as in `/memory forget 12`.", nil
		}
		_, err := forget(a.tx, store.Seq(id), func(m store.Memory) bool {
			own := a.item.ReplyTo.Direct() && m.Scope != store.Shared
			return m.Agent == a.item.Agent && slices.Contains(scopes, m.Scope) && (own || from.Role >= config.Member)
		})
		return orRefusal("Forgotten.", err)
	}
	if argument == "list" {
		argument = ""
	}
	memories, err := findMemories(a.tx, a.item.Agent, scopes, argument, defaultLimit)
	if len(memories) == 0 {
		return "I found no memories here.", err
	}
	var text strings.Builder
	for _, m := range memories {
		fmt.Fprintf(&text, "- `%d` %s", m.ID, m.Line())
		if m.Scope == store.Shared {
			text.WriteString(" (shared)")
		}
		text.WriteByte('\n')
	}
	return text.String() + "\nSearch with `/memory WORDS`; delete with `/memory forget ID`.", err
}
