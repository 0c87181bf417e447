package bot

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"roost/channels"
	"roost/store"
)

const (
	// deliveryPatience is how long a reply is retried before it is set aside.
	deliveryPatience = 24 * time.Hour
	sendTimeout      = time.Minute
)

// carrier is what delivery needs of an account.
type carrier interface {
	Render(markdown string) []channels.Part
	Send(context.Context, channels.Outgoing) (channels.MessageID, error)
	// await blocks until the platform's limits allow a send to a chat.
	await(context.Context, channels.Address) error
}

// courier empties the outbox. Each chat that has replies gets a goroutine,
// so they keep their order and a stuck chat delays no other.
type courier struct {
	store   *store.Store
	carrier func(channels.Account) carrier // nil for an account that is not connected
	log     *slog.Logger
	born    time.Time

	// closing ends the waits between attempts; ctx ends the attempts themselves.
	closing, ctx  context.Context
	close, cancel context.CancelFunc
	workers       sync.WaitGroup

	mu    sync.Mutex
	chats map[store.ChatKey]bool // being served; true if more has come since the last look
}

func newCourier(s *store.Store, find func(channels.Account) carrier, log *slog.Logger) *courier {
	c := &courier{store: s, carrier: find, log: log, born: time.Now(), chats: map[store.ChatKey]bool{}}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.closing, c.close = context.WithCancel(c.ctx)
	return c
}

func (c *courier) wake(chat store.ChatKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, served := c.chats[chat]; !served && c.closing.Err() == nil {
		c.workers.Go(func() { c.serve(chat) })
	}
	c.chats[chat] = true
}

func (c *courier) drain(grace time.Duration) {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	drain(&c.workers, grace, c.cancel)
}

func (c *courier) serve(chat store.ChatKey) {
	for c.woken(chat) {
		for {
			var (
				reply store.Reply
				found bool
			)
			read := func(tx *store.Tx) (err error) { reply, found, err = tx.NextReply(chat); return err }
			if !c.insist(c.store.View, read) || found && !c.deliver(reply) {
				return
			}
			if !found {
				break
			}
		}
	}
}

// woken takes a chat's wake-up, or else lets the chat go.
func (c *courier) woken(chat store.ChatKey) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	woken := c.chats[chat]
	if c.chats[chat] = false; !woken {
		delete(c.chats, chat)
	}
	return woken
}

var errNoAccount = errors.New("the account is not in the config, or is not enabled")

// deliver sends what is left of a reply, or sets it aside. It reports false at shutdown.
func (c *courier) deliver(reply store.Reply) bool {
	// What was queued before this process began may have been sent just before the last one died.
	job := delivery{Reply: reply, maybeSent: reply.Queued.Before(c.born)}
	retries := newBackoff(500*time.Millisecond, 15*time.Second)
	for {
		err := job.sendNext(c.ctx, c.carrier(reply.To.Account))
		failure := channels.Classify(err)
		switch {
		case err == nil && job.Sent < len(job.parts):
			retries.Reset()
			if !c.insist(c.store.Update, func(tx *store.Tx) error { return tx.SaveProgress(job.Reply) }) {
				return false
			}
			continue
		case err == nil:
		case c.ctx.Err() != nil:
			return false
		case failure.Kind == channels.Refused, time.Since(reply.Queued) > deliveryPatience:
			job.Problem = err.Error()
			c.log.Warn("a reply was set aside", "reply", reply.ID, "to", reply.To, "error", err)
		default:
			job.maybeSent = job.maybeSent || failure.Kind == channels.Transient
			wait := max(retries.NextBackOff(), failure.RetryAfter)
			if failure.Kind == channels.Misconfigured {
				wait *= 20 // platforms ban addresses that keep sending bad tokens
			}
			c.log.Info("a reply will be sent again", "reply", reply.ID, "to", reply.To, "in", wait.Round(time.Millisecond), "error", err)
			if !pause(c.closing, wait) {
				return false
			}
			continue
		}
		return c.insist(c.store.Update, func(tx *store.Tx) error { return tx.Settle(job.Reply, time.Now()) })
	}
}

// insist repeats a transaction until the store takes it. Going on without it would send a part twice.
func (c *courier) insist(transact func(func(*store.Tx) error) error, f func(*store.Tx) error) bool {
	for {
		err := transact(f)
		if err == nil {
			return true
		}
		c.log.Error("delivery cannot use the store", "error", err)
		if !pause(c.closing, retryAfterError) {
			return false
		}
	}
}

// delivery is a reply on its way.
type delivery struct {
	store.Reply
	parts     []channels.Part
	maybeSent bool
}

func (d *delivery) sendNext(ctx context.Context, via carrier) error {
	if via == nil {
		return &channels.Failure{Kind: channels.Misconfigured, Err: errNoAccount}
	}
	if d.parts == nil {
		d.parts = via.Render(d.Markdown)
	}
	if d.Sent >= len(d.parts) {
		return nil
	}
	out := channels.Outgoing{
		To: d.To, Part: d.parts[d.Sent], MaybeSent: d.maybeSent, Queued: d.Queued, Tone: d.Tone,
		// The time keeps keys apart across stores, whose ids all start at 1.
		Key: base36(d.Queued.UnixMilli()) + "-" + base36(int64(d.ID)) + "-" + base36(int64(d.Sent)),
	}
	if d.Sent == 0 {
		out.ReplyTo = d.Quoting
	}
	if err := via.await(ctx, d.To); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if _, err := via.Send(ctx, out); err != nil {
		return err
	}
	d.Sent, d.maybeSent = d.Sent+1, false
	return nil
}

func base36(n int64) string { return strconv.FormatInt(n, 36) }
