package e2e

import (
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

const discordRoom channels.ChatID = "900001"

func discordWorld(t *testing.T, keys string) *world {
	w := newWorld(t,
		`channels: {discord: {token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}", paceSends: false, guilds: {"${GUILD}": {}}, `+keys+`}}`,
		`people: {ana: {role: owner, ids: ["discord:700000001"]}}`)
	w.discord.Unthrottle()
	w.start().log.await(t, "msg=connected", 1)
	return w
}

func TestDiscordGivesEachConversationAThreadIfAsked(t *testing.T) {
	w := discordWorld(t, "autoThread: true")
	w.discord.Say(channeltest.Utterance{From: ben, Group: discordRoom, Text: "small talk"})
	_, first := w.discord.Say(channeltest.Utterance{From: ana, Group: discordRoom, Mention: true, Text: "about owls"})
	thread := channels.ThreadID(first)
	if post := w.discord.Transcript().AwaitPost(t, "about owls"); post.Thread != thread || post.ReplyTo != "" {
		t.Errorf("want an answer in thread %s, got %+v", thread, post)
	}
	w.exchange(w.discord, channeltest.Utterance{From: ana, Group: discordRoom, Thread: thread, Text: "and eagles?"})
	w.contains(w.asked("and eagles?")[0].Body, "about owls", "small talk")

	_, second := w.discord.Say(channeltest.Utterance{From: ana, Group: discordRoom, Mention: true, Text: "another matter"})
	if post := w.discord.Transcript().AwaitPost(t, "another matter"); post.Thread != channels.ThreadID(second) {
		t.Errorf("want an answer in thread %s, got %+v", second, post)
	}
	w.lacks(w.asked("another matter")[0].Body, "eagles")
}

func TestOnlyTheAskerSeesADiscordCommandsAnswer(t *testing.T) {
	w := discordWorld(t, "")
	w.discord.Invoke(channeltest.Utterance{From: ana, Group: discordRoom, Text: "/whoami"})
	if post := w.discord.Transcript().AwaitPost(t, "Role"); post.OnlyFor != ana {
		t.Errorf("everyone can see %+v", post)
	}
	// The echo of that answer has no guild_id, which must not make the channel pass for a direct chat.
	w.discord.Say(channeltest.Utterance{From: stranger, Group: discordRoom, Text: "chatter"})
	w.discord.Say(channeltest.Utterance{From: ana, Group: discordRoom, Text: "more chatter"})
	w.exchange(w.discord, channeltest.Utterance{From: ana, Group: discordRoom, Mention: true, Text: "hello"})
	if requests := w.model.Requests(); len(requests) != 1 || len(w.discord.Transcript().Now().Containing("pairing code")) > 0 {
		t.Errorf("%d model calls; posts: %+v", len(requests), w.discord.Transcript().Now().Posts)
	}
}
