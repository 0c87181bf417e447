package matrix_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/matrixtest"
)

// hang is a homeserver that leaves some of the bot's requests unanswered.
type hang struct {
	path    atomic.Value // a part of the paths that hang
	reached chan struct{}
	over    chan struct{}
	// end lets the requests through, also those that hang now.
	end func()
}

func (r *rig) hang() *hang {
	h := &hang{reached: make(chan struct{}, 100), over: make(chan struct{})}
	h.end = sync.OnceFunc(func() { close(h.over) })
	r.intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if path, set := h.path.Load().(string); !set || !strings.Contains(request.URL.Path, path) {
			return false
		}
		// A server notices that its client has gone only once it has read the body.
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(strings.NewReader(string(body)))
		select {
		case h.reached <- struct{}{}:
		default:
		}
		select {
		case <-h.over:
			return false
		case <-request.Context().Done():
			return true
		}
	})
	r.Cleanup(h.end)
	return h
}

func (h *hang) in(room id.RoomID, path string) { h.path.Store("/rooms/" + string(room) + path) }

// await returns once one more request hangs.
func (h *hang) await() { <-h.reached }

// heardIn waits for the last of a room's messages, and checks them all.
func (r *rig) heardIn(room id.RoomID, texts ...string) {
	r.Helper()
	r.sink.AwaitMessage(r, texts[len(texts)-1])
	var heard []string
	for _, m := range r.sink.Now().Messages {
		if m.Address.Chat == channels.ChatID(room) {
			heard = append(heard, m.Text)
		}
	}
	if !slices.Equal(heard, texts) {
		r.Errorf("heard %q, want %q", heard, texts)
	}
}

func TestARoomThatHangsHoldsUpNoOther(t *testing.T) {
	for _, test := range []struct {
		name, path string
		isNew      bool
	}{
		{"state", "/state", false},
		{"gap", "/messages", false},
		{"join", "/join", true},
		{"new room", "/messages", true},
	} {
		for _, killed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, killed %v", test.name, killed), func(t *testing.T) {
				t.Parallel()
				r := newRig(t, standIn(t))
				h := r.hang()
				stop := r.listen()
				sound, room := r.directChat(), r.directChat()
				r.hear(r.ana, sound, "one")
				r.hear(r.ana, room, "two")
				want := []string{"two"}
				stop()
				if test.isNew {
					room, want = r.ana.Create(matrixtest.DirectWith(r.account)), nil
				}
				write := func() {
					want = append(want, fmt.Sprintf("held %03d", len(want)))
					r.ana.Write(room, want[len(want)-1])
				}
				for range 25 { // more than a sync holds
					write()
				}
				h.in(room, test.path)
				stop = r.listen()
				h.await()
				write()
				r.hear(r.ana, sound, "elsewhere") // which stores a token from after the held messages
				if killed {
					stop() // it stores nothing more
					r.listen()
					write()
					r.hear(r.ana, sound, "during the retry")
				}
				h.end()
				write()
				r.heardIn(room, want...)
			})
		}
	}
}

func TestARoomThatHangsThroughManySyncsLosesNothing(t *testing.T) {
	r := newRig(t, standIn(t))
	h := r.hang()
	r.listen()
	sound, room := r.directChat(), r.directChat()
	want := []string{"before"}
	r.hear(r.ana, room, "before")
	h.in(room, "/state")
	r.setState(room, event.StateTopic, "", map[string]string{"topic": "new"})
	h.await()
	for i := range 40 { // more syncs than are kept for a room
		want = append(want, fmt.Sprintf("held %02d", i))
		r.ana.Write(room, want[i+1])
		r.hear(r.ana, sound, fmt.Sprintf("elsewhere %02d", i))
	}
	h.end()
	r.heardIn(room, want...)
}

func TestARoomThatCannotBeLeftHoldsUpNoOther(t *testing.T) {
	t.Run("an unwelcome one", func(t *testing.T) {
		r := newRig(t, standIn(t))
		r.sink.Decline = declinesGroups
		h := r.hang()
		h.path.Store("/leave")
		stop := r.listen()
		group := r.ana.Create(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID}})
		h.await()
		r.hear(r.ana, r.directChat(), "elsewhere")
		stop()
		h.end()
		r.listen()
		r.skipped("no groups")
		r.ana.AwaitMembership(group, r.account, event.MembershipLeave)
	})
	t.Run("a stranger's", func(t *testing.T) {
		r := newRig(t, standIn(t))
		r.options.MaxStrangers = 1
		r.sink.Decline = func(invitation channels.Message) string {
			if invitation.Addressed {
				return "not paired"
			}
			return ""
		}
		h := r.hang()
		h.path.Store("/leave")
		r.listen()
		oldest := r.directChat()
		r.hear(r.ana, oldest, "first")
		next := r.directChat()
		h.await()
		r.hear(r.ana, next, "second")
		h.end()
		r.ana.AwaitMembership(oldest, r.account, event.MembershipLeave)
	})
}

func TestInvitationsThatComeTogetherKeepToTheLimit(t *testing.T) {
	r := newRig(t, standIn(t))
	for i := range 13 {
		r.ana.Write(r.ana.Create(matrixtest.DirectWith(r.account)), fmt.Sprint("chat ", i))
	}
	r.listen()
	in := r.sink.Await(r, "all outcomes", func(in channeltest.Intake) bool { return len(in.Messages)+len(in.Events) >= 13 })
	if len(in.Messages) != 10 {
		t.Errorf("the bot is in %d chats, and has skipped %+v", len(in.Messages), in.Events)
	}
}

// countingSink counts commits.
type countingSink struct {
	*channeltest.Sink
	commits atomic.Int32
}

func (s *countingSink) Accept(messages []channels.Message, cursors channels.Cursors) error {
	s.commits.Add(1)
	return s.Sink.Accept(messages, cursors)
}

func TestAMessageAndItsTokenTakeOneCommit(t *testing.T) {
	r := newRig(t, standIn(t))
	room := r.ana.Create(matrixtest.DirectWith(r.account))
	r.account.Join(room)
	r.listen()()
	sink := &countingSink{Sink: &r.sink}
	var listening sync.WaitGroup
	listening.Go(func() { _ = r.bot().Listen(t.Context(), sink) })
	t.Cleanup(listening.Wait)
	for i := range 5 {
		r.hear(r.ana, room, fmt.Sprint("message ", i))
	}
	if commits := sink.commits.Load(); commits != 5 {
		t.Errorf("five messages took %d commits", commits)
	}
}
