package channeltest

import (
	"slices"
	"strings"
	"testing"

	"roost/channels"
)

// Post is a bot's message as the people in the chat now see it.
type Post struct {
	ID      channels.MessageID
	Chat    channels.ChatID
	Thread  channels.ThreadID
	ReplyTo channels.MessageID
	Text    string // with the markup applied
	Raw     string
	Pinged  bool // it has notified a crowd, a role or a person
	Edits   int
	Buttons []Button
	File    *File // if it is an upload
	// OnlyFor is the one person who can see it, if it is ephemeral.
	OnlyFor channels.UserID
}

// Button is one of a post's buttons.
type Button struct {
	Label string
	Data  string // what the platform hands back for a press
}

// Labels lists the post's buttons.
func (p Post) Labels() (labels []string) {
	for _, b := range p.Buttons {
		labels = append(labels, b.Label)
	}
	return labels
}

// Button finds a button, and fails the test if the post has no such.
func (p Post) Button(tb testing.TB, label string) Button {
	tb.Helper()
	i := slices.Index(p.Labels(), label)
	if i < 0 {
		tb.Fatalf("no button %q on %+v", label, p)
	}
	return p.Buttons[i]
}

// Reaction is one that the bot has put on a message.
type Reaction struct {
	Message channels.MessageID
	Emoji   string // as people see it
}

// Activity is all that a bot has done at a stand-in.
type Activity struct {
	Posts     []Post   // without those that it has deleted
	Refusals  []string // why calls were turned down as empty, too long, malformed or late
	Throttled int      // sends and edits over the platform's rate
	Typing    []channels.ChatID
	// TypingCleared counts the indicators that the bot took down itself.
	TypingCleared int
	Connections   int // polls begun or sockets opened
	// Acks has an entry for each press and native command that was acknowledged
	// in time: the words shown to that person alone, if any.
	Acks     []string
	Commands []channels.Command // the menu, as last registered
	// Reactions leaves out one that only stands in for a typing indicator.
	Reactions []Reaction
}

// Containing returns the posts whose visible text holds text, oldest first.
func (a Activity) Containing(text string) []Post {
	return slices.DeleteFunc(slices.Clone(a.Posts), func(p Post) bool { return !strings.Contains(p.Text, text) })
}

// Uploads returns the posts that are files, oldest first.
func (a Activity) Uploads() []Post {
	return slices.DeleteFunc(slices.Clone(a.Posts), func(p Post) bool { return p.File == nil })
}

// Transcript is an Activity that tests can wait on. The zero value is ready.
type Transcript struct {
	watched
	activity Activity
	diverted func(Post)
}

// Record applies a change and wakes the waiting tests.
func (t *Transcript) Record(change func(*Activity)) { t.change(func() { change(&t.activity) }) }

func (t *Transcript) RecordPost(p Post) {
	t.Record(func(a *Activity) {
		if t.diverted != nil {
			t.diverted(p)
		} else {
			a.Posts = append(a.Posts, p)
		}
	})
}

// Divert hands later posts to a function instead of keeping them, for benchmarks. It must not call the stand-in.
func (t *Transcript) Divert(to func(Post)) { t.change(func() { t.diverted = to }) }

// RecordEdit gives the post with edited's id its words and buttons.
func (t *Transcript) RecordEdit(edited Post) {
	t.Record(func(a *Activity) {
		for i := range a.Posts {
			if p := &a.Posts[i]; p.ID == edited.ID {
				p.Text, p.Raw, p.Buttons, p.Pinged = edited.Text, edited.Raw, edited.Buttons, p.Pinged || edited.Pinged
				p.Edits++
			}
		}
	})
}

// RecordDeletion removes a post.
func (t *Transcript) RecordDeletion(id channels.MessageID) {
	t.Record(func(a *Activity) { a.Posts = slices.DeleteFunc(a.Posts, func(p Post) bool { return p.ID == id }) })
}

// RecordRefusal notes why a call was turned down.
func (t *Transcript) RecordRefusal(why string) {
	t.Record(func(a *Activity) { a.Refusals = append(a.Refusals, why) })
}

// RecordAck notes a timely acknowledgement and the words that it showed.
func (t *Transcript) RecordAck(shown string) {
	t.Record(func(a *Activity) { a.Acks = append(a.Acks, shown) })
}

// Now returns the activity so far.
func (t *Transcript) Now() Activity {
	t.mu.Lock()
	defer t.mu.Unlock()
	activity := t.activity
	activity.Posts = slices.Clone(activity.Posts)
	return activity
}

// Await waits until done holds, and fails the test if it never does.
func (t *Transcript) Await(tb testing.TB, what string, done func(Activity) bool) Activity {
	tb.Helper()
	return await(tb, what, &t.watched, t.Now, done)
}

// AwaitPost waits for the first post that contains text, as sent or as edited.
func (t *Transcript) AwaitPost(tb testing.TB, text string) Post {
	tb.Helper()
	found := func(a Activity) bool { return len(a.Containing(text)) > 0 }
	return t.Await(tb, "a post containing "+text, found).Containing(text)[0]
}
