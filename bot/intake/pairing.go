package intake

import (
	"errors"
	"fmt"
	"strings"

	"roost/channels"
	"roost/internal/excerpt"
	"roost/store"
)

// maxAnnounced is how many of an account's pending requests the owners are asked about one by one.
const maxAnnounced = 5

// offerPairing gives a stranger a code, and asks the owners about them.
func (a *Arrival) offerPairing() (result, error) {
	request, err := a.Tx.RequestPairing(a.Message.Address, a.Message.Sender.Name, a.Item.At)
	if errors.Is(err, store.ErrPairingPending) {
		return ignored(a.Decision.Reason + "; " + err.Error()), nil
	}
	if err != nil {
		return result{}, err
	}
	if err := a.announcePairing(request); err != nil {
		return result{}, err
	}
	refusal := "I don't know you yet."
	if a.Decision.Person != "" {
		refusal = "You have not been given this assistant yet."
	}
	text := fmt.Sprintf("%s Your pairing code is `%s`, good for an hour. "+
		"My owner can let you in with:\n\n`roost pair approve %[2]s`", refusal, request.Code)
	return ignored(a.Decision.Reason + "; they were given a pairing code"), a.Tx.Post(store.ReplyTo(a.Item, text))
}

// announcePairing asks the owners about a stranger. Of a crowd they are told only once an hour.
func (a *Arrival) announcePairing(request store.Pairing) error {
	owners := a.service.options.Owners
	if a.Tx.CountPairingRequests(request.Account) > maxAnnounced {
		first, err := a.Tx.FirstNotice("pairing "+request.Account.String(), a.Item.At, store.PairingCodeLife)
		if err != nil || !first {
			return err
		}
		return owners.TellOwners(a.Tx, fmt.Sprintf("More strangers are asking to use `%s`. Each gets a code, but I will not "+
			"tell you of each: `roost pair list` shows them, and `/pair approve CODE` lets one in.", request.Account))
	}
	// The stranger chose the name, so it is kept short, on one line, and inside its code span.
	name := strings.Join(strings.Fields(strings.ReplaceAll(excerpt.Clip(request.Name, 64), "`", "")), " ")
	return owners.TellOwners(a.Tx,
		fmt.Sprintf("`%s %s` asks to use `%s`. Let them in with `/pair approve %s`.", name, a.Item.From.Sender, request.Account, request.Code),
		channels.Button{Label: "Let them in", Command: "/pair approve " + request.Code},
		channels.Button{Label: "Turn down", Command: "/pair deny " + request.Code})
}
