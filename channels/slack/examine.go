package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/channels"
)

// Examine compares the bot token's scopes with the manifest's.
func (b *Bot) Examine(ctx context.Context) (findings []channels.Finding, err error) {
	auth, err := b.api.AuthTestContext(ctx)
	if err != nil {
		return nil, classify("auth.test", err)
	}
	granted := strings.Fields(strings.ReplaceAll(auth.Header.Get("X-OAuth-Scopes"), ",", " "))
	if len(granted) == 0 {
		return nil, errors.New("slack auth.test: the answer does not list the token's scopes")
	}
	for _, scope := range []struct{ name, purpose string }{
		{"app_mentions:read", "get mention events"},
		{"assistant:write", "appear in Slack's agent pane"},
		{"channels:history", "read public channels"},
		{"channels:read", "learn the names of public channels"},
		{"chat:write", "answer"},
		{"commands", "offer /roost"},
		{"files:read", "read attachments"},
		{"files:write", "send files"},
		{"groups:history", "read private channels"},
		{"groups:read", "learn the names of private channels"},
		{"im:history", "read direct messages"},
		{"im:write", "open direct chats"},
		{"mpim:history", "read group DMs"},
		{"reactions:read", "see reactions to its messages"},
		{"reactions:write", "react, or show in a direct chat that it is working"},
		{"users:read", "learn who is writing"},
	} {
		if !slices.Contains(granted, scope.name) {
			findings = append(findings, channels.Finding{
				Problem:  fmt.Sprintf("the bot lacks the %s scope, so it cannot %s", scope.name, scope.purpose),
				Fix:      fixMissing(scope.name),
				Optional: b.worksWithout(scope.name),
			})
		}
	}
	return findings, nil
}

// worksWithout reports a scope that the manual lets an operator leave out.
func (b *Bot) worksWithout(scope string) bool {
	switch scope {
	case "assistant:write", "channels:read", "commands", "files:write", "groups:read", "im:write", "reactions:read", "reactions:write":
		return true
	case "users:read":
		return !b.needStaff
	default:
		return false
	}
}

// fixMissing also names the settings that go with a scope, since a bot's token cannot read them.
func fixMissing(scope string) string {
	fix := fixScope("auth.test", scope)
	switch scope {
	case "assistant:write":
		return "unless guests use the bot (Slack keeps them from agents), copy agent_view and the app_home_opened event from docs/slack-manifest.yaml to the app's manifest, " + fix
	case "reactions:read":
		return "subscribe to the bot events reaction_added and reaction_removed, " + fix
	default:
		return fix
	}
}
