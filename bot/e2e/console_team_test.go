package e2e

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
)

func TestConsoleRulesOnAPlanAndStopsATeam(t *testing.T) {
	b := relayedConsole(t, researchers)
	stopped := make(chan struct{})
	b.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			switch {
			case strings.HasPrefix(cue, "go"):
				return orders(form(map[string]any{"agentId": "finder", "planApproval": true}), act("task", "text", "build"))
			case strings.Contains(cue, "plan from finder"):
				return modeltest.Reply{Hold: stopped} // so the ruling is left to the owner
			}
			return says("under way")
		},
		"finder": func(cue string) modeltest.Reply {
			switch {
			case strings.HasPrefix(cue, "done:"):
				return modeltest.Reply{Hold: stopped}
			case strings.Contains(cue, "plan is approved"):
				return orders(call("write", "path", "made.txt", "content", "built"))
			case strings.Contains(cue, "not approved"):
				return says("SECOND-PLAN")
			}
			return says("FIRST-PLAN")
		},
	})
	b.say(ana, "go")
	b.press("Teams")
	b.sees("h1", "Teams")
	b.press("team-")
	b.sees(".plan", "FIRST-PLAN")
	b.press("Reject")
	b.fill("reason", "Too vague.")
	b.press("Send it back")
	b.awaitAsked("Too vague.", 1)
	b.misses("dialog", "")
	b.sees(".plan", "SECOND-PLAN")

	// In a tab that has missed the third plan, Approve is for the second.
	b.freeze()
	operate[struct{}](b.world, "teams/plan", `{"team": "`+string(b.onlyTeam().Name)+`", "member": "finder", "plan": 2, "remarks": "Again."}`)
	b.until("a third plan waits", func() bool { plan := b.onlyTeam().Members[1].Plan; return plan != nil && plan.Number == 3 })
	b.press("Approve plan")
	b.sees(".toast.bad", "plan")
	b.neverWritten("made.txt")
	b.relay.restore()
	b.sees("[data-key='finder 3'] .plan", "SECOND-PLAN")
	b.press("Approve plan")
	b.misses(".plan", "")
	b.until("the member has written", func() bool { return b.readIfWritten("private/finder/for.person.ana/made.txt") == "built" })

	b.press("Stop")
	b.sees("dialog", "Stop team-")
	b.press("Cancel")
	b.misses("dialog", "")
	if state := b.onlyTeam().State; state == "ended" {
		t.Error("the team was stopped although the owner thought better of it")
	}
	b.press("Stop")
	b.press("Stop the team")
	b.sees(".toast", "Stopped")
	close(stopped)
	b.sees("h1 .badge", "ended")
	b.misses("button", "Stop")
}
