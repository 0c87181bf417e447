package agents

import (
	"fmt"
	"slices"
	"time"

	"roost/store"
)

// remindOfConfirmation answers a person who writes, perhaps "yes", while their turn waits for them to confirm a call.
// Their message queues behind that turn, so they would otherwise hear nothing until the question expires.
func remindOfConfirmation(s *store.Store, turn *store.Turn) error {
	i := slices.IndexFunc(turn.Calls, func(call store.Call) bool { return call.State == store.Waiting && call.Wait.Confirms })
	if i < 0 {
		return nil
	}
	question := turn.Calls[i].Wait.Ticket
	inbox, err := store.Read(s, func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(turn.Run.Session) })
	if err != nil {
		return err
	}
	i = slices.IndexFunc(inbox, func(item store.Item) bool {
		return item.Kind.Traits().FromPerson && item.ID > question && item.From.Sender == turn.Principal().From.Sender
	})
	if i < 0 {
		return nil
	}
	text := fmt.Sprintf("I am still waiting for your decision: press a button above, or send `/approve %d` or `/deny %[1]d`. "+
		"I will read your message after that.", question)
	return s.Update(func(tx *store.Tx) error {
		first, err := tx.FirstNotice(fmt.Sprint("reminder of ", question), tx.Now(), 24*time.Hour)
		if err != nil || !first {
			return err
		}
		return tx.Post(Notice(inbox[i], text))
	})
}
