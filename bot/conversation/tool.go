package conversation

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/bot/access"
	"roost/bot/delivery"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const (
	// maxUpload is the least of the limits that the gateway can know. An adapter refuses what is over its own.
	maxUpload       = 50 << 20
	maxFilesPerSend = 10
)

const messageTool config.ToolName = "message"

type messageArgs struct {
	Files []string `json:"files,omitempty"`
	Text  string   `json:"text,omitempty"`
	React string   `json:"react,omitempty" jsonschema:"one emoji, put on the message that you answer"`
	To    string   `json:"to,omitempty"`
}

// MessageTool lets a model send more than its answer.
func MessageTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        messageTool,
		Description: "Send files to this chat, react, or tell another person or destination something now. Not for reminders. Your answer is sent anyway.",
		Groups:      []config.ToolPattern{tools.GroupMessaging},
		Effect:      tools.Stored,
		Literal:     []string{"text"},
		Guide:       recipientsGuide,
		Flow:        tools.FlowOf(messageFlow),
	}, sendMessage)
}

func messageFlow(c *tools.Caller, args messageArgs) tools.Flow {
	to, err := recipientOf(c, args.To)
	here := c.Item.ReplyTo
	if err != nil || to.person == "" && store.ChatOf(to.chat) == store.ChatOf(here) && to.chat.Thread == here.Thread {
		return tools.Flow{}
	}
	return tools.Flow{Target: store.Target{Tool: messageTool, To: to.name}}
}

func recipientsGuide(c *tools.Caller) (string, error) {
	names := slices.Sorted(maps.Keys(c.Agent().Destinations))
	if len(names) == 0 {
		return contactsGuide(c), nil
	}
	return "Destinations for the message tool: " + strings.Join(names, ", ") + ". " + contactsGuide(c), nil
}

func sendMessage(_ context.Context, c *tools.Caller, args messageArgs) (tools.Result, error) {
	args.Text = strings.TrimSpace(args.Text)
	to, err := recipientOf(c, args.To)
	if err != nil {
		return tools.Result{}, err
	}
	args.To = to.name
	if to.person != "" {
		return passOn(c, args, to.person)
	}
	return sendToChat(c, args, to.chat)
}

// passOn sends to another person, under the name of the requester.
func passOn(c *tools.Caller, args messageArgs, to config.PersonID) (tools.Result, error) {
	replies, err := compose(c, args, channels.Address{})
	if err != nil {
		return tools.Result{}, err
	}
	files := slices.DeleteFunc(replies, func(reply store.Reply) bool { return reply.File == nil })
	policy := access.NewPolicy(c.Config)
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		relay, err := OpenRelay(tx, policy, c.Item, to)
		if invalid.Is(err) {
			return tools.Result{Refusal: "nothing was sent: " + err.Error()}, nil
		}
		if err != nil {
			return tools.Result{}, err
		}
		return tools.Textf("Sent to %s, saying whom it is from.", to), relay.Send("Message", args.Text, files, 0)
	}}, nil
}

func sendToChat(c *tools.Caller, args messageArgs, to channels.Address) (tools.Result, error) {
	replies, err := compose(c, args, to)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		for _, reply := range replies {
			reply.Tone = channels.Interim
			if origin := c.Origin(); origin.Job == "" {
				reply.For = c.Item.From.Sender
				reply.Request = origin.Run
			}
			if err := tx.Post(reply); err != nil {
				return tools.Result{}, err
			}
		}
		if args.To != "" {
			const elsewhere = "[You sent the next message here from another conversation]"
			sent := strings.TrimSpace(args.Text + "\n" + strings.Join(args.Files, "\n"))
			return tools.Result{Text: "Sent."}, NoteSent(tx, c.Config, c.Item, to, elsewhere, sent)
		}
		if c.Item.Kind != store.Chat || to.Traits().AwaitsReply {
			return tools.Result{Text: "Sent."}, nil
		}
		return tools.Result{Text: "Sent. If nothing is left to say, answer only " + store.Silence + ".", Replied: true}, nil
	}}, nil
}

