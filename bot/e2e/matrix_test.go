package e2e

import (
	"fmt"
	"strings"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels/matrix/e2ee"
	"roost/channels/matrix/matrixtest"
)

// matrixWorld is a gateway with a Matrix bot on a stand-in, whose owner is Ana.
type matrixWorld struct {
	*world
	homeserver *matrixtest.Homeserver
	bot, ana   *matrixtest.User
}

func newMatrixWorld(t *testing.T) *matrixWorld {
	w := &matrixWorld{world: newWorld(t), homeserver: matrixtest.StandIn(t)}
	w.bot, w.ana = w.homeserver.Register(t, "roost", "Roost"), w.homeserver.Register(t, "ana", "Ana")
	w.configure(fmt.Sprintf(`people: {ana: {role: owner, ids: ["matrix:%s"]}}`, w.ana.UserID),
		fmt.Sprintf(`channels: {matrix: {homeserver: %q, accessToken: %q}}`, w.homeserver.URL, w.bot.AccessToken))
	w.start().log.await(t, "msg=connected", 1)
	return w
}

// answer waits for a post of the bot's.
func (w *matrixWorld) answer(reader *matrixtest.User, room id.RoomID, text string) *event.Event {
	w.Helper()
	return reader.AwaitEvent(room, text, func(evt *event.Event) bool {
		body, _ := evt.Content.Raw["body"].(string)
		return evt.Sender == w.bot.UserID && strings.Contains(body, text)
	})
}

func TestOnMatrixAStrangerGetsACodeButNoGroup(t *testing.T) {
	w := newMatrixWorld(t)
	hers := w.ana.Create(matrixtest.DirectWith(w.bot))
	w.ana.Write(hers, "hello")
	w.answer(w.ana, hers, "echo: hello")

	stranger := w.homeserver.Register(t, "sam", "Sam")
	invitation := mautrix.ReqCreateRoom{Invite: []id.UserID{w.bot.UserID}}
	stranger.AwaitMembership(stranger.Create(invitation), w.bot, event.MembershipLeave)
	his := stranger.Create(matrixtest.DirectWith(w.bot))
	stranger.Write(his, "let me in")
	w.answer(stranger, his, "pairing code")
	w.contains(w.roost("trace", "--match", "matrix:"+stranger.UserID.String()), "an invitation that the bot has declined")

	_, err := w.ana.SendReaction(t.Context(), hers, w.answer(w.ana, hers, "1️⃣ Let them in").ID, "1️⃣")
	w.check(err)
	w.answer(stranger, his, "You're in")
	stranger.AwaitMembership(stranger.Create(invitation), w.bot, event.MembershipJoin)
}

func TestOnMatrixAThirdMemberSeesNothingPrivate(t *testing.T) {
	w := newMatrixWorld(t)
	release := w.holding("SECRET")
	room := w.ana.Create(matrixtest.DirectWith(w.bot))
	w.ana.Write(room, "my SECRET")
	w.awaitAsked("SECRET", 1)
	w.ana.Invite(room, w.homeserver.Register(t, "ben", "Ben"))
	w.answer(w.ana, room, "I treat it as a group")
	release()

	var fresh id.RoomID
	w.ana.Await("a new direct chat", func(sync *mautrix.RespSync) bool {
		for fresh = range sync.Rooms.Invite {
		}
		return fresh != ""
	})
	w.ana.Join(fresh)
	w.answer(w.ana, fresh, "echo: my SECRET")

	w.ana.Write(room, "!admit")
	w.answer(w.ana, room, "main answers here")
	w.ana.Write(room, w.bot.UserID.String()+" what did I say?")
	w.answer(w.ana, room, "what did I say?")
	w.lacks(w.asked("what did I say?")[0].Body, "SECRET")
}

func TestAPlainBuildSaysWhichBuildAnEncryptedRoomNeeds(t *testing.T) {
	if e2ee.Built {
		t.Skip("this build has encryption")
	}
	w := newMatrixWorld(t)
	room := w.ana.Create(matrixtest.Encrypted(matrixtest.DirectWith(w.bot)))
	w.ana.Send(room, event.EventEncrypted, map[string]string{"algorithm": "m.megolm.v1.aes-sha2", "ciphertext": "unread"})
	w.answer(w.ana, room, "go build -tags goolm")
	report, _ := w.try("doctor")
	w.contains(report, "signs in as "+w.bot.UserID.String(), "go build -tags goolm")
}

func TestInitAddsAMatrixBot(t *testing.T) {
	w := newWorld(t)
	homeserver := matrixtest.StandIn(t)
	bot := homeserver.Register(t, "roost", "Roost")
	w.write("roost.yaml", usual[2])
	w.model.Script(passModelCheck)
	wizard := w.command("init")
	wizard.Stdin = strings.NewReader(strings.Join([]string{
		"other", w.model.URL(), modelKey, "echo",
		"", "", "", // no other bots
		"matrix.example.invalid", bot.AccessToken, "",
		homeserver.URL + "/", bot.AccessToken, matrixtest.Password,
	}, "\n") + "\n\n\n\n")
	screen, _ := wizard.CombinedOutput() // it goes on to wait for the owner's first message
	w.contains(string(screen), "must be a URL", "Connected as "+bot.UserID.String())
	w.contains(w.read("roost.yaml"), homeserver.URL, "accessToken:", "password:")
	w.lacks(w.read("roost.yaml")+string(screen), bot.AccessToken, matrixtest.Password)
}
