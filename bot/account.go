package bot

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// steadyAfter is how long a connection must last for the next failure to count as a new one.
const steadyAfter = 30 * time.Second

// account is one bot: its adapter, the goroutine that keeps it connected, and its health.
// It is the adapter's channels.Sink.
type account struct {
	config.Connection
	channels.Channel
	*pacer
	gateway   *Gateway
	stop      context.CancelFunc
	listening sync.WaitGroup

	mu     sync.Mutex
	health Health
}

// Health is how an account is doing.
type Health struct {
	channels.Account
	// Receiving reports that the connection has shown life since it last failed.
	Receiving   bool      `json:"receiving"`
	Problem     string    `json:"problem,omitempty"`
	LastMessage time.Time `json:"lastMessage,omitzero"`
}

func newAccount(g *Gateway, c config.Connection) *account {
	a := &account{Connection: c, Channel: NewChannel(c), gateway: g, health: Health{Account: c.Account}}
	var pace channels.Pace
	if c.Paced {
		pace = a.Pace()
	}
	a.pacer = newPacer(pace)
	return a
}

// supervise keeps the account connected. However it fails, it fails alone.
func (a *account) supervise(ctx context.Context) {
	retries := newBackoff(250*time.Millisecond, time.Minute)
	for {
		began := time.Now()
		err := a.listenOnce(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > steadyAfter {
			retries.Reset()
		}
		failure := channels.Classify(err)
		wait := max(retries.NextBackOff(), failure.RetryAfter)
		if failure.Kind == channels.Misconfigured {
			wait = max(5*wait, 15*time.Second)
		}
		a.update(func(h *Health) { h.Receiving, h.Problem = false, fmt.Sprint(err) })
		a.gateway.log.Warn("disconnected", "account", a.Account, "retryIn", wait.Round(time.Millisecond), "error", err)
		if !pause(ctx, wait) {
			return
		}
	}
}

func (a *account) listenOnce(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return a.Listen(ctx, a)
}

func (a *account) update(change func(*Health)) Health {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.health)
	return a.health
}

func (a *account) Alive() {
	a.update(func(h *Health) {
		if !h.Receiving {
			a.gateway.log.Info("connected", "account", a.Account)
		}
		h.Receiving, h.Problem = true, ""
	})
}

func (a *account) Marks() (channels.Marks, error) {
	return store.Read(a.gateway.store, func(tx *store.Tx) (channels.Marks, error) { return tx.Marks(a.Account) })
}

func (a *account) Accept(messages []channels.Message, marks channels.Marks) error {
	if len(messages) > 0 {
		a.update(func(h *Health) { h.LastMessage = time.Now() })
	}
	settings := a.gateway.settings.Load()
	return a.gateway.store.Update(func(tx *store.Tx) error {
		for _, m := range messages {
			m.Address.Account = a.Account
			if tx.Seen(m.Address, m.ID) {
				continue
			}
			decision := settings.router.Admit(m, tx.Paired(a.Account, m.Sender.ID))
			if err := a.gateway.receive(tx, settings, m, decision, store.Origin{}); err != nil {
				return err
			}
		}
		return tx.SetMarks(a.Account, marks)
	})
}
