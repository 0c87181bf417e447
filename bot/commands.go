package bot

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// command is a chat command. It runs at intake, ahead of the session's queue, and calls no model.
type command struct {
	name string
	help string // empty for a command that /help does not list
	// run returns the reply, if there is one to give now.
	run func(a arrival, argument string) (string, error)
}

func commands() []command {
	return []command{
		{"new", "start a new conversation", arrival.reset},
		{"stop", "stop what I am doing", arrival.stop},
		{"status", "show the agent, the model and what is going on", arrival.status},
		{"tasks", "list my sub-agents' open tasks; /tasks cancel ID stops one", arrival.tasks},
		{"jobs", "list scheduled jobs; /jobs pause, resume, run or remove ID", arrival.jobs},
		{"team", "show the team at work here", arrival.team},
		{"model", "show or change the model", arrival.model},
		{"memory", "list what I remember here; /memory forget ID deletes one", arrival.memory},
		{"usage", "show what has been spent", arrival.usage},
		{"approve", "allow a waiting request (owners)", arrival.approve},
		{"deny", "refuse a waiting request (owners)", arrival.deny},
		{"pair", "let in the holder of a pairing code (owners)", arrival.pair},
		{"admit", "admit this group and choose its agent (owners)", arrival.admitGroup},
		{"whoami", "show your ids and this chat's", arrival.whoami},
		{"help", "list these commands", arrival.help},
		{"start", "", arrival.help}, // what Telegram sends when someone opens the chat
	}
}

// menu is the commands as the platforms list them.
func menu() (entries []channels.Command) {
	for _, c := range commands() {
		if c.help != "" {
			entries = append(entries, channels.Command{Name: c.name, Help: c.help})
		}
	}
	return entries
}

// parseCommand finds a known command. Any other text that starts with a slash is for the model.
func parseCommand(text string) (command, string, bool) {
	text, slashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !slashed {
		return command{}, "", false
	}
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	for _, c := range commands() {
		if strings.EqualFold(c.name, text[:end]) {
			return c, strings.TrimSpace(text[end:]), true
		}
	}
	return command{}, "", false
}

// splitVerb reads an argument such as "cancel 12", however a phone has capitalised or spaced it.
func splitVerb(argument string) (verb, object string) {
	end := strings.IndexFunc(argument+" ", unicode.IsSpace)
	return strings.ToLower(argument[:end]), strings.Trim(strings.TrimSpace(argument[end:]), "`#")
}

// mayUse lets commands through without a mention, and /whoami and /admit even where the group is not listed.
func (a arrival) mayUse(c command) bool {
	switch d := a.decision; {
	case d.Outcome == routing.Admitted:
		return true
	case c.name == "admit" && d.Role == config.Owner:
		return !a.message.Address.Direct()
	case c.name == "whoami":
		return d.Role != 0 && !a.message.Address.Direct()
	default:
		return d.Outcome == routing.Unaddressed && d.Route.Agent != ""
	}
}

func (a arrival) agent() config.Agent { return a.settings.Agents.Entries[a.item.Agent] }

func (a arrival) help(string) (string, error) {
	text := fmt.Sprintf("I am %s. Write to me, or use a command:\n", a.item.Agent)
	for _, c := range menu() {
		text += fmt.Sprintf("\n/%s - %s", c.Name, c.Help)
	}
	return text, nil
}

func (a arrival) reset(argument string) (string, error) {
	if err := a.moveOn(); err != nil {
		return "", err
	}
	first := a.item
	first.Kind, first.Text = store.Reset, ""
	if argument == "" {
		return "", a.tx.Enqueue(first)
	}
	// What follows the command is the new conversation's first message.
	first.ReplyTo = channels.Address{}
	if err := a.tx.Enqueue(first); err != nil {
		return "", err
	}
	id, err := a.tx.NextSeq()
	if a.item.ID, a.item.Text = id, argument; err == nil {
		_, _, err = a.enqueue()
	}
	return "", err
}

func (a arrival) status(string) (string, error) {
	session, err := a.describeSession(a.tx, a.item.Session)
	return fmt.Sprintf("Agent: %s\nModel: `%s`\nYour role: %s\nState: %s\nMessages in context: %d",
		a.item.Agent, a.agent().Choose(session.Model).Primary, a.item.From.Role, session.State, session.Length-session.Floor), err
}

func (a arrival) model(argument string) (string, error) {
	choices := a.agent().Choices()
	if argument == "" {
		session, err := a.tx.Session(a.item.Session)
		text := fmt.Sprintf("The model here is `%s`.", a.agent().Choose(session.Model).Primary)
		if len(choices) > 1 {
			text += " Change it with /model and one of:\n"
			for _, ref := range choices {
				text += fmt.Sprintf("\n- `%s`", ref)
			}
		}
		return text, err
	}
	i := slices.IndexFunc(choices, func(ref config.ModelRef) bool {
		_, id := ref.Split()
		return string(ref) == argument || id == argument || argument == "default"
	})
	switch {
	case a.item.From.Role < config.Member:
		return "Guests cannot change the model.", nil
	case i < 0:
		return "That is not one of my models: " + config.Suggest(config.ModelRef(argument), choices), nil
	}
	chosen := choices[i]
	if i == 0 {
		chosen = "" // follow the config, should it change
	}
	return fmt.Sprintf("The model here is now `%s`.", choices[i]),
		a.tx.EditSession(a.item.Session, func(s *store.Session) { s.Model, s.ImageFloor = chosen, 0 })
}

func (a arrival) whoami(string) (string, error) {
	m, d := a.message, a.decision
	lines := []string{fmt.Sprintf("You: `%s:%s`", m.Address.Platform, m.Sender.ID)}
	add := func(label string, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%s: `%s`", label, value))
		}
	}
	add("Person", string(d.Person))
	add("Role", d.Role.String())
	add("Account", m.Address.Account.String())
	add("Chat", m.Address.Parent().String())
	if m.Address.Thread != "" {
		add("Thread", m.Address.Peer().String())
	}
	add("Guild", string(m.Guild))
	for _, role := range m.Sender.Roles {
		add("Guild role", string(role))
	}
	add("Team", string(m.Team))
	if d.Outcome == routing.Refused {
		return strings.Join(append(lines, "I do not answer here: "+d.Reason+". An owner can change that with /admit."), "\n"), nil
	}
	add("Agent", string(d.Route.Agent))
	return strings.Join(lines, "\n"), nil
}
