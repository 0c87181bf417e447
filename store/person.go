package store

import (
	"slices"
	"strings"

	"roost/channels"
	"roost/config"
)

// Person is all the names under which one person's data is filed.
type Person struct {
	// Listed are the names of their profiles.
	Listed []config.PersonID `json:"people"`
	IDs    []config.Identity `json:"ids"`
}

// Scopes lists the person's own scopes.
func (p Person) Scopes() (scopes []Scope) {
	for _, id := range p.Listed {
		scopes = append(scopes, PersonScope(id))
	}
	for _, id := range p.IDs {
		scopes = append(scopes, UserScope(id))
	}
	return scopes
}

// Holders lists the names under which the person may have held logins.
func (p Person) Holders() (holders []Holder) {
	for _, id := range p.Listed {
		holders = append(holders, Holder(id))
	}
	for _, id := range p.IDs {
		holders = append(holders, Holder(id.String()))
	}
	return holders
}

// Is reports that a sender is the person.
func (p Person) Is(sender Sender) bool {
	return slices.Contains(p.Listed, config.PersonID(sender)) ||
		slices.ContainsFunc(p.IDs, func(id config.Identity) bool { return id.String() == string(sender) })
}

// IsAt reports that an address is one of the person's direct chats.
func (p Person) IsAt(at channels.Address) bool {
	return slices.Contains(p.IDs, config.Identity{Platform: at.Platform, User: at.User})
}

// hasChat is IsAt for PLATFORM/ACCOUNT/direct:USER, with or without a thread after it.
func (p Person) hasChat(chat string) bool {
	platform, rest, _ := strings.Cut(chat, "/")
	_, peer, _ := strings.Cut(rest, "/"+string(channels.Direct)+":")
	account := channels.Account{Platform: channels.Platform(platform)}
	return p.IsAt(channels.AddressOf(account, channels.Peer{Kind: channels.Direct, ID: channels.PeerID(peer)}))
}

// Has reports that a session is one of the person's direct conversations, or the lasting one of jobs that deliver there.
func (p Person) Has(session SessionKey) bool {
	id, joined := strings.CutPrefix(session.place(), "person/")
	ofJobs := slices.ContainsFunc(p.Scopes(), func(s Scope) bool { return strings.HasSuffix(string(session), "/"+string(s)) })
	return ofJobs || joined && slices.Contains(p.Listed, config.PersonID(id)) || p.hasChat(session.place())
}

// Owns reports that an item is the person's own work, or is for their direct conversation.
func (p Person) Owns(item Item) bool {
	return p.Is(item.From.Sender) || p.Has(item.Session) || p.IsAt(item.ReplyTo)
}

// HasJob reports that the person made a job or receives it, and the config file does not define it.
func (p Person) HasJob(job *ScheduledJob) bool {
	return !job.Source.InFile() && (p.Is(job.Creator.Sender) || p.IsAt(job.To) || p.Is(job.Recipient))
}

var aliasesTable = table[Alias]{rows{name: "aliases"}} // key: person, identity

func aliasTables() []declaration {
	return []declaration{{
		table:     aliasesTable,
		retention: kept("erasure needs every name that a person has had"),
		// After a failure the aliases stay, so that the next attempt finds the person's data.
		erasure: deleteIf(aliasesTable, func(e *erasure, k key, a Alias) bool {
			return e.completeSoFar() && (e.startsKey(k) || slices.Contains(e.IDs, a.ID))
		}),
	}}
}

// Alias remembers that a listed person has written under an identity, for when the config no longer says so.
type Alias struct {
	Person config.PersonID `json:"person"`
	ID     config.Identity `json:"id"`
}

func (tx *Tx) Aliases() ([]Alias, error) {
	return aliasesTable.list(tx, under(nil), all, nil)
}

// NoteAlias stores an alias, unless it is known.
func (tx *Tx) NoteAlias(a Alias) error {
	k := keyOf(string(a.Person), a.ID.String())
	if aliasesTable.has(tx, k) {
		return nil
	}
	return aliasesTable.put(tx, k, a)
}
