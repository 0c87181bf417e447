package channels

import (
	"cmp"
	"strings"

	"roost/internal/invalid"
)

// Ids are kept as the platform spells them, so no digit is ever lost.
type (
	AccountID string // the operator's name for one bot
	ChatID    string
	ThreadID  string // a Telegram topic, a Slack parent's ts or a Discord thread
	MessageID string // unique within a chat
	UserID    string
	GuildID   string // a Discord server
	RoleID    string // a Discord role
	TeamID    string // a Slack workspace
)

// Account is one bot on one platform.
type Account struct {
	Platform Platform  `json:"channel"`
	ID       AccountID `json:"accountId"`
}

func (a Account) String() string { return string(a.Platform) + "/" + string(a.ID) }

// Address is a place that a bot can write to.
type Address struct {
	Account
	// Chat is, for a Discord thread, the channel that holds the thread.
	Chat   ChatID   `json:"chat,omitempty"`
	Thread ThreadID `json:"thread,omitempty"`
	// User is set in direct chats. With no Chat, the adapter opens the direct chat with User.
	User UserID `json:"user,omitempty"`
}

// Direct reports whether the address is a private chat with one person.
func (a Address) Direct() bool { return a.User != "" }

func (a Address) String() string { return a.Account.String() + " " + a.Peer().String() }

// Peer is the name by which bindings know the address.
func (a Address) Peer() Peer {
	peer := a.Parent()
	switch {
	case a.Thread == "":
	case a.Traits().ThreadIsChat:
		peer.ID = PeerID(a.Thread)
	default:
		peer.ID += PeerID(threadSeparator(a.Platform)) + PeerID(a.Thread)
	}
	return peer
}

// Parent is the peer of the chat itself, whatever the thread.
func (a Address) Parent() Peer {
	if a.Direct() {
		return Peer{Direct, PeerID(a.User)}
	}
	return Peer{Group, PeerID(a.Chat)}
}

// AddressOf is the inverse of Address.Peer. A Discord thread comes back as a
// chat of its own, which is how Discord takes messages for it.
func AddressOf(account Account, peer Peer) Address {
	id, thread, _ := strings.Cut(string(peer.ID), threadSeparator(account.Platform))
	if peer.Kind == Direct {
		return Address{Account: account, User: UserID(id), Thread: ThreadID(thread)}
	}
	return Address{Account: account, Chat: ChatID(id), Thread: ThreadID(thread)}
}

func threadSeparator(p Platform) string {
	return ":" + cmp.Or(p.Traits().ThreadWord, "thread") + ":"
}

// PeerKind tells private chats from the rest.
type PeerKind string

const (
	Direct PeerKind = "direct"
	Group  PeerKind = "group"
)

// UnmarshalText also takes "channel", which is what Slack and Discord call a group.
func (k *PeerKind) UnmarshalText(text []byte) error {
	switch kind := PeerKind(text); kind {
	case Direct, Group:
		*k = kind
	case "channel":
		*k = Group
	default:
		return invalid.Errorf("%q is not a kind of peer: use direct or group", text)
	}
	return nil
}

// PeerID is a user's id for a direct peer, else a group's, topic's or thread's.
type PeerID string

// Peer is the other end of a conversation.
type Peer struct {
	Kind PeerKind `json:"kind" yaml:"kind"`
	ID   PeerID   `json:"id" yaml:"id"`
}

func (p Peer) String() string { return string(p.Kind) + ":" + string(p.ID) }

// ParsePeer reads KIND:ID.
func ParsePeer(s string) (Peer, error) {
	kind, id, _ := strings.Cut(s, ":")
	if id == "" {
		return Peer{}, invalid.Errorf("%q is not a peer: write direct:ID or group:ID", s)
	}
	peer := Peer{ID: PeerID(id)}
	err := peer.Kind.UnmarshalText([]byte(kind))
	return peer, err
}
