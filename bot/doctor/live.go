package doctor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
)

// liveSample has what adapters most often get wrong: markup, escapes, CJK text and a table.
const liveSample = "**Roost is checking this chat** (%s), and will delete this message.\n\n" +
	"`C:\\Users\\me` < 1 & **注意：**明天\n\n| a | b |\n|---|---|\n| 1 | 二 |"

// errNotOffered is a step that the platform has no way to do.
var errNotOffered = errors.New("not offered to bots on this platform")

// liveCheck proves an adapter against the real platform, in one chat. It never listens,
// so it takes no message away from a gateway that is running.
type liveCheck struct {
	channel channels.Channel
	to      channels.Address
	marker  string // keeps this check's send keys and file apart from an earlier one's

	post     channels.MessageID
	uploaded *channels.Uploaded
}

// checkLive sends, edits, reacts, uploads, downloads, reads history and cleans up. Each step gets the timeout.
func (s *Service) checkLive(ctx context.Context, c *config.Config, chat config.Destination, timeout time.Duration) ([]Finding, error) {
	chat, err := c.ResolveDestination(chat)
	if err != nil {
		return nil, invalid.Wrap(err)
	}
	to := chat.Address()
	all := c.Accounts()
	account := all[slices.IndexFunc(all, func(a config.Account) bool { return a.Account == to.Account })]
	check := &liveCheck{channel: accounts.NewChannel(account.Connection, s.Store), to: to, marker: strings.ToLower(rand.Text()[:8])}

	var findings []Finding
	run := func(ctx context.Context, name string, step func(context.Context) error) bool {
		finding := timeStep(ctx, account, timeout, step)
		finding.Subject = name
		findings = append(findings, redact(finding, account.Connection))
		return finding.Severity != Fault
	}
	if !run(ctx, "sign in", check.signIn) || !run(ctx, "send", check.send) {
		return findings, ctx.Err()
	}
	run(ctx, "edit", check.edit)
	run(ctx, "react", check.react)
	if run(ctx, "upload", check.upload) {
		run(ctx, "download", check.download)
	}
	run(ctx, "read history", check.readHistory)
	run(context.WithoutCancel(ctx), "clean up", check.cleanUp)
	return findings, ctx.Err()
}

// timeStep runs a step, and waits out the platform's rate limit, which is no fault of the adapter's.
func timeStep(ctx context.Context, account config.Account, timeout time.Duration, step func(context.Context) error) Finding {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	err := step(ctx)
	for channels.FailedAs(err, channels.Throttled) && channels.Pause(ctx, max(channels.Classify(err).RetryAfter, time.Second)) {
		began = time.Now()
		err = step(ctx)
	}
	switch {
	case err == nil:
		return fine("took %d ms", time.Since(began).Milliseconds())
	case errors.Is(err, errNotOffered):
		return fine("skipped: %v", err)
	case channels.FailedAs(err, channels.Refused):
		return fault(err.Error(), "check that the bot is in that chat and may do this there; a person must have written to the bot first")
	default:
		return accountFault(account, err)
	}
}

// redact does not rely on adapters to keep secrets out of their errors, since the report is made to be published.
func redact(finding Finding, c config.Connection) Finding {
	for _, secret := range append(c.Proxy.Secrets(), c.Token.Reveal(), c.AppToken.Reveal(), c.Password.Reveal()) {
		if secret != "" {
			finding.Detail = strings.ReplaceAll(finding.Detail, secret, "[secret]")
		}
	}
	return finding
}

func (c *liveCheck) signIn(ctx context.Context) error {
	_, err := c.channel.Identify(ctx)
	return err
}

func (c *liveCheck) outgoing(key, markdown string) channels.Outgoing {
	out := channels.Outgoing{To: c.to, Key: "live-" + c.marker + "-" + key, Queued: time.Now()}
	if parts := c.channel.Render(markdown); len(parts) > 0 {
		out.Part = parts[0]
	}
	return out
}

func (c *liveCheck) send(ctx context.Context) error {
	out := c.outgoing("post", fmt.Sprintf(liveSample, "sending"))
	out.Buttons = []channels.Button{{Label: "Status", Command: "/status"}}
	id, err := c.channel.Send(ctx, out)
	c.post = id
	return err
}

func (c *liveCheck) edit(ctx context.Context) error {
	editor, edits := c.channel.(channels.Editor)
	if !edits {
		return errNotOffered
	}
	return editor.Edit(ctx, c.post, c.outgoing("post", fmt.Sprintf(liveSample, "edited")))
}

func (c *liveCheck) react(ctx context.Context) error {
	reactor, reacts := c.channel.(channels.Reactor)
	if !reacts {
		return errNotOffered
	}
	return reactor.React(ctx, c.to, c.post, "👍")
}

func (c *liveCheck) fileContent() []byte {
	return []byte("Roost's check " + c.marker + ": café, 注意\n")
}

func (c *liveCheck) upload(ctx context.Context) error {
	uploader, uploads := c.channel.(channels.Uploader)
	if !uploads {
		return errNotOffered
	}
	content := c.fileContent()
	file := channels.Upload{Name: "roost-check.txt", Content: io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}
	uploaded, err := uploader.Upload(ctx, c.outgoing("file", ""), file)
	if err != nil {
		return err
	}
	c.uploaded = &uploaded
	return nil
}

func (c *liveCheck) download(ctx context.Context) error {
	downloader, downloads := c.channel.(channels.Downloader)
	if !downloads || c.uploaded == nil {
		return errNotOffered
	}
	var content bytes.Buffer
	if err := downloader.Download(ctx, c.uploaded.Attachment, &content); err != nil {
		return err
	}
	if !bytes.Equal(content.Bytes(), c.fileContent()) {
		return fmt.Errorf("the %d bytes that came back are not the %d that were sent", content.Len(), len(c.fileContent()))
	}
	return nil
}

func (c *liveCheck) readHistory(ctx context.Context) error {
	const latest = 20
	historian, hasHistory := c.channel.(channels.Historian)
	if !hasHistory {
		return errNotOffered
	}
	posts, err := historian.Earlier(ctx, c.to, "", latest)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(posts, func(m channels.Message) bool { return m.ID == c.post })
	if i < 0 {
		return channels.Refuse(fmt.Errorf("the message just sent is not among the %d that were read", len(posts)))
	}
	if !strings.Contains(posts[i].Text, "注意") {
		return errors.New("the message just sent was read back without its words")
	}
	return nil
}

// cleanUp can be repeated, since deleting what is gone is no error.
func (c *liveCheck) cleanUp(ctx context.Context) error {
	editor, edits := c.channel.(channels.Editor)
	if !edits {
		return errNotOffered
	}
	postErr := editor.Delete(ctx, c.to, c.post)
	switch {
	case c.uploaded == nil:
		return postErr
	case c.uploaded.Message == "":
		return cmp.Or(postErr, errors.New("the platform did not say which message holds the file, so delete roost-check.txt by hand"))
	default:
		return errors.Join(postErr, editor.Delete(ctx, c.to, c.uploaded.Message))
	}
}
