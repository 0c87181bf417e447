//go:build goolm

package e2ee_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/e2ee"
	"roost/channels/matrix/matrixtest"
)

// watchedVault counts commits, and can have another writer get in before the next.
type watchedVault struct {
	channeltest.Vault
	commits   int
	meanwhile func()
}

func (v *watchedVault) Apply(changes []channels.VaultChange) error {
	if other := v.meanwhile; other != nil {
		v.meanwhile = nil
		other()
	}
	v.commits++
	return v.Vault.Apply(changes)
}

// end is one side of a chat.
type end struct {
	*matrixtest.User
	t     *testing.T
	vault watchedVault
	room  e2ee.Room
	since string
	sent  int
}

func newEnd(t *testing.T, h *matrixtest.Homeserver, name string) *end {
	user := h.Register(t, name, name)
	user.Client.Client.Transport = http.DefaultTransport // a device wraps it
	return &end{User: user, t: t}
}

func newChat(t *testing.T) (ana, bot *end) {
	h := matrixtest.StandIn(t)
	ana, bot = newEnd(t, h, "ana"), newEnd(t, h, "bot")
	room := ana.Create(matrixtest.Encrypted(matrixtest.DirectWith(bot.User)))
	bot.Join(room)
	for _, e := range []*end{ana, bot} {
		e.room = e2ee.Room{ID: room, Readers: []id.UserID{ana.UserID, bot.UserID}}
		e.check(e.device().Publish(t.Context()))
	}
	return ana, bot
}

// device is a new one each time, as after a restart, so all that it knows is from the vault.
func (e *end) device() *e2ee.Device {
	return e2ee.NewDevice(e2ee.Session{Client: e.Client, Vault: &e.vault})
}

func (e *end) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *end) standing() e2ee.Standing {
	e.t.Helper()
	standing, err := e.device().Standing(e.t.Context())
	e.check(err)
	return standing
}

// seal returns a message as the homeserver would pass it on.
func (e *end) seal(text string) *event.Event {
	e.t.Helper()
	sealed, err := e.device().Encrypt(e.t.Context(), e.room, event.EventMessage, &event.MessageEventContent{MsgType: event.MsgText, Body: text})
	e.check(err)
	content, err := json.Marshal(sealed)
	e.check(err)
	e.sent++
	return &event.Event{
		ID: id.EventID(fmt.Sprint("$", e.UserID, e.sent)), Type: event.EventEncrypted, Sender: e.UserID, RoomID: e.room.ID,
		Content: event.Content{VeryRaw: content},
	}
}

// peek returns the next sync without acknowledging it.
func (e *end) peek() *mautrix.RespSync {
	e.t.Helper()
	news, err := e.SyncRequest(e.t.Context(), 0, e.since, "", false, "")
	e.check(err)
	return news
}

func (e *end) receive() {
	e.t.Helper()
	news := e.peek()
	e.check(e.device().Receive(e.t.Context(), news))
	e.since = news.NextBatch
}

func (e *end) reads(sealed *event.Event, want string) {
	e.t.Helper()
	opened, err := e.device().Decrypt(e.t.Context(), sealed)
	e.check(err)
	if got := opened.Content.AsMessage().Body; got != want {
		e.t.Errorf("read %q, want %q", got, want)
	}
}

func (e *end) cannotRead(sealed *event.Event, want error) {
	e.t.Helper()
	if _, err := e.device().Decrypt(e.t.Context(), sealed); !errors.Is(err, want) {
		e.t.Errorf("got %v, want %v", err, want)
	}
}

func asAnother(sealed *event.Event) *event.Event {
	replay := *sealed
	replay.ID = "$replay"
	return &replay
}

