//go:build goolm

package matrix_test

import (
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

func TestANewSessionReachesABotWhoseOneTimeKeysAreSpent(t *testing.T) {
	r := newRig(t, standIn(t))
	_, room, stop := r.encryptedChat()
	claim := func() (name id.KeyID, key mautrix.OneTimeKey) {
		wanted := mautrix.OneTimeKeysRequest{r.account.UserID: {r.account.DeviceID: id.KeyAlgorithmSignedCurve25519}}
		claimed, err := r.ana.ClaimKeys(r.Context(), &mautrix.ReqClaimKeys{OneTimeKeys: wanted})
		r.check(err)
		for name, key = range claimed.OneTimeKeys[r.account.UserID][r.account.DeviceID] {
		}
		return name, key
	}
	var previous id.KeyID
	for _, text := range []string{"first outage", "second outage"} {
		stop()
		for range 50 {
			claim()
		}
		name, key := claim()
		if !key.Fallback || name == previous {
			t.Fatalf("in the %s the key is %q, want a fallback key other than %q", text, name, previous)
		}
		previous = name
		r.appOf(r.ana.SignInAgain()).write(room, text)
		stop = r.listen()
		r.sink.AwaitMessage(r, text)
		r.hear(r.ana, room, "after the "+text) // by a sync that brings no keys
	}
}
