// Package intake takes messages in. In one transaction each is deduplicated, admitted, routed,
// given a receipt and put in its session's inbox. Only then is the platform acknowledged.
package intake

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"log/slog"
	"slices"

	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// Commands runs chat commands, within the intake's transaction and so ahead of the session's queue.
type Commands interface {
	// Find returns the command that a message gives, if it gives one that its sender may use there.
	Find(*Arrival) (Command, bool)
}

// Command is a chat command with its argument.
type Command struct {
	Name string
	// Urgent commands are run even for a sender who is over their rate limit.
	Urgent bool
	Run    func(*Arrival) error
}

// Owners can be sent a direct message.
type Owners interface {
	TellOwners(tx *store.Tx, text string, buttons ...channels.Button) error
}

// Options are what a Service works with.
type Options struct {
	Store    *store.Store
	Current  *access.Current
	Commands Commands
	Owners   Owners
	// OnReceipt is called for each receipt once it is on disk.
	OnReceipt func(store.Receipt)
	Log       *slog.Logger
}

// Service takes messages in. It has no state but the store's.
type Service struct{ options Options }

// New makes a Service.
func New(options Options) *Service { return &Service{options} }

// Accept stores an account's messages and cursors. It fails only if the store does:
// a message that fails by itself is set aside, so that the platform does not offer its batch for ever.
func (s *Service) Accept(account channels.Account, messages []channels.Message, cursors channels.Cursors) error {
	policy := s.options.Current.Policy()
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Address.Account = account
	}
	store.Prefetch(s.options.Store, messages, func(tx *store.Tx, m channels.Message) error { return s.takeIn(tx, policy, m) })
	err := s.options.Store.Update(func(tx *store.Tx) error {
		for _, m := range messages {
			if err := s.takeIn(tx, policy, m); err != nil {
				return err
			}
		}
		return tx.SetCursors(account, cursors)
	})
	if err == nil {
		return nil
	}
	for _, m := range messages {
		if err := s.takeInAlone(policy, m); err != nil {
			return err
		}
	}
	return s.options.Store.Update(func(tx *store.Tx) error { return tx.SetCursors(account, cursors) })
}

// takeIn handles one message from a platform, unless the message has been seen before.
func (s *Service) takeIn(tx *store.Tx, policy *access.Policy, m channels.Message) error {
	if m.Kind == channels.Moved {
		return tx.MoveChat(m.Address.Account, m.MovedFrom, m.Address.Chat)
	}
	ref := refOf(m)
	seen, err := tx.Seen(ref, m.Sent)
	if err != nil || seen {
		return err
	}
	a, err := s.arrive(tx, policy, m)
	if err != nil {
		return err
	}
	switch m.Kind {
	case channels.Skipped:
		return a.skip()
	case channels.Edited:
		return a.handle(a.edit)
	case channels.Reacted, channels.Unreacted:
		return a.handle(a.react)
	default:
		if err := a.logPost(); err != nil {
			return err
		}
		return a.handle(a.dispatch)
	}
}

// arrive routes a message from a platform.
func (s *Service) arrive(tx *store.Tx, policy *access.Policy, m channels.Message) (*Arrival, error) {
	filed, decision, err := Decide(tx, policy, m)
	if err != nil {
		return nil, err
	}
	return s.newArrival(tx, policy, filed, refOf(m), decision)
}

// Decide admits and routes a message, and returns it under its group's first id. It writes nothing.
func Decide(tx *store.Tx, policy *access.Policy, m channels.Message) (channels.Message, routing.Decision, error) {
	paired := tx.Paired(m.Address.Account, m.Sender.ID)
	decision := policy.Router.Admit(m, paired)
	first, err := tx.FirstChatID(m.Address)
	if err != nil {
		return m, routing.Decision{}, err
	}
	if first != m.Address.Chat {
		// Under its first id a group keeps its history, memory and jobs. The config may know it by either.
		m.Address.Chat = first
		decision = routing.Either(policy.Router.Admit(m, paired), decision)
	}
	return m, decision, nil
}

// Local is a message from the operator, who needs no admission and names the agent.
type Local struct {
	Message channels.Message
	Agent   config.AgentID
	// Session, if set, is used in place of the agent's session at the message's address.
	Session store.SessionKey
	Help    store.Help
}

// AcceptLocal takes in a message from the operator, within the caller's transaction, and returns its receipt.
func (s *Service) AcceptLocal(tx *store.Tx, local Local) (store.Receipt, error) {
	decision := routing.Decision{Outcome: routing.Admitted, Role: config.Owner, Route: routing.Route{Agent: local.Agent}}
	a, err := s.newArrival(tx, s.options.Current.Policy(), local.Message, refOf(local.Message), decision)
	if err != nil {
		return store.Receipt{}, err
	}
	a.Item.Session = cmp.Or(local.Session, a.Item.Session)
	a.Item.Origin.Help = local.Help
	err = a.handle(a.dispatch)
	return a.receipt, err
}

// AddReceipt stores the receipt of a message.
func (s *Service) AddReceipt(tx *store.Tx, receipt store.Receipt) error {
	tx.AfterCommit(func() { s.options.OnReceipt(receipt) })
	return tx.AddReceipt(receipt)
}

// refOf is the key by which a repeated message is recognised. An edit has the id of its
// original, so the key of an edit also has a checksum of the edit's time and words.
func refOf(m channels.Message) store.MessageRef {
	ref := store.MessageRef{Address: m.Address, ID: m.ID, Bot: m.Bot}
	if m.Kind == channels.Edited {
		version := crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s", m.Sent.UnixMilli(), m.Text))
		ref.ID += channels.MessageID(fmt.Sprintf("-edit-%08x", version))
	}
	return ref
}
