package delivery_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/store"
)

const (
	elevenParts = "1|2|3|4|5|6|7|8|9|10|11"
	closing     = "That is too long for a chat, so I have sent its opening here and all of it as `answer.md`."
)

// Upload shows a file as a post of "file:" and its content.
func (p *platform) Upload(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	content, err := io.ReadAll(file.Content)
	if err != nil {
		return channels.Uploaded{}, err
	}
	out.Part.Markup = "file:" + string(content)
	id, err := p.Send(ctx, out)
	return channels.Uploaded{Message: id}, err
}

func TestMoreThanTenPostsGoAsAnOpeningAndAFile(t *testing.T) {
	onPlatform(t, func(p *platform) {
		ten := strings.TrimSuffix(elevenParts, "|11")
		p.queue(store.Reply{To: chat("a"), Markdown: elevenParts, Buttons: []channels.Button{{Label: "Approve"}}})
		p.post(chat("a"), ten)
		p.after(0, 0, append([]string{"1", "file:" + elevenParts, closing}, strings.Split(ten, "|")...)...)
		if len(p.sent[2].Buttons) != 1 {
			t.Errorf("the buttons are lost: %+v", p.sent[2])
		}
	})
}

func TestALongReplyGoesOnWhereItLeftOff(t *testing.T) {
	for sent, want := range map[int][]string{1: {"file:" + elevenParts, closing}, 11: {closing}} {
		onPlatform(t, func(p *platform) {
			p.queue(store.Reply{To: chat("a"), Markdown: elevenParts, Sent: sent})
			p.post(chat("a"))
			p.after(0, 0, want...)
		})
	}
}

func TestALongReplyIsPostedInFullIfItsFileFails(t *testing.T) {
	parts := strings.Split(elevenParts, "|")
	for failure, want := range map[error][]string{
		channels.Refuse(errors.New("too large")):                                          parts,
		&channels.Failure{Kind: channels.Misconfigured, Err: errors.New("missing scope")}: parts,
		errOutage: append([]string{"1", "I am having trouble sending a message here."}, parts[1:]...),
	} {
		onPlatform(t, func(p *platform) {
			p.failWith(func(text string) error {
				if strings.HasPrefix(text, "file:") {
					return failure
				}
				return nil
			})
			p.post(chat("a"), elevenParts)
			p.after(10*time.Minute, 0, want...)
		})
	}
}

func TestAReplyForOnePersonInAGroupDoesNotBecomeAFileForAll(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.queue(store.Reply{To: chat("a"), Markdown: elevenParts, Invocation: "7"})
		p.post(chat("a"))
		p.after(0, 0, strings.Split(elevenParts, "|")...)
	})
}

func TestAStopTakesEffectBetweenTwoParts(t *testing.T) {
	for stopper, want := range map[store.Sender][]string{"ana": {"one", "Stopped."}, "ben": {"one", "Stopped.", "two", "three"}} {
		onPlatform(t, func(p *platform) {
			p.failWith(func(text string) error {
				if text != "one" {
					return nil
				}
				return p.store.Update(func(tx *store.Tx) error {
					reply, _, err := tx.NextReply(store.ChatOf(chat("a")))
					if err == nil && reply.For == stopper {
						err = tx.Withdraw(reply)
					}
					if err != nil {
						return err
					}
					return tx.Post(store.Reply{To: chat("a"), Markdown: "Stopped.", Urgent: true})
				})
			})
			p.queue(store.Reply{To: chat("a"), Markdown: "one|two|three", For: "ana"})
			p.post(chat("a"))
			p.after(0, 0, want...)
		})
	}
}
