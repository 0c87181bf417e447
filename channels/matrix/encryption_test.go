//go:build goolm

package matrix_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/e2ee"
	"roost/channels/matrix/matrixtest"
)

// The people here encrypt with Roost's own code, so that a test can hold a key back. The tests of bot/e2e have matrix-js-sdk.

func encryptionScenarios() []scenario {
	return []scenario{
		{"text, buttons, files and history are encrypted", encryptsEverything},
		{"a message waits for its key, also through a restart", waitsForKey},
		{"a key that comes while its room is read changes no order", keepsOrderUnderLateKey},
		{"a room whose keys cannot be claimed holds up no other", passesHangingClaim},
		{"a broken channel is repaired, and holds up no room meanwhile", passesHangingRepair},
		{"the sender is told of a key that never comes", missesKey},
		{"the sender is told at once of a withheld key", hearsOfWithheldKey},
		{"a key survives a failure of the store", keepsKeyThroughFailure},
		{"a copy of a ciphertext is no new message", refusesReplay},
		{"a member who has left gets no more keys", rotatesOnLeaving},
		{"a new session of the person gets a key", sharesWithNewDevice},
		{"a session that could not be reached gets a key once it can", sharesWithMissedDevice},
		{"two processes never take the same step", sendsFromTwoProcesses},
		{"a new token keeps the identity and the old keys", changesToken},
		{"lost keys are never replaced under the same session", refusesForeignKeys},
		{"erasure takes a person's keys", erasesKeys},
	}
}

func TestEncryption(t *testing.T) { runScenarios(t, standIn, encryptionScenarios()) }

// app is a person's session, with encryption.
type app struct {
	*matrixtest.User
	rig    *rig
	device *e2ee.Device
	since  string
	// While holding is set, the keys that the app sends go to held.
	holding bool
	held    []*http.Request
}

func (r *rig) appOf(user *matrixtest.User) *app {
	a := &app{User: user, rig: r}
	user.Client.Client.Transport = a
	a.device = e2ee.NewDevice(e2ee.Session{Client: user.Client, Vault: &channeltest.Vault{}})
	r.check(a.device.Publish(r.Context()))
	return a
}

func (a *app) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.HasSuffix(request.URL.Path, "/keys/upload") {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		if bytes.Contains(body, []byte(`"fallback_keys"`)) { // an app has none, so that a test can make it unreachable
			return nil, errors.New("this app uploads no fallback key")
		}
		request = request.Clone(request.Context())
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if !a.holding || !strings.Contains(request.URL.Path, "/sendToDevice/m.room.encrypted") {
		return http.DefaultTransport.RoundTrip(request)
	}
	a.held = append(a.held, request.Clone(a.rig.Context()))
	answer := httptest.NewRecorder()
	answer.Body.WriteString("{}")
	return answer.Result(), nil
}

func (a *app) release() {
	for _, request := range a.held {
		response, err := http.DefaultTransport.RoundTrip(request)
		a.rig.check(err)
		response.Body.Close()
	}
}

func (a *app) seal(room id.RoomID, text string) *event.EncryptedEventContent {
	readers := []id.UserID{a.UserID, a.rig.account.UserID}
	content := &event.MessageEventContent{MsgType: event.MsgText, Body: text}
	sealed, err := a.device.Encrypt(a.rig.Context(), e2ee.Room{ID: room, Readers: readers}, event.EventMessage, content)
	a.rig.check(err)
	return sealed
}

func (a *app) write(room id.RoomID, text string) id.EventID {
	return a.Send(room, event.EventEncrypted, a.seal(room, text))
}

// open decrypts an event with the keys that have come within a wait.
func (a *app) open(evt *event.Event, wait time.Duration) (*event.Event, error) {
	news, err := a.SyncRequest(a.rig.Context(), int(wait.Milliseconds()), a.since, "", false, "")
	a.rig.check(err)
	a.since = news.NextBatch
	a.rig.check(a.device.Receive(a.rig.Context(), news))
	return a.device.Decrypt(a.rig.Context(), evt)
}

func (a *app) read(room id.RoomID, sent id.EventID) *event.MessageEventContent {
	a.rig.Helper()
	evt := a.Event(room, sent)
	opened, err := a.open(evt, 0)
	for tries := 0; errors.Is(err, e2ee.ErrNoKey) && tries < 10; tries++ {
		opened, err = a.open(evt, time.Second)
	}
	a.rig.check(err)
	return opened.Content.AsMessage()
}

