package matrix_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/matrixtest"
)

func roomScenarios() []scenario {
	return []scenario{
		{"a message that comes with an invitation is heard", hearsFirstMessage},
		{"also if the first start ends just after the join", hearsFirstMessageAfterCrash},
		{"an unwelcome invitation is declined", declinesInvitation},
		{"a group that is passed off as a direct chat is left", leavesFalseDirectChat},
		{"a new room is read from the invitation on", readsFromInvitation},
		{"a first start answers nothing old", ignoresThePast},
		{"a third member ends a direct chat at once", endsPrivacy},
		{"a direct chat that anyone can read is a group", endsPrivacyWhenOpened},
		{"a person who has closed the chat is not invited again", respectsLeaving},
		{"a long backlog comes whole and in order", catchesUp},
		{"a resend under a new token is not doubled", resendsWithoutTransaction},
		{"only the bot's present buttons can be pressed", pressesPresentButtons},
		{"a forward of the bot's post is the person's", hearsForward},
		{"history shows a post as last edited", readsEdits},
		{"an empty file can be sent", sendsEmptyFile},
	}
}

func TestRooms(t *testing.T) { runScenarios(t, standIn, roomScenarios()) }

func hearsFirstMessage(r *rig) {
	room := r.ana.Create(matrixtest.DirectWith(r.account))
	r.ana.Write(room, "are you there?")
	r.listen()
	if m := r.sink.AwaitMessage(r, "are you there?"); m.Address.User != channels.UserID(r.ana.UserID) || m.Sender.Name != "Ana" {
		r.Errorf("want Ana's direct chat: %+v", m)
	}
}

// crashingSink stores nothing once the bot has joined a room.
type crashingSink struct {
	*channeltest.Sink
	rig  *rig
	room id.RoomID
}

func (s *crashingSink) Accept(messages []channels.Message, cursors channels.Cursors) error {
	state, err := s.rig.ana.StateAsArray(s.rig.Context(), s.room)
	if err != nil {
		return err
	}
	isJoin := func(evt *event.Event) bool {
		return evt.GetStateKey() == string(s.rig.account.UserID) && evt.Content.Raw["membership"] == string(event.MembershipJoin)
	}
	if slices.ContainsFunc(state, isJoin) {
		return channeltest.ErrStoreDown
	}
	return s.Sink.Accept(messages, cursors)
}

func hearsFirstMessageAfterCrash(r *rig) {
	room := r.ana.Create(matrixtest.DirectWith(r.account))
	r.ana.Write(room, "are you there?")
	if err := r.bot().Listen(r.Context(), &crashingSink{&r.sink, r, room}); !errors.Is(err, channeltest.ErrStoreDown) {
		r.Fatalf("Listen = %v", err)
	}
	r.ana.AwaitMembership(room, r.account, event.MembershipJoin)
	r.listen()
	r.heardExactly("are you there?")
}

func declinesGroups(invitation channels.Message) string {
	if invitation.Address.Direct() {
		return ""
	}
	return "no groups"
}

func declinesInvitation(r *rig) {
	r.sink.Decline = declinesGroups
	r.listen()
	room := r.ana.Create(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID}})
	r.ana.AwaitMembership(room, r.account, event.MembershipLeave)
	if m := r.skipped("no groups"); m.Sender.ID != channels.UserID(r.ana.UserID) || m.Address.Chat != channels.ChatID(room) {
		r.Errorf("the receipt is for %+v", m)
	}
}

func leavesFalseDirectChat(r *rig) {
	r.sink.Decline = declinesGroups
	request := matrixtest.DirectWith(r.account)
	request.Invite = append(request.Invite, r.homeserver.Register(r, "ben", "Ben").UserID)
	room := r.ana.Create(request)
	r.ana.Write(room, "for the group")
	r.listen()
	r.ana.AwaitMembership(room, r.account, event.MembershipLeave)
	r.ana.Write(r.directChat(), "in private")
	r.heardExactly("in private")
}

