package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
)

// outOfCredit has the model called paid refuse to answer until topUp is called.
func (w *world) outOfCredit() (topUp func()) {
	var toppedUp atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model == "paid" && !toppedUp.Load() {
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		}
		return obey(r)
	})
	return func() { toppedUp.Store(true) }
}

func TestAFreeModelInAnotherChatDoesNotClearTheAlarm(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/paid, fallbacks: [other/paid, local/free]}}}`,
		`models: {providers: {local: {baseUrl: "${MODEL}", apiKey: k}, other: {baseUrl: "${MODEL}", apiKey: k}}}`).start()
	topUp := w.outOfCredit()
	w.ask(ben, "/model free")
	for range 2 {
		w.ask(kid, "paid for")
		w.ask(ben, "for nothing")
	}
	topUp()
	w.ask(kid, "paid for")
	w.postsOnce("local is out of credit", "other is out of credit", "answers again")
}

func TestAProviderThatServesOnlyItsFreeModelIsOneIncident(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/paid, fallbacks: [local/free]}}}`).start()
	topUp := w.outOfCredit()
	w.ask(ben, "one")
	w.ask(ben, "two")
	w.postsOnce("out of credit")
	topUp()
	w.ask(ben, "three")
	w.postsOnce("out of credit", "answers again")
}
