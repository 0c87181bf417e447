package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/bot/jobs"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

const (
	dueTwice    breach = "due twice"
	bookedTwice breach = "booked twice"
	unbooked    breach = "unbooked"
)

const (
	tickText  = "TICK"
	tickEvery = time.Second
	// The hook and the repeating job post on Discord, which never repeats a post. Nobody talks in
	// their channel, whose conversation would be exposed to outside content and have its file edits wait for a confirmation.
	booksChat   channels.ChatID = "900003"
	toBooksChat string          = `to: {channel: discord, peer: {kind: channel, id: "900003"}}`
)

var eventPattern = regexp.MustCompile(`event-\d+\.`)

func booksConfig() []string {
	return []string{
		`hooks: {event: {secret: ` + hookSecret + `, prompt: "{{body.mark}}", ` + toBooksChat + `}}`,
		fmt.Sprintf(`cron: {retryAfter: 1s, jobs: {tick: {every: %s, text: %s, %s}}}`, tickEvery, tickText, toBooksChat),
	}
}

func eventMark(number int) string { return fmt.Sprintf("event-%d.", number) }

// bill is what a model has served, or what the ledger has of that.
type bill struct {
	calls, inputTokens int
	// lost are the ledger's estimates for calls that crashes have cut off. They are not among calls, since some were never made.
	lost int
}

func (b bill) since(earlier bill) bill {
	return bill{b.calls - earlier.calls, b.inputTokens - earlier.inputTokens, b.lost - earlier.lost}
}

// meteredModel is the campaign's model with a provider's own books. It also answers the hook's events.
type meteredModel struct {
	unsteady *unsteadyModel
	// steady turns the model's faults off.
	steady atomic.Bool

	mu   sync.Mutex
	bill bill
}

func (m *meteredModel) answer(r modeltest.Request) modeltest.Reply {
	script := m.unsteady.answer
	if m.steady.Load() {
		script = runErrands
	}
	reply := script(r)
	if mark := eventPattern.FindString(r.Last().Content); mark != "" && reply.Text != "" {
		reply.Text = mark
	}
	if reply.Status == 0 {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.bill.calls++
		m.bill.inputTokens += len(r.Body) / 4 // as the stand-in reports them
	}
	return reply
}

func (m *meteredModel) served() bill {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bill
}

// audit is a stretch of a campaign, as the model and the ledger have it.
type audit struct {
	served, booked bill
	// whole reports that no model call failed or was cut short. Otherwise some of what was served may be lost, or only estimated.
	whole bool
}

// books is the evidence on webhooks, due times and spending.
type books struct {
	events int // numbered from 1
	// ticks is the log of the repeating job, by id for a run. The gateway keeps only the latest entries, so it is read often.
	ticks  map[store.Seq]jobs.Run
	audits []audit
}

// judge adds to a verdict. shown are all of Discord's posts.
func (b *books) judge(v *verdict, shown []channeltest.Post) {
	marks, ticks := map[string]int{}, 0
	for _, post := range shown {
		ticks += strings.Count(post.Text, tickText)
		for _, mark := range eventPattern.FindAllString(post.Text, -1) {
			if marks[mark]++; marks[mark] > 1 {
				v.add(doubled, "%s", mark)
			} else if post.Chat != booksChat {
				v.add(misdirected, "%s is in %s", mark, post.Chat)
			}
		}
	}
	for number := 1; number <= b.events; number++ {
		if marks[eventMark(number)] == 0 {
			v.add(lost, "%s", eventMark(number))
		}
	}
	b.judgeTicks(v, ticks)
	for i, a := range b.audits {
		switch {
		case a.booked.calls > a.served.calls, a.whole && a.booked.inputTokens > a.served.inputTokens, a.whole && a.booked.lost > 0:
			v.add(bookedTwice, "audit %d: %+v", i, a)
		case a.whole && a.booked != a.served:
			v.add(unbooked, "audit %d: %+v", i, a)
		}
	}
}

func (b *books) judgeTicks(v *verdict, posted int) {
	answered := map[int64]bool{}
	for _, run := range b.ticks {
		if run.Outcome != store.Answered {
			continue
		}
		if answered[run.Due.UnixMilli()] {
			v.add(dueTwice, "two runs were due at %s", run.Due)
		}
		answered[run.Due.UnixMilli()] = true
	}
	if posted > len(answered) {
		v.add(dueTwice, "%d posts for %d due times", posted, len(answered))
	} else if posted < len(answered) {
		v.add(lost, "%d posts for %d due times", posted, len(answered))
	}
}

func TestTheCampaignsBooksShowEachBreach(t *testing.T) {
	type posts = []channeltest.Post
	event, tick := channeltest.Post{Chat: booksChat, Text: eventMark(1)}, channeltest.Post{Chat: booksChat, Text: tickText}
	run := jobs.Run{Due: time.Unix(1, 0), Outcome: store.Answered}
	audited := func(booked bill, whole bool) func(*books) {
		return func(b *books) { b.audits = []audit{{served: bill{2, 20, 0}, booked: booked, whole: whole}} }
	}
	for name, c := range map[string]struct {
		posts  posts
		change func(*books)
		want   breach
	}{
		"all is well":              {posts{event, tick}, audited(bill{2, 20, 0}, true), ""},
		"an event lost":            {posts{tick}, nil, lost},
		"an event twice":           {posts{event, event, tick}, nil, doubled},
		"an event elsewhere":       {posts{{Chat: "a", Text: event.Text}, tick}, nil, misdirected},
		"a due time never posted":  {posts{event}, nil, lost},
		"a due time posted twice":  {posts{event, tick, tick}, nil, dueTwice},
		"two runs for a due time":  {posts{event, tick}, func(b *books) { b.ticks[2] = run }, dueTwice},
		"a call too many":          {posts{event, tick}, audited(bill{3, 20, 0}, false), bookedTwice},
		"tokens too many":          {posts{event, tick}, audited(bill{2, 30, 0}, true), bookedTwice},
		"an estimate with no kill": {posts{event, tick}, audited(bill{2, 20, 1}, true), bookedTwice},
		"an estimate at a kill":    {posts{event, tick}, audited(bill{2, 30, 1}, false), ""},
		"a call missing":           {posts{event, tick}, audited(bill{1, 10, 0}, true), unbooked},
		"a call missing at a kill": {posts{event, tick}, audited(bill{1, 10, 0}, false), ""},
	} {
		b := books{events: 1, ticks: map[store.Seq]jobs.Run{1: run}}
		if c.change != nil {
			c.change(&b)
		}
		var v verdict
		b.judge(&v, c.posts)
		other := slices.ContainsFunc(v.violations, func(s string) bool { return !strings.HasPrefix(s, string(c.want)+":") })
		if other || c.want != "" && !v.has(c.want) {
			t.Errorf("%s: got %q, want %q", name, v.violations, c.want)
		}
	}
}