func readsFromInvitation(r *rig) {
	r.listen()()
	room := r.ana.Create(mautrix.ReqCreateRoom{Name: "Family"})
	r.ana.Write(room, "before")
	r.ana.Invite(room, r.account)
	r.ana.Write(room, "invited")
	r.listen()
	r.ana.AwaitMembership(room, r.account, event.MembershipJoin)
	if m := r.hear(r.ana, room, "joined"); m.Address.Direct() || m.ChatTitle != "Family" {
		r.Errorf("a room for two that is not a direct chat is a group: %+v", m)
	}
	r.heardExactly("invited", "joined")
}

func ignoresThePast(r *rig) {
	room := r.ana.Create(matrixtest.DirectWith(r.account))
	r.account.Join(room)
	seen(r.account, room, r.ana.Write(room, "long ago"))
	r.listen()
	r.ana.Write(room, "now")
	r.heardExactly("now")
}

func endsPrivacy(r *rig) {
	stop := r.listen()
	room := r.directChat()
	private := r.hear(r.ana, room, "in private").Address
	preview := r.send(r.outgoing(private, "a preview"))
	stop() // so no sync can have told the bot

	ben := r.homeserver.Register(r, "ben", "Ben")
	r.ana.Invite(room, ben)
	out := r.outgoing(private, "a secret")
	if err := r.bot().Edit(r.Context(), channels.MessageID(preview), out); !channels.FailedAs(err, channels.Refused) {
		r.Errorf("an edit in the open gave %v", err)
	}
	r.check(r.bot().Delete(r.Context(), private, channels.MessageID(preview)))
	sent := r.send(out)
	var fresh id.RoomID
	r.ana.Await("a new direct chat", func(sync *mautrix.RespSync) bool {
		for fresh = range sync.Rooms.Invite {
		}
		return fresh != ""
	})
	r.ana.Join(fresh)
	seen(r.ana, fresh, sent)

	r.listen()
	if m := r.skipped("has become a group"); m.Notice == "" || m.Address.Direct() || m.Sender.ID != private.User {
		r.Errorf("Ana is not told: %+v", m)
	}
	_, err := ben.LeaveRoom(r.Context(), room)
	r.check(err)
	if m := r.hear(r.ana, room, "alone again"); m.Address.Direct() {
		r.Errorf("the chat is private again: %+v", m)
	}
	if m := r.hear(r.ana, fresh, "in the new chat"); m.Address.User != private.User {
		r.Errorf("the new chat is not private: %+v", m)
	}
}

func endsPrivacyWhenOpened(r *rig) {
	r.listen()
	room := r.directChat()
	r.hear(r.ana, room, "in private")
	_, err := r.ana.SendStateEvent(r.Context(), room, event.StateHistoryVisibility, "", map[string]string{"history_visibility": "world_readable"})
	r.check(err)
	if m := r.hear(r.ana, room, "in public"); m.Address.Direct() {
		r.Errorf("the chat is still private: %+v", m)
	}
}

func respectsLeaving(r *rig) {
	r.listen()
	room := r.directChat()
	at := r.hear(r.ana, room, "goodbye").Address
	_, err := r.ana.LeaveRoom(r.Context(), room)
	r.check(err)
	_, err = r.bot().Send(r.Context(), r.outgoing(channels.AddressOf(at.Account, at.Peer()), "a reminder"))
	r.isRefused(err, "has closed the direct chat")
}

func catchesUp(r *rig) {
	stop := r.listen()
	room := r.directChat()
	texts := []string{"before"}
	r.hear(r.ana, room, texts[0])
	stop()
	for i := range 160 { // more than a sync and a page hold
		texts = append(texts, fmt.Sprintf("missed %03d", i))
		r.ana.Write(room, texts[i+1])
		if i == 150 { // which is written like a join
			r.check(r.account.SetDisplayName(r.Context(), "Pip"))
		}
	}
	r.sink.FailNext()
	r.listen()
	r.heardExactly(texts...)
}

func resendsWithoutTransaction(r *rig) {
	r.listen()
	room := r.directChat()
	out := r.outgoing(r.hear(r.ana, room, "hello").Address, "once")
	first := r.send(out)
	seen(r.ana, room, first)
	r.options.Token = r.account.SignInAgain().AccessToken
	out.MaybeSent = true
	if again := r.send(out); again != first {
		r.Errorf("sent as %s, and again as %s", first, again)
	}
}

