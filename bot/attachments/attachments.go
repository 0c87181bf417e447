// Package attachments fetches the files that people send, and puts what they hold into their message.
package attachments

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"roost/agents"
	"roost/agents/exposure"
	"roost/agents/model"
	"roost/agents/picture"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/bot/accounts"
	"roost/channels"
	"roost/store"
)

const (
	// Dir, in a private folder, holds what people have sent.
	Dir = workspace.AttachmentsDir
	// maxAttachment is also the most that Telegram hands to a bot.
	maxAttachment = 20 << 20
	maxImage      = 10 << 20
)

var errTooLarge = errors.New("it is larger than 20 MiB, the most that I take")

// Endpoints are the accounts that files came through.
type Endpoints interface {
	Endpoint(channels.Account) (*accounts.Endpoint, bool)
}

// Unpacker reads attachments.
type Unpacker struct {
	Store     *store.Store
	Endpoints Endpoints
	// Models is the pool of the config in force.
	Models func() *model.Pool
	Log    *slog.Logger
}

// Unpack saves a message's attachments in its conversation's private folder and puts what
// they hold into its text. Someone who addressed the agent is told of each that cannot be used.
func (u *Unpacker) Unpack(ctx context.Context, c *tools.Caller) (agents.Prepared, error) {
	var (
		sections, complaints []string
		attachments          = c.Item.Attachments
	)
	for i, attachment := range attachments {
		label := attachment.Label()
		var content, where string
		saved, err := u.download(ctx, c, attachment, i)
		if err == nil {
			where = ", saved as " + saved.Path() // what Roost cannot read, a command may
			content, err = u.openAttachment(ctx, c, attachment, saved)
		}
		if ctx.Err() != nil {
			return agents.Prepared{}, ctx.Err()
		}
		if err != nil {
			err = u.forSender(err)
			content = fmt.Sprintf("%s, which cannot be read: %v]", where, err)
		}
		if err != nil && c.Item.Attention != store.Overheard { // else the file may not be meant for the agent
			complaints = append(complaints, fmt.Sprintf("I can't read that %s: %v.", label, err))
			content = fmt.Sprintf("%s, which cannot be read: %v. The sender has been told]", where, err)
		}
		if attachment.Kind != channels.Voice { // a voice note is its sender's own words
			c.Item.Provenance = c.Item.Provenance.With(exposure.OfOutsideText(content))
		}
		sections = append(sections, "[Attached: "+label+content)
	}
	bare := c.Item.Text == "" && len(complaints) == len(attachments)
	c.Item.Text = strings.Join(append(sections, c.Item.Text), "\n")
	c.Item.Attachments = nil
	prepared := agents.Prepared{Changed: true, Text: strings.Join(complaints, "\n")}
	if bare {
		prepared.Outcome = store.Failed
		prepared.Cause = "its attachments could not be read"
	}
	return prepared, nil
}

// forSender keeps from the sender the errors of the machine, which name its paths.
func (u *Unpacker) forSender(err error) error {
	_, ofPath := errors.AsType[*fs.PathError](err)
	_, ofLink := errors.AsType[*os.LinkError](err)
	if !ofPath && !ofLink {
		return err
	}
	u.Log.Error("could not read an attachment", "error", err)
	return errors.New("something went wrong on my side, which is in the log")
}

// openAttachment returns the rest of the attachment's entry in the message.
func (u *Unpacker) openAttachment(ctx context.Context, c *tools.Caller, attachment channels.Attachment, saved workspace.File) (string, error) {
	if attachment.Kind != channels.Voice {
		if err := u.Store.Update(func(tx *store.Tx) error { return tx.MarkOutside(c.Config.Home, saved.Path()) }); err != nil {
			return "", err
		}
	}
	file, info, err := saved.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	switch content := io.NewSectionReader(file, 0, info.Size()); {
	case picture.FormatOf(content) != "":
		return openPicture(ctx, c, saved, content)
	case isRecording(attachment, content):
		return u.openRecording(ctx, c, attachment.Kind, saved, content)
	default:
		return u.openDocument(ctx, c, saved, content)
	}
}
