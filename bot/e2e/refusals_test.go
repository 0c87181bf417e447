package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
)

// refuse has the model fail some requests, in words that no provider uses.
func (w *world) refuse(status int, affected func(modeltest.Request) bool) {
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if affected(r) {
			return modeltest.Reply{Status: status, Text: "Der Kobold ist verstimmt."}
		}
		return obey(r)
	})
}

// answersAtOnce checks that a turn takes one request, and returns the request's body.
func (w *world) answersAtOnce(t *testing.T, text string) string {
	t.Helper()
	before := len(w.model.Requests())
	w.contains(w.ask(ana, text), "echo: "+text)
	requests := w.model.Requests()[before:]
	if len(requests) != 1 {
		t.Errorf("the turn took %d requests", len(requests))
	}
	return requests[0].Body
}

func TestAPhotoThatBreaksTheServerDoesNotDisableTheChat(t *testing.T) {
	w := newWorld(t, `models: {retryFor: 2s, providers: {local: {baseUrl: "${MODEL}"}}}`).start()
	w.refuse(http.StatusInternalServerError, func(r modeltest.Request) bool { return strings.Contains(r.Body, "image_url") })
	photo := channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png)}
	w.tg.Say(channeltest.Utterance{From: ana, Text: "look", Files: []channeltest.File{photo}})
	w.heard("cannot see")
	w.heard("look")
	w.settleReplies()
	w.crashAndRestart()
	w.contains(w.answersAtOnce(t, "and now"), "pictures or pages of this message are left out")
}

func TestAPhotoDoesNotKeepAChatFromItsFallback(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/down, fallbacks: [local/blind]}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Model == "down":
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		case strings.Contains(r.Body, "image_url"):
			return modeltest.Reply{Status: http.StatusInternalServerError, Text: "image input is not supported"}
		}
		return obey(r)
	})
	photo := channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png)}
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Text: "look", Files: []channeltest.File{photo}}).Text, "cannot see")
	w.heard("look")
}

func TestWhatAProviderRefusesIsNotSentWithEveryLaterMessage(t *testing.T) {
	w := newWorld(t).start()
	var strict atomic.Bool
	w.refuse(http.StatusForbidden, func(r modeltest.Request) bool { return strict.Load() && strings.Contains(r.Body, "TABOO") })
	w.ask(ana, "KEEP this")
	w.ask(ana, "TABOO, while it is allowed")
	strict.Store(true)

	w.contains(w.ask(ana, "go on"), "refuses an earlier part")
	w.heard("echo: go on")
	w.contains(w.ask(ana, "TABOO again"), "refused that request")
	w.write("workspaces/main/page.txt", "TABOO in a file")
	w.contains(w.ask(ana, call("read", "path", "page.txt")), "refuses what one of my tools returned")
	w.heard("the tool ran")

	w.contains(w.answersAtOnce(t, "last"), "KEEP this")
	w.lacks(w.roost("status"), "does not accept its key")
}
