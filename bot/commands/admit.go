package commands

import (
	"cmp"

	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/routing"
	"roost/store"
)

// admit is /admit: an owner lists the group that they are in, and binds it to an agent.
func (s *Service) admit(a *intake.Arrival, argument string) (string, error) {
	agents := a.Policy.Agents
	switch {
	case a.Decision.Role != config.Owner:
		return "Only an owner can admit a group.", nil
	case a.Message.Address.Direct():
		return "Use /admit in the group that I should answer in.", nil
	case argument == "" && len(agents.Entries) > 1:
		return "", askWhichAgent(a)
	}
	agent := cmp.Or(config.AgentID(argument), agents.Default)
	if _, err := agents.Find(agent); err != nil {
		return "", invalid.Wrap(err)
	}
	admission := Admission{Agent: agent, Message: a.Message, Item: a.Item, Unlisted: a.Decision.Outcome == routing.Refused}
	return "", s.Editor.after(a.Tx, a.Item, func() store.Reply { return s.Editor.admit(admission) })
}

func askWhichAgent(a *intake.Arrival) error {
	const maxButtons, maxCommandBytes = 10, 64
	question := store.ReplyTo(a.Item, "Which agent should answer here? Press one, or write `/admit AGENT`.")
	for _, id := range a.Policy.Agents.IDs() {
		command := "/admit " + string(id)
		if len(command) <= maxCommandBytes && len(question.Buttons) < maxButtons {
			question.Buttons = append(question.Buttons, channels.Button{Label: string(id), Command: command})
		}
	}
	return a.Tx.Post(question)
}

// Admission is an owner's request that an agent answer in the group of a message.
type Admission struct {
	Agent   config.AgentID
	Message channels.Message
	Item    store.Item
	// Unlisted reports that the group must be listed as well as bound.
	Unlisted bool
}

func (e *Editor) admit(admission Admission) store.Reply {
	if err := e.Editing.EditDocument(admission.write); err != nil {
		e.Log.Warn("could not admit a group", "group", admission.Message.Address, "error", err)
		return store.ReplyTo(admission.Item, "I could not admit this group; the gateway's log says why.")
	}
	return store.ReplyTo(admission.Item, "Done: "+string(admission.Agent)+" answers here when mentioned.")
}

// write decides by the file, which may be ahead of the config in force, as after a second press of the button.
func (admission Admission) write(d *config.Document, c *config.Config) error {
	at := admission.Message.Address
	binding := config.Binding{Agent: admission.Agent, Match: config.Match{Channel: at.Platform, Account: at.ID, Peer: at.Parent()}}
	if _, err := d.Bind(c, binding); err != nil {
		return err
	}
	if admission.Unlisted && routing.New(c).Admit(admission.Message, false).Outcome == routing.Refused {
		return d.AdmitGroup(c, admission.Message)
	}
	return nil
}
