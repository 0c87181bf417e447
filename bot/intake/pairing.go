package intake

import (
	"errors"
	"fmt"
	"strings"

	"roost/channels"
	"roost/internal/excerpt"
	"roost/store"
)

// offerPairing gives a stranger a code, and asks the owners about them.
func (a *Arrival) offerPairing() (result, error) {
	request, err := a.Tx.RequestPairing(a.Message.Address, a.Message.Sender.Name, a.Item.At)
	if errors.Is(err, store.ErrPairingPending) || errors.Is(err, store.ErrPairingsFull) {
		return ignored(a.Decision.Reason + "; " + err.Error()), nil
	}
	if err != nil {
		return result{}, err
	}
	// The stranger chose the name, so it is kept short, on one line, and inside its code span.
	name := strings.Join(strings.Fields(strings.ReplaceAll(excerpt.Clip(request.Name, 64), "`", "")), " ")
	err = a.service.options.Owners.TellOwners(a.Tx,
		fmt.Sprintf("`%s %s` asks to use `%s`. Let them in with `/pair approve %s`.", name, a.Item.From.Sender, request.Account, request.Code),
		channels.Button{Label: "Let them in", Command: "/pair approve " + request.Code},
		channels.Button{Label: "Turn down", Command: "/pair deny " + request.Code})
	if err != nil {
		return result{}, err
	}
	text := fmt.Sprintf("I don't know you yet. Your pairing code is `%s`, good for an hour. "+
		"My owner can let you in with:\n\n`roost pair approve %[1]s`", request.Code)
	return ignored(a.Decision.Reason + "; they were given a pairing code"), a.Tx.Post(store.ReplyTo(a.Item, text))
}
