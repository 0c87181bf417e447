// Package slack connects one Slack app, over Socket Mode.
package slack

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
	"roost/channels/markdown"
)

const (
	defaultAPIRoot   = "https://slack.com"
	defaultDeafAfter = 45 * time.Second
	requestTimeout   = 30 * time.Second
)

// Options describe one installed app.
type Options struct {
	BotToken string // xoxb-
	AppToken string // xapp-, with connections:write
	APIRoot  string // the part before /api/; empty means Slack's own
	// NeedStaff says that admission depends on Sender.Staff, so a message waits
	// until its sender has been looked up.
	NeedStaff bool
	// DeafAfter is how long the socket may stay silent. Zero means the default.
	DeafAfter time.Duration
	Proxy     channels.Proxy
}

// Bot is a channels.Channel with every optional ability that Slack needs. The manifest declares the command.
type Bot struct {
	api        *slackapi.Client
	uploads    *slackapi.Client // waits longer than api, and follows no redirect
	raw        *rawClient
	proxy      channels.Proxy
	people     *directory
	titles     titles
	needStaff  bool
	deafAfter  time.Duration
	indicators indicators
	status     feature
	tables     feature
}

// New does no I/O.
func New(options Options) *Bot {
	endpoint := strings.TrimRight(cmp.Or(options.APIRoot, defaultAPIRoot), "/") + "/api/"
	client := func(httpClient *http.Client) *slackapi.Client {
		return slackapi.New(options.BotToken,
			slackapi.OptionAppLevelToken(options.AppToken),
			slackapi.OptionAPIURL(endpoint),
			slackapi.OptionHTTPClient(httpClient),
		)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = options.Proxy
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // without HTTP/2, each send in flight has its own
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	api := client(&http.Client{Transport: transport, Timeout: requestTimeout})
	return &Bot{
		api:       api,
		uploads:   client(&http.Client{Transport: transport, Timeout: transferTimeout, CheckRedirect: noRedirects}),
		raw:       &rawClient{endpoint: endpoint, token: options.BotToken, transport: transport},
		proxy:     options.Proxy,
		people:    newDirectory(api),
		titles:    newTitles(api),
		needStaff: options.NeedStaff,
		deafAfter: cmp.Or(options.DeafAfter, defaultDeafAfter),
	}
}

// Identify proves both tokens.
func (b *Bot) Identify(ctx context.Context) (channels.Identity, error) {
	self, err := b.whoAmI(ctx)
	if err != nil {
		return channels.Identity{}, err
	}
	// Slack hands out few socket addresses, and throttles only a token that it knows.
	_, err = b.socketURL(ctx)
	if err != nil && !channels.FailedAs(err, channels.Throttled) {
		return channels.Identity{}, err
	}
	return self.Identity, nil
}

// Render writes mrkdwn.
func (*Bot) Render(src string) []channels.Part { return markdown.Render(src, markdown.Slack) }

// Pace is one post a second in each conversation, after a short burst.
func (*Bot) Pace() channels.Pace {
	rate := channels.Rate{Every: time.Second, Burst: 8}
	return channels.Pace{Direct: rate, Group: rate, Edits: channels.Rate{Every: 1500 * time.Millisecond, Burst: 10}}
}

// installation is the app in one workspace.
type installation struct {
	channels.Identity
	team  channels.TeamID
	botID string
}

func (b *Bot) whoAmI(ctx context.Context) (installation, error) {
	auth, err := b.api.AuthTestContext(ctx)
	if err != nil {
		return installation{}, classify("auth.test", err)
	}
	return installation{
		Identity: channels.Identity{ID: channels.UserID(auth.UserID), Name: auth.User},
		team:     channels.TeamID(auth.TeamID),
		botID:    auth.BotID,
	}, nil
}
