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

// eventQueue carries events, in order, from the library's goroutine to Listen's.
// Discord never repeats an event that the library has read, so each stays until it is applied.
type eventQueue struct {
	mu      sync.Mutex
	events  []event
	arrived chan struct{}
}

func (q *eventQueue) push(raw *discordgo.Event) {
	var e event
	switch raw.Type {
	case "READY":
		e = new(ready)
	case "GUILD_CREATE":
		e = new(guild)
	case "MESSAGE_CREATE":
		e = new(message)
	default:
		return
	}
	// A field of an unexpected type is skipped, and the rest is still worth having.
	_ = json.Unmarshal(raw.RawData, e)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.events = append(q.events, e)
	signal(q.arrived)
}

func (q *eventQueue) drain(apply func(event) error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ; len(q.events) > 0; q.events = q.events[1:] {
		if err := apply(q.events[0]); err != nil {
			return err
		}
	}
	q.events = nil
	return nil
}
