package e2e

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot"
	"roost/store"
)

// teamLog is all of a team's mail and events.
func (w *world) teamLog(team string) string { return w.roost("team", "logs", team) }

func TestTakingATaskAwayStopsOnlyThatTask(t *testing.T) {
	w := newWorld(t, researchers).start()
	w.cast(map[string]func(string) modeltest.Reply{"*": func(cue string) modeltest.Reply {
		if strings.Contains(cue, "hold task 1") {
			return modeltest.Reply{Hold: make(chan struct{})}
		}
		return says("done")
	}})
	w.roost("team", "create", "crew", "--member", "finder")
	w.roost("task", "create", "crew", "endless", "--owner", "finder")
	w.roost("task", "create", "crew", "next", "--owner", "finder")
	w.awaitAsked("hold task 1", 1)
	w.roost("task", "update", "crew", "1", "--status", "cancelled")
	w.roost("task", "wait", "crew", "2")
	w.lacks(w.teamLog("crew"), "warning")
}

func TestAMemberWhoseAgentIsGoneLeavesInsteadOfBeingWokenForEver(t *testing.T) {
	w := newWorld(t, researchers)
	w.roost("team", "create", "crew", "--member", "outsider")
	w.roost("team", "create", "headless", "--lead", "outsider")
	w.roost("task", "create", "crew", "orphan", "--owner", "outsider")
	w.roost("inbox", "send", "headless", "lead", "hello")
	w.configure(strings.Replace(researchers, "outsider: {}", "", 1))
	w.start().until("nobody is woken", func() bool { return roostJSON[bot.Status](w, "status").Items == 0 })
	w.contains(w.teamLog("crew"), "outsider has left")
	if team := roostJSON[bot.TeamInfo](w, "team", "status", "headless"); team.State != store.Ended {
		t.Errorf("a team with no lead: %+v", team)
	}
}
