package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/channels/channeltest"
	"roost/store"
)

func TestAModelCallThatAKillCutsOffIsBooked(t *testing.T) {
	for _, test := range []struct {
		name, path, model, agent string
		ask                      func(*world)
	}{
		{"chat", "/v1/chat/completions", "local/echo", "", func(w *world) { w.say(ana, "hello") }},
		{"speech", "/v1/audio/speech", "local/mouth", "tts: {model: local/mouth, auto: always}", func(w *world) { w.say(ana, "hello") }},
		{"picture", "/v1/images/generations", "local/brush", "", func(w *world) { w.say(ana, call("image_generate", "prompt", "an owl")) }},
		{"transcription", "/v1/audio/transcriptions", "local/ear", "", func(w *world) {
			w.tg.Say(channeltest.Utterance{From: ana, Files: []channeltest.File{voiceNote(time.Second, "hello")}})
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			model := modeltest.New(t)
			model.Script(obey)
			var cutOff atomic.Bool
			called := make(chan struct{})
			provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != test.path || cutOff.Swap(true) {
					model.ServeHTTP(w, r)
					return
				}
				_, _ = io.Copy(io.Discard, r.Body)
				close(called)
				<-r.Context().Done()
			}))
			t.Cleanup(provider.Close)
			models := fmt.Sprintf(`models: {transcription: local/ear, providers: {local: {baseUrl: "%s/v1", models: [{id: echo, cost: {input: 1}},
  {id: ear, cost: {perMinute: 1}}, {id: mouth, cost: {perMillionCharacters: 10000}}, {id: brush, cost: {perImage: 0.3}}]}}}`, provider.URL)
			w := newWorld(t, models, mediaAgent(test.agent)).onOneNode().start()
			test.ask(w)
			<-called
			w.stop(syscall.SIGKILL)
			w.start()
			w.settle()

			lost := 0
			for _, row := range roostJSON[[]store.Spending](w, "usage", "--by", "model", "--days", "2") {
				lost += row.LostCalls
				if string(row.Model) == test.model && (row.LostCalls != 1 || row.EstimatedCalls != 1 || !row.Estimated || row.Dollars == 0) {
					t.Errorf("the ledger has %+v", row)
				}
			}
			if lost != 1 {
				t.Errorf("%d calls are booked as lost", lost)
			}
			w.contains(w.roost("usage", "--days", "2"), "about $")
			w.contains(w.roost("trace", w.latestRun()), test.model+" that was lost in a crash")
		})
	}
}
