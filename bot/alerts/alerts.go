// Package alerts tells the owners when trouble starts and when it ends.
package alerts

import (
	"maps"
	"slices"

	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// Service writes to the owners, always within the caller's transaction.
type Service struct {
	current *access.Current
	working func(channels.Account) bool
}

// New makes a Service. working reports whether an account has no known trouble.
func New(current *access.Current, working func(channels.Account) bool) *Service {
	return &Service{current: current, working: working}
}

// Raise tells the owners of trouble with a subject, once until Clear.
func (s *Service) Raise(tx *store.Tx, subject, text string) error {
	opened, err := tx.OpenIncident(store.Incident{Subject: subject, Text: text, Since: tx.Now()})
	if err != nil || !opened {
		return err
	}
	return s.TellOwners(tx, "⚠️ "+text)
}

// Clear tells the owners that a subject's trouble is over, if it had any.
func (s *Service) Clear(tx *store.Tx, subject, text string) error {
	closed, err := tx.CloseIncident(subject)
	if err != nil || !closed {
		return err
	}
	return s.TellOwners(tx, "✅ "+text)
}

// TellOwners queues a direct message for each owner.
func (s *Service) TellOwners(tx *store.Tx, text string, buttons ...channels.Button) error {
	chats, err := s.OwnerChats(tx)
	if err != nil {
		return err
	}
	for _, to := range chats {
		if err := tx.Post(store.Reply{To: to, Markdown: text, Tone: channels.Interim, Buttons: buttons}); err != nil {
			return err
		}
	}
	return nil
}

// OwnerChats finds a direct chat with each owner.
func (s *Service) OwnerChats(tx *store.Tx) ([]channels.Address, error) {
	c := s.current.Config()
	var chats []channels.Address
	for _, id := range slices.Sorted(maps.Keys(c.People)) {
		if c.People[id].Role != config.Owner {
			continue
		}
		last, _, err := tx.Contact(store.SenderOf(c, id))
		if err != nil {
			return nil, err
		}
		candidates := directChats(c, c.People[id].IDs, last)
		if len(candidates) == 0 {
			continue
		}
		// If no account works, the message waits for the first to recover.
		i := slices.IndexFunc(candidates, func(chat channels.Address) bool { return s.working(chat.Account) })
		chats = append(chats, candidates[max(i, 0)])
	}
	return chats, nil
}

// directChats lists the chats in which a person can be reached, starting with the one that they last wrote in.
func directChats(c *config.Config, ids []config.Identity, last channels.Address) []channels.Address {
	var chats []channels.Address
	for _, account := range c.Accounts() {
		for _, id := range ids {
			switch {
			case !account.Enabled || account.Platform != id.Platform:
			case account.Account == last.Account && id.User == last.User:
				chats = slices.Insert(chats, 0, last)
			default:
				chats = append(chats, channels.Address{Account: account.Account, User: id.User})
			}
		}
	}
	return chats
}
