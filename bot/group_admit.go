package bot

import (
	"errors"
	"strings"

	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// admitGroup is /admit: an owner lists the group that they are in, and binds it to an agent.
func (a arrival) admitGroup(argument string) (string, error) {
	agents, agent := a.settings.Config.Agents, config.AgentID(argument)
	switch _, unknown := agents.Find(agent); {
	case a.decision.Role != config.Owner:
		return "Only an owner can admit a group.", nil
	case a.message.Address.Direct():
		return "Use /admit in the group that I should answer in.", nil
	case argument == "" && len(agents.Entries) > 1:
		question := store.ReplyTo(a.item, "Which agent should answer here? Press one, or write `/admit AGENT`.")
		for _, id := range agents.IDs()[:min(len(agents.Entries), 10)] {
			if command := "/admit " + string(id); len(command) <= 64 {
				question.Buttons = append(question.Buttons, channels.Button{Label: string(id), Command: command})
			}
		}
		return "", a.tx.Post(question)
	case argument == "":
		agent = agents.Default
	case unknown != nil:
		return orRefusal("", refusal(strings.TrimSuffix(unknown.Error(), "?")))
	}
	// The file is written outside the transaction, and outside the adapter's goroutine, which a reload may wait for.
	a.tx.AfterCommit(func() { a.chores.Go(func() { a.bindGroup(agent) }) })
	return "", nil
}

func (a arrival) bindGroup(agent config.AgentID) {
	at := a.message.Address
	binding := config.Binding{Agent: agent, Match: config.Match{Channel: at.Platform, Account: at.ID, Peer: at.Parent()}}
	err := a.edit(func(d *config.Document) error {
		// The file may be ahead of the config in force, as after a second press of the button.
		c, err := config.Load(a.settings.Home)
		if err != nil {
			return err
		}
		_, unbound := bind(d, c, binding)
		if a.decision.Outcome != routing.Refused || routing.New(c).Admit(a.message, false).Outcome != routing.Refused {
			return unbound
		}
		return errors.Join(unbound, d.AdmitGroup(c, a.message))
	})
	text := "Done: " + string(agent) + " answers here when mentioned."
	if err != nil {
		a.log.Warn("could not admit a group", "group", at, "error", err)
		text = "I could not admit this group; the gateway's log says why."
	}
	if err := a.store.Update(func(tx *store.Tx) error { return tx.Post(store.ReplyTo(a.item, text)) }); err != nil {
		a.log.Error("could not answer /admit", "error", err)
	}
}
