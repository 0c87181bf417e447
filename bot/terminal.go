package bot

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"roost/agents"
	"roost/agents/teams"
	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// Prompt is a message from the terminal.
type Prompt struct {
	Agent config.AgentID `json:"agent,omitempty"` // the default agent if empty
	// Team, if set, sends the message to that team's lead instead.
	Team store.TeamName `json:"team,omitempty"`
	// Session names a conversation apart from the usual one.
	Session string `json:"session,omitempty"`
	Text    string `json:"text"`
	// Stream asks for Partial replies too.
	Stream bool `json:"stream,omitempty"`
	// Help limits whom the agent may bring in.
	Help store.Help `json:"help,omitempty"`
}

// Said is a reply to the terminal.
type Said struct {
	Agent config.AgentID `json:"agent"`
	Text  string         `json:"text"`
	// Interim marks a notice. The last reply to a prompt is not one.
	Interim bool `json:"interim,omitempty"`
	// Partial marks the answer so far, which the next Partial or reply replaces. It is also Interim.
	Partial bool `json:"partial,omitempty"`
	// Question marks a sub-agent's question, which the next prompt answers. It is also Interim.
	Question bool `json:"question,omitempty"`
	// Failed marks a sentence that stands in for the answer.
	Failed bool `json:"failed,omitempty"`
}

// Chat sends a message as an owner, by the path that every message takes, and
// reports the replies until the last. If ctx ends first, the work goes on.
func (g *Gateway) Chat(ctx context.Context, p Prompt, hear func(Said) error) error {
	settings := g.settings.Load()
	agent := cmp.Or(p.Agent, settings.Agents.Default)
	var seat store.SessionKey
	if p.Team != "" {
		team, err := store.Read(g.store, func(tx *store.Tx) (store.Team, error) { return teams.Find(tx, p.Team) })
		if err != nil {
			return err
		}
		if team.Reason != "" {
			return fmt.Errorf("%s was formed in another chat; `roost inbox send %[1]s lead TEXT` writes to its lead", p.Team)
		}
		agent, seat = team.Members[0].Agent, team.Members[0].Session
	}
	if agent == "" {
		return errors.New("there is no default agent, so name one: " + config.Suggest("", settings.Agents.IDs()))
	}
	if _, err := settings.Agents.Find(agent); err != nil {
		return err
	}
	if strings.TrimSpace(p.Text) == "" {
		return errors.New("the message is empty")
	}
	session := cmp.Or(p.Session, "main")
	if err := config.CheckName(session); err != nil {
		return err
	}

	line := g.terminals.open(ctx)
	defer g.terminals.close(line)
	message := channels.Message{
		Address: channels.Address{Account: channels.Account{Platform: channels.Terminal, ID: channels.AccountID(session)}, User: line.id},
		ID:      "1", Sender: channels.Sender{ID: "owner"}, Text: p.Text,
	}
	decision := routing.Decision{Outcome: routing.Admitted, Role: config.Owner, Route: routing.Route{Agent: agent}}
	err := g.store.Update(func(tx *store.Tx) error {
		a := arrival{Gateway: g, settings: settings, tx: tx, message: message, heardAt: message.Address, decision: decision, seat: seat}
		if err := a.receive(store.Origin{Help: p.Help}); err != nil || p.Team == "" {
			return err
		}
		return tx.ResumeTeam(p.Team)
	})
	if err != nil {
		return err
	}
	var drafts <-chan string
	if p.Stream {
		drafts = line.drafts
	}
	for {
		select {
		case draft := <-drafts:
			if err := hear(Said{Agent: agent, Text: draft, Interim: true, Partial: true}); err != nil {
				return err
			}
		case out := <-line.replies:
			said := Said{Agent: agent, Text: out.Part.Markup, Question: out.Tone == channels.Query, Failed: out.Tone == channels.Apology}
			said.Interim = said.Question || out.Tone == channels.Interim
			if err := hear(said); err != nil || !said.Interim {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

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
		return "", &channels.Failure{Kind: channels.Refused, Err: errors.New("the program that asked has left")}
	}
	return "", nil
}
