package matrix_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/matrixtest"
)

func TestPrivacy(t *testing.T) {
	runScenarios(t, standIn, []scenario{
		{"an invitation by email ends a direct chat", endsPrivacyByEmail},
		{"a direct chat that was opened stays a group", staysAGroup},
		{"a stranger cannot make a group of a direct chat", leavesStrangersGroup},
		{"one person cannot have the bot join without end", boundsDirectChats},
		{"a group is not shown its private past", hidesPrivatePast},
		{"what was written in private is read as such after the chat has become a group", readsPrivatePastAsPrivate},
		{"someone who comes while a room is caught up is not in a private chat", noticesMemberInBacklog},
		{"a file does not reach someone invited during its upload", divertsUpload},
		{"nothing is sent in the clear while the sync lags", sealsWhileSyncLags},
	})
}

// intercept puts a proxy before the bot's homeserver. handle sees each request first, and reports whether it has answered.
func (r *rig) intercept(handle func(http.ResponseWriter, *http.Request) (answered bool)) {
	target, err := url.Parse(r.homeserver.URL)
	r.check(err)
	homeserver := &httputil.ReverseProxy{
		Rewrite:      func(request *httputil.ProxyRequest) { request.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !handle(w, request) {
			homeserver.ServeHTTP(w, request)
		}
	}))
	r.Cleanup(proxy.Close)
	r.options.Homeserver = proxy.URL
}

func (r *rig) setState(room id.RoomID, kind event.Type, key string, content map[string]string) {
	r.Helper()
	_, err := r.ana.SendStateEvent(r.Context(), room, kind, key, content)
	r.check(err)
}

func endsPrivacyByEmail(r *rig) {
	r.listen()
	room := r.directChat()
	r.hear(r.ana, room, "in private")
	r.setState(room, event.NewEventType("m.room.third_party_invite"), "token", map[string]string{"display_name": "b...@e..."})
	if m := r.hear(r.ana, room, "Ben will read this"); m.Address.Direct() {
		r.Errorf("the chat is still private: %+v", m)
	}
}

func staysAGroup(r *rig) {
	r.listen()
	room := r.directChat()
	r.hear(r.ana, room, "in private")
	r.setState(room, event.StateJoinRules, "", map[string]string{"join_rule": "public"})
	r.skipped("has become a group")
	r.setState(room, event.StateJoinRules, "", map[string]string{"join_rule": "invite"})
	if m := r.hear(r.ana, room, "closed again"); m.Address.Direct() {
		r.Errorf("the chat is private again: %+v", m)
	}
}

func leavesStrangersGroup(r *rig) {
	var failed atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		fails := strings.HasSuffix(request.URL.Path, "/leave") && !failed.Swap(true)
		if fails {
			w.WriteHeader(http.StatusBadGateway)
		}
		return fails
	})
	r.sink.Decline = declinesGroups
	stop := r.listen()
	room := r.directChat()
	r.hear(r.ana, room, "hello")
	stop()
	r.ana.Invite(room, r.homeserver.Register(r, "ben", "Ben"))
	r.ana.Write(room, "for the group")
	r.listen()
	r.ana.AwaitMembership(room, r.account, event.MembershipLeave)
	r.ana.Write(r.directChat(), "in private")
	r.heardExactly("hello", "in private")
	if _, err := r.account.StateAsArray(r.Context(), room); err == nil {
		r.Error("the bot is still in the room")
	}
}

func boundsDirectChats(r *rig) {
	r.listen()
	oldest := r.directChat()
	for range 9 {
		r.directChat()
	}
	r.ana.Write(r.ana.Create(matrixtest.DirectWith(r.account)), "one too many")
	in := r.sink.Await(r, "an outcome", func(in channeltest.Intake) bool { return len(in.Messages)+len(in.Events) > 0 })
	if len(in.Messages) > 0 || !strings.Contains(in.Events[0].Reason, "10 open direct chats") {
		r.Fatalf("got %+v", in)
	}

	_, err := r.ana.LeaveRoom(r.Context(), oldest)
	r.check(err)
	r.hear(r.ana, r.directChat(), "in place of a closed one")
	if _, err := r.account.StateAsArray(r.Context(), oldest); err == nil {
		r.Error("the bot is still in the closed chat")
	}
}

// nextMillisecond returns once the homeserver's clock tells the next event from the last.
func nextMillisecond() {
	for start := time.Now().UnixMilli(); time.Now().UnixMilli() == start; {
		continue
	}
}

