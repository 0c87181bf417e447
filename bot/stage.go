package bot

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/agents"
	"roost/agents/delegation"
	"roost/channels"
	"roost/config"
	"roost/store"
)

const (
	// previewDelay lets an answer that comes sooner cost one send.
	previewDelay = 1500 * time.Millisecond
	// maxPreviewed bounds what is rendered again for each update.
	maxPreviewed = 64 << 10
)

// stage shows the people in a chat that a turn is at work: first as typing, then as a preview.
type stage struct {
	courier *courier
	run     store.Seq
	item    store.Item
	turn    *store.Turn
	leave   func()

	mu       sync.Mutex
	text     string
	progress string
	next     time.Time   // when the preview may be updated
	booked   *time.Timer // of the update that is on its way to the courier
}

func (h host) Attend(turn *store.Turn) agents.Stage {
	item := &turn.Items[len(turn.Items)-1]
	if !turn.Run.InChat() {
		return agents.NoStage{}
	}
	if item.ReplyTo.Platform == channels.Terminal {
		return h.terminals.stage(item.ReplyTo)
	}
	account := h.accounts.find(item.ReplyTo.Account)
	if account == nil {
		return agents.NoStage{}
	}
	s := &stage{run: turn.Run.ID, item: *item, turn: turn, next: time.Now().Add(previewDelay), leave: func() {}}
	if _, edits := account.Channel.(channels.Editor); edits && account.Streaming {
		s.courier = h.courier
	}
	if typist, types := account.Channel.(channels.Typist); types {
		s.leave = account.showTyping(typist, item.ReplyTo, item.Message)
	}
	return s
}

func (s *stage) Write(soFar string) {
	if len(soFar) <= maxPreviewed {
		s.change(func() { s.text, s.progress = soFar, "" })
	}
}

func (s *stage) Use(tools []config.ToolName) { s.change(func() { s.progress = progressLine(tools) }) }

// Leave ends the typing. An update that is booked still goes out if the turn is only parked.
func (s *stage) Leave() {
	s.leave()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.booked != nil && s.turn.Run.Outcome != "" {
		s.booked.Stop()
	}
}

func (s *stage) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	if s.courier != nil && s.booked == nil {
		s.booked = time.AfterFunc(time.Until(s.next), func() { s.courier.offer(s) })
	}
}

// take returns what the preview should show now, and sets how long the next update must wait.
func (s *stage) take(rest time.Duration) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.booked, s.next = nil, time.Now().Add(rest)
	return strings.TrimSpace(s.text + "\n\n" + s.progress)
}

// postpone has an update that could not be made tried again later.
func (s *stage) postpone(by time.Duration) { s.change(func() { s.next = time.Now().Add(by) }) }

// progressLine names tools only. Their arguments may not be for everyone in the chat.
func progressLine(tools []config.ToolName) string {
	var doing []string
	switch children := len(tools) - len(slices.DeleteFunc(slices.Clone(tools), isSpawn)); children {
	case 0:
	case 1:
		doing = append(doing, "waiting for a sub-agent")
	default:
		doing = append(doing, fmt.Sprintf("waiting for %d sub-agents", children))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tools))) {
		if !isSpawn(name) {
			doing = append(doing, "using `"+string(name)+"`")
		}
	}
	if len(doing) == 0 {
		return ""
	}
	return "⏳ *" + strings.Join(doing, ", ") + "…*"
}

func isSpawn(name config.ToolName) bool { return name == delegation.SpawnTool }
