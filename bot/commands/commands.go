// Package commands is the slash commands of a chat. Each runs within intake's transaction,
// ahead of the session's queue, and calls no model. All that a command can reach takes that
// transaction as an argument, so none can start another and wait for itself.
package commands

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/routing"
	"roost/store"
)

// Turns can be stopped.
type Turns interface {
	Stop(tx *store.Tx, session store.SessionKey, pick func(item store.Item, begun bool) bool) ([]store.Item, error)
}

// Tasks are what has been handed to sub-agents.
type Tasks interface {
	Cancel(*store.Tx, store.Subtask) error
	Abandon(tx *store.Tx, c *config.Config, parent store.SessionKey, pick func(store.Item) bool) ([]store.Item, error)
}

// Jobs can be listed and changed from a chat.
type Jobs interface {
	Command(tx *store.Tx, from store.Item, verb string, id config.JobID) (string, error)
	ZoneCommand(tx *store.Tx, from store.Item, argument string) (string, error)
}

// Service runs commands.
type Service struct {
	Turns   Turns
	Tasks   Tasks
	Jobs    Jobs
	Editor  *Editor
	Logins  Logins
	Servers Servers
}

type command struct {
	name string
	help string // empty for a command that /help does not list
	// run returns the reply, if there is one to give now. An invalid.Error is shown as the reply.
	run func(a *intake.Arrival, argument string) (string, error)
}

func (s *Service) all() []command {
	return []command{
		{"new", "start a new conversation", newConversation},
		{"stop", "stop what I am doing", s.stop},
		{"leave", "leave this thread until someone mentions me", leave},
		{"status", "show the agent, the model and what is going on", status},
		{"tasks", "list my sub-agents' open tasks; /tasks cancel ID stops one", s.tasks},
		{"jobs", "list scheduled jobs; /jobs pause, resume, run or remove ID", s.jobs},
		{"team", "show the team at work here", team},
		{"agent", "show or switch the agent of a direct chat", switchAgent},
		{"timezone", "show or set your time zone", s.timezone},
		{"messages", "take or decline messages from other people", messages},
		{"model", "show or change the model", model},
		{"think", "show or change the reasoning effort", think},
		{"voice", "choose when I answer with a voice note", voice},
		{"memory", "list what I remember here; /memory forget ID deletes one", memory},
		{"forget", "erase this chat's history", forgetChat},
		{"usage", "show what has been spent", showUsage},
		{"budget", "raise an agent's cap in dollars for today (owners)", raiseBudget},
		{"approve", "allow a waiting request", approve},
		{"deny", "refuse a waiting request", deny},
		{"grants", "list where I may send without asking; /grants revoke ID", grants},
		{"connect", "sign in to a service with your own account", s.connect},
		{"disconnect", "end one of your logins", s.disconnect},
		{"pair", "let in the holder of a pairing code (owners)", pair},
		{"admit", "admit this group and choose its agent (owners)", s.admit},
		{"config", "change this agent or a person for good, or undo a change (owners)", s.configure},
		{"whoami", "show your ids and this chat's", whoami},
		{"help", "list these commands", s.help},
		{"start", "", s.help}, // what Telegram sends when someone opens the chat
	}
}

// Menu is the commands as the platforms list them.
func (s *Service) Menu() []channels.Command {
	var menu []channels.Command
	for _, c := range s.all() {
		if c.help != "" {
			menu = append(menu, channels.Command{Name: c.name, Help: c.help})
		}
	}
	return menu
}

// Find implements intake.Commands. Any other text that starts with a slash is for the model.
func (s *Service) Find(a *intake.Arrival) (intake.Command, bool) {
	if a.SignIn != nil {
		return s.pastedSignIn(a)
	}
	text, slashed := strings.CutPrefix(strings.TrimSpace(a.Message.Text), "/")
	if prefix := a.Message.Address.Traits().CommandPrefix; !slashed && prefix != "" {
		text, slashed = strings.CutPrefix(text, prefix)
	}
	if !slashed || a.Message.ForwardedFrom != "" { // a forwarded command is someone else's words
		return intake.Command{}, false
	}
	name, argument := firstWord(text)
	for _, c := range s.all() {
		if c.name == name && mayUse(a, name) {
			return intake.Command{Name: name, Urgent: name == "stop", Run: func(a *intake.Arrival) error { return c.answer(a, argument) }}, true
		}
	}
	return intake.Command{}, false
}

func (c command) answer(a *intake.Arrival, argument string) error {
	text, err := c.run(a, argument)
	if invalid.Is(err) {
		return a.Reply(asSentence(err.Error()))
	}
	if err != nil || text == "" {
		return err
	}
	return a.Reply(text)
}

func asSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], "?") + "."
}

// mayUse lets commands through without a mention, and /whoami and /admit even where the group is not listed.
func mayUse(a *intake.Arrival, name string) bool {
	switch d := a.Decision; {
	case d.Outcome == routing.Admitted:
		return true
	case name == "admit" && d.Role == config.Owner:
		return !a.Message.Address.Direct()
	case name == "whoami":
		return d.Role != 0 && !a.Message.Address.Direct()
	default:
		return d.Outcome == routing.Unaddressed && d.Route.Agent != ""
	}
}

// firstWord splits a text at its first space. The word is in lower case, however a phone has capitalised it.
func firstWord(text string) (word, rest string) {
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return strings.ToLower(text[:end]), strings.TrimSpace(text[end:])
}

// splitVerb reads an argument such as "cancel 12", also if the id was pasted with its decoration.
func splitVerb(argument string) (verb, object string) {
	verb, object = firstWord(argument)
	return verb, strings.Trim(object, "`#")
}