func pressesPresentButtons(r *rig) {
	r.listen()
	room := r.directChat()
	at := r.hear(r.ana, room, "hello").Address
	post := r.send(r.outgoing(at, "working", channels.Button{Label: "Stop", Command: "/stop message:1"}))
	r.check(r.bot().Edit(r.Context(), channels.MessageID(post), r.outgoing(at, "may I?", channels.Button{Label: "Approve", Command: "/approve 1"})))
	r.ana.AwaitEvent(room, "the bot's own reaction", func(evt *event.Event) bool { return evt.Type == event.EventReaction })
	own := r.ana.Send(room, event.EventMessage, map[string]any{
		"msgtype": "m.notice", "body": "press me",
		"roost.post": map[string]any{"by": r.account.UserID, "buttons": []map[string]string{{"key": "1️⃣", "command": "/forget"}}},
	})
	for _, reaction := range []event.RelatesTo{{EventID: own, Key: "1️⃣"}, {EventID: post, Key: "🛑"}, {EventID: post, Key: "1\u20e3"}} {
		_, err := r.ana.SendReaction(r.Context(), room, reaction.EventID, reaction.Key)
		r.check(err)
	}
	r.heardExactly("hello", "/approve 1")
}

func hearsForward(r *rig) {
	r.listen()
	room := r.directChat()
	post := seen(r.ana, room, r.send(r.outgoing(r.hear(r.ana, room, "hello").Address, "/forget")))
	r.ana.Send(room, event.EventMessage, post.Content.Raw)
	if m := r.sink.AwaitMessage(r, "/forget"); m.ForwardedFrom != "Roost" {
		r.Errorf("got %+v", m)
	}
}

func readsEdits(r *rig) {
	r.listen()
	room := r.directChat()
	asked := r.hear(r.ana, room, "at five")
	post := r.send(r.outgoing(asked.Address, "half", channels.Button{Label: "Stop", Command: "/stop message:1"}))
	r.check(r.bot().Edit(r.Context(), channels.MessageID(post), r.outgoing(asked.Address, "whole")))
	for _, original := range []id.EventID{id.EventID(asked.ID), post} { // the second is not hers to edit
		edit := &event.MessageEventContent{MsgType: event.MsgText, Body: "at six"}
		edit.SetEdit(original)
		r.ana.Send(room, event.EventMessage, edit)
	}
	r.skipped("someone else's")
	posts, err := r.bot().History(r.Context(), asked.Address, channels.HistorySpan{Limit: 5})
	if err != nil || len(posts) != 2 || posts[0].Text != "at six" || posts[1].Text != "whole" {
		r.Errorf("History = %+v, %v", posts, err)
	}
	reply := &event.MessageEventContent{MsgType: event.MsgText, Body: "is it?"}
	reply.GetRelatesTo().SetReplyTo(post)
	r.ana.Send(room, event.EventMessage, reply)
	if m := r.sink.AwaitMessage(r, "is it?"); m.Quote.Text != "whole" {
		r.Errorf("the quote is %+v", m.Quote)
	}
}

func sendsEmptyFile(r *rig) {
	r.listen()
	at := r.hear(r.ana, r.directChat(), "hello").Address
	_, err := r.bot().Upload(r.Context(), r.outgoing(at, "unused"), channels.Upload{Name: "empty", Content: io.NewSectionReader(strings.NewReader(""), 0, 0)})
	r.check(err)
}

func TestAWrongAddressOrTokenNeedsTheOperator(t *testing.T) {
	r := newRig(t, standIn(t))
	for want, change := range map[string]func(){
		"does not take this accessToken": func() { r.options.Token = "wrong" },
		"no Matrix homeserver":           func() { r.options.Homeserver += "/element" },
		"must be a URL":                  func() { r.options.Homeserver = "matrix.example.invalid" },
	} {
		sound := r.options
		change()
		if err := r.bot().Listen(t.Context(), &channeltest.Sink{}); !channels.FailedAs(err, channels.Misconfigured) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		r.options = sound
	}
}
