package matrix_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"maunium.net/go/mautrix/event"

	"roost/channels/channeltest"
	"roost/channels/matrix/matrixtest"
)

func TestARoomThatFailsHoldsUpNoOtherAndIsCaughtUp(t *testing.T) {
	for _, test := range []struct {
		name, path string
		isNew      bool
	}{
		{"state", "/state", false},
		{"gap", "/messages", false},
		{"new room", "/messages", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, standIn(t))
			var broken atomic.Value
			r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
				fails := broken.Load() == request.URL.Path
				if fails {
					w.WriteHeader(http.StatusInternalServerError)
				}
				return fails
			})
			stop := r.listen()
			sound := r.directChat()
			room := r.directChat()
			r.hear(r.ana, room, "before")
			stop()
			if test.isNew {
				room = r.ana.Create(matrixtest.DirectWith(r.account))
			}
			broken.Store("/_matrix/client/v3/rooms/" + string(room) + test.path)
			want := []string{"before", "elsewhere"}
			for i := range 25 { // more than a sync holds
				want = append(want, fmt.Sprintf("held %02d", i))
				r.ana.Write(room, want[len(want)-1])
			}
			stop = r.listen()
			if test.isNew {
				r.ana.AwaitMembership(room, r.account, event.MembershipJoin)
			}
			r.ana.Write(room, "held too")
			r.hear(r.ana, sound, "elsewhere")
			stop()

			broken.Store("")
			r.listen()
			r.sink.AwaitMessage(r, "held too")
			r.ana.Write(room, "after")
			r.heardExactly(append(want, "held too", "after")...)
			r.sink.Await(r, "the end of the room's backlog", func(channeltest.Intake) bool {
				cursors, err := r.sink.Cursors()
				return err == nil && !strings.Contains(fmt.Sprint(cursors), " backlog ")
			})
		})
	}
}
