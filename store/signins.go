package store

import (
	"time"

	"roost/channels"
)

var signInsTable = table[SignIn]{rows{name: "signIns"}} // key: holder, agent, server

// SignInStage is how far a sign-in has come.
type SignInStage string

const (
	// SignInRequested means that Roost has yet to ask the service for a link.
	SignInRequested SignInStage = "requested"
	// SignInOffered means that the person has the link, and has yet to bring back the service's answer.
	SignInOffered SignInStage = "offered"
	// SignInAnswered means that Roost has yet to exchange the code for tokens.
	SignInAnswered SignInStage = "answered"
)

// SignIn is a login in the making. A holder has one at most for each server.
type SignIn struct {
	LoginKey
	Stage SignInStage `json:"stage"`
	// State is the random value by which the service's answer names this sign-in.
	State       string    `json:"state"`
	RedirectURL string    `json:"redirectUrl"`
	Expires     time.Time `json:"expires"`
	// Chat is the holder's direct chat, where they hear how it goes. It is zero for the command line.
	Chat channels.Address `json:"chat,omitzero"`
	// Node is the one that takes the present step, if the store is shared.
	Node NodeID `json:"node,omitempty"`

	// These are set from SignInOffered on.
	Client   OAuthClient `json:"client,omitzero"`
	Verifier string      `json:"verifier,omitempty"`
	Issuer   string      `json:"issuer,omitempty"`
	// NamesIssuer reports that the service has promised to name Issuer in its answer.
	NamesIssuer bool `json:"namesIssuer,omitempty"`

	// Code is set at SignInAnswered.
	Code string `json:"code,omitempty"`
}

// PutSignIn stores a sign-in, in place of the holder's earlier one for that server.
func (tx *Tx) PutSignIn(s SignIn) error { return signInsTable.put(tx, s.key(), s) }

// DeleteSignIn deletes the sign-in under a key.
func (tx *Tx) DeleteSignIn(k LoginKey) error { return signInsTable.delete(tx, k.key()) }

// SignIns lists the sign-ins that have not expired.
func (tx *Tx) SignIns() ([]SignIn, error) {
	return signInsTable.list(tx, under(nil), all, func(s SignIn) bool { return tx.Now().Before(s.Expires) })
}

// FindSignIn returns the sign-in that has a state, unless it has expired.
func (tx *Tx) FindSignIn(state string) (SignIn, bool, error) {
	open, err := tx.SignIns()
	for _, s := range open {
		if s.State == state {
			return s, true, nil
		}
	}
	return SignIn{}, false, err
}
