// Package e2ee is a Matrix bot's end-to-end encryption.
//
// It holds no key in memory between calls. Each call reads what it needs from a vault, and stores its
// changes before anything that depends on them leaves the process. So a bot can be killed, or move to
// another node, at any moment, and two processes can never both take the same step of a ratchet.
//
// The ciphers are mautrix's, which need either cgo or the build tag goolm. Without that tag a Device
// fails with ErrNotBuilt.
package e2ee

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// The reasons why a device can do nothing in an encrypted room.
var (
	ErrNotBuilt    = errors.New("this build of Roost has no encryption")
	ErrForeignKeys = errors.New("the session of this access token has keys that Roost does not hold")
)

// The reasons why one event cannot be decrypted.
var (
	ErrNoKey    = errors.New("its key has not arrived")
	ErrWithheld = errors.New("the sender's app withheld its key")
	ErrInvalid  = errors.New("it is damaged, or is not the sender's own")
)

// Session is a bot that has signed in.
type Session struct {
	// Client has its user and device set.
	Client *mautrix.Client
	Vault  channels.Vault
	// Password, if set, lets the bot publish cross-signing keys where the homeserver asks for it.
	Password string
}

// Room is where an event is to be sent.
type Room struct {
	ID       id.RoomID
	Settings *event.EncryptionEventContent
	// Readers are those who get the key, in order.
	Readers []id.UserID
	// Partner is the person of a direct chat, with whom its keys are erased.
	Partner id.UserID
}

// Standing is what other people's apps make of the bot's device.
type Standing struct {
	// Published reports that the homeserver has keys for the device, and Foreign that they are not those in the vault.
	Published, Foreign bool
	// Master is the account's cross-signing key, if it has one, and CrossSigned reports that it vouches for the device.
	Master      id.Ed25519
	CrossSigned bool
}

// Standing compares the homeserver's keys with the vault's. It changes nothing.
func (s Session) Standing(ctx context.Context) (Standing, error) {
	user, device := s.Client.UserID, s.Client.DeviceID
	if device == "" { // a token that an administrator has made belongs to no session
		return Standing{Foreign: true}, nil
	}
	keys, err := s.Client.QueryKeys(ctx, &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{user: {}}})
	if err != nil {
		return Standing{}, err
	}
	// An account is stored before it is published, so read in this order the vault is never behind.
	account, err := s.storedAccount()
	if err != nil {
		return Standing{}, err
	}
	published := keys.DeviceKeys[user][device]
	identity := published.Keys.GetCurve25519(device)
	master, selfSigning := keys.MasterKeys[user], keys.SelfSigningKeys[user]
	_, signed := published.Signatures[user][id.NewKeyID(id.KeyAlgorithmEd25519, selfSigning.FirstKey().String())]
	return Standing{
		Published: identity != "", Foreign: identity != "" && identity != account.Identity,
		Master: master.FirstKey(), CrossSigned: signed,
	}, nil
}

// accountRecord holds a device's own keys.
type accountRecord struct {
	Identity  id.Curve25519 `json:"identity"`
	Pickle    string        `json:"pickle"`
	Published bool          `json:"published"`
}

func (s Session) storedAccount() (account accountRecord, err error) {
	data, err := s.Vault.Get(s.deviceEntry("account", ""))
	if err != nil || data == nil {
		return account, err
	}
	return account, json.Unmarshal(data, &account)
}

// userEntry names an entry of the vault that outlasts a change of the access token.
func (s Session) userEntry(kind, name string) string {
	return fmt.Sprintf("%s %s %s", s.Client.UserID, kind, name)
}

// deviceEntry names an entry of the vault that belongs to the device of the access token.
func (s Session) deviceEntry(kind, name string) string {
	return s.userEntry(kind, string(s.Client.DeviceID)+" "+name)
}
