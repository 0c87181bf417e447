package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

func (a arrival) offerPairing() (store.Fate, string, error) {
	request, err := a.tx.RequestPairing(a.message.Address, a.message.Sender.Name, a.item.At)
	if errors.Is(err, store.ErrPairingPending) || errors.Is(err, store.ErrPairingsFull) {
		return store.Ignored, a.decision.Reason + "; " + err.Error(), nil
	}
	if err != nil {
		return "", "", err
	}
	text := fmt.Sprintf("I don't know you yet. Your pairing code is `%s`, good for an hour. "+
		"My owner can let you in with:\n\n`roost pair approve %[1]s`", request.Code)
	name := strings.Join(strings.Fields(strings.ReplaceAll(excerpt.Clip(request.Name, 64), "`", "")), " ")
	err = a.tellOwners(a.tx,
		fmt.Sprintf("`%s %s` asks to use `%s`. Let them in with `/pair approve %s`.", name, a.item.From.Sender, request.Account, request.Code),
		channels.Button{Label: "Let them in", Command: "/pair approve " + request.Code},
		channels.Button{Label: "Turn down", Command: "/pair deny " + request.Code})
	return store.Ignored, a.decision.Reason + "; they were given a pairing code", errors.Join(err, a.reply(text))
}

// pair is an owner's answer to a pairing request.
func (a arrival) pair(argument string) (string, error) {
	verb, code := splitVerb(argument)
	if a.item.From.Role != config.Owner {
		return "Only an owner can answer that.", nil
	}
	if verb != "approve" && verb != "deny" {
		return "Write `/pair approve CODE` or `/pair deny CODE`.", nil
	}
	request, err := pendingPairing(a.tx, code)
	if err != nil {
		return orRefusal("", err)
	}
	if verb == "deny" {
		return "Turned down.", a.tx.RefusePairing(request)
	}
	_, err = welcome(a.tx, request)
	return fmt.Sprintf("`%s:%s` can now use `%s`.", request.Platform, request.User, request.Account), err
}

func pendingPairing(tx *store.Tx, code string) (store.Pairing, error) {
	pairings, err := tx.Pairings(time.Now())
	i := slices.IndexFunc(pairings, func(p store.Pairing) bool { return p.Code != "" && strings.EqualFold(p.Code, strings.TrimSpace(code)) })
	if i < 0 {
		return store.Pairing{}, cmp.Or(err, refusef("no pending request has the code %q: codes last an hour, and writing to the bot again gives a new one", code))
	}
	return pairings[i], err
}

func welcome(tx *store.Tx, request store.Pairing) (store.Pairing, error) {
	paired, err := tx.ApprovePairing(request, time.Now())
	return paired, errors.Join(err, tx.Post(store.Reply{To: request.Address, Markdown: "You're in. What can I do for you?"}))
}

// Pairings lists the pending requests, and then those who are paired.
func (g *Gateway) Pairings(context.Context, None) ([]store.Pairing, error) {
	return store.Read(g.store, func(tx *store.Tx) ([]store.Pairing, error) { return tx.Pairings(time.Now()) })
}

// PairingApproval admits the holder of a code.
type PairingApproval struct {
	Code string `json:"code"`
	// Owner, if set, lists them under "people" by that name, as an owner.
	Owner config.PersonID `json:"owner,omitempty"`
}

// ApprovePairing admits someone to the account that they wrote to, and tells them.
func (g *Gateway) ApprovePairing(_ context.Context, approval PairingApproval) (store.Pairing, error) {
	request, err := store.Read(g.store, func(tx *store.Tx) (store.Pairing, error) { return pendingPairing(tx, approval.Code) })
	if err != nil {
		return request, err
	}
	if name := string(approval.Owner); name != "" {
		err := g.edit(func(d *config.Document) error {
			id := config.Identity{Platform: request.Platform, User: request.User}
			return errors.Join(d.Set(config.Owner.String(), "people", name, "role"), d.Append(id.String(), "people", name, "ids"))
		})
		if err != nil {
			return store.Pairing{}, err
		}
	}
	return store.Write(g.store, func(tx *store.Tx) (store.Pairing, error) {
		paired, err := welcome(tx, request)
		if approval.Owner != "" {
			// The file alone admits them, so that taking them out of it is enough.
			err = errors.Join(err, tx.DeletePairing(paired))
		}
		return paired, err
	})
}

// PairingRevocation names someone by pending code, by user id or by PLATFORM:ID.
type PairingRevocation struct {
	Who string `json:"who"`
	// Account, if set, spares their pairings with other accounts.
	Account channels.AccountID `json:"accountId,omitempty"`
}

// RevokePairing withdraws admissions and requests, and returns them.
func (g *Gateway) RevokePairing(_ context.Context, r PairingRevocation) ([]store.Pairing, error) {
	return store.Write(g.store, func(tx *store.Tx) ([]store.Pairing, error) {
		pairings, err := tx.Pairings(time.Now())
		pairings = slices.DeleteFunc(pairings, func(p store.Pairing) bool {
			named := r.Who == string(p.User) || r.Who == string(p.Platform)+":"+string(p.User) || p.Code != "" && strings.EqualFold(r.Who, p.Code)
			return !named || r.Account != "" && r.Account != p.ID
		})
		if len(pairings) == 0 && err == nil {
			return nil, fmt.Errorf("%q is neither paired nor pending; `roost pair list` shows who is", r.Who)
		}
		for _, p := range pairings {
			err = errors.Join(err, tx.DeletePairing(p))
		}
		return pairings, err
	})
}
