//go:build !goolm

package matrix_test

import (
	"strings"
	"testing"

	"maunium.net/go/mautrix/event"

	"roost/channels/matrix/matrixtest"
)

func TestAPlainBuildSendsOnlyItsExcuseToAnEncryptedRoom(t *testing.T) {
	r := newRig(t, standIn(t))
	r.listen()
	room := r.ana.Create(matrixtest.Encrypted(matrixtest.DirectWith(r.account)))
	r.ana.Send(room, event.EventEncrypted, map[string]string{"algorithm": "m.megolm.v1.aes-sha2", "ciphertext": "unread"})
	m := r.skipped("this build of Roost has no encryption")

	excuse := seen(r.ana, room, r.send(r.outgoing(m.Address, m.Notice)))
	if body, _ := excuse.Content.Raw["body"].(string); !strings.Contains(body, "go build -tags goolm") {
		t.Errorf("Ana reads %+v", excuse.Content.Raw)
	}
	_, err := r.bot().Send(t.Context(), r.outgoing(m.Address, "a reminder"))
	r.isRefused(err, "the room is encrypted")
}
