package e2e

import (
	"testing"

	"roost/bot/jobs"
)

func TestNobodySpendsAnothersBudgetThroughTheirJob(t *testing.T) {
	w := newWorld(t, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, ben: {ids: ["telegram:700000002"], budget: {tokensPerDay: 1}},
  kid: {ids: ["telegram:700000003"], budget: {tokensPerDay: 1000000}}}`).start()
	id := w.savedJob(w.askFamily(ana, addJob("every", "24h", "prompt", "the news")))
	w.askFamily(ben, "/jobs run "+id)
	w.heard("echo: the news")
	w.contains(w.askFamily(ben, "/usage job"), id+":")
	w.contains(w.askFamily(ben, "/jobs run "+id), "your daily budget limit of 1 tokens", "not started")

	w.askFamily(kid, call("cron", "action", "edit", "id", id, "every", "5m"))
	if creator := roostJSON[jobs.Info](w, "cron", "show", id).Creator.Sender; creator != "kid" {
		t.Errorf("%s pays for the runs that kid asked for", creator)
	}
}
