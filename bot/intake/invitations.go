package intake

import (
	"roost/channels"
	"roost/store"
)

// Declines returns why an account should not enter the chat to which it has been invited, or "" if it should.
func (s *Service) Declines(account channels.Account, invitation channels.Message) (reason string, err error) {
	invitation.Address.Account = account
	router := s.options.Current.Policy().Router
	return store.Read(s.options.Store, func(tx *store.Tx) (string, error) {
		return router.Declines(invitation, tx.Paired(account, invitation.Sender.ID)), nil
	})
}
