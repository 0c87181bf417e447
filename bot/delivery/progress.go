package delivery

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/agents"
	"roost/agents/delegation"
	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/store"
)

const (
	// previewDelay lets an answer that comes sooner cost one send.
	previewDelay = 1500 * time.Millisecond
	// settleTime is how long an update waits for more. An answer that is late, but then comes all at once, also costs one send.
	settleTime = 200 * time.Millisecond
	// maxPreviewed bounds what is rendered again for each update.
	maxPreviewed = 64 << 10
)

// StartProgress gives a turn somewhere to show that it is at work.
func (d *Dispatcher) StartProgress(turn *store.Turn) agents.Progress {
	item := &turn.Items[len(turn.Items)-1]
	endpoint, enabled := d.options.Endpoints.Endpoint(item.ReplyTo.Account)
	if !turn.Run.InChat() || !enabled {
		return agents.NoProgress{}
	}
	drafter, drafts := endpoint.Channel.(channels.Drafter)
	if drafts && d.delivers(item.ReplyTo) {
		return draftProgress{drafter, item.ReplyTo}
	}
	p := &chatProgress{dispatcher: d, endpoint: endpoint, run: turn.Run.ID, item: subjectOf(item), turn: turn, drafts: drafts}
	if !drafts {
		p.notBefore = time.Now().Add(previewDelay)
	}
	// An agent that was not addressed may keep quiet, and most platforms cannot take typing back.
	if !turn.Overheard() {
		p.startTyping()
	}
	return p
}

// draftProgress passes a turn's progress straight to a channel that has drafts.
type draftProgress struct {
	drafter channels.Drafter
	at      channels.Address
}

func (p draftProgress) Text(soFar string) { p.drafter.DraftText(p.at, soFar) }

func (p draftProgress) Tools(names []config.ToolName) {
	p.drafter.DraftActivity(p.at, activityLine(names))
}

func (draftProgress) Finish() {}

func (p draftProgress) Close() { p.drafter.WithdrawDraft(p.at) }

// chatProgress shows the people in a chat that a turn is at work: first as typing, then as a preview.
type chatProgress struct {
	dispatcher *Dispatcher
	endpoint   *accounts.Endpoint
	run        store.Seq
	item       subject
	turn       *store.Turn // read only by the turn's own goroutine
	stopTyping func()      // nil until typing is shown; likewise
	// drafts reports that the channel has drafts, but that the request waits on another node.
	drafts bool
	// passedOn marks a single update from another node's turn. It has only run, item, text and activity.
	passedOn bool

	mu        sync.Mutex
	text      string
	activity  string
	notBefore time.Time   // when the preview may next be updated
	update    *time.Timer // set while an update is on its way to the chat's worker
}

// subject is what a preview needs of the item that it answers. The item itself is the turn's to change, and too large to copy.
type subject store.DraftSubject

func subjectOf(item *store.Item) subject {
	return subject{
		ID: item.ID, Session: item.Session, ReplyTo: item.ReplyTo, Message: item.Message, Bot: item.Bot,
		Quoting: store.ReplyTo(*item, "").Quoting,
	}
}

// pending reports that the item's turn has not ended.
func (s subject) pending(tx *store.Tx) bool {
	return tx.Pending(store.Item{ID: s.ID, Session: s.Session})
}

func (p *chatProgress) startTyping() {
	if p.stopTyping == nil {
		p.stopTyping = p.endpoint.ShowTyping(p.item.ReplyTo, p.item.Message)
	}
}

func (p *chatProgress) Text(soFar string) {
	if len(soFar) > maxPreviewed {
		return
	}
	// The first words may be the model's reason for keeping quiet.
	if p.turn.Overheard() && len(p.turn.Said) == 0 && len(soFar) <= agents.MaxAside {
		soFar = ""
	} else {
		p.startTyping()
	}
	p.change(func() {
		p.text = soFar
		p.activity = ""
	})
}

func (p *chatProgress) Tools(names []config.ToolName) {
	p.change(func() { p.activity = activityLine(names) })
}

// Finish keeps a turn whose last commit is slow, as under load, from adding to that load with a preview.
func (p *chatProgress) Finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.update != nil {
		p.update.Stop()
	}
}

// Close ends the typing. If the turn is only parked, an update that is on its way still goes out.
func (p *chatProgress) Close() {
	if p.stopTyping != nil {
		p.stopTyping()
	}
}

// change runs edit under the lock, and schedules an update unless one is on its way.
func (p *chatProgress) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	if (p.drafts || p.endpoint.Previews) && p.update == nil {
		p.update = time.AfterFunc(max(time.Until(p.notBefore), settleTime), func() { p.dispatcher.update(p) })
	}
}

// take returns what the preview should show now, and sets how long the next update must wait.
func (p *chatProgress) take(interval time.Duration) store.Draft {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.update = nil
	p.notBefore = time.Now().Add(interval)
	return store.Draft{Run: p.run, Item: store.DraftSubject(p.item), Text: p.text, Activity: p.activity}
}

// postpone has an update that could not be made tried again later. One that was passed on is dropped, since a later one could overtake it.
func (p *chatProgress) postpone(by time.Duration) {
	if !p.passedOn {
		p.change(func() { p.notBefore = time.Now().Add(by) })
	}
}

// activityLine names tools only. Their arguments may not be for everyone in the chat.
func activityLine(names []config.ToolName) string {
	others := slices.DeleteFunc(slices.Clone(names), func(name config.ToolName) bool { return name == delegation.SpawnTool })
	var doing []string
	switch children := len(names) - len(others); children {
	case 0:
	case 1:
		doing = append(doing, "waiting for a sub-agent")
	default:
		doing = append(doing, fmt.Sprintf("waiting for %d sub-agents", children))
	}
	slices.Sort(others)
	for _, name := range slices.Compact(others) {
		doing = append(doing, "using `"+string(name)+"`")
	}
	if len(doing) == 0 {
		return ""
	}
	return "⏳ *" + strings.Join(doing, ", ") + "…*"
}
