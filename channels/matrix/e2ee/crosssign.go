//go:build goolm

package e2ee

import (
	"context"
	"errors"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// passwordAuth answers a homeserver that asks for the account's password.
type passwordAuth struct {
	mautrix.BaseAuthData
	Identifier mautrix.UserIdentifier `json:"identifier"`
	Password   string                 `json:"password"`
}

// crossSign has the account's cross-signing keys vouch for the device. master is the key that the homeserver has.
// One that another app has made is replaced only if the operator has given the password.
func (d *Device) crossSign(ctx context.Context, m machine, master id.Ed25519) error {
	keys, err := m.crossSigningKeys()
	if err != nil {
		return err
	}
	switch {
	case master == keys.MasterKey.PublicKey():
		m.CrossSigningKeys = keys
	case master != "" && d.Password == "":
		return errors.New("another app holds the account's cross-signing keys")
	default:
		if err := m.PublishCrossSigningKeys(ctx, keys, d.authenticate); err != nil {
			return err
		}
	}
	if err := m.SignOwnDevice(ctx, m.OwnIdentity()); err != nil {
		return err
	}
	return m.keys.MarkTrackedUsersOutdated(ctx, []id.UserID{d.Client.UserID})
}

func (d *Device) authenticate(challenge *mautrix.RespUserInteractive) any {
	if d.Password == "" {
		return nil
	}
	return passwordAuth{
		BaseAuthData: mautrix.BaseAuthData{Type: mautrix.AuthTypePassword, Session: challenge.Session},
		Identifier:   mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: d.Client.UserID.String()},
		Password:     d.Password,
	}
}

// crossSigningKeys returns the account's keys from the vault, and makes them the first time.
// They outlast a change of the access token, so people are not warned of a new identity.
func (m machine) crossSigningKeys() (*crypto.CrossSigningKeysCache, error) {
	name := m.keys.session.userEntry("cross-signing", "")
	if seeds, found := read[crypto.CrossSigningSeeds](m.keys.batch, name); found {
		keys, err := seeds.Decode()
		return &keys, err
	}
	keys, err := m.GenerateCrossSigningKeys()
	if err != nil {
		return nil, err
	}
	seeds := keys.Seeds()
	return keys, m.keys.write(name, &seeds, "", channels.Forever)
}
