package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"roost/channels"
)

const maxRedirects = 5

// Download takes a file's id as its Ref.
func (b *Bot) Download(ctx context.Context, attachment channels.Attachment, w io.Writer) error {
	info, err := b.fileInfo(ctx, attachment.Ref)
	if err != nil {
		return err
	}
	return b.raw.download(ctx, info.file, w)
}

func (c *rawClient) download(ctx context.Context, f file, w io.Writer) error {
	// For a PDF, url_private leads to a viewer.
	address := cmp.Or(f.DownloadURL, f.URL)
	if f.External || address == "" {
		return refuseDownload("Slack does not hold the file's content")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !c.isSlack(request.URL) {
		return refuseDownload("the file's address is not one of Slack's")
	}
	c.authorize(request)
	client := http.Client{Transport: c.transport, Timeout: transferTimeout, CheckRedirect: c.followWithinSlack}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("slack download: %w", failure.Err) // the address may be signed
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()

	status := response.StatusCode
	switch {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return classify("download", statusError(response))
	case status != http.StatusOK:
		return refuseDownload("the bot may not read the file: " + response.Status)
	case isSignInPage(f, request.URL, response):
		return refuseDownload("the bot may not read the file: Slack answered with a web page")
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("slack download: %w", err)
	}
	return nil
}

// followWithinSlack carries the token along a redirect, which net/http does only within one host.
// Enterprise Grid serves files from a second host, which also wants the token.
func (c *rawClient) followWithinSlack(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects || !c.isSlack(next.URL) {
		return refuseDownload("the file's address leads away from Slack, or in a circle")
	}
	c.authorize(next)
	return nil
}

// isSlack reports an address that may see the token.
func (c *rawClient) isSlack(address *url.URL) bool {
	if strings.HasPrefix(c.endpoint, address.Scheme+"://"+address.Host+"/") {
		return true
	}
	host := "." + strings.ToLower(address.Hostname())
	domains := []string{".slack.com", ".slack-files.com", ".slack-edge.com", ".slack-gov.com"}
	return address.Scheme == "https" && slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, domain) })
}

// isSignInPage recognises Slack's refusal, which has the status 200. HTML is the file
// only if the file is a page and the HTML came from the file's own path.
func isSignInPage(f file, asked *url.URL, response *http.Response) bool {
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return false
	}
	return !f.isPage() || response.Request.URL.Path != asked.Path
}

func refuseDownload(why string) error { return channels.Refuse(errors.New("slack download: " + why)) }
