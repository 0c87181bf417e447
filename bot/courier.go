package bot

import (
	"context"
	"errors"
	"sync"
	"time"

	"roost/channels"
	"roost/store"
)

// deliveryPatience is how long a reply is retried before it is set aside.
const deliveryPatience = 24 * time.Hour

// outlet is the sending half of a channels.Channel.
type outlet interface {
	Render(markdown string) []channels.Part
	Send(context.Context, channels.Outgoing) (channels.MessageID, error)
}

// carrier is what delivery needs of an account. It is zero for one that is not connected.
type carrier struct {
	channel outlet
	*pacer
}

// courier empties the outbox. Each chat that has replies gets a goroutine,
// so they keep their order and a stuck chat delays no other.
type courier struct {
	host

	// closing ends the waits between attempts; ctx ends the attempts themselves.
	closing, ctx  context.Context
	close, cancel context.CancelFunc
	workers       sync.WaitGroup

	mu     sync.Mutex
	chats  map[store.ChatKey]bool // being served; true if more has come since the last look
	stages map[store.ChatKey][]*stage
}

func newCourier(h host) *courier {
	c := &courier{host: h, chats: map[store.ChatKey]bool{}, stages: map[store.ChatKey][]*stage{}}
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
			var job *delivery
			if !c.insist(c.store.View, func(tx *store.Tx) (err error) { job, err = c.nextDelivery(tx, chat); return err }) {
				return
			}
			if job != nil {
				if !c.deliver(job) {
					return
				}
			} else if stage := c.nextStage(chat); stage != nil {
				c.show(stage)
			} else {
				break
			}
		}
	}
}

func (c *courier) nextDelivery(tx *store.Tx, chat store.ChatKey) (*delivery, error) {
	reply, found, err := tx.NextReply(chat)
	if !found || err != nil {
		return nil, err
	}
	// What was queued before this process began may have been sent just before the last one died.
	job := &delivery{Reply: reply, maybeSent: reply.Queued.Before(c.opened), folder: outboxDir(c.Config().Home)}
	preview, previewed, err := tx.Preview(reply.Run)
	if previewed {
		job.preview = &preview
	}
	return job, err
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

// deliver sends what is left of a reply, or sets it aside. It reports false at shutdown.
func (c *courier) deliver(job *delivery) bool {
	reply := job.Reply
	retries := newBackoff(500*time.Millisecond, 15*time.Second)
	for {
		err := job.step(c.ctx, c.carrier(reply.To.Account))
		failure := channels.Classify(err)
		switch {
		case err == nil && !job.done:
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
			if !c.backOff(reply, failure, retries.NextBackOff()) {
				return false
			}
			if queued, err := store.Read(c.store, func(tx *store.Tx) (bool, error) { return tx.Queued(reply), nil }); queued || err != nil {
				continue
			}
		}
		return c.insist(c.store.Update, func(tx *store.Tx) error {
			if !tx.Queued(reply) {
				return nil
			}
			return errors.Join(tx.Settle(job.Reply, time.Now()), c.settled(tx, job.Reply))
		})
	}
}

// backOff waits for the next attempt, and reports false at shutdown.
func (c *courier) backOff(reply store.Reply, failure *channels.Failure, wait time.Duration) bool {
	ctx := c.closing
	if wait = max(wait, failure.RetryAfter); failure.Kind == channels.Misconfigured {
		// Platforms ban addresses that keep sending bad tokens, so this waits long, or for the fix.
		mended, done := c.accounts.untilMended(ctx)
		defer done()
		ctx, wait = mended, 20*wait
	}
	c.log.Info("a reply will be sent again", "reply", reply.ID, "to", reply.To, "in", wait.Round(time.Millisecond), "error", failure.Err)
	channels.Pause(ctx, wait)
	return c.closing.Err() == nil
}

// insist repeats a transaction until the store takes it. Going on without it would send a part twice.
func (c *courier) insist(transact func(func(*store.Tx) error) error, f func(*store.Tx) error) bool {
	for {
		err := transact(f)
		if err == nil {
			return true
		}
		c.log.Error("delivery cannot use the store", "error", err)
		if !channels.Pause(c.closing, retryAfterError) {
			return false
		}
	}
}

func (g *Gateway) carrier(id channels.Account) carrier {
	if id.Platform == channels.Terminal {
		return carrier{g.terminals, g.terminals.pacer}
	}
	if account := g.accounts.find(id); account != nil {
		return carrier{account.Channel, account.pacer}
	}
	return carrier{}
}