func hidesPrivatePast(r *rig) {
	stop := r.listen()
	room := r.directChat()
	private := r.hear(r.ana, room, "a secret")
	stop()
	ben := r.homeserver.Register(r, "ben", "Ben")
	r.ana.Invite(room, ben)
	ben.Join(room)
	group := channels.Address{Account: private.Address.Account, Chat: private.Address.Chat}
	thread := group
	thread.Thread = channels.ThreadID(private.ID)
	read := func(at channels.Address) string {
		posts, err := r.bot().History(r.Context(), at, channels.HistorySpan{Limit: 5})
		r.check(err)
		return fmt.Sprint(posts)
	}
	if posts := read(group); strings.Contains(posts, "a secret") {
		r.Errorf("before the next sync, the group reads %s", posts)
	}

	r.listen()
	nextMillisecond()
	reply := &event.MessageEventContent{MsgType: event.MsgText, Body: "what does this say?"}
	reply.GetRelatesTo().SetReplyTo(id.EventID(private.ID))
	ben.Send(room, event.EventMessage, reply)
	if m := r.sink.AwaitMessage(r, reply.Body); strings.Contains(m.Quote.Text, "a secret") {
		r.Errorf("the quote is %+v", m.Quote)
	}
	if posts := read(group) + read(thread); strings.Contains(posts, "a secret") || !strings.Contains(posts, reply.Body) {
		r.Errorf("the group reads %s", posts)
	}
}

func readsPrivatePastAsPrivate(r *rig) {
	stop := r.listen()
	room := r.directChat()
	private := r.hear(r.ana, room, "hello").Address
	stop()
	before, err := r.sink.Cursors()
	r.check(err)
	r.ana.Write(room, "a secret")
	nextMillisecond()
	ben := r.homeserver.Register(r, "ben", "Ben")
	r.ana.Invite(room, ben)
	r.ana.Write(room, "for the group")

	stop = r.listen()
	if m := r.sink.AwaitMessage(r, "a secret"); m.Address != private {
		r.Errorf("the secret is from %+v", m.Address)
	}
	if m := r.sink.AwaitMessage(r, "for the group"); m.Address.Direct() {
		r.Errorf("the chat is still private: %+v", m)
	}
	stop()
	r.check(r.sink.Accept(nil, before)) // as if a crash had kept the token from being stored
	r.listen()
	r.ana.Write(room, "afterwards")
	r.heardExactly("hello", "a secret", "for the group", "afterwards")
}

func noticesMemberInBacklog(r *rig) {
	h := r.hang()
	stop := r.listen()
	room, other := r.directChat(), r.directChat()
	r.hear(r.ana, room, "hello")
	stop()
	for i := range 25 { // more than a sync holds
		r.ana.Write(room, fmt.Sprint("held ", i))
	}
	h.in(room, "/messages")
	stop = r.listen()
	h.await()
	r.hear(r.ana, other, "elsewhere") // which stores that the room is behind
	stop()
	r.listen()
	h.await() // the room's state has been read, and its events have not
	ben := r.homeserver.Register(r, "ben", "Ben")
	r.ana.Invite(room, ben)
	ben.Join(room)
	ben.Write(room, "from Ben")
	h.end()
	if m := r.sink.AwaitMessage(r, "from Ben"); m.Address.Direct() {
		r.Errorf("Ben is heard in Ana's private chat: %+v", m.Address)
	}
}

func divertsUpload(r *rig) {
	r.listen()
	room := r.directChat()
	at := r.hear(r.ana, room, "hello").Address
	ben := r.homeserver.Register(r, "ben", "Ben")
	var once sync.Once
	r.intercept(func(_ http.ResponseWriter, request *http.Request) bool {
		if strings.HasSuffix(request.URL.Path, "/media/v3/upload") {
			once.Do(func() { r.ana.Invite(room, ben) })
		}
		return false
	})
	file := channels.Upload{Name: "payslip.txt", Content: io.NewSectionReader(strings.NewReader("secret"), 0, 6)}
	uploaded, err := r.bot().Upload(r.Context(), r.outgoing(at, "unused"), file)
	r.check(err)
	if _, err := r.ana.GetEvent(r.Context(), room, id.EventID(uploaded.Message)); err == nil {
		r.Error("the file is in the room to which Ben is invited")
	}
}

// stalledSink is a store that is slow to take a message.
type stalledSink struct {
	*channeltest.Sink
	resume <-chan struct{}
}

func (s stalledSink) Accept(messages []channels.Message, cursors channels.Cursors) error {
	err := s.Sink.Accept(messages, cursors)
	if len(messages) > 0 {
		<-s.resume
	}
	return err
}

func sealsWhileSyncLags(r *rig) {
	bot := r.bot()
	var listening sync.WaitGroup
	listening.Go(func() { _ = bot.Listen(r.Context(), stalledSink{&r.sink, r.Context().Done()}) })
	r.Cleanup(listening.Wait)
	room := r.ana.Create(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID}})
	at := r.hear(r.ana, room, "hello").Address
	encryption := matrixtest.Encrypted(mautrix.ReqCreateRoom{}).InitialState[0]
	_, err := r.ana.SendStateEvent(r.Context(), room, encryption.Type, "", &encryption.Content)
	r.check(err)

	sent, err := bot.Send(r.Context(), r.outgoing(at, "a secret"))
	if err != nil { // as in a build without encryption
		r.isRefused(err, "the room is encrypted")
	} else if evt := seen(r.ana, room, id.EventID(sent)); evt.Type != event.EventEncrypted {
		r.Errorf("the homeserver reads %v", evt.Content.Raw)
	}
}
