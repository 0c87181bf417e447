// Package matrix is the adapter for Matrix bots, on the client-server API.
//
// The homeserver is the source of all that it knows of rooms and messages. What only the bot can
// know is in its cursors and its vault. So an account can move to another process at any moment.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

const (
	defaultDeafAfter = time.Minute
	defaultKeyWait   = 30 * time.Second
	// callTimeout bounds every request but a sync and the transfer of a file.
	callTimeout = time.Minute
	// Enough for a burst of answers to 100 chats, on a server without HTTP/2.
	idleConnections = 128
)

// Options configures a Bot.
type Options struct {
	Homeserver string
	Token      string
	Password   string // needed only to cross-sign, and only on some homeservers
	Vault      channels.Vault
	DeafAfter  time.Duration // the silence that ends a connection; zero means a minute
	KeyWait    time.Duration // how long a message waits for its key; zero means 30 s
	Proxy      channels.Proxy
	// MaxStrangers is how many direct chats with people who are not paired may be open at once. Zero means 500.
	MaxStrangers int
}

// Bot is one Matrix account.
type Bot struct {
	options   Options
	transport *http.Transport
	session   atomic.Pointer[session]
}

// New returns a bot that has not yet spoken to its homeserver.
func New(options Options) *Bot {
	options.DeafAfter = cmp.Or(options.DeafAfter, defaultDeafAfter)
	options.KeyWait = cmp.Or(options.KeyWait, defaultKeyWait)
	options.MaxStrangers = cmp.Or(options.MaxStrangers, defaultMaxStrangers)
	return &Bot{options: options, transport: &http.Transport{
		Proxy:               options.Proxy,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: callTimeout,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     time.Minute,
		// An HTTP/2 connection outlives a request that timed out. Only a failed ping keeps later calls off it.
		HTTP2: &http.HTTP2Config{SendPingTimeout: options.DeafAfter * 7 / 10, PingTimeout: options.DeafAfter / 5},
	}}
}

// session is a bot that knows who it is.
type session struct {
	client *mautrix.Client
	// patient is for requests that may take longer than callTimeout.
	patient *http.Client
	me      id.UserID
	device  *e2ee.Device
	vault   channels.Vault
	// editingDirectChats is held from reading the list of direct chats until it is written back.
	editingDirectChats sync.Mutex
}

// signIn asks the homeserver whose token this is, the first time.
func (b *Bot) signIn(ctx context.Context) (*session, error) {
	if s := b.session.Load(); s != nil {
		return s, nil
	}
	client, err := mautrix.NewClient(b.options.Homeserver, "", strings.TrimSpace(b.options.Token))
	if err != nil || !strings.Contains(b.options.Homeserver, "://") {
		return nil, misconfigured(errors.New("the homeserver must be a URL, like https://matrix.example.org"))
	}
	client.Client = &http.Client{Transport: b.transport, Timeout: callTimeout}
	who, err := client.Whoami(ctx)
	if isNoHomeserver(err) || err == nil && who.UserID == "" {
		return nil, misconfigured(errors.New("there is no Matrix homeserver at this address: it is the base_url " +
			"that /.well-known/matrix/client gives at the server's name"))
	}
	if err != nil {
		return nil, err
	}
	client.UserID, client.DeviceID = who.UserID, who.DeviceID
	b.session.CompareAndSwap(nil, &session{
		client: client, patient: &http.Client{Transport: b.transport}, me: who.UserID, vault: b.options.Vault,
		device: e2ee.NewDevice(e2ee.Session{Client: client, Vault: b.options.Vault, Password: b.options.Password}),
	})
	return b.session.Load(), nil
}

// do runs work once the bot has signed in, and classifies its error.
func (b *Bot) do(ctx context.Context, work func(*session) error) error {
	s, err := b.signIn(ctx)
	if err == nil {
		err = work(s)
	}
	return classify(err)
}

// Identify implements channels.Channel. People find a bot by its id, so that is also its name.
func (b *Bot) Identify(ctx context.Context) (identity channels.Identity, err error) {
	err = b.do(ctx, func(s *session) error {
		identity = channels.Identity{ID: channels.UserID(s.me), Name: string(s.me)}
		_, err := s.client.Whoami(ctx) // the token may have been revoked since
		return err
	})
	return identity, err
}

// Pace implements channels.Channel. Each homeserver has limits of its own, and says how long to wait.
// Synapse's default is ten events at once and then one in five seconds, which previews must not use up.
func (*Bot) Pace() channels.Pace {
	return channels.Pace{Edits: channels.Rate{Every: 5 * time.Second, Burst: 6}}
}
