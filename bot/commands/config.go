package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/bot/editing"
	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/config/settings"
	"roost/internal/invalid"
	"roost/store"
)

// configHelp offers no edit that takes a secret, since a platform keeps what is written in a chat.
const configHelp = "These change `%s` for everyone:\n\n" +
	"- `/config model PROVIDER/ID`\n" +
	"- `/config prompt TEXT` replaces its instructions in the config\n" +
	"- `/config tools minimal`, or messaging, assistant, coding or full\n" +
	"- `/config budget DOLLARS` for each day\n\n" +
	"And these the rest:\n\n" +
	"- `/config agent NAME [INSTRUCTIONS]` adds an agent\n" +
	"- `/config person NAME ROLE [PLATFORM:ID]` adds or changes a person\n" +
	"- `/config undo` takes back the latest edit\n\n" +
	"The console edits everything else. Never write a key or a token in a chat."

// configure is /config.
func (s *Service) configure(a *intake.Arrival, argument string) (string, error) {
	if a.Item.From.Role != config.Owner {
		return "Only an owner can change the config.", nil
	}
	item := a.Item
	verb, rest := firstWord(argument)
	if verb == "undo" {
		id, err := strconv.ParseInt(rest, 10, 64)
		if err != nil && rest != "" {
			return "", invalid.Errorf("write `/config undo` alone, or press the button under an edit")
		}
		return "", s.Editor.after(a.Tx, a.Item, func() store.Reply { return s.Editor.undo(item, id) })
	}
	changes, err := configChanges(a, verb, rest)
	if err != nil {
		return "", err
	}
	if changes == nil {
		return fmt.Sprintf(configHelp, item.Agent), nil
	}
	return "", s.Editor.after(a.Tx, a.Item, func() store.Reply { return s.Editor.save(item, changes) })
}

// configChanges returns nil for words that ask for no edit.
func configChanges(a *intake.Arrival, verb, argument string) ([]settings.Change, error) {
	ofAgent := func(value string, keys ...string) ([]settings.Change, error) {
		path := append(settings.Path{"agents", "entries", string(a.Item.Agent)}, keys...)
		return []settings.Change{change(settings.Set, value, path...)}, nil
	}
	switch {
	case argument == "":
		return nil, nil
	case verb == "model":
		ref, err := modelNamed(a, strings.Trim(argument, "`"))
		if err != nil {
			return nil, err
		}
		return ofAgent(string(ref), "model", "primary")
	case verb == "prompt":
		return ofAgent(argument, "prompt")
	case verb == "tools":
		return ofAgent(strings.ToLower(argument), "tools", "profile")
	case verb == "budget":
		return ofAgent(strings.TrimPrefix(argument, "$"), "budget", "dollarsPerDay")
	case verb == "agent":
		name, prompt := firstWord(argument)
		changes := []settings.Change{{Action: settings.Create, Path: settings.Path{"agents", "entries", name}, Value: json.RawMessage("{}")}}
		if prompt != "" {
			changes = append(changes, change(settings.Set, prompt, "agents", "entries", name, "prompt"))
		}
		return changes, nil
	case verb == "person":
		return personChanges(a, argument)
	default:
		return nil, nil
	}
}

func personChanges(a *intake.Arrival, argument string) ([]settings.Change, error) {
	name, rest := firstWord(argument)
	role, id := splitVerb(rest)
	person, listed := a.Policy.People[config.PersonID(name)]
	switch {
	case role == "" || id == "" && !listed:
		return nil, invalid.Errorf("write it like `/config person ben member telegram:700000002`; /whoami shows people their ids")
	case config.PersonID(name) == a.Decision.Person && role != config.Owner.String():
		return nil, invalid.Errorf("you could not undo that from here, so change your own role in the console")
	}
	changes := []settings.Change{change(settings.Set, role, "people", name, "role")}
	if id != "" && !slices.ContainsFunc(person.IDs, func(known config.Identity) bool { return known.String() == id }) {
		changes = append(changes, change(settings.Append, id, "people", name, "ids"))
	}
	return changes, nil
}

func change(action settings.Action, text string, path ...string) settings.Change {
	value, _ := json.Marshal(text) // a string cannot fail
	return settings.Change{Action: action, Path: path, Value: value}
}

func (e *Editor) save(item store.Item, changes []settings.Change) store.Reply {
	saved, err := e.Editing.Save(context.Background(), editing.Edit{Changes: changes})
	if err != nil {
		return e.failure(item, err)
	}
	if saved.Edit == nil {
		return store.ReplyTo(item, "The config already says that.")
	}
	text := "Changed " + quoted(saved.Edit.Changed) + "."
	for _, warning := range saved.Warnings {
		text += "\n\n" + asSentence(warning.Message)
	}
	reply := store.ReplyTo(item, text)
	reply.Buttons = []channels.Button{{Label: "Undo", Command: fmt.Sprintf("/config undo %d", saved.Edit.ID)}}
	return reply
}

func (e *Editor) undo(item store.Item, id int64) store.Reply {
	record, err := e.Editing.Undo(context.Background(), editing.EditRef{ID: id})
	if err != nil {
		return e.failure(item, err)
	}
	return store.ReplyTo(item, "Undid the change to "+quoted(record.Changed)+".")
}

func (e *Editor) failure(item store.Item, err error) store.Reply {
	if problems, ok := errors.AsType[config.Problems](err); ok {
		return store.ReplyTo(item, "Nothing was changed. "+asSentence(problems[0].Message))
	}
	if invalid.Is(err) {
		return store.ReplyTo(item, asSentence(err.Error()))
	}
	e.Log.Error("could not edit the config", "error", err)
	return store.ReplyTo(item, "That failed; the gateway's log says why.")
}

func quoted(keys []string) string { return "`" + strings.Join(keys, "`, `") + "`" }
