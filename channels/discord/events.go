package discord

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

// event is something from the gateway that changes the intake.
type event interface {
	apply(*intake, channels.Sink) error
}

// arrival gives an id and a time to an event that has none of its own.
type arrival struct {
	id channels.MessageID
	at time.Time
}

func arrivalOf(raw *discordgo.Event) arrival {
	now := time.Now()
	return arrival{id: channels.MessageID(fmt.Sprintf("event-%d-%d", now.UnixMicro(), raw.Sequence)), at: now}
}

// envelope is for an event of which little but its chat is known.
func (a arrival) envelope(chat channels.ChatID) channels.Message {
	return a.stamp(envelope(channel{ID: chat}, user{}, member{}))
}

// longestWait bounds the memory of events whose look-ups keep failing.
const longestWait = time.Hour

func (a arrival) overdue() bool { return time.Since(a.at) > longestWait }

// hopeless reports that a failed look-up is not worth another try.
func (a arrival) hopeless(err error) bool {
	return channels.FailedAs(err, channels.Refused) || a.overdue()
}

// undescribed reports an event that is given up because of a failed look-up.
func (a arrival) undescribed(chat channels.ChatID, err error) channels.Message {
	return skip(a.envelope(chat), "Discord would not describe it: "+err.Error())
}

func (a arrival) stamp(out channels.Message) channels.Message {
	out.ID = a.id
	out.Sent = a.at
	return out
}

// feed is what the gateway has sent and nobody has yet handled.
type feed struct {
	events       *queue[event]
	interactions *queue[*interaction]
}

func newFeed() feed { return feed{newQueue[event](), newQueue[*interaction]()} }

func (f feed) push(raw *discordgo.Event) {
	switch raw.Type {
	case "READY":
		f.events.push(decode(raw, &ready{}))
	case "GUILD_CREATE":
		f.events.push(decode(raw, &guild{}))
	case "CHANNEL_UPDATE", "THREAD_UPDATE", "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		f.events.push(renaming{})
	case "MESSAGE_CREATE":
		f.events.push(&creation{arrival: arrivalOf(raw), message: decode(raw, &message{})})
	case "MESSAGE_UPDATE":
		f.events.push(&update{arrival: arrivalOf(raw), message: decode(raw, &message{})})
	case "MESSAGE_REACTION_ADD":
		f.events.push(decode(raw, &reaction{arrival: arrivalOf(raw), kind: channels.Reacted}))
	case "MESSAGE_REACTION_REMOVE":
		f.events.push(decode(raw, &reaction{arrival: arrivalOf(raw), kind: channels.Unreacted}))
	case "THREAD_CREATE":
		f.events.push(decode(raw, &newThread{arrival: arrivalOf(raw)}))
	case "INTERACTION_CREATE":
		f.interactions.push(decode(raw, &interaction{arrival: arrivalOf(raw)}))
	}
}

func decode[Data any](raw *discordgo.Event, data *Data) *Data {
	// A field of an unexpected type is skipped, and the rest is still worth having.
	_ = json.Unmarshal(raw.RawData, data)
	return data
}

// queue carries items, in order, from the library's goroutine to one of Listen's.
// Discord never repeats an event that the library has read, so each stays until it is applied.
type queue[Item any] struct {
	mu      sync.Mutex
	items   []Item
	arrived chan struct{}
}

func newQueue[Item any]() *queue[Item] { return &queue[Item]{arrived: make(chan struct{}, 1)} }

func (q *queue[Item]) push(item Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	signal(q.arrived)
}

// drain applies the items that are queued. It holds no lock meanwhile, since apply may wait
// for the disk, and a push that waited too would keep the library from reading the socket.
func (q *queue[Item]) drain(apply func(Item) error) error {
	items := q.take()
	for i, item := range items {
		if err := apply(item); err != nil {
			q.putBack(items[i:])
			return err
		}
	}
	return nil
}

func (q *queue[Item]) take() []Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.items
	q.items = nil
	return items
}

func (q *queue[Item]) putBack(items []Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = slices.Concat(items, q.items)
}
