package bot

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

const (
	// steadyAfter is how long a connection must live for its failure to count as a new one.
	steadyAfter = 20 * time.Second
	// alarmAfter is how long an account may keep failing before its owners hear of it.
	alarmAfter = time.Minute
	// handshakeTime is how long after connecting a sign of life proves only that connecting works.
	handshakeTime = 2 * time.Second
)

// account is one bot: its adapter, the goroutine that keeps it connected, and its health.
// It is the adapter's channels.Sink.
type account struct {
	config.Connection
	channels.Channel
	*pacer
	gateway   *Gateway
	ctx       context.Context // ends when it hangs up
	stop      context.CancelFunc
	listening sync.WaitGroup
	typing    atomic.Int32 // in so many chats

	mu     sync.Mutex
	health Health
	// dialled and heard are when the connection began, and when it last showed life.
	dialled, heard time.Time
	// doubted has connecting count for nothing, after that has worked while receiving did not.
	doubted    bool
	registered bool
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
	retries, failingSince := newBackoff(250*time.Millisecond, time.Minute), time.Now()
	for {
		a.update(func(*Health) { a.dialled = time.Now() })
		err := a.listenOnce(ctx)
		if ctx.Err() != nil {
			return
		}
		failure, lasting := channels.Classify(err), false
		a.update(func(h *Health) {
			if a.heard.Sub(a.dialled) > steadyAfter {
				retries.Reset()
				failingSince = time.Now()
			}
			lasting = errors.Is(err, channels.ErrDeaf) || time.Since(failingSince) > alarmAfter
			h.Receiving, h.Problem, a.doubted = false, fmt.Sprint(err), a.doubted || lasting
		})
		wait := max(retries.NextBackOff(), failure.RetryAfter)
		if failure.Kind == channels.Misconfigured {
			wait, lasting = max(5*wait, 15*time.Second), true
		}
		if lasting {
			a.announce(a.gateway.alarm, fmt.Sprintf("The bot `%s` is not receiving: %v", a.Account, err))
		}
		a.gateway.log.Warn("disconnected", "account", a.Account, "retryIn", wait.Round(time.Millisecond), "error", err)
		if !channels.Pause(ctx, wait) {
			return
		}
	}
}

func (a *account) announce(news func(tx *store.Tx, subject, text string) error, text string) {
	if err := a.gateway.store.Update(func(tx *store.Tx) error { return news(tx, "account "+a.Account.String(), text) }); err != nil {
		a.gateway.log.Error("could not alert the owners", "error", err)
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

func (a *account) currentHealth() Health {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.health
}

func (a *account) update(change func(*Health)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.health
	if change(&a.health); a.health != before {
		a.gateway.store.Changed.Raise()
	}
}

func (a *account) Alive() { a.revive(false) }

// revive notes a sign of life. A message is proof; anything else may not be.
func (a *account) revive(proof bool) {
	a.update(func(h *Health) {
		if a.heard = time.Now(); proof {
			h.LastMessage = a.heard
		}
		if h.Receiving || a.doubted && !proof && a.heard.Sub(a.dialled) < handshakeTime {
			return
		}
		h.Receiving, h.Problem, a.doubted = true, "", false
		a.gateway.log.Info("connected", "account", a.Account)
		a.listening.Go(func() {
			a.gateway.accounts.noteMended()
			a.announce(a.gateway.allClear, fmt.Sprintf("The bot `%s` is receiving again.", a.Account))
		})
		if !a.registered {
			a.registered = true
			a.listening.Go(a.registerCommands)
		}
	})
}

// registerCommands waits a moment, so as not to compete with the backlog.
func (a *account) registerCommands() {
	registrar, registers := a.Channel.(channels.Registrar)
	for wait := time.Second; registers && channels.Pause(a.ctx, wait); wait = time.Hour {
		err := registrar.Register(a.ctx, menu())
		if err == nil || a.ctx.Err() != nil {
			return
		}
		a.gateway.log.Warn("could not register the commands; they still work as text", "account", a.Account, "error", err)
	}
}

func (a *account) Marks() (channels.Marks, error) {
	return store.Read(a.gateway.store, func(tx *store.Tx) (channels.Marks, error) { return tx.Marks(a.Account) })
}

func (a *account) Accept(messages []channels.Message, marks channels.Marks) error {
	if len(messages) > 0 {
		a.revive(true)
	}
	settings := a.gateway.settings.Load()
	return a.gateway.store.Update(func(tx *store.Tx) error {
		for _, m := range messages {
			m.Address.Account = a.Account
			if err := a.gateway.admit(tx, settings, m); err != nil {
				return err
			}
		}
		return tx.SetMarks(a.Account, marks)
	})
}