func TestADeviceThatIsReopenedGoesOnWhereItWas(t *testing.T) {
	ana, bot := newChat(t)
	before := bot.standing()
	first := ana.seal("first")
	bot.cannotRead(first, e2ee.ErrNoKey)
	bot.receive()
	for i := range 3 {
		bot.check(bot.device().Publish(t.Context()))
		bot.reads(ana.seal(fmt.Sprint("question ", i)), fmt.Sprint("question ", i))
		answer := bot.seal(fmt.Sprint("answer ", i))
		if keys := len(ana.peek().ToDevice.Events); (keys > 0) != (i == 0) {
			t.Errorf("answer %d came with %d keys", i, keys)
		}
		ana.receive()
		ana.reads(answer, fmt.Sprint("answer ", i)) // a step that was taken twice would be refused as a replay
	}
	bot.reads(first, "first")
	bot.cannotRead(asAnother(first), e2ee.ErrInvalid)
	if after := bot.standing(); after != before || !after.Published || after.Foreign {
		t.Errorf("the standing was %+v, and is %+v", before, after)
	}
}

func TestADeviceCanReceiveASyncTwice(t *testing.T) {
	for _, firstIsStored := range []bool{true, false} {
		ana, bot := newChat(t)
		sealed := ana.seal("hello")
		news, again := bot.peek(), bot.peek()
		if !firstIsStored {
			bot.vault.FailNext()
		}
		if err := bot.device().Receive(t.Context(), news); (err == nil) != firstIsStored {
			t.Fatalf("stored %v: the first time gave %v", firstIsStored, err)
		}
		bot.check(bot.device().Receive(t.Context(), again))
		bot.reads(sealed, "hello")
		// A key that looked spent would have the bot start a new channel to the sender.
		if sent := ana.peek().ToDevice.Events; len(sent) > 0 {
			t.Errorf("stored %v: the bot has sent %+v", firstIsStored, sent[0])
		}
	}
}

func TestADeviceDecryptsAgainIfAnotherNodeWasFirst(t *testing.T) {
	ana, bot := newChat(t)
	first, second, third := ana.seal("first"), ana.seal("second"), ana.seal("third")
	bot.receive()

	commits := bot.vault.commits
	bot.vault.meanwhile = func() { bot.reads(second, "second") }
	bot.reads(first, "first")
	if made := bot.vault.commits - commits; made != 3 {
		t.Errorf("%d commits, want the other node's, a stale one and a good one", made)
	}
	bot.cannotRead(asAnother(first), e2ee.ErrInvalid)
	bot.cannotRead(asAnother(second), e2ee.ErrInvalid)

	// The second run must not keep the first run's verdict.
	bot.vault.meanwhile = func() { bot.reads(third, "third") }
	bot.cannotRead(asAnother(third), e2ee.ErrInvalid)
}

func TestADeviceReceivesAgainIfAnotherCallWasFirst(t *testing.T) {
	ana, bot := newChat(t)
	sealed := ana.seal("hello")
	bot.vault.meanwhile = func() { bot.seal("a reminder") } // which opens a channel to the same device
	bot.receive()
	bot.reads(sealed, "hello")
}

// silence is a homeserver that answers nothing.
type silence struct{}

func (silence) RoundTrip(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestADeviceReceivesHoweverManySendsHang(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, err := mautrix.NewClient("http://127.0.0.1", "@bot:localhost", "token")
		if err != nil {
			t.Fatal(err)
		}
		client.DeviceID, client.Client = "DEVICE", &http.Client{Transport: silence{}}
		device := e2ee.NewDevice(e2ee.Session{Client: client, Vault: &channeltest.Vault{}})
		for range 20 {
			go func() { _, _ = device.Encrypt(t.Context(), e2ee.Room{}, event.EventMessage, nil) }()
		}
		synctest.Wait()
		began := time.Now()
		if err := device.Receive(t.Context(), &mautrix.RespSync{}); err != nil || time.Since(began) > time.Second {
			t.Errorf("the sync waited %v: %v", time.Since(began), err)
		}
	})
}

func TestADevicePublishesNoKeyThatItCouldNotStore(t *testing.T) {
	bot := newEnd(t, matrixtest.StandIn(t), "bot")
	bot.vault.FailNext()
	if err := bot.device().Publish(t.Context()); !errors.Is(err, channeltest.ErrStoreDown) || bot.standing().Published {
		t.Fatalf("got %v and the standing %+v", err, bot.standing())
	}
	bot.check(bot.device().Publish(t.Context()))
	if standing := bot.standing(); !standing.Published || standing.Foreign {
		t.Errorf("the standing is %+v", standing)
	}
}
