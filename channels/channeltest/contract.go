package channeltest

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/channels"
)

// Trait tells the contract something about the platform under test.
type Trait func(*trial)

// Secrets names the account's tokens, which no error may hold. Run requires it.
func Secrets(tokens ...string) Trait {
	return func(c *trial) { c.secrets = tokens }
}

// RepeatsAfterLostResponse declares that the platform has no safe way to resend.
func RepeatsAfterLostResponse() Trait {
	return func(c *trial) { c.repeats = true }
}

// AlwaysFinds declares how many findings Examine has about the build itself, however sound the set-up.
func AlwaysFinds(findings int) Trait {
	return func(c *trial) { c.findings = findings }
}

// Feature is something that not every platform has.
type Feature string

const (
	ThreadHistory Feature = "history that a bot can read"
	CommandMenu   Feature = "menu that a bot can fill"
	Moves         Feature = "chats that change their ids"
	Locations     Feature = "shared locations"
	Forwards      Feature = "forwards that say so"
	Albums        Feature = "messages with several files"
	SplitPastes   Feature = "apps that split a long paste"
	// Interactions are native commands, and presses that wait to be acknowledged.
	Interactions Feature = "interactions"
)

// Lacks declares what the platform does not have.
func Lacks(features ...Feature) Trait {
	return func(c *trial) {
		for _, feature := range features {
			c.lacks[feature] = true
		}
	}
}

// Run checks an adapter against its stand-in. Each clause calls setup for a fresh
// pair, whose Channel should take a connection for deaf within a second or two.
func Run(t *testing.T, setup func(t *testing.T) (Service, channels.Channel), traits ...Trait) {
	clauses := slices.Concat(listeningClauses(), contextClauses(), connectionClauses(),
		sendingClauses(), editingClauses(), invokingClauses(), fileClauses(), voiceClauses(), respondingClauses())
	for _, clause := range clauses {
		t.Run(clause.name, func(t *testing.T) {
			t.Parallel()
			c := &trial{T: t, lacks: map[Feature]bool{}}
			for _, trait := range traits {
				trait(c)
			}
			if len(c.secrets) == 0 {
				t.Fatal("pass the account's tokens to Run with channeltest.Secrets")
			}
			c.service, c.channel = setup(t)
			clause.check(c)
		})
	}
}

type clause struct {
	name  string
	check func(*trial)
}

// The cast of every clause.
const (
	ana    channels.UserID = "700000001"
	ben    channels.UserID = "700000002"
	family channels.ChatID = "900000001"
)

func direct(text string) Utterance { return Utterance{From: ana, Name: "Ana", Text: text} }
func inGroup(text string) Utterance {
	return Utterance{From: ana, Name: "Ana", Group: family, Text: text}
}

func inThread(text string) Utterance {
	u := inGroup(text)
	u.Thread = "800000001"
	return u
}

// trial is one clause's adapter and stand-in. It plays the gateway's part.
type trial struct {
	*testing.T
	service Service
	channel channels.Channel
	sink    Sink
	secrets []string
	repeats bool
	lacks   map[Feature]bool
	keys    int
	// findings is how many a sound set-up gives.
	findings int
}

func (c *trial) needs(feature Feature) {
	if c.lacks[feature] {
		c.Skip("the platform has no ", feature)
	}
}

// able returns the adapter as one of the optional interfaces.
func able[Ability any](c *trial) Ability {
	c.Helper()
	ability, ok := c.channel.(Ability)
	if !ok {
		c.Fatalf("the adapter is no %v", reflect.TypeFor[Ability]())
	}
	return ability
}

// listen keeps the adapter listening, as the gateway does, and waits for it to connect.
func (c *trial) listen() (stop func()) {
	c.Helper()
	const backoff = 20 * time.Millisecond
	return c.connect(func(ctx context.Context) {
		for ctx.Err() == nil {
			c.checkSecrets(c.channel.Listen(ctx, &c.sink))
			select {
			case <-ctx.Done():
			case <-time.After(backoff):
			}
		}
	})
}

func (c *trial) listenOnce(ended chan<- error) func(context.Context) {
	return func(ctx context.Context) { ended <- c.channel.Listen(ctx, &c.sink) }
}

