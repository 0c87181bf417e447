package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
)

func TestAFreeModelInAnotherChatDoesNotClearTheAlarm(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/paid, fallbacks: [other/paid, local/free]}}}`,
		`models: {providers: {local: {baseUrl: "${MODEL}", apiKey: k}, other: {baseUrl: "${MODEL}", apiKey: k}}}`).start()
	var toppedUp atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model == "paid" && !toppedUp.Load() {
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		}
		return obey(r)
	})
	w.ask(ben, "/model free")
	for range 2 {
		w.ask(kid, "paid for")
		w.ask(ben, "for nothing")
	}
	toppedUp.Store(true)
	w.ask(kid, "paid for")
	w.postsOnce("local is out of credit", "other is out of credit", "answers again")
}
