package delivery_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"roost/bot/accounts"
	"roost/bot/delivery"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

var errOutage = errors.New("502")

// platform is an adapter, its account and the owners, all in memory. A "|" in a reply starts a new part.
type platform struct {
	channels.Channel
	*testing.T
	store      *store.Store
	dispatcher *delivery.Dispatcher

	mu     sync.Mutex
	fail   func(text string) error
	sent   []channels.Outgoing
	alarms []string
	// paced, if set, is the one endpoint, whose pace outlasts a send.
	paced *accounts.Endpoint
}

func chat(id channels.ChatID) channels.Address {
	return channels.Address{Account: channels.Account{Platform: channels.Discord, ID: "default"}, Chat: id}
}

// onPlatform runs a test in virtual time.
func onPlatform(t *testing.T, test func(*platform)) {
	synctest.Test(t, func(t *testing.T) {
		p := &platform{T: t, store: storetest.Open(t), fail: func(string) error { return nil }}
		p.dispatcher = delivery.New(delivery.Options{
			Store: p.store, Home: config.HomeAt(t.TempDir()), Endpoints: p, Alerts: p, Log: slog.New(slog.DiscardHandler),
			OnFinish: func(*store.Tx, store.Reply) (bool, error) { return false, nil },
		})
		p.dispatcher.Open(t.Context())
		defer p.dispatcher.Drain(0)
		test(p)
	})
}

func (p *platform) Endpoint(channels.Account) (*accounts.Endpoint, bool) {
	return cmp.Or(p.paced, accounts.NewEndpoint(p, channels.Pace{}, false)), true
}

func (p *platform) Recovered() <-chan struct{} { return nil }

func (p *platform) Raise(tx *store.Tx, _, text string) error {
	tx.AfterCommit(func() { p.locked(func() { p.alarms = append(p.alarms, text) }) })
	return nil
}

func (p *platform) Clear(*store.Tx, string, string) error { return nil }

func (p *platform) Render(markdown string) []channels.Part {
	if markdown == "panic" {
		panic("a bug in the renderer")
	}
	var parts []channels.Part
	for part := range strings.SplitSeq(markdown, "|") {
		parts = append(parts, channels.Part{Markup: part})
	}
	return parts
}

func (p *platform) Send(_ context.Context, out channels.Outgoing) (channels.MessageID, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.fail(out.Part.Markup); err != nil {
		return "", err
	}
	p.sent = append(p.sent, out)
	return channels.MessageID(out.Part.Markup), nil
}

func (p *platform) StartThread(context.Context, channels.Address, channels.MessageID, string) error {
	return channels.Refuse(errors.New("missing permissions"))
}

func (p *platform) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

func (p *platform) failWith(fail func(text string) error) { p.locked(func() { p.fail = fail }) }

func (p *platform) queue(replies ...store.Reply) {
	for _, reply := range replies {
		if err := p.store.Update(func(tx *store.Tx) error { return tx.Post(reply) }); err != nil {
			p.Fatal(err)
		}
	}
}

func (p *platform) post(to channels.Address, texts ...string) {
	for _, text := range texts {
		p.queue(store.Reply{To: to, Markdown: text, Run: 1})
	}
	p.dispatcher.Wake(store.ChatOf(to))
}

// after lets time pass, and checks what has arrived and how many replies were set aside.
func (p *platform) after(d time.Duration, setAside int, want ...string) {
	p.Helper()
	time.Sleep(d)
	synctest.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	var got []string
	for _, out := range p.sent {
		got = append(got, out.Part.Markup)
	}
	if !slices.Equal(got, want) || len(p.alarms) != setAside {
		p.Errorf("sent %q with the alarms %q; want %q and %d alarms", got, p.alarms, want, setAside)
	}
}

func TestRepliesOutlastAnOutageInOrderAndDelayNoOtherChat(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.failWith(func(text string) error {
			if text == "one" || text == "elsewhere" {
				return nil
			}
			return errOutage
		})
		p.post(chat("a"), "one|two", "three")
		p.after(time.Minute, 0, "one")
		p.post(chat("b"), "elsewhere")
		p.after(time.Minute, 0, "one", "elsewhere")
		p.failWith(func(string) error { return nil })
		p.after(time.Minute, 0, "one", "elsewhere", "two", "three")
		if !p.sent[2].MaybeSent || p.sent[3].MaybeSent {
			t.Errorf("only the part that was tried before may have arrived: %+v", p.sent)
		}
	})
}

func TestAReplyThatAlwaysFailsDoesNotHoldUpItsChatForADay(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.failWith(func(text string) error {
			if text == "odd" {
				return errOutage
			}
			return nil
		})
		p.post(chat("a"), "odd", "next")
		p.after(10*time.Minute, 1, "I am having trouble sending a message here.", "next")
	})
}

func TestAPanicCostsOnlyItsOwnReply(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.post(chat("a"), "panic", "next")
		p.after(0, 1, "next")
	})
}

func TestAReplyIsGivenUpAfterADayButNotAtItsFirstFailure(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.queue(store.Reply{To: chat("a"), Markdown: "waited"})
		time.Sleep(48 * time.Hour) // no gateway runs
		p.failWith(func(string) error { return errOutage })
		p.post(chat("a"), "fresh")
		p.after(50*time.Minute, 0)
		p.after(20*time.Minute, 1)
		p.after(22*time.Hour, 1)
		p.after(2*time.Hour, 2)
	})
}

func TestAnAnswerGoesToTheChatIfItsThreadIsRefused(t *testing.T) {
	onPlatform(t, func(p *platform) {
		thread := chat("a")
		thread.Thread = "12"
		p.queue(store.Reply{To: thread, NewThread: "a title"})
		p.post(thread, "the answer")
		p.after(0, 0, "the answer")
		if p.sent[0].To != chat("a") {
			t.Errorf("it went to %+v", p.sent[0].To)
		}
	})
}

func TestEveryPartOfAnAnswerCanBeFoundByAReaction(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.post(chat("a"), "one|two")
		p.after(0, 0, "one", "two")
		for _, id := range []channels.MessageID{"one", "two"} {
			post, err := store.Read(p.store, func(tx *store.Tx) (store.Post, error) {
				post, _, err := tx.FindPost(chat("a"), id)
				return post, err
			})
			if err != nil || post.Run != 1 {
				t.Errorf("%s is %+v: %v", id, post, err)
			}
		}
	})
}

func TestYieldingWaitsForNoPaceAndLeavesTheRestQueued(t *testing.T) {
	onPlatform(t, func(p *platform) {
		rate := channels.Rate{Every: time.Minute, Burst: 1}
		p.paced = accounts.NewEndpoint(p, channels.Pace{Direct: rate, Group: rate}, false)
		p.post(chat("c"), "one", "two")
		p.after(time.Second, 0, "one")

		began := time.Now()
		p.dispatcher.Yield(time.Hour)
		if waited := time.Since(began); waited != 0 {
			p.Errorf("yielding took %s", waited)
		}
		p.after(time.Hour, 0, "one")

		p.dispatcher.Open(p.Context()) // as the next owner would
		p.post(chat("c"))
		p.after(time.Second, 0, "one", "two")
	})
}
