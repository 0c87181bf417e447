package discord

import (
	"encoding/json"
	"sync"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

// event is something from the gateway that changes the intake.
type event interface {
	apply(*intake, channels.Sink) error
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
		f.events.push(decode[ready](raw))
	case "GUILD_CREATE":
		f.events.push(decode[guild](raw))
	case "MESSAGE_CREATE":
		f.events.push(decode[message](raw))
	case "INTERACTION_CREATE":
		f.interactions.push(decode[interaction](raw))
	}
}

func decode[Data any](raw *discordgo.Event) *Data {
	data := new(Data)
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

func (q *queue[Item]) drain(apply func(Item) error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ; len(q.items) > 0; q.items = q.items[1:] {
		if err := apply(q.items[0]); err != nil {
			return err
		}
	}
	q.items = nil
	return nil
}
