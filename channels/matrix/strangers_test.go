package matrix_test

import (
	"sync/atomic"
	"testing"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/matrixtest"
)

func TestStrangersChatsAreCapped(t *testing.T) {
	r := newRig(t, standIn(t))
	r.options.MaxStrangers = 2
	var paired atomic.Value
	r.sink.Decline = func(invitation channels.Message) string {
		if sender := id.UserID(invitation.Sender.ID); invitation.Addressed && sender != r.ana.UserID && sender != paired.Load() {
			return "not paired"
		}
		return ""
	}
	knock := func(text string) (id.UserID, id.RoomID) {
		stranger := r.homeserver.Register(r, "stranger", "Stranger")
		room := stranger.Create(matrixtest.DirectWith(r.account))
		stranger.AwaitMembership(room, r.account, event.MembershipJoin)
		r.hear(stranger, room, text)
		return stranger.UserID, room
	}
	stop := r.listen()
	anas := r.directChat()
	ben, bens := knock("first")
	_, oldest := knock("second")
	paired.Store(ben)
	stop()
	r.listen()
	_, third := knock("third")
	_, fourth := knock("fourth")

	if m := r.skipped("was not paired"); m.Address.Chat != channels.ChatID(oldest) {
		t.Errorf("the receipt is for %+v", m)
	}
	for room, want := range map[id.RoomID]bool{anas: true, bens: true, oldest: false, third: true, fourth: true} {
		if _, err := r.account.StateAsArray(r.Context(), room); (err == nil) != want {
			t.Fatalf("the bot is in %s: %v, want %v", room, err == nil, want)
		}
	}
}
