// Package terminal is the channel of those who reach the gateway directly: `roost chat`, the
// console and programs that call /v1. Each message opens a Line, which is a chat of its own,
// so that a reply reaches the one who asked and nobody else.
package terminal

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"roost/channels"
)

// Programs is the account of all programs. No `roost chat --session` can have its name.
const Programs channels.AccountID = "api.v1"

// Terminal is a channels.Channel, a channels.Drafter and a channels.Downloader.
type Terminal struct {
	// Uploads is the folder in which files wait for the message that they are attached to.
	Uploads string

	mu    sync.Mutex
	lines map[channels.UserID]*Line
}

// New makes a Terminal with no open line.
func New() *Terminal { return &Terminal{lines: map[channels.UserID]*Line{}} }

// Line is one message's way back to its sender.
type Line struct {
	Address channels.Address
	Replies <-chan channels.Outgoing
	// Drafts holds only the latest.
	Drafts <-chan string

	terminal *Terminal
	replies  chan channels.Outgoing
	drafts   chan string
	ctx      context.Context
	cancel   context.CancelCauseFunc
	// written is the answer so far. It is nil once the model has gone on to use a tool.
	written atomic.Pointer[string]
}

// AddressOf is the address of the line with an id.
func AddressOf(account channels.AccountID, line channels.UserID) channels.Address {
	return channels.Address{Account: channels.Account{Platform: channels.Terminal, ID: account}, User: line}
}

// OpenAt opens a line. It lasts until ctx ends or it is closed.
func (t *Terminal) OpenAt(ctx context.Context, at channels.Address) *Line {
	line := &Line{
		Address:  at,
		terminal: t,
		replies:  make(chan channels.Outgoing),
		drafts:   make(chan string, 1),
	}
	line.Replies = line.replies
	line.Drafts = line.drafts
	line.ctx, line.cancel = context.WithCancelCause(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines[line.Address.User] = line
	return line
}

// Close ends the line. It may be called again.
func (l *Line) Close() {
	l.cancel(nil)
	l.terminal.mu.Lock()
	defer l.terminal.mu.Unlock()
	if l.terminal.lines[l.Address.User] == l {
		delete(l.terminal.lines, l.Address.User)
	}
}

// Done is closed once the line has ended. Err then says why.
func (l *Line) Done() <-chan struct{} { return l.ctx.Done() }

// Err is ErrHungUp, or why the line's context has ended.
func (l *Line) Err() error { return context.Cause(l.ctx) }

// ErrHungUp ends a line whose replies can no longer reach it.
var ErrHungUp = errors.New("this node was out of touch, and another has taken over; the conversation will have the answer")

// HangUp ends every open line.
func (t *Terminal) HangUp() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, line := range t.lines {
		line.cancel(ErrHungUp)
	}
}

// Lines lists the addresses of the open lines.
func (t *Terminal) Lines() []channels.Address {
	t.mu.Lock()
	defer t.mu.Unlock()
	var open []channels.Address
	for _, line := range t.lines {
		open = append(open, line.Address)
	}
	return open
}

// Written is the latest draft of the answer, even if that has been withdrawn.
func (l *Line) Written() string {
	if text := l.written.Load(); text != nil {
		return *text
	}
	return ""
}

func (t *Terminal) line(at channels.Address) *Line {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lines[at.User]
}

// Identify implements channels.Channel.
func (t *Terminal) Identify(context.Context) (channels.Identity, error) {
	return channels.Identity{ID: "roost", Name: "roost"}, nil
}

// Listen has nothing to connect to: whoever opens a Line hands its message to intake.
func (t *Terminal) Listen(ctx context.Context, _ channels.Sink) error {
	<-ctx.Done()
	return ctx.Err()
}

// Pace implements channels.Channel. There is no limit.
func (t *Terminal) Pace() channels.Pace { return channels.Pace{} }

// Render leaves Markdown as it is.
func (t *Terminal) Render(markdown string) []channels.Part {
	return []channels.Part{{Markup: markdown}}
}

// Send counts a reply as delivered even if its line has closed, since the session is where an
// owner reads it then. A program's request leaves no session to come back to.
func (t *Terminal) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	if line := t.line(out.To); line != nil {
		select {
		case line.replies <- out:
			return "", nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-line.ctx.Done():
		}
	}
	if out.To.ID == Programs {
		return "", channels.Refuse(errors.New("the program that asked has left"))
	}
	return "", nil
}

// DraftText implements channels.Drafter.
func (t *Terminal) DraftText(at channels.Address, soFar string) {
	if line := t.line(at); line != nil {
		line.written.Store(&soFar)
		line.draft(soFar)
	}
}

// DraftActivity implements channels.Drafter. A program would take the activity for part of the answer.
func (t *Terminal) DraftActivity(at channels.Address, activity string) {
	if line := t.line(at); line != nil && at.ID != Programs {
		line.written.Store(nil)
		line.draft(activity)
	}
}

// draft does not block. If two turns write to a line at once, either draft will do.
func (l *Line) draft(text string) {
	l.withdrawDraft()
	select {
	case l.drafts <- text:
	default:
	}
}

// WithdrawDraft implements channels.Drafter.
func (t *Terminal) WithdrawDraft(at channels.Address) {
	if line := t.line(at); line != nil {
		line.withdrawDraft()
	}
}

func (l *Line) withdrawDraft() {
	select {
	case <-l.drafts:
	default:
	}
}