// encryptedChat starts the bot, and an encrypted direct chat.
func (r *rig) encryptedChat() (ana *app, room id.RoomID, stop func()) {
	stop = r.listen()
	ana = r.appOf(r.ana)
	room = ana.Create(matrixtest.Encrypted(matrixtest.DirectWith(r.account)))
	ana.AwaitMembership(room, r.account, event.MembershipJoin)
	return ana, room, stop
}

func encryptsEverything(r *rig) {
	ana, room, _ := r.encryptedChat()
	ana.write(room, "a secret")
	at := r.sink.AwaitMessage(r, "a secret").Address
	// No answer takes more room than this, even as an edit.
	longest := r.outgoing(at, strings.Repeat("&", 9000), channels.Button{Label: "Yes", Command: "/approve 1"})
	post := r.send(longest)
	r.check(r.bot().Edit(r.Context(), channels.MessageID(post), longest))
	_, err := ana.SendReaction(r.Context(), room, post, "1️⃣")
	r.check(err)
	r.heardExactly("a secret", "/approve 1")

	content := bytes.Repeat([]byte("confidential "), 100_000)
	file := channels.Upload{Name: "confidential.txt", Content: io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}
	uploaded, err := r.bot().Upload(r.Context(), r.outgoing(at, "unused"), file)
	r.check(err)
	stored, err := ana.DownloadBytes(r.Context(), ana.read(room, id.EventID(uploaded.Message)).File.URL.ParseOrIgnore())
	r.check(err)
	visible := fmt.Sprint(seen(r.ana, room, post).Content.Raw, seen(r.ana, room, id.EventID(uploaded.Message)).Content.Raw, string(stored))
	if strings.Contains(visible, "confidential") || strings.Contains(visible, "/approve") {
		r.Error("the homeserver can read a file, its name or a button")
	}

	posts, err := r.bot().History(r.Context(), at, channels.HistorySpan{Limit: 5})
	if err != nil || len(posts) != 3 || posts[0].Text != "a secret" {
		r.Fatalf("History = %d posts, %v", len(posts), err)
	}
	var downloaded bytes.Buffer
	if err := r.bot().Download(r.Context(), posts[2].Attachments[0], &downloaded); err != nil || !bytes.Equal(downloaded.Bytes(), content) {
		r.Errorf("downloaded %d bytes: %v", downloaded.Len(), err)
	}
	other, err := ana.UploadBytes(r.Context(), content, "text/plain")
	r.check(err)
	swapped := posts[2].Attachments[0]
	swapped.Ref = strings.Replace(swapped.Ref, string(ana.read(room, id.EventID(uploaded.Message)).File.URL), other.ContentURI.String(), 1)
	r.isRefused(r.bot().Download(r.Context(), swapped, io.Discard), "not the file that was sent")
}

func waitsForKey(r *rig) {
	r.options.KeyWait = time.Hour
	ana, room, stop := r.encryptedChat()
	ana.holding = true
	ana.write(room, "first")
	ana.write(room, "second")
	r.hear(r.ana, room, "in the clear")
	stop()
	r.listen()
	ana.release()
	r.heardExactly("in the clear", "first", "second")
	if cursors, _ := r.sink.Cursors(); strings.Contains(fmt.Sprint(cursors), "ciphertext") {
		r.Errorf("an event still waits: %v", cursors)
	}
}

func keepsOrderUnderLateKey(r *rig) {
	r.options.KeyWait = time.Hour
	h := r.hang()
	ana, room, stop := r.encryptedChat()
	other := r.directChat()
	r.hear(r.ana, other, "one")
	hello := r.hear(r.ana, room, "hello")
	stop()
	ana.holding = true
	ana.write(room, "first")
	reply := &event.MessageEventContent{MsgType: event.MsgText, Body: "in the clear"}
	reply.GetRelatesTo().SetReplyTo(id.EventID(hello.ID))
	ana.Send(room, event.EventMessage, reply)
	seen(r.ana, room, ana.write(room, "second"))
	h.in(room, "/event/")
	r.listen()
	h.await()
	ana.release()
	r.hear(r.ana, other, "after the key")
	h.end()
	r.heardIn(room, "hello", "in the clear", "first", "second")
}

func passesHangingClaim(r *rig) {
	h := r.hang()
	bot := r.bot()
	var working sync.WaitGroup
	working.Go(func() { _ = bot.Listen(r.Context(), &r.sink) })
	r.Cleanup(working.Wait)
	ana, ben := r.appOf(r.ana), r.appOf(r.homeserver.Register(r, "ben", "Ben"))
	anas, bens := ana.Create(matrixtest.Encrypted(matrixtest.DirectWith(r.account))), ben.Create(matrixtest.Encrypted(matrixtest.DirectWith(r.account)))
	r.hear(r.ana, anas, "from Ana")
	out := r.outgoing(r.hear(ben.User, bens, "from Ben").Address, "for Ben")
	h.path.Store("/keys/claim")
	sent := make(chan error, 1)
	working.Go(func() {
		_, err := bot.Send(r.Context(), out)
		sent <- err
	})
	h.await()
	ana.write(anas, "meanwhile")
	r.sink.AwaitMessage(r, "meanwhile")
	select {
	case err := <-sent:
		r.Errorf("Ana was heard only once the send to Ben had ended: %v", err)
	default:
	}
}

