package channels_test

import (
	"testing"

	"roost/channels"
)

func FuzzAPeerSurvivesBeingWritten(f *testing.F) {
	for _, seed := range []string{"direct:700", "channel:C1:thread:1.2", "group:-100:topic:7", "room:1", "group:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		peer, err := channels.ParsePeer(text)
		if err != nil {
			return
		}
		again, err := channels.ParsePeer(peer.String())
		if err != nil || again != peer || peer.ID == "" || peer.Kind != channels.Direct && peer.Kind != channels.Group {
			t.Errorf("%q is %v, and then %v: %v", text, peer, again, err)
		}
	})
}
