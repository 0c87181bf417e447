package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"roost/agents/teams"
	"roost/bot/intake"
	"roost/channels"
	"roost/config"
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

// Event is a reply to the terminal.
type Event struct {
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
func (g *Service) Chat(ctx context.Context, p Prompt, hear func(Event) error) error {
	settings := g.Current.Policy()
	agent := cmp.Or(p.Agent, settings.Agents.Default)
	var seat store.SessionKey
	if p.Team != "" {
		team, err := store.Read(g.Store, func(tx *store.Tx) (store.Team, error) { return teams.Find(tx, p.Team) })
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

	line := g.Terminal.Open(ctx, channels.AccountID(session))
	defer line.Close()
	message := channels.Message{Address: line.Address, ID: "1", Sender: channels.Sender{ID: "owner"}, Text: p.Text}
	err := g.Store.Update(func(tx *store.Tx) error {
		err := g.Intake.AcceptLocal(tx, intake.Local{Message: message, Agent: agent, Session: seat, Help: p.Help})
		if err != nil || p.Team == "" {
			return err
		}
		return tx.ResumeTeam(p.Team)
	})
	if err != nil {
		return err
	}
	var drafts <-chan string
	if p.Stream {
		drafts = line.Drafts
	}
	for {
		select {
		case draft := <-drafts:
			if err := hear(Event{Agent: agent, Text: draft, Interim: true, Partial: true}); err != nil {
				return err
			}
		case out := <-line.Replies:
			event := Event{Agent: agent, Text: out.Part.Markup, Question: out.Tone == channels.Query, Failed: out.Tone == channels.Apology}
			event.Interim = event.Question || out.Tone == channels.Interim
			if err := hear(event); err != nil || !event.Interim {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
