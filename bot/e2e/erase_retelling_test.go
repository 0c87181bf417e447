package e2e

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
)

func TestNoRetellingOfAnErasedPersonIsRecalled(t *testing.T) {
	w := newWorld(t)
	// The model answers "retell X" in words of its own, and does so after the calls that stand with that order.
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if reply := obey(r); len(reply.Calls) > 0 {
			return reply
		}
		var asked string
		for _, message := range r.Messages {
			if message.Role == "user" {
				asked = message.Content
			}
		}
		if _, topic, found := strings.Cut(asked, "retell "); found {
			return modeltest.Reply{Text: "gossip" + strings.Fields(topic)[0] + " kiwi"}
		}
		return modeltest.Reply{Text: "Noted."}
	})
	w.start()
	inGroup := func(from channels.UserID, text string) {
		w.exchange(w.tg, channeltest.Utterance{From: from, Group: family, Mention: true, Text: text})
	}
	found := func() string {
		inGroup(ana, "/new")
		w.ask(ana, "/new")
		return w.recalls(w.tg, privately(ana), "kiwi") + w.recalls(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true}, "kiwi")
	}

	w.ask(ana, "retell Harmless")
	w.ask(ben, call("message", "to", "ana", "text", "my knee surgery is tomorrow"))
	w.settle()
	w.ask(ana, "retell Passed")
	inGroup(ben, "my knee surgery is tomorrow")
	inGroup(ana, "retell Group")
	inGroup(ana, "/new")
	inGroup(ana, "retell Unrelated")
	inGroup(ana, "/new")
	inGroup(ana, "retell Recalled\n"+call("memory_search", "query", "knee"))
	inGroup(ana, "/new")
	inGroup(ana, "retell Log\n"+call("chat_history"))
	inGroup(ana, "/new")
	inGroup(ana, "retell Task\n"+call("sessions_spawn", "task", call("memory_search", "query", "knee")))
	retellings := []string{"gossipPassed", "gossipGroup", "gossipRecalled", "gossipLog", "gossipTask"}
	w.contains(found(), retellings...)

	w.roost("erase", "ben", "--yes")
	left := found()
	w.contains(left, "gossipHarmless", "gossipUnrelated")
	w.lacks(left, retellings...)
}
