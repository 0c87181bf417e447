//go:build goolm

package e2ee

import (
	"context"
	"maps"
	"slices"
	"time"

	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	// devicesValid is how long a list of devices is used, in case the news of a change gets lost.
	devicesValid = 24 * time.Hour
	// devicesRetry is how soon a homeserver that gave no list is asked again.
	devicesRetry = 10 * time.Minute
)

// userRecord is a user's public keys, all of which can be fetched again.
type userRecord struct {
	Devices    map[id.DeviceID]*id.Device `json:"devices"`
	ValidUntil time.Time                  `json:"validUntil,omitzero"`

	CrossSigning map[id.CrossSigningUsage]id.CrossSigningKey `json:"crossSigning,omitempty"`
	// Signatures has those that the user has made of their own keys, by the signed key and then by the signer's.
	Signatures map[id.Ed25519]map[id.Ed25519]string `json:"signatures,omitempty"`
}

func (s *keyStore) user(user id.UserID) userRecord {
	record, _ := read[userRecord](s.batch, s.session.userEntry("user", string(user)))
	return record
}

func (s *keyStore) editUser(user id.UserID, edit func(*userRecord)) error {
	record := s.user(user)
	edit(&record)
	return s.write(s.session.userEntry("user", string(user)), record, user, channels.LikeReceipts)
}

// with returns a map that has one more entry. The map may be nil.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

func (s *keyStore) GetDevices(_ context.Context, user id.UserID) (map[id.DeviceID]*id.Device, error) {
	return s.user(user).Devices, s.err
}

func (s *keyStore) GetDevice(_ context.Context, user id.UserID, device id.DeviceID) (*id.Device, error) {
	return s.user(user).Devices[device], s.err
}

func (s *keyStore) FindDeviceByKey(_ context.Context, user id.UserID, key id.IdentityKey) (*id.Device, error) {
	for _, device := range s.user(user).Devices {
		if device.IdentityKey == key {
			return device, nil
		}
	}
	return nil, s.err
}

func (s *keyStore) PutDevice(_ context.Context, user id.UserID, device *id.Device) error {
	return s.editUser(user, func(r *userRecord) { r.Devices = with(r.Devices, device.DeviceID, device) })
}

func (s *keyStore) PutDevices(_ context.Context, user id.UserID, devices map[id.DeviceID]*id.Device) error {
	return s.editUser(user, func(r *userRecord) { r.Devices, r.ValidUntil = devices, time.Now().Add(devicesValid) })
}

func (s *keyStore) FilterTrackedUsers(_ context.Context, users []id.UserID) ([]id.UserID, error) {
	return slices.DeleteFunc(slices.Clone(users), func(user id.UserID) bool { return s.user(user).Devices == nil }), s.err
}

func (s *keyStore) MarkTrackedUsersOutdated(ctx context.Context, users []id.UserID) error {
	tracked, err := s.FilterTrackedUsers(ctx, users)
	for _, user := range tracked {
		err = s.editUser(user, func(r *userRecord) { r.ValidUntil = time.Time{} })
	}
	return err
}

// IncrementTrackedUsersErrorCount keeps a homeserver that is down from delaying every message to a room.
func (s *keyStore) IncrementTrackedUsersErrorCount(_ context.Context, users []id.UserID) (err error) {
	for _, user := range users {
		err = s.editUser(user, func(r *userRecord) {
			if r.Devices == nil {
				r.Devices = map[id.DeviceID]*id.Device{}
			}
			r.ValidUntil = time.Now().Add(devicesRetry)
		})
	}
	return err
}

func (s *keyStore) PutCrossSigningKey(_ context.Context, user id.UserID, usage id.CrossSigningUsage, key id.Ed25519) error {
	return s.editUser(user, func(r *userRecord) {
		r.CrossSigning = with(r.CrossSigning, usage, id.CrossSigningKey{Key: key, First: key})
	})
}

func (s *keyStore) GetCrossSigningKeys(_ context.Context, user id.UserID) (map[id.CrossSigningUsage]id.CrossSigningKey, error) {
	return s.user(user).CrossSigning, s.err
}

// PutSignature drops one user's signature of another, since the bot verifies nobody.
func (s *keyStore) PutSignature(_ context.Context, user id.UserID, key id.Ed25519, signer id.UserID, by id.Ed25519, signature string) error {
	if user != signer {
		return nil
	}
	return s.editUser(user, func(r *userRecord) { r.Signatures = with(r.Signatures, key, with(r.Signatures[key], by, signature)) })
}

func (s *keyStore) GetSignaturesForKeyBy(_ context.Context, user id.UserID, key id.Ed25519, signer id.UserID) (map[id.Ed25519]string, error) {
	if user != signer {
		return nil, nil
	}
	return s.user(user).Signatures[key], s.err
}

func (s *keyStore) IsKeySignedBy(ctx context.Context, user id.UserID, key id.Ed25519, signer id.UserID, by id.Ed25519) (bool, error) {
	signatures, err := s.GetSignaturesForKeyBy(ctx, user, key, signer)
	return signatures[by] != "", err
}

func (s *keyStore) DropSignaturesByKey(_ context.Context, user id.UserID, by id.Ed25519) (dropped int64, err error) {
	err = s.editUser(user, func(r *userRecord) {
		for signatures := range maps.Values(r.Signatures) {
			if _, signed := signatures[by]; signed {
				delete(signatures, by)
				dropped++
			}
		}
	})
	return dropped, err
}