// identityOf returns the key of a session, as the homeserver lists it.
func (r *rig) identityOf(user *matrixtest.User) id.Curve25519 {
	keys, err := user.QueryKeys(r.Context(), &mautrix.ReqQueryKeys{DeviceKeys: mautrix.DeviceKeysRequest{user.UserID: {}}})
	r.check(err)
	return keys.DeviceKeys[user.UserID][user.DeviceID].Keys.GetCurve25519(user.DeviceID)
}

func passesHangingRepair(r *rig) {
	h := r.hang()
	ana, room, _ := r.encryptedChat()
	h.path.Store("/keys/query")
	// It is what a session sends on a channel that the bot has lost.
	unreadable := &event.EncryptedEventContent{
		Algorithm: id.AlgorithmOlmV1, SenderKey: r.identityOf(r.ana),
		OlmCiphertext: event.OlmCiphertexts{r.identityOf(r.account): {Type: id.OlmMsgTypeMsg, Body: "AAAA"}},
	}
	_, err := ana.SendToDevice(r.Context(), event.ToDeviceEncrypted, &mautrix.ReqSendToDevice{
		Messages: map[id.UserID]map[id.DeviceID]*event.Content{r.account.UserID: {r.account.DeviceID: {Parsed: unreadable}}},
	})
	r.check(err)
	h.await()
	r.hear(r.ana, room, "meanwhile")
	h.end()
	ana.Await("a new channel", func(news *mautrix.RespSync) bool { return len(news.ToDevice.Events) > 0 })
}

func missesKey(r *rig) {
	r.options.KeyWait = 50 * time.Millisecond
	ana, room, _ := r.encryptedChat()
	ana.holding = true
	sent := ana.write(room, "unread")
	if m := r.skipped("its key has not arrived"); m.Target != channels.MessageID(sent) || !strings.Contains(m.Notice, "send again") {
		r.Errorf("got %+v", m)
	}
}

func hearsOfWithheldKey(r *rig) {
	r.options.KeyWait = time.Hour
	ana, room, _ := r.encryptedChat()
	ana.holding = true
	sealed := ana.seal(room, "unread")
	ana.Send(room, event.EventEncrypted, sealed)
	notice := &event.RoomKeyWithheldEventContent{RoomID: room, Algorithm: id.AlgorithmMegolmV1, SessionID: sealed.SessionID, Code: event.RoomKeyWithheldUnverified}
	_, err := ana.SendToDevice(r.Context(), event.ToDeviceRoomKeyWithheld, &mautrix.ReqSendToDevice{
		Messages: map[id.UserID]map[id.DeviceID]*event.Content{r.account.UserID: {r.account.DeviceID: {Parsed: notice}}},
	})
	r.check(err)
	if m := r.skipped("withheld its key"); !strings.Contains(m.Notice, "verified sessions") {
		r.Errorf("got %+v", m)
	}
}

func keepsKeyThroughFailure(r *rig) {
	ana, room, stop := r.encryptedChat()
	stop()
	ana.write(room, "precious")
	r.vault.FailNext()
	r.sink.FailNext()
	r.listen()
	r.heardExactly("precious")
}

func refusesReplay(r *rig) {
	ana, room, _ := r.encryptedChat()
	sealed := ana.seal(room, "/approve")
	ana.Send(room, event.EventEncrypted, sealed)
	ana.Send(room, event.EventEncrypted, sealed)
	r.skipped("it is damaged")
	r.heardExactly("/approve")
}

func rotatesOnLeaving(r *rig) {
	r.listen()
	ana, ben := r.appOf(r.ana), r.appOf(r.homeserver.Register(r, "ben", "Ben"))
	room := ana.Create(matrixtest.Encrypted(mautrix.ReqCreateRoom{Invite: []id.UserID{r.account.UserID, ben.UserID}}))
	ben.Join(room)
	at := r.hear(ben.User, room, "hello").Address
	ben.read(room, r.send(r.outgoing(at, "for all")))
	_, err := ben.LeaveRoom(r.Context(), room)
	r.check(err)
	sent := r.send(r.outgoing(at, "for Ana"))
	ana.read(room, sent)
	if _, err := ben.open(seen(r.ana, room, sent), 0); !errors.Is(err, e2ee.ErrNoKey) {
		r.Errorf("Ben gets %v", err)
	}
}

