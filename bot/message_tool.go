package bot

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
	"time"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	// maxUpload is Telegram's limit. Slack's is higher, and Discord's adapter refuses what is over its own.
	maxUpload       = 50 << 20
	maxFilesPerSend = 10
)

type messageArgs struct {
	Files []string `json:"files,omitempty"`
	Text  string   `json:"text,omitempty"`
	To    string   `json:"to,omitempty"`
}

func messageTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        "message",
		Description: "Send files or images to this chat, or send to a named destination. Your answer is sent anyway.",
		Groups:      []config.ToolPattern{tools.GroupMessaging}, Effect: tools.Stored,
		Guide: func(c *tools.Caller) (string, error) {
			if names := slices.Sorted(maps.Keys(c.Agent().Destinations)); len(names) > 0 {
				return "Destinations for the message tool: " + strings.Join(names, ", ") + ".", nil
			}
			return "", nil
		},
	}, sendMessage)
}

func sendMessage(_ context.Context, c *tools.Caller, args messageArgs) (tools.Result, error) {
	to := c.Item.ReplyTo
	if args.To != "" {
		destination, known := c.Agent().Destinations[args.To]
		if !known {
			names := slices.Collect(maps.Keys(c.Agent().Destinations))
			return tools.Result{}, fmt.Errorf("%q is not one of your destinations; %s. Leave it out for this chat", args.To, config.Suggest(args.To, names))
		}
		to = destination.Address()
	}
	switch {
	case to.Platform == "":
		return tools.Result{}, errors.New("this work has no chat to send to")
	case strings.TrimSpace(args.Text) == "" && len(args.Files) == 0:
		return tools.Result{}, errors.New("give text or files")
	case len(args.Files) > maxFilesPerSend:
		return tools.Result{}, fmt.Errorf("send at most %d files at once", maxFilesPerSend)
	}
	var replies []store.Reply
	if strings.TrimSpace(args.Text) != "" {
		replies = append(replies, store.Reply{Markdown: args.Text})
	}
	for _, path := range args.Files {
		reply, err := enclose(c, path, to)
		if err != nil {
			return tools.Result{}, err
		}
		replies = append(replies, reply)
	}
	return tools.Result{Commit: func(tx *store.Tx) (result tools.Result, err error) {
		for _, reply := range replies {
			reply.To, reply.Tone = to, channels.Interim
			err = errors.Join(err, tx.Post(reply))
		}
		if args.To != "" {
			const elsewhere = "[You sent the next message here from another conversation]"
			err = errors.Join(err, noteSent(tx, c.Config, c.Item, to, elsewhere, strings.TrimSpace(args.Text+"\n"+strings.Join(args.Files, "\n"))))
		}
		return tools.Result{Text: "Sent."}, err
	}}, nil
}

// noteSent lets the agent know in that chat what it has sent there, should someone reply.
func noteSent(tx *store.Tx, c *config.Config, by store.Item, to channels.Address, occasion, text string) (err error) {
	if to.Chat, err = tx.FirstChatID(to); err != nil {
		return err
	}
	if to.Platform == channels.Slack && !to.Direct() && to.Thread == "" { // each mention there starts a conversation of its own
		remark := store.Remark{Author: string(by.Agent), Sender: ownSender, Text: excerpt.Clip(text, maxRemarkBytes), At: time.Now()}
		if err := tx.Overhear(to, remark); err != nil {
			return err
		}
	}
	person := c.PersonWith(config.Identity{Platform: to.Platform, User: to.User})
	return tx.Enqueue(store.Item{
		Kind: store.Note, Session: sessionAt(c, by.Agent, to, person), Agent: by.Agent, At: time.Now(), From: by.From,
		Messages: []store.Message{{Speaker: store.User, Text: occasion}, {Speaker: store.Assistant, Text: text}},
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
	case to.Platform == channels.Terminal:
		return store.Reply{Markdown: "File: " + located.Path()}, nil
	case info.Size() > maxUpload:
		return store.Reply{}, fmt.Errorf("%s is larger than 50 MiB, the most that can be sent", path)
	}
	copied := workspace.File{Folder: workspace.Folder{Path: outboxDir(c.Config.Home)}, Name: rand.Text()}
	file := &store.Enclosure{Name: filepath.Base(located.Name), Copy: copied.Name, Size: info.Size()}
	return store.Reply{File: file}, copied.Fill(func(w io.Writer) error { _, err := io.CopyN(w, source, file.Size); return err })
}

func outboxDir(home config.Home) string { return filepath.Join(home.StateDir(), "outbox") }
