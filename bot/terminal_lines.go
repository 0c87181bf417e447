package bot

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"

	"roost/agents"
	"roost/channels"
	"roost/config"
)

// terminals is the carrier for `roost chat`. Each prompt is a chat of its own,
// so that a reply reaches the terminal that asked and no other.
type terminals struct {
	pacer *pacer
	mu    sync.Mutex
	lines map[channels.UserID]*line
}

type line struct {
	id      channels.UserID
	replies chan channels.Outgoing
	drafts  chan string // holds only the latest
	ctx     context.Context
	hangUp  context.CancelFunc
}

func newTerminals() *terminals {
	return &terminals{pacer: newPacer(channels.Pace{}), lines: map[channels.UserID]*line{}}
}

func (t *terminals) open(ctx context.Context) *line {
	l := &line{id: channels.UserID(rand.Text()[:12]), replies: make(chan channels.Outgoing), drafts: make(chan string, 1)}
	l.ctx, l.hangUp = context.WithCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines[l.id] = l
	return l
}

func (t *terminals) close(l *line) {
	l.hangUp()
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.lines, l.id)
}

func (t *terminals) Render(markdown string) []channels.Part {
	return []channels.Part{{Markup: markdown}}
}

func (t *terminals) stage(at channels.Address) agents.Stage {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch l := t.lines[at.User]; {
	case l == nil:
		return agents.NoStage{}
	case at.ID == programAccount:
		return wordsOnly{l}
	default:
		return l
	}
}

// Send counts a reply as delivered even if its terminal has closed, since the session is where an
// owner reads it then. A program's exchange leaves no session to come back to.
func (t *terminals) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	t.mu.Lock()
	l := t.lines[out.To.User]
	t.mu.Unlock()
	if l != nil {
		select {
		case l.replies <- out:
			return "", nil
		case <-ctx.Done():
			return "", ctx.Err()
		case <-l.ctx.Done():
		}
	}
	if out.To.ID == programAccount {
		return "", channels.Refuse(errors.New("the program that asked has left"))
	}
	return "", nil
}

func (l *line) Write(soFar string) {
	l.Leave()
	l.drafts <- soFar // only one turn at a time writes to a line
}

func (l *line) Use(tools []config.ToolName) { l.Write(progressLine(tools)) }

// Leave withdraws a draft that has not been read.
func (l *line) Leave() {
	select {
	case <-l.drafts:
	default:
	}
}

// wordsOnly is a program's line as a stage: it is shown the answer, and no progress.
type wordsOnly struct{ *line }

func (wordsOnly) Use([]config.ToolName) {}
