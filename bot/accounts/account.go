package accounts

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/wait"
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

// Health is how an account is doing.
type Health struct {
	channels.Account
	// Receiving reports that the connection has shown life since it last failed.
	Receiving   bool      `json:"receiving"`
	Problem     string    `json:"problem,omitempty"`
	LastMessage time.Time `json:"lastMessage,omitzero"`
}

// account is one bot: its adapter, the goroutine that keeps it connected, and its health.
// It is the adapter's channels.Sink.
type account struct {
	connection config.Connection
	endpoint   *Endpoint
	registry   *Registry

	listener     Listener
	registerMenu sync.Once
	ctx          context.Context // ends when the account is disconnected
	cancel       context.CancelFunc
	goroutines   sync.WaitGroup

	mu     sync.Mutex
	health Health
	// listening lasts from listen to the end of disconnect.
	listening bool
	dialled   time.Time // when the connection began
	lastLife  time.Time // when it last showed life
	// doubted is set once connecting has worked while receiving did not. A handshake then proves nothing.
	doubted bool
}

func newAccount(r *Registry, c config.Connection) *account {
	channel := r.newChannel(c, r.store)
	var pace channels.Pace
	if c.Paced {
		pace = channel.Pace()
	}
	endpoint := NewEndpoint(channel, pace, c.Streaming)
	endpoint.Pacer.awaitLease = r.store.AwaitLease
	return &account{connection: c, endpoint: endpoint, registry: r, health: Health{Account: c.Account}, cancel: func() {}}
}

// listen connects the account, unless it is listening already.
func (a *account) listen(ctx context.Context, listener Listener) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listening {
		return
	}
	a.listening = true
	a.health = Health{Account: a.connection.Account}
	a.listener = listener
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.goroutines.Go(a.supervise)
}

// supervise keeps the account connected. Its failures affect no other account.
func (a *account) supervise() {
	retries := wait.Backoff(250*time.Millisecond, time.Minute)
	failingSince := time.Now()
	for {
		lived, err := a.listenOnce()
		if a.ctx.Err() != nil {
			return
		}
		if lived > steadyAfter {
			retries.Reset()
			failingSince = time.Now()
		}
		lasting := errors.Is(err, channels.ErrDeaf) || time.Since(failingSince) > alarmAfter
		a.update(func() {
			a.health.Receiving = false
			a.health.Problem = err.Error()
			a.doubted = a.doubted || lasting
		})

		failure := channels.Classify(err)
		pause := max(retries.NextBackOff(), failure.RetryAfter)
		if failure.Kind == channels.Misconfigured {
			pause = max(5*pause, 15*time.Second)
		}
		if lasting || failure.Kind == channels.Misconfigured {
			a.alert(a.listener.Alerts.Raise, fmt.Sprintf("The bot `%s` is not receiving: %v", a.connection.Account, err))
		}
		a.registry.log.Warn("disconnected", "account", a.connection.Account, "retryIn", pause.Round(time.Millisecond), "error", err)
		if !channels.Pause(a.ctx, pause) {
			return
		}
	}
}

// listenOnce returns for how long the connection showed life, and why it ended.
func (a *account) listenOnce() (lived time.Duration, err error) {
	a.update(func() { a.dialled = time.Now() })
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		lived = a.lastLife.Sub(a.dialled)
	}()
	if err := a.endpoint.Channel.Listen(a.ctx, a); err != nil {
		return 0, err
	}
	return 0, errors.New("the connection ended")
}

func (a *account) alert(tell func(tx *store.Tx, subject, text string) error, text string) {
	subject := "account " + a.connection.Account.String()
	if err := a.registry.store.Update(func(tx *store.Tx) error { return tell(tx, subject, text) }); err != nil {
		a.registry.log.Error("could not alert the owners", "error", err)
	}
}

func (a *account) currentHealth() (health Health, listening bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.health, a.listening
}

// update runs change under the lock, and tells those who watch if the health has changed.
func (a *account) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.health
	change()
	if a.health != before {
		a.registry.store.Changed.Raise()
	}
}

// Alive implements channels.Sink.
func (a *account) Alive() {
	a.update(func() {
		a.lastLife = time.Now()
		if !a.doubted || a.lastLife.Sub(a.dialled) >= handshakeTime {
			a.markReceiving()
		}
	})
}

// Accept implements channels.Sink.
func (a *account) Accept(messages []channels.Message, cursors channels.Cursors) error {
	if len(messages) > 0 {
		a.update(func() {
			a.lastLife = time.Now()
			a.health.LastMessage = a.lastLife
			a.markReceiving()
		})
	}
	if err := a.listener.Intake.Accept(a.connection.Account, messages, cursors); err != nil {
		return err
	}
	// A person waits for the turn that this has woken, and nobody for the adapter's next poll.
	runtime.Gosched()
	return nil
}

// Cursors implements channels.Sink.
func (a *account) Cursors() (channels.Cursors, error) {
	return store.Read(a.registry.store, func(tx *store.Tx) (channels.Cursors, error) { return tx.Cursors(a.connection.Account) })
}

// Declines implements channels.Sink.
func (a *account) Declines(invitation channels.Message) (string, error) {
	return a.listener.Intake.Declines(a.connection.Account, invitation)
}

// markReceiving runs under the lock, so it leaves the I/O to other goroutines.
func (a *account) markReceiving() {
	if a.health.Receiving {
		return
	}
	a.health.Receiving = true
	a.health.Problem = ""
	a.doubted = false
	a.registry.log.Info("connected", "account", a.connection.Account)
	a.goroutines.Go(func() {
		a.registry.recovered.Raise()
		a.alert(a.listener.Alerts.Clear, fmt.Sprintf("The bot `%s` is receiving again.", a.connection.Account))
	})
	a.registerMenu.Do(func() { a.goroutines.Go(a.registerCommands) })
}

// registerCommands waits a moment, so as not to compete with the backlog.
func (a *account) registerCommands() {
	registrar, hasMenu := a.endpoint.Channel.(channels.Registrar)
	if !hasMenu {
		return
	}
	for pause := time.Second; channels.Pause(a.ctx, pause); pause = time.Hour {
		err := registrar.Register(a.ctx, a.listener.Menu)
		if err == nil || a.ctx.Err() != nil {
			return
		}
		a.registry.log.Warn("could not register the commands; they still work as text", "account", a.connection.Account, "error", err)
	}
}
