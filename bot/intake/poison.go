package intake

import (
	"strings"

	"roost/bot/access"
	"roost/channels"
	"roost/internal/excerpt"
	"roost/routing"
	"roost/store"
)

// takeInAlone gives a message of a failed batch a transaction of its own, and sets it aside if that fails too.
// If setting aside fails, only a bare receipt is stored. If even that fails, the store is at fault, and the error is returned.
func (s *Service) takeInAlone(policy *access.Policy, m channels.Message) error {
	cause := s.options.Store.Update(func(tx *store.Tx) error { return s.takeIn(tx, policy, m) })
	if cause == nil {
		return nil
	}
	// The store may have been down for both attempts and be back now, which must not cost a sound message.
	if _, err := store.Write(s.options.Store, (*store.Tx).NextSeq); err != nil {
		return err
	}
	cause = s.options.Store.Update(func(tx *store.Tx) error { return s.takeIn(tx, policy, m) })
	if cause == nil {
		return nil
	}
	reason, _, _ := strings.Cut(cause.Error(), "\n") // a panic's stack is for the log
	res := result{store.Abandoned, "it could not be taken in: " + excerpt.Marked(reason, 200)}

	err := s.options.Store.Update(func(tx *store.Tx) error { return s.setAside(tx, policy, m, res) })
	if err != nil {
		err = s.options.Store.Update(func(tx *store.Tx) error { return s.addBareReceipt(tx, m, res) })
	}
	if err != nil {
		return err
	}
	s.options.Log.Error("a message was set aside", "account", m.Address.Account, "error", cause)
	return nil
}

// setAside keeps a message that was meant for the agent, for `roost aside retry`, and tells its sender.
func (s *Service) setAside(tx *store.Tx, policy *access.Policy, m channels.Message, res result) error {
	a, err := s.arrive(tx, policy, m)
	if err != nil {
		return err
	}
	spoken := m.Kind == channels.Posted || m.Kind == channels.Invoked
	if !spoken || a.Decision.Outcome != routing.Admitted {
		return a.addReceipt(res)
	}
	if _, isCommand := s.options.Commands.Find(a); !isCommand {
		if err := tx.AddDeadItem(store.DeadItem{Item: a.Item, Since: a.Item.At, Cause: res.reason}); err != nil {
			return err
		}
	}
	if err := a.Reply("Something went wrong each time I tried to take that in, so I have set it aside."); err != nil {
		return err
	}
	return a.addReceipt(res)
}

// addBareReceipt relies on nothing in the message, not even on the length of its ids.
func (s *Service) addBareReceipt(tx *store.Tx, m channels.Message, res result) error {
	const longestID = 100
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	return s.AddReceipt(tx, store.Receipt{
		ID: id, At: tx.Now(), Disposition: res.disposition, Reason: res.reason,
		Address: channels.Address{Account: m.Address.Account},
		Message: channels.MessageID(excerpt.Clip(string(m.ID), longestID)),
		Sender:  store.Sender(string(m.Address.Platform) + ":" + excerpt.Clip(string(m.Sender.ID), longestID)),
	})
}
