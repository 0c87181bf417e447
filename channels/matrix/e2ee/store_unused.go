//go:build goolm

package e2ee

import (
	"context"
	"errors"
	"time"

	"go.mau.fi/util/dbutil"
	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// unusedStore is the part of crypto.Store for what a Device does not do: back up, export or forward keys,
// share secrets, and expire keys, which the vault does. Each method fails with errors.ErrUnsupported.
type unusedStore struct{}

type groupSessions = dbutil.RowIter[*crypto.InboundGroupSession]

func noGroupSessions() groupSessions {
	return dbutil.NewSliceIterWithError[*crypto.InboundGroupSession](nil, errors.ErrUnsupported)
}

func (unusedStore) Flush(context.Context) error                         { return errors.ErrUnsupported }
func (unusedStore) DeleteOldOlmHashes(context.Context, time.Time) error { return errors.ErrUnsupported }
func (unusedStore) PutSecret(context.Context, id.Secret, string) error  { return errors.ErrUnsupported }
func (unusedStore) DeleteSecret(context.Context, id.Secret) error       { return errors.ErrUnsupported }
func (unusedStore) GetAllGroupSessions(context.Context) groupSessions   { return noGroupSessions() }

func (unusedStore) GetSecret(context.Context, id.Secret) (string, error) {
	return "", errors.ErrUnsupported
}

func (unusedStore) GetGroupSessionsForRoom(context.Context, id.RoomID) groupSessions {
	return noGroupSessions()
}

func (unusedStore) GetGroupSessionsWithoutKeyBackupVersion(context.Context, id.KeyBackupVersion) groupSessions {
	return noGroupSessions()
}

func (unusedStore) GetWithheldGroupSession(context.Context, id.RoomID, id.SessionID) (*event.RoomKeyWithheldEventContent, error) {
	return nil, errors.ErrUnsupported
}

func (unusedStore) RedactGroupSession(context.Context, id.RoomID, id.SessionID, string) error {
	return errors.ErrUnsupported
}

func (unusedStore) RedactGroupSessions(context.Context, id.RoomID, id.SenderKey, string) ([]id.SessionID, error) {
	return nil, errors.ErrUnsupported
}

func (unusedStore) RedactExpiredGroupSessions(context.Context) ([]id.SessionID, error) {
	return nil, errors.ErrUnsupported
}

func (unusedStore) RedactOutdatedGroupSessions(context.Context) ([]id.SessionID, error) {
	return nil, errors.ErrUnsupported
}

func (unusedStore) MarkOutboundGroupSessionShared(context.Context, id.UserID, id.IdentityKey, id.SessionID) error {
	return errors.ErrUnsupported
}

func (unusedStore) IsOutboundGroupSessionShared(context.Context, id.UserID, id.IdentityKey, id.SessionID) (bool, error) {
	return false, errors.ErrUnsupported
}

func (unusedStore) GetOutdatedTrackedUsers(context.Context) ([]id.UserID, error) {
	return nil, errors.ErrUnsupported
}

func (unusedStore) ResetMasterKeyTOFU(context.Context, id.UserID, id.Ed25519) error {
	return errors.ErrUnsupported
}
