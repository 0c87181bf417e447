//go:build goolm

package e2ee

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/goolm/account"
	"maunium.net/go/mautrix/crypto/signatures"
	"maunium.net/go/mautrix/id"
)

// needsFallbackKey reports that the homeserver takes fallback keys, and has no unused one. An account keeps
// only its last two, so the key is not replaced while messages that were made with it may still be queued.
func needsFallbackKey(sync *mautrix.RespSync) bool {
	return sync.FallbackKeys != nil && !slices.Contains(sync.FallbackKeys, id.KeyAlgorithmSignedCurve25519) && len(sync.ToDevice.Events) == 0
}

// shareFallbackKey publishes the key that the homeserver gives out once the one-time keys are spent, as in a long
// outage. mautrix can open what is sent to such a key, but does not upload one. Without replace, only a first key is made.
func (m machine) shareFallbackKey(ctx context.Context, replace bool) error {
	own := m.GetAccount()
	keys, isGoolm := own.Internal.(*account.Account)
	if !isGoolm {
		return fmt.Errorf("an account of type %T has no fallback key", own.Internal)
	}
	if keys.NumFallbackKeys == 0 || replace && keys.CurrentFallbackKey.Published {
		if err := keys.GenFallbackKey(); err != nil {
			return err
		}
		if err := m.keys.PutAccount(ctx, own); err != nil {
			return err
		}
	}
	if keys.CurrentFallbackKey.Published {
		return nil
	}
	key := &mautrix.OneTimeKey{Key: keys.CurrentFallbackKey.Key.PublicKey.B64Encoded(), Fallback: true, IsSigned: true}
	signature, err := own.SignJSON(key)
	if err != nil {
		return err
	}
	key.Signatures = signatures.NewSingleSignature(m.Client.UserID, id.KeyAlgorithmEd25519, m.Client.DeviceID.String(), signature)
	name := id.NewKeyID(id.KeyAlgorithmSignedCurve25519, keys.CurrentFallbackKey.KeyIDEncoded())
	request := map[string]map[id.KeyID]*mautrix.OneTimeKey{"fallback_keys": {name: key}}
	if _, err := m.Client.MakeRequest(ctx, http.MethodPost, m.Client.BuildClientURL("v3", "keys", "upload"), request, nil); err != nil {
		return err
	}
	keys.CurrentFallbackKey.Published = true
	return m.keys.PutAccount(ctx, own)
}
