package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/store"
)

// The team has less time than an approval may take, and so have its sub-agents.
const shortTeam = `agents: {default: main, defaults: {model: local/echo, subagents: {maxSpawnDepth: 2}},
  entries: {main: {subagents: {allowAgents: [finder]}, team: {enabled: true, limits: {time: 5m}}}, finder: {}}}`

func TestASubAgentsWaitForApprovalStopsTheTeamsClock(t *testing.T) {
	checkClockStops(t, call("write", "path", "a.md", "content", "x"), func(ask store.Ask) string { return fmt.Sprint("/approve ", ask.ID) })
}

func TestASubAgentsQuestionStopsTheTeamsClock(t *testing.T) {
	checkClockStops(t, call("ask_person", "question", "Which?"), func(store.Ask) string { return "FILED" })
}

// checkClockStops has a member's sub-agent's sub-agent make a call that waits for a person, while another sub-agent works.
func checkClockStops(t *testing.T, waitingCall string, answer func(store.Ask) string) {
	w := newWorld(t, shortTeam, `tools: {requireApproval: [write]}`).start()
	slow := make(chan struct{})
	w.cast(parts{
		"lead": onCue("BEGIN", orders(form(agent("finder")), act("task", "text", "dig")), "REPORTED", says("FINAL"),
			"PASS-IT-ON", orders(spawn("WRITE-IT")), "WRITE-IT", orders(waitingCall),
			"TAKE-LONG", modeltest.Reply{Text: "slow", Hold: slow}, "Saved", says("FILED"), "FILED", says("FILED")),
		"finder": onCue("You now hold", orders(spawn("PASS-IT-ON"), spawn("TAKE-LONG")), "done:", says("REPORTED")),
	})
	w.ask(ana, "BEGIN")
	name := w.onlyTeam().Name
	waits := func() bool { return strings.Contains(w.roost("team", "status", string(name)), "waiting for a call") }
	if waits() {
		t.Error("the member is said to wait while one of its sub-agents works")
	}
	close(slow)
	w.until("the member is seen to wait", waits)

	w.stop(syscall.SIGTERM)
	s, err := w.openStore()
	w.check(err)
	asks, err := store.Read(s, func(tx *store.Tx) ([]store.Ask, error) { return tx.Asks(time.Now()) })
	w.check(err)
	ask := asks[0]
	if time.Until(ask.Expires) < 10*time.Minute {
		t.Errorf("the person has only until %s", ask.Expires)
	}
	w.check(s.View(func(tx *store.Tx) error {
		if team, _, _ := tx.Team(name); team.Request.Paused.IsZero() {
			t.Error("the team's clock runs")
		}
		items, err := tx.OpenItems()
		for _, item := range items {
			if !item.Deadline.IsZero() && item.Deadline.Before(ask.Expires) {
				t.Errorf("%s ends %s before the wait does", item.Session, ask.Expires.Sub(item.Deadline).Round(time.Second))
			}
		}
		return err
	}))
	w.check(s.Close())

	w.start()
	w.say(ana, answer(ask))
	w.heard("FINAL")
}
