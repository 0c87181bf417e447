package e2e

import (
	"strings"
	"testing"

	"roost/bot/admin"
)

// reconfigure changes the config of a running gateway, and waits until it is in force.
func (w *world) reconfigure(sections ...string) {
	w.Helper()
	reloads := strings.Count(w.log.String(), "reloaded the config")
	w.configure(sections...)
	w.log.await(w, "reloaded the config", reloads+1)
}

func TestWorkUnderWayLosesTheAccessThatItsRequesterLoses(t *testing.T) {
	w := newWorld(t, `people: {ben: {ids: ["telegram:700000002"]}, kid: {ids: ["telegram:700000003"]}}`).start()
	release := w.holding("slowly")
	w.say(ben, "slowly\n"+call("write", "path", "ben", "content", "written"))
	w.say(kid, spawn("slowly "+call("write", "path", "kid", "content", "written")))
	w.awaitAsked("slowly", 2)
	w.reconfigure(`people: {kid: {role: guest, ids: ["telegram:700000003"]}}`)
	release()
	w.heard("You no longer have access")
	w.heard("guests get no tool with side effects")
	w.neverWritten("ben")
	w.neverWritten("kid")
}

func TestARemovedAgentsSubagentsEndWithIt(t *testing.T) {
	w := newWorld(t, `agents: {default: desk, defaults: {model: local/echo}, entries: {desk: {}, expert: {visibility: public}}}`).start()
	w.children()
	w.say(ben, spawn("endless", "agentId", "expert"))
	w.awaitChildren(1)
	w.reconfigure(`agents: {defaults: {model: local/echo}, entries: {expert: {}}}`)
	w.heard("has been removed")
	if status := roostJSON[admin.Status](w, "status"); status.Items != 0 {
		t.Errorf("left over: %+v", status)
	}
}

func TestAChatThatIsBoundElsewhereStillGetsItsAnswer(t *testing.T) {
	const agents = `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, work: {}}}`
	w := newWorld(t, agents).start()
	release := w.holding("slowly")
	w.say(ben, "slowly\n"+call("write", "path", "note", "content", "text"))
	w.awaitAsked("slowly", 1)
	w.reconfigure(agents, `bindings: [{agentId: work, match: {channel: telegram}}]`)
	release()
	w.heard("Saved note")
}

func TestStopReachesTheAgentThatAChatWasBoundTo(t *testing.T) {
	const agents = `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, work: {}}}`
	w := newWorld(t, agents).start()
	defer w.holding("slowly")()
	w.say(ana, "slowly")
	w.awaitAsked("slowly", 1)
	w.reconfigure(agents, `bindings: [{agentId: work, match: {channel: telegram}}]`)
	w.say(ana, "/stop")
	w.heard("Stopped.")
	if status := roostJSON[admin.Status](w, "status"); status.Items != 0 {
		t.Errorf("left over: %+v", status)
	}
}
