package matrix_test

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix"
	"roost/channels/matrix/matrixtest"
)

// scenario is a test that holds on any homeserver.
type scenario struct {
	name string
	play func(*rig)
}

func runScenarios(t *testing.T, homeserver func(*testing.T) *matrixtest.Homeserver, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.play(newRig(t, homeserver(t)))
		})
	}
}

// rig is a bot's account, what the gateway would store for it, and one person.
type rig struct {
	*testing.T
	homeserver   *matrixtest.Homeserver
	account, ana *matrixtest.User
	options      matrix.Options
	vault        channeltest.Vault
	sink         channeltest.Sink
}

func newRig(t *testing.T, h *matrixtest.Homeserver) *rig {
	r := &rig{T: t, homeserver: h, account: h.Register(t, "roost", "Roost"), ana: h.Register(t, "ana", "Ana")}
	r.options = matrix.Options{Homeserver: h.URL, Token: r.account.AccessToken, Password: matrixtest.Password, Vault: &r.vault}
	return r
}

// bot is a new adapter each time, as if the account had moved to another node.
func (r *rig) bot() *matrix.Bot { return matrix.New(r.options) }

// listen reconnects as the gateway does, and returns once the first sync is stored.
func (r *rig) listen() (stop func()) {
	r.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	bot, alive := r.bot(), r.sink.Now().Alive
	var listening sync.WaitGroup
	listening.Go(func() {
		for ctx.Err() == nil {
			if err := bot.Listen(ctx, &r.sink); ctx.Err() == nil {
				r.Log("Listen:", err)
				channels.Pause(ctx, 50*time.Millisecond)
			}
		}
	})
	stop = func() {
		cancel()
		listening.Wait()
	}
	r.Cleanup(stop)
	r.sink.Await(r, "a sync", func(in channeltest.Intake) bool { return in.Alive > alive })
	return stop
}

// directChat has Ana start one, and waits for the bot to join.
func (r *rig) directChat() id.RoomID {
	r.Helper()
	room := r.ana.Create(matrixtest.DirectWith(r.account))
	r.ana.AwaitMembership(room, r.account, event.MembershipJoin)
	return room
}

// hear has someone write, and returns the message as it is reported.
func (r *rig) hear(from *matrixtest.User, room id.RoomID, text string) channels.Message {
	r.Helper()
	from.Write(room, text)
	return r.sink.AwaitMessage(r, text)
}

func (r *rig) heardExactly(texts ...string) {
	r.Helper()
	r.sink.AwaitMessage(r, texts[len(texts)-1])
	var heard []string
	for _, m := range r.sink.Now().Messages {
		heard = append(heard, m.Text)
	}
	if !slices.Equal(heard, texts) {
		r.Errorf("heard %q, want %q", heard, texts)
	}
}

// skipped waits for a skipped event whose reason has some words.
func (r *rig) skipped(because string) channels.Message {
	r.Helper()
	matches := func(m channels.Message) bool { return strings.Contains(m.Reason, because) }
	events := r.sink.Await(r, "an event skipped because "+because, func(in channeltest.Intake) bool {
		return slices.ContainsFunc(in.Events, matches)
	}).Events
	return events[slices.IndexFunc(events, matches)]
}

func (r *rig) outgoing(to channels.Address, markdown string, buttons ...channels.Button) channels.Outgoing {
	return channels.Outgoing{To: to, Part: r.bot().Render(markdown)[0], Key: strings.ToLower(rand.Text()[:20]), Queued: time.Now(), Buttons: buttons}
}

func (r *rig) send(out channels.Outgoing) id.EventID {
	r.Helper()
	sent, err := r.bot().Send(r.Context(), out)
	r.check(err)
	return id.EventID(sent)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) isRefused(err error, words string) {
	r.Helper()
	if !channels.FailedAs(err, channels.Refused) || !strings.Contains(err.Error(), words) {
		r.Errorf("got %v, want a refusal with %q", err, words)
	}
}

// seen waits until someone has an event.
func seen(by *matrixtest.User, room id.RoomID, sent id.EventID) *event.Event {
	return by.AwaitEvent(room, string(sent), func(evt *event.Event) bool { return evt.ID == sent })
}
