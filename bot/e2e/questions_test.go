package e2e

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels/channeltest"
)

// askWhichCity is obey, except that each child begins with a question.
func askWhichCity(r modeltest.Request) modeltest.Reply {
	if isChild(r) && len(r.Messages) == 1 {
		return modeltest.Reply{Text: "QUESTION: Which city?"}
	}
	return obey(r)
}

// inquisitive has each child ask about the first word of its task, and then answer with that word and what it was told.
func (w *world) inquisitive() *world {
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if !isChild(r) {
			return obey(r)
		}
		topic := strings.Fields(r.Messages[0].Content)[0]
		if len(r.Messages) == 1 {
			return modeltest.Reply{Text: "QUESTION: Which " + topic + "?"}
		}
		lines := strings.Split(r.Last().Content, "\n")
		return modeltest.Reply{Text: topic + " is " + lines[len(lines)-1]}
	})
	return w
}

func TestAReplyGoesToTheQuestionThatItQuotes(t *testing.T) {
	w := newWorld(t).inquisitive().start()
	w.say(ben, spawn("hotel", "resultSchema", map[string]any{})+spawn("flight"))
	second := w.heard("answer in the order asked")
	w.tg.Say(channeltest.Utterance{From: ben, ReplyTo: second.ID, Text: "quoted"})
	w.reconfigure(`people: {benjamin: {ids: ["telegram:700000002"]}}`)
	topic, _, _ := strings.Cut(strings.TrimPrefix(second.Text, "main asks: Which "), "?")
	w.contains(w.ask(ben, "plain"), topic+" is quoted", " is plain")
	w.lacks(w.prompts(), "fits this schema")
	w.contains(w.askFamily(ben, spawn("train")), "reply to this message or mention me")
}

func TestNewDoesNotWaitInSilence(t *testing.T) {
	w := newWorld(t, `tools: {requireApproval: [write]}`).inquisitive().start()
	w.ask(ben, spawn("hotel"))
	w.say(ben, "/new")
	w.say(ben, "something else")
	w.heard("echo: something else")
	w.lacks(w.asked("something else")[0].Body, "hotel")

	w.ask(ana, call("write", "path", "note", "content", "text"))
	w.contains(w.ask(ana, "/new"), "once the work under way is done")
	w.say(ana, "/stop")
	w.tg.Transcript().Await(t, "ana's new conversation", func(a channeltest.Activity) bool { return len(a.Containing("Started a new")) == 2 })
}