// recipient is a chat or a listed person. The chat that the work is for has no name.
type recipient struct {
	name   string
	chat   channels.Address
	person config.PersonID
}

// recipientOf reads the argument "to". A destination hides a person of the same name.
func recipientOf(c *tools.Caller, name string) (recipient, error) {
	destinations := c.Agent().Destinations
	if named, known := destinations[name]; known {
		return recipient{name: name, chat: named.Address()}, nil
	}
	if name != "" {
		person, err := FindContact(c, name)
		if err != nil && len(destinations) > 0 {
			err = fmt.Errorf("%q is not one of your destinations; %s. Also, %w", name, config.Suggest(name, slices.Collect(maps.Keys(destinations))), err)
		}
		if err != nil || person != "" {
			return recipient{name: string(person), person: person}, err
		}
	}
	if c.Item.ReplyTo.Platform == "" {
		return recipient{}, errors.New("this work has no chat to send to")
	}
	return recipient{chat: c.Item.ReplyTo}, nil
}

func compose(c *tools.Caller, args messageArgs, to channels.Address) ([]store.Reply, error) {
	if len(args.Files) > maxFilesPerSend {
		return nil, fmt.Errorf("send at most %d files at once", maxFilesPerSend)
	}
	var replies []store.Reply
	if args.React != "" {
		reaction, err := react(c.Item, args)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reaction)
	}
	if args.Text != "" {
		replies = append(replies, store.Reply{To: to, Markdown: args.Text})
	}
	for _, path := range args.Files {
		reply, err := enclose(c, path, to)
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
	if len(replies) == 0 {
		return nil, errors.New("give text, files or react")
	}
	return replies, nil
}

func react(item store.Item, args messageArgs) (store.Reply, error) {
	emoji := strings.TrimSpace(args.React)
	switch {
	case args.To != "":
		return store.Reply{}, errors.New("you can react only in this chat, so leave out to")
	case item.Kind != store.Chat || item.Message == "" || item.ReplyTo.Traits().Fleeting:
		return store.Reply{}, errors.New("there is no message to react to here, so answer in words")
	case !isEmoji(emoji):
		return store.Reply{}, fmt.Errorf("react takes one emoji itself, such as 👍, and not %q", emoji)
	}
	at := item.ReplyTo
	if item.StartsThread {
		at.Thread = ""
	}
	return store.Reply{To: at, Quoting: item.Message, Bot: item.Bot, Reaction: emoji}, nil
}

// isEmoji is lenient, since the platform has the last word.
func isEmoji(text string) bool {
	return uniseg.GraphemeClusterCount(text) == 1 && strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII && !unicode.IsLetter(r)
	})
}

// enclose copies a file to where no tool can change it while it waits for delivery.
func enclose(c *tools.Caller, path string, to channels.Address) (store.Reply, error) {
	located, err := c.Folders.Locate(path)
	if err != nil {
		return store.Reply{}, err
	}
	source, info, err := located.Open()
	if err != nil {
		return store.Reply{}, err
	}
	defer source.Close()
	switch {
	case info.IsDir() || info.Size() == 0:
		return store.Reply{}, fmt.Errorf("%s is a folder, or empty", path)
	case to.Traits().Local:
		return store.Reply{To: to, Markdown: "File: " + located.Path()}, nil
	case info.Size() > maxUpload:
		return store.Reply{}, fmt.Errorf("%s is larger than 50 MiB, the most that can be sent", path)
	}
	copied := workspace.File{Folder: workspace.Folder{Path: delivery.Folder(c.Config.Home)}, Name: rand.Text()}
	err = copied.Fill(func(w io.Writer) error {
		_, err := io.CopyN(w, source, info.Size())
		return err
	})
	if err != nil {
		return store.Reply{}, err
	}
	return store.Reply{To: to, File: &store.OutgoingFile{Name: filepath.Base(located.Name), Copy: copied.Name, Size: info.Size()}}, nil
}
