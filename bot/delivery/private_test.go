package delivery_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"roost/bot/accounts"
	"roost/bot/delivery"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// lateBot is the bot "new", which is too late to answer any command privately.
type lateBot struct {
	*platform
	closedToDirect bool
	// did has a line for each thing that a chat saw.
	did []string
}

func (b *lateBot) Endpoint(channels.Account) (*accounts.Endpoint, bool) {
	return accounts.NewEndpoint(b, channels.Pace{}, false), true
}

func (b *lateBot) NumberedFor() channels.UserID { return "new" }

func (b *lateBot) Send(_ context.Context, out channels.Outgoing) (channels.MessageID, error) {
	switch {
	case out.Invocation != "" && !out.To.Direct():
		return "", channels.Refuse(channels.ErrNotPrivate)
	case out.To.Direct() && b.closedToDirect:
		return "", channels.Refuse(errors.New("cannot send messages to this user"))
	}
	b.did = append(b.did, fmt.Sprintf("%s %.14s%s", out.To.Peer(), out.Part.Markup, out.ReplyTo))
	return "9", nil
}

func (b *lateBot) Edit(_ context.Context, id channels.MessageID, _ channels.Outgoing) error {
	b.did = append(b.did, "edit "+string(id))
	return nil
}

func (b *lateBot) Delete(_ context.Context, _ channels.Address, id channels.MessageID) error {
	b.did = append(b.did, "delete "+string(id))
	return nil
}

func (b *lateBot) React(_ context.Context, _ channels.Address, id channels.MessageID, _ string) error {
	b.did = append(b.did, "react "+string(id))
	return nil
}

// delivers checks what comes of some replies to the chat "c".
func (b *lateBot) delivers(replies []store.Reply, want ...string) {
	b.Helper()
	b.did = nil
	dispatcher := delivery.New(delivery.Options{
		Store: b.store, Home: config.HomeAt(b.TempDir()), Endpoints: b, Alerts: b, Log: slog.New(slog.DiscardHandler),
		OnFinish: func(*store.Tx, store.Reply) (bool, error) { return false, nil },
	})
	dispatcher.Open(b.Context())
	b.queue(replies...)
	dispatcher.Wake(store.ChatOf(chat("c")))
	synctest.Wait()
	dispatcher.Drain(0)
	if !slices.Equal(b.did, want) || len(b.alarms) > 0 {
		b.Errorf("did %q with the alarms %q, want %q", b.did, b.alarms, want)
	}
}

func TestALatePrivateAnswerGoesByDirectMessage(t *testing.T) {
	onPlatform(t, func(p *platform) {
		bot := &lateBot{platform: p}
		answer := store.Reply{To: chat("c"), Markdown: "one|two|three", Invocation: "5", Invoker: "ana"}
		bot.delivers([]store.Reply{answer}, "direct:ana one", "direct:ana two", "direct:ana three")

		bot.closedToDirect = true
		bot.delivers([]store.Reply{answer}, "group:c The answer to ")
		answer.Invoker = "" // as an earlier release queued it
		bot.delivers([]store.Reply{answer}, "group:c The answer to ")
	})
}

func TestIDsOfAReplacedBotAreNotUsed(t *testing.T) {
	onPlatform(t, func(p *platform) {
		bot := &lateBot{platform: p}
		for numbering, want := range map[channels.UserID][]string{
			"new": {"edit 7", "group:c quoting #3", "react #3"},
			"old": {"group:c previewed", "group:c quoting ", "group:c 👍"},
		} {
			preview := store.Preview{Run: 1, At: time.Now(), Message: "7", Bot: numbering}
			if err := p.store.Update(func(tx *store.Tx) error { return tx.SavePreview(preview) }); err != nil {
				t.Fatal(err)
			}
			bot.delivers([]store.Reply{
				{To: chat("c"), Markdown: "previewed", Run: 1},
				{To: chat("c"), Markdown: "quoting ", Quoting: "#3", Bot: numbering},
				{To: chat("c"), Reaction: "👍", Quoting: "#3", Bot: numbering},
			}, want...)
		}
	})
}