func sharesWithNewDevice(r *rig) {
	ana, room, _ := r.encryptedChat()
	at := r.hear(r.ana, room, "hello").Address
	ana.read(room, r.send(r.outgoing(at, "for one")))
	phone := r.appOf(r.ana.SignInAgain())
	phone.write(room, "from the phone")
	r.sink.AwaitMessage(r, "from the phone")
	sent := r.send(r.outgoing(at, "for both"))
	ana.read(room, sent)
	phone.read(room, sent)
}

func sharesWithMissedDevice(r *rig) {
	ana, room, _ := r.encryptedChat()
	at := r.hear(r.ana, room, "hello").Address
	claim := &mautrix.ReqClaimKeys{OneTimeKeys: mautrix.OneTimeKeysRequest{ana.UserID: {ana.DeviceID: id.KeyAlgorithmSignedCurve25519}}}
	for left := true; left; { // without one-time keys the bot cannot open a channel to her
		claimed, err := r.account.ClaimKeys(r.Context(), claim)
		r.check(err)
		left = len(claimed.OneTimeKeys[ana.UserID][ana.DeviceID]) > 0
	}
	r.send(r.outgoing(at, "unreadable"))
	ana.write(room, "what was that?")
	r.sink.AwaitMessage(r, "what was that?")
	ana.read(room, r.send(r.outgoing(at, "readable")))
}

func sendsFromTwoProcesses(r *rig) {
	ana, room, _ := r.encryptedChat()
	at := r.hear(r.ana, room, "hello").Address
	sent := make([]channels.MessageID, 6)
	var sending sync.WaitGroup
	for i := range sent {
		sending.Go(func() {
			out, err := r.outgoing(at, fmt.Sprint("post ", i)), channels.ErrStale
			for errors.Is(err, channels.ErrStale) {
				sent[i], err = r.bot().Send(r.Context(), out)
			}
			if err != nil {
				r.Error(err)
			}
		})
	}
	sending.Wait()
	for i, post := range sent { // a step that was taken twice would be refused as a replay
		if body := ana.read(room, id.EventID(post)).Body; body != fmt.Sprint("post ", i) {
			r.Errorf("post %d reads %q", i, body)
		}
	}
}

func (r *rig) standing() e2ee.Standing {
	standing, err := e2ee.Session{Client: r.account.Client, Vault: &r.vault}.Standing(r.Context())
	r.check(err)
	return standing
}

func changesToken(r *rig) {
	ana, room, stop := r.encryptedChat()
	ana.write(room, "before")
	at := r.sink.AwaitMessage(r, "before").Address
	stop()
	before := r.standing()
	r.account = r.account.SignInAgain()
	r.options.Token, r.options.Password = r.account.AccessToken, ""
	r.listen()
	if after := r.standing(); !before.CrossSigned || after != before {
		r.Errorf("the standing was %+v, and is %+v", before, after)
	}
	if posts, err := r.bot().History(r.Context(), at, channels.HistorySpan{Limit: 1}); err != nil || posts[0].Text != "before" {
		r.Errorf("History = %+v, %v", posts, err)
	}
}

func refusesForeignKeys(r *rig) {
	ana, room, stop := r.encryptedChat()
	stop()
	r.options.Vault = &channeltest.Vault{}
	r.listen()
	ana.write(room, "unread")
	m := r.skipped("keys that Roost does not hold")
	if excuse := seen(r.ana, room, r.send(r.outgoing(m.Address, m.Notice))); excuse.Type != event.EventMessage {
		r.Errorf("Ana cannot read %+v", excuse)
	}
	_, err := r.bot().Send(r.Context(), r.outgoing(m.Address, "a reminder"))
	r.isRefused(err, "the room is encrypted")
	if r.standing().Foreign {
		r.Error("the published keys were replaced")
	}
}

func erasesKeys(r *rig) {
	ana, room, _ := r.encryptedChat()
	ana.write(room, "a secret")
	at := r.sink.AwaitMessage(r, "a secret").Address
	ana.read(room, r.send(r.outgoing(at, "another")))
	r.vault.Erase(at.User)
	posts, err := r.bot().History(r.Context(), at, channels.HistorySpan{Limit: 5})
	if err != nil || len(posts) != 2 || posts[0].Text+posts[1].Text != "" {
		r.Errorf("History = %+v, %v", posts, err)
	}
	ana.read(room, r.send(r.outgoing(at, "afresh")))
}
