//go:build goolm

package e2ee

import (
	"context"
	"encoding/hex"
	"slices"
	"time"

	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/crypto/olm"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// pickleKey protects nothing: the format needs one, and the store is as secret as the access token.
const pickleKey = "roost"

// keyStore is the crypto.Store of one call. This file has its part for the account and for Olm,
// which is the channel between two devices by which the keys of rooms travel.
type keyStore struct {
	unusedStore
	*batch
	session Session

	// sender wrote the event in hand. The store gives out and takes in only their keys to a room.
	sender id.UserID
	// audience is the digest of the devices that are to read the event in hand. readers and partner are the Room's.
	audience []byte
	readers  []id.UserID
	partner  id.UserID
}

func newKeyStore(s Session, room Room) *keyStore {
	return &keyStore{batch: newBatch(s.Vault), session: s, readers: room.Readers, partner: room.Partner}
}

func (s *keyStore) pickle(keys interface{ Pickle([]byte) ([]byte, error) }) string {
	pickle, err := keys.Pickle([]byte(pickleKey))
	_ = s.check(err) // the write that follows reports it
	return string(pickle)
}

func (s *keyStore) PutAccount(_ context.Context, account *crypto.OlmAccount) error {
	record := accountRecord{Identity: account.IdentityKey(), Pickle: s.pickle(account.Internal), Published: account.Shared}
	return s.write(s.session.deviceEntry("account", ""), record, "", channels.Forever)
}

func (s *keyStore) GetAccount(context.Context) (*crypto.OlmAccount, error) {
	record, found := read[accountRecord](s.batch, s.session.deviceEntry("account", ""))
	if !found {
		return nil, s.err
	}
	account, err := olm.AccountFromPickled([]byte(record.Pickle), []byte(pickleKey))
	return &crypto.OlmAccount{Internal: account, Shared: record.Published}, s.check(err)
}

// olmRecord is one session with another device. Those with one device share an entry, with the latest to be heard from first.
type olmRecord struct {
	ID     id.SessionID     `json:"id"`
	Pickle string           `json:"pickle"`
	Times  crypto.TimeMixin `json:"times"`
}

func (s *keyStore) olmRecords(device id.SenderKey) []olmRecord {
	records, _ := read[[]olmRecord](s.batch, s.session.deviceEntry("olm", string(device)))
	return records
}

// replaceSession names no person, since a session holds only what opens the next key, and is filed under a public key.
func (s *keyStore) replaceSession(device id.SenderKey, old id.SessionID, with ...olmRecord) error {
	records := slices.DeleteFunc(s.olmRecords(device), func(r olmRecord) bool { return r.ID == old })
	records = append(records, with...)
	slices.SortFunc(records, func(a, b olmRecord) int { return b.Times.LastDecryptedTime.Compare(a.Times.LastDecryptedTime) })
	return s.write(s.session.deviceEntry("olm", string(device)), records, "", channels.LikeHistory)
}

func (s *keyStore) AddSession(ctx context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	return s.UpdateSession(ctx, device, session)
}

func (s *keyStore) UpdateSession(_ context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	return s.replaceSession(device, session.ID(), olmRecord{ID: session.ID(), Pickle: s.pickle(session.Internal), Times: session.TimeMixin})
}

func (s *keyStore) DeleteSession(_ context.Context, device id.SenderKey, session *crypto.OlmSession) error {
	return s.replaceSession(device, session.ID())
}

func (s *keyStore) HasSession(_ context.Context, device id.SenderKey) bool {
	return len(s.olmRecords(device)) > 0
}

func (s *keyStore) GetSessions(_ context.Context, device id.SenderKey) (crypto.OlmSessionList, error) {
	var sessions crypto.OlmSessionList
	for _, record := range s.olmRecords(device) {
		session, err := olm.SessionFromPickled([]byte(record.Pickle), []byte(pickleKey))
		if err != nil {
			return nil, s.check(err)
		}
		sessions = append(sessions, &crypto.OlmSession{Internal: session, ExpirationMixin: crypto.ExpirationMixin{TimeMixin: record.Times}})
	}
	return sessions, s.err
}

func (s *keyStore) GetLatestSession(ctx context.Context, device id.SenderKey) (*crypto.OlmSession, error) {
	sessions, err := s.GetSessions(ctx, device)
	if len(sessions) == 0 {
		return nil, err
	}
	return sessions[0], err
}

func (s *keyStore) GetNewestSessionCreationTS(_ context.Context, device id.SenderKey) (newest time.Time, err error) {
	for _, record := range s.olmRecords(device) {
		if record.Times.CreationTime.After(newest) {
			newest = record.Times.CreationTime
		}
	}
	return newest, s.err
}

// PutOlmHash notes a message from a device. Its key is spent, so if it comes again after a crash it would look like damage.
func (s *keyStore) PutOlmHash(_ context.Context, hash [32]byte, at time.Time) error {
	return s.write(s.session.deviceEntry("received", hex.EncodeToString(hash[:])), at, "", channels.LikeReceipts)
}

func (s *keyStore) GetOlmHash(_ context.Context, hash [32]byte) (time.Time, error) {
	at, _ := read[time.Time](s.batch, s.session.deviceEntry("received", hex.EncodeToString(hash[:])))
	return at, s.err
}