// outcome waits for listenOnce to end by itself.
func (c *trial) outcome(ended <-chan error) error {
	c.Helper()
	select {
	case err := <-ended:
		return c.checked(err)
	case <-time.After(patience):
		c.Fatal("Listen did not end")
		return nil
	}
}

func (c *trial) connect(listen func(context.Context)) (stop func()) {
	c.Helper()
	before := c.sink.Now().Alive
	stop = c.background("Listen", listen)
	c.sink.Await(c, "proof of life", func(in Intake) bool { return in.Alive > before })
	return stop
}

// background runs work until stop or the end of the test, and insists that it then returns.
func (c *trial) background(name string, work func(context.Context)) (stop func()) {
	const promptly = 10 * time.Second // well short of a poll or a heartbeat
	ctx, cancel := context.WithCancel(context.Background())
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		work(ctx)
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		select {
		case <-returned:
		case <-time.After(promptly):
			c.Errorf("%s did not return when its context ended", name)
		}
	})
	c.Cleanup(stop)
	return stop
}

// hear says u and returns it as the adapter reports it.
func (c *trial) hear(u Utterance) channels.Message {
	c.Helper()
	at, id := c.service.Say(u)
	m := c.sink.AwaitMessage(c, u.Text)
	if m.Address != at || m.ID != id || m.Text != u.Text {
		c.Fatalf("heard %q, id %s, at %#v; want %q, id %s, at %#v", m.Text, m.ID, m.Address, u.Text, id, at)
	}
	return m
}

// heardExactly waits for the last of texts and checks all that was heard.
func (c *trial) heardExactly(texts ...string) {
	c.Helper()
	c.sink.AwaitMessage(c, texts[len(texts)-1])
	var heard []string
	for _, m := range c.sink.Now().Messages {
		heard = append(heard, m.Text)
	}
	if !slices.Equal(heard, texts) {
		c.Errorf("heard %q, want %q", heard, texts)
	}
}

// queue renders markdown as the outbox would hold it.
func (c *trial) queue(to channels.Address, markdown string) []channels.Outgoing {
	c.Helper()
	var queued []channels.Outgoing
	for _, part := range c.channel.Render(markdown) {
		c.keys++
		queued = append(queued, channels.Outgoing{To: to, Part: part, Key: fmt.Sprint("part-", c.keys), Queued: time.Now()})
	}
	if len(queued) == 0 {
		c.Fatalf("Render made nothing of %q", markdown)
	}
	return queued
}

func (c *trial) attempt(out channels.Outgoing) (channels.MessageID, error) {
	id, err := c.channel.Send(c.Context(), out)
	return id, c.checked(err)
}

// send returns the post that out became.
func (c *trial) send(out channels.Outgoing) Post {
	c.Helper()
	id, err := c.attempt(out)
	if err != nil {
		c.Fatalf("Send to %s: %v", out.To, err)
	}
	return c.post(id)
}

func (c *trial) post(id channels.MessageID) Post {
	c.Helper()
	posts := c.service.Transcript().Now().Posts
	i := slices.IndexFunc(posts, func(p Post) bool { return p.ID == id })
	if i < 0 {
		c.Fatalf("id %q is none of %+v", id, posts)
	}
	return posts[i]
}

// answerLands checks that an answer to m appears in m's chat and thread.
func (c *trial) answerLands(m channels.Message) {
	c.Helper()
	post := c.send(c.queue(m.Address, "an answer")[0])
	if post.Chat != m.Address.Chat || post.Thread != m.Address.Thread || post.ReplyTo != "" || post.Text != "an answer" {
		c.Errorf("the answer for %#v is %+v", m.Address, post)
	}
}

func (c *trial) failsAs(kind channels.FailureKind, err error) channels.Failure {
	c.Helper()
	if err == nil || channels.Classify(err).Kind != kind {
		c.Fatalf("got %v, want a failure of kind %d", err, kind)
	}
	return *channels.Classify(err)
}

func (c *trial) checked(err error) error {
	c.checkSecrets(err)
	return err
}

func (c *trial) checkSecrets(err error) {
	for _, secret := range c.secrets {
		if err != nil && strings.Contains(fmt.Sprintf("%+v", err), secret) {
			c.Errorf("an error holds a token: %v", err)
		}
	}
}

// quotes reports whether a platform shows a message beside the reply to it.
func quotes(at channels.Address) bool { return at.Platform != channels.Slack }
