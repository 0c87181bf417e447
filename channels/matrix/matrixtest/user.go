package matrixtest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// Password is that of every account.
const Password = "correct-horse-battery"

// User is one session of an account. Its own methods fail the test at an error.
type User struct {
	*mautrix.Client
	tb testing.TB
}

// Register makes an account whose id starts with a stem, and is unique on the homeserver.
func (h *Homeserver) Register(tb testing.TB, stem, displayName string) *User {
	tb.Helper()
	client, err := mautrix.NewClient(h.URL, "", "")
	must(tb, err)
	request := object{"username": fmt.Sprintf("%s-%d", stem, h.users.Add(1)), "password": Password, "auth": object{"type": "m.login.dummy"}}
	var session mautrix.RespLogin
	_, err = client.MakeRequest(context.Background(), http.MethodPost, client.BuildClientURL("v3", "register"), request, &session)
	must(tb, err)
	client.UserID, client.DeviceID, client.AccessToken = session.UserID, session.DeviceID, session.AccessToken
	must(tb, client.SetDisplayName(context.Background(), displayName))
	return &User{client, tb}
}

// SignInAgain returns another session of the same account.
func (u *User) SignInAgain() *User {
	client, err := mautrix.NewClient(u.HomeserverURL.String(), "", "")
	must(u.tb, err)
	_, err = client.Login(context.Background(), &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Password: Password, StoreCredentials: true,
		Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: u.UserID.String()},
	})
	must(u.tb, err)
	return &User{client, u.tb}
}

// Create makes a room.
func (u *User) Create(request mautrix.ReqCreateRoom) id.RoomID {
	u.tb.Helper()
	created, err := u.CreateRoom(context.Background(), &request)
	must(u.tb, err)
	return created.RoomID
}

// DirectWith describes a direct chat as apps make it.
func DirectWith(other *User) mautrix.ReqCreateRoom {
	return mautrix.ReqCreateRoom{Preset: "trusted_private_chat", IsDirect: true, Invite: []id.UserID{other.UserID}}
}

// Encrypted describes a room that is encrypted from its start.
func Encrypted(request mautrix.ReqCreateRoom) mautrix.ReqCreateRoom {
	content := event.Content{Parsed: event.EncryptionEventContent{Algorithm: id.AlgorithmMegolmV1}}
	request.InitialState = append(request.InitialState, &event.Event{Type: event.StateEncryption, StateKey: new(""), Content: content})
	return request
}

func (u *User) Join(room id.RoomID) {
	u.tb.Helper()
	_, err := u.JoinRoomByID(context.Background(), room)
	must(u.tb, err)
}

func (u *User) Invite(room id.RoomID, other *User) {
	u.tb.Helper()
	_, err := u.InviteUser(context.Background(), room, &mautrix.ReqInviteUser{UserID: other.UserID})
	must(u.tb, err)
}

// Send puts an event in a room.
func (u *User) Send(room id.RoomID, kind event.Type, content any) id.EventID {
	u.tb.Helper()
	sent, err := u.SendMessageEvent(context.Background(), room, kind, content)
	must(u.tb, err)
	u.awaitReadable(room, sent.EventID)
	return sent.EventID
}

// awaitReadable waits until the homeserver can give out an event, which Dendrite can only some time after it has taken it.
// With an error it gives up, and the test goes on to fail by itself.
func (u *User) awaitReadable(room id.RoomID, sent id.EventID) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for pause := time.Duration(0); ; pause = min(2*pause+5*time.Millisecond, time.Second) {
		time.Sleep(pause)
		if _, err := u.GetEvent(ctx, room, sent); !errors.Is(err, mautrix.MNotFound) {
			return
		}
	}
}

// Event waits for an event without a sync, which would use up the keys that have come for the session.
func (u *User) Event(room id.RoomID, sent id.EventID) *event.Event {
	u.tb.Helper()
	u.awaitReadable(room, sent)
	evt, err := u.GetEvent(context.Background(), room, sent)
	must(u.tb, err)
	evt.RoomID = room
	return evt
}

// Write sends a text without encryption.
func (u *User) Write(room id.RoomID, text string) id.EventID {
	u.tb.Helper()
	return u.Send(room, event.EventMessage, &event.MessageEventContent{MsgType: event.MsgText, Body: text})
}

// Await syncs from the start until it has found something. It gives each sync to look.
func (u *User) Await(what string, look func(*mautrix.RespSync) (found bool)) {
	u.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for since := ""; ; {
		sync, err := u.SyncRequest(ctx, 5000, since, `{"room":{"timeline":{"limit":200}}}`, false, "")
		if err != nil {
			u.tb.Fatalf("waiting for %s: %v", what, err)
		}
		if look(sync) {
			return
		}
		since = sync.NextBatch
	}
}

// AwaitEvent waits for an event of a room, and returns it.
func (u *User) AwaitEvent(room id.RoomID, what string, matches func(*event.Event) bool) (found *event.Event) {
	u.tb.Helper()
	u.Await(what, func(sync *mautrix.RespSync) bool {
		if joined := sync.Rooms.Join[room]; joined != nil {
			events := slices.Concat(joined.State.Events, joined.Timeline.Events)
			if i := slices.IndexFunc(events, matches); i >= 0 {
				found = events[i]
				found.RoomID = room
			}
		}
		return found != nil
	})
	return found
}

// AwaitMembership waits until someone has joined a room, or left it.
func (u *User) AwaitMembership(room id.RoomID, of *User, membership event.Membership) {
	u.tb.Helper()
	u.AwaitEvent(room, fmt.Sprint(of.UserID, " to ", membership), func(evt *event.Event) bool {
		return evt.GetStateKey() == of.UserID.String() && evt.Content.Raw["membership"] == string(membership)
	})
}
