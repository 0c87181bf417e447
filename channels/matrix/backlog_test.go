package matrix_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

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

func TestAnAnswerToTheBotIsStillOneAfterAFailure(t *testing.T) {
	for name, relation := range map[string]func(post id.EventID) *event.RelatesTo{
		"a reply":     func(post id.EventID) *event.RelatesTo { return new(event.RelatesTo).SetReplyTo(post) },
		"in a thread": func(post id.EventID) *event.RelatesTo { return new(event.RelatesTo).SetThread(post, post) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, standIn(t))
			var failNext atomic.Bool
			r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
				fails := strings.Contains(request.URL.Path, "/event/") && failNext.Swap(false)
				if fails {
					w.WriteHeader(http.StatusInternalServerError)
				}
				return fails
			})
			r.listen()
			group := r.ana.Create(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID}})
			r.ana.AwaitMembership(group, r.account, event.MembershipJoin)
			post := r.send(r.outgoing(r.hear(r.ana, group, "hello").Address, "Tea?"))

			failNext.Store(true)
			r.ana.Send(group, event.EventMessage, &event.MessageEventContent{MsgType: event.MsgText, Body: "yes", RelatesTo: relation(post)})
			if m := r.sink.AwaitMessage(r, "yes"); !m.Addressed || failNext.Load() {
				t.Errorf("heard %+v", m)
			}
		})
	}
}
