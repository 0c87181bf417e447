package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"roost/agents/teams"
	"roost/bot/intake"
	"roost/channels"
	"roost/channels/terminal"
	"roost/config"
	"roost/internal/invalid"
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
	// Attachments are what Upload has returned.
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	// ID, if set, is a random name that the sender has given the message. The first event is then
	// Accepted, and a message that is sent again under the same ID gets only that event.
	ID string `json:"id,omitempty"`
	// Stream asks for Partial replies too.
	Stream bool `json:"stream,omitempty"`
	// Help limits whom the agent may bring in.
	Help store.Help `json:"help,omitempty"`
}

// Event is a reply to the terminal, or a notice on the way to one.
type Event struct {
	Agent config.AgentID `json:"agent"`
	Text  string         `json:"text"`
	// Interim marks a notice. The last reply to a prompt is not one.
	Interim bool `json:"interim,omitempty"`
	// Partial marks the answer so far, which the next Partial or reply replaces. It is also Interim.
	Partial bool `json:"partial,omitempty"`
	// Question marks a sub-agent's question, which the next prompt answers. It is also Interim.
	Question bool `json:"question,omitempty"`
	// Accepted is set, with no text, once the message is stored. It is also Interim, unless the message is a repeat.
	Accepted *store.Receipt `json:"accepted,omitempty"`
	// Failed marks a sentence that stands in for the answer.
	Failed bool `json:"failed,omitempty"`
}

// Chat sends a message as an owner, by the path that every message takes, and
// reports the replies until the last. If ctx ends first, the work goes on.
func (s *Service) Chat(ctx context.Context, p Prompt, report func(Event) error) error {
	agent, teamSession, err := s.recipient(p)
	if err != nil {
		return err
	}
	message, err := p.message()
	if err != nil {
		return err
	}

	if p.Team != "" && !strings.HasPrefix(p.Text, "/") {
		reply, asked, err := s.Teams.AskBusyLead(ctx, p.Team, p.Text)
		if err != nil {
			return err
		}
		if asked {
			return report(Event{Agent: agent, Text: reply})
		}
	}

	if p.ID != "" {
		// The first attempt may still hold the line, which a repeat must not take from it.
		earlier, err := s.Received(ctx, MessageRef{Session: p.Session, ID: p.ID})
		if err != nil {
			return err
		}
		if earlier.Receipt != nil {
			return report(Event{Agent: agent, Accepted: earlier.Receipt})
		}
	}
	line := s.Terminal.OpenAt(ctx, message.Address)
	defer line.Close()
	receipt, err := s.accept(intake.Local{Message: message, Agent: agent, Session: teamSession, Help: p.Help}, p.Team)
	if err != nil {
		return err
	}
	if p.ID != "" {
		if err := report(Event{Agent: agent, Accepted: &receipt, Interim: true}); err != nil {
			return err
		}
	}
	return relay(line, agent, p.Stream, func(event Event) error {
		if written := strings.TrimSpace(line.Written()); p.Stream && !event.Interim && !strings.Contains(event.Text, written) {
			s.keepStoppedAnswer(receipt, written)
		}
		return report(event)
	})
}

// message is the prompt as intake takes it.
func (p Prompt) message() (channels.Message, error) {
	const maxAttachments = 10
	if strings.TrimSpace(p.Text) == "" && len(p.Attachments) == 0 {
		return channels.Message{}, invalid.Errorf("the message is empty")
	}
	if len(p.Attachments) > maxAttachments {
		return channels.Message{}, invalid.Errorf("a message can have at most %d files", maxAttachments)
	}
	message, err := MessageRef{Session: p.Session, ID: cmp.Or(p.ID, strings.ToLower(rand.Text()[:12]))}.message()
	message.Text = p.Text
	message.Attachments = p.Attachments
	return message, err
}

// accept stores a message, and returns its receipt.
func (s *Service) accept(local intake.Local, team store.TeamName) (store.Receipt, error) {
	return store.Write(s.Store, func(tx *store.Tx) (store.Receipt, error) {
		// Two attempts that come together both get this far.
		if seen, err := tx.Seen(storedRef(local.Message), tx.Now()); err != nil || seen {
			return store.Receipt{}, cmp.Or(err, invalid.Errorf("a message with this id has been sent already"))
		}
		if err := tx.Claims().Claim(store.LineResource(local.Message.Address)); err != nil {
			return store.Receipt{}, err
		}
		receipt, err := s.Intake.AcceptLocal(tx, local)
		if err != nil || team == "" {
			return receipt, err
		}
		return receipt, tx.ResumeTeam(team)
	})
}

// recipient finds the agent that a prompt is for, and its session if the agent leads a team.
func (s *Service) recipient(p Prompt) (config.AgentID, store.SessionKey, error) {
	configured := s.Current.Config().Agents
	agent := cmp.Or(p.Agent, configured.Default)
	var session store.SessionKey
	if p.Team != "" {
		team, err := store.Read(s.Store, func(tx *store.Tx) (store.Team, error) { return teams.Find(tx, p.Team) })
		if err != nil {
			return "", "", err
		}
		if team.Reason != "" {
			return "", "", invalid.Errorf("%s was formed in another chat; `roost inbox send %[1]s lead TEXT` writes to its lead", p.Team)
		}
		agent = team.Members[0].Agent
		session = team.Members[0].Session
	}
	if agent == "" {
		return "", "", invalid.Errorf("there is no default agent, so name one: %s", config.Suggest("", configured.IDs()))
	}
	_, err := configured.Find(agent)
	return agent, session, err
}

// relay reports what arrives on a line, up to the last reply.
func relay(line *terminal.Line, agent config.AgentID, stream bool, report func(Event) error) error {
	var drafts <-chan string
	if stream {
		drafts = line.Drafts
	}
	for {
		event := Event{Agent: agent}
		select {
		case draft := <-drafts:
			event.Text = draft
			event.Partial = true
			event.Interim = true
		case reply := <-line.Replies:
			event.Text = reply.Part.Markup
			event.Failed = reply.Tone == channels.Apology
			event.Question = reply.Tone == channels.Query
			event.Interim = event.Question || reply.Tone == channels.Interim
		case <-line.Done():
			return line.Err()
		}
		if err := report(event); err != nil || !event.Interim {
			return err
		}
	}
}
