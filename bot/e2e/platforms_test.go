package e2e

import (
	"fmt"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

// platform is a world with one bot, for tests that must hold on every platform.
type platform struct {
	*world
	channeltest.Service
	name channels.Platform
	// room is a listed group, elsewhere one that is not, and thread a thread in room.
	room, elsewhere channels.ChatID
	thread          channels.ThreadID
}

// onEveryPlatform starts a gateway for each. keys go into its one account.
func onEveryPlatform(t *testing.T, keys string, sections []string, test func(*testing.T, platform)) {
	t.Parallel()
	for name, account := range map[channels.Platform]string{
		channels.Telegram: `botToken: "${TG}", apiRoot: "${TG_ROOT}", groups: {"-1001000000001": {}}`,
		channels.Slack:    `botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", channels: {"800001": {}}`,
		channels.Discord:  `token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}", guilds: {"${GUILD}": {channels: {"900001": {}}}}`,
	} {
		t.Run(string(name), func(t *testing.T) {
			w := newWorld(t, append([]string{
				fmt.Sprintf("channels: {%s: {%s, %s}}", name, account, keys),
				strings.ReplaceAll(usual[2], "telegram", string(name)),
			}, sections...)...)
			p := map[channels.Platform]platform{
				channels.Telegram: {w, w.tg, name, family, "-1002000000002", "17"},
				channels.Slack:    {w, w.slack, name, "800001", "800002", "1700000000.000100"},
				channels.Discord:  {w, w.discord, name, "900001", "900003", "900002"},
			}[name]
			if strings.Contains(keys, unpaced) {
				w.slack.Unthrottle()
				w.discord.Unthrottle()
			}
			w.start().log.await(t, "msg=connected", 1)
			test(t, p)
			if activity := p.Transcript().Now(); len(activity.Refusals)+activity.Throttled > 0 {
				t.Errorf("refused: %v; throttled: %d", activity.Refusals, activity.Throttled)
			}
		})
	}
}

// unpaced spares a test the platforms' rate limits.
const unpaced = "paceSends: false"

func (p platform) ask(from channels.UserID, text string) channeltest.Post {
	p.Helper()
	return p.exchange(p.Service, channeltest.Utterance{From: from, Text: text})
}

func (p platform) heard(text string) channeltest.Post {
	p.Helper()
	return p.heardOn(p.Service, text)
}

func (p platform) posts(text string) int { return len(p.Transcript().Now().Containing(text)) }
