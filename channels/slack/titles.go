package slack

import (
	"context"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// titlePatience is how long a message waits for its channel's name, which it can do without.
const titlePatience = 500 * time.Millisecond

// titles is a cache of the channels' names, which Slack's events leave out.
type titles struct {
	names *lookups[channels.ChatID, string]
}

func newTitles(api *slackapi.Client) titles {
	return titles{newLookups("conversations.info", func(ctx context.Context, chat channels.ChatID) (string, error) {
		// A failure is kept like an answer, so that an app without the scope does not ask at every message.
		channel, _ := api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: string(chat)})
		if channel == nil || channel.Name == "" || channel.IsMpIM { // a group DM's name is made of its members' handles
			return "", nil
		}
		return "#" + channel.Name, nil
	})}
}

// of is "" for a direct chat, and wherever Slack does not say in time.
func (t titles) of(ctx context.Context, at channels.Address) string {
	if at.Direct() {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, titlePatience)
	defer cancel()
	title, _ := t.names.find(ctx, at.Chat)
	return title
}
