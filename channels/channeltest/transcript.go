package channeltest

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/channels"
)

// patience only bounds a failing test; a passing one never waits it out.
const patience = 60 * time.Second

// Post is a bot's message as the people in the chat see it.
type Post struct {
	ID      channels.MessageID
	Chat    channels.ChatID
	Thread  channels.ThreadID
	ReplyTo channels.MessageID
	Text    string // with the markup applied
	Raw     string
	Pinged  bool // it notified a crowd, a role or a person
}

// Activity is all that a bot has done at a stand-in.
type Activity struct {
	Posts       []Post
	Refusals    []string // why sends were turned down as empty, too long or malformed
	Throttled   int      // sends over the platform's rate
	Typing      []channels.ChatID
	Connections int // polls begun or sockets opened
}

// Containing returns the posts whose visible text holds text, oldest first.
func (a Activity) Containing(text string) []Post {
	return slices.DeleteFunc(slices.Clone(a.Posts), func(p Post) bool { return !strings.Contains(p.Text, text) })
}

// Transcript is an Activity that tests can wait on. The zero value is ready.
type Transcript struct {
	mu       sync.Mutex
	activity Activity
	changed  chan struct{}
}

// Record applies a change and wakes the waiting tests.
func (t *Transcript) Record(change func(*Activity)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.activity)
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// Now returns the activity so far.
func (t *Transcript) Now() Activity {
	activity, _ := t.watch()
	return activity
}

// Await waits until done holds, and fails the test if it never does.
func (t *Transcript) Await(tb testing.TB, what string, done func(Activity) bool) Activity {
	tb.Helper()
	timeout := time.After(patience)
	for {
		activity, changed := t.watch()
		if done(activity) {
			return activity
		}
		select {
		case <-changed:
		case <-timeout:
			tb.Fatalf("gave up waiting for %s; the bot did: %+v", what, activity)
		}
	}
}

// AwaitPost waits for the first post that contains text.
func (t *Transcript) AwaitPost(tb testing.TB, text string) Post {
	tb.Helper()
	found := func(a Activity) bool { return len(a.Containing(text)) > 0 }
	return t.Await(tb, "a post containing "+text, found).Containing(text)[0]
}

func (t *Transcript) watch() (Activity, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	activity := t.activity
	activity.Posts = slices.Clone(activity.Posts)
	return activity, t.changed
}
