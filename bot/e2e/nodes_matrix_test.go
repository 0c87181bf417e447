package e2e

import (
	"fmt"
	"slices"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/matrix/matrixtest"
)

// The node that runs the turn never listens to Matrix, so its adapter knows only what it asks the homeserver.
func TestAnotherNodesTurnTypesDownloadsAndReadsHistoryOnMatrix(t *testing.T) {
	const group channels.ChatID = "600001"
	c := newNodes(t, 0)
	matrix := matrixtest.New(t, matrixtest.StandIn(t))
	person := matrix.Person(ana, "Ana")
	room := matrix.Room(person, group)
	c.configure(`gateway: {maxConcurrent: 1}`, fmt.Sprintf(`people: {ana: {role: owner, ids: ["matrix:%s"]}}`, person.UserID),
		fmt.Sprintf(`channels: {matrix: {homeserver: %q, accessToken: %q, groups: {%q: {}}}}`, matrix.URL(), matrix.Bot.AccessToken, room))
	listener := c.add()
	listener.log.await(t, "msg=connected", 1)
	release := c.holding("held")
	go c.fetchFrom(listener, completions, completion("held, to fill the listener"))
	c.awaitAsked("held", 1)
	runner := c.add()

	matrix.Say(channeltest.Utterance{From: ana, Group: group, Text: "EARLIER-WORDS"})
	at, _ := matrix.Say(channeltest.Utterance{From: ana, Group: group, Mention: true, Text: "held", Files: []channeltest.File{{Name: "note.txt", Content: []byte("FILE-CONTENT")}}})
	c.awaitAsked("FILE-CONTENT", 1)
	matrix.Transcript().Await(t, "typing", func(a channeltest.Activity) bool { return slices.Contains(a.Typing, at.Chat) })

	c.model.Script(obey)
	matrix.Say(channeltest.Utterance{From: ana, Group: group, Mention: true, Text: "/stop"})
	matrix.Transcript().AwaitPost(t, "Stopped")
	matrix.Say(channeltest.Utterance{From: ana, Group: group, Mention: true, Text: call("chat_history")})
	c.contains(matrix.Transcript().AwaitPost(t, "results:").Text, "EARLIER-WORDS")
	for _, request := range c.model.Requests()[1:] {
		if c.askerOf(request) != runner {
			t.Error("the listener ran a turn")
		}
	}
	release()
}
