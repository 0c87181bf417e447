package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/agents/teams"
	"roost/store"
)

func TestAJobsLeadThatAnswersNoReplySendsNothing(t *testing.T) {
	w := newWorld(t, researchers, `cron: {jobs: {dig: {`+yearly+`, prompt: BEGIN, `+toBen+`}}}`).start()
	w.cast(map[string]func(string) modeltest.Reply{
		"lead":   onCue("BEGIN", orders(form(agent("finder")), act("task", "text", "DIG")), "", says("NO_REPLY")),
		"finder": onCue("You now hold", orders(act("update", "status", "failed", "text", "nothing there"))),
	})
	run := w.runJob("dig")
	if w.settle(); run.Outcome != store.Answered || w.posts("") != 0 {
		t.Errorf("%+v posted %+v", run, w.tg.Transcript().Now().Posts)
	}
	w.contains(w.onlyTeam().Result, "Unresolved", "DIG")
}

func TestAStandingTeamWaitsForAPersonToApproveAPlan(t *testing.T) {
	w := newWorld(t, researchers).start()
	w.cast(map[string]func(string) modeltest.Reply{
		"lead":   onCue("BEGIN", orders(act("task", "text", "build"), act("task", "text", "polish", "blockedBy", []int{1}))),
		"finder": onCue("is approved", says("BUILT"), "How long?", says("AN-HOUR"), "hold task 1", says("MY-PLAN")),
	})
	w.roost("team", "create", "crew")
	w.roost("team", "add", "crew", "finder", "--plan-approval")
	w.contains(w.roost("chat", "--team", "crew", "BEGIN"), "roost team approve crew finder")

	w.roost("inbox", "send", "crew", "finder", "How long?")
	w.settle()
	w.contains(w.roost("inbox", "receive", "crew"), "AN-HOUR")
	w.lacks(w.crewLog(), "(plan): AN-HOUR")

	w.roost("team", "approve", "crew", "finder")
	w.settle()
	if team := w.onlyTeam(); team.State != store.Active || team.Tasks[0].Result != "BUILT" || team.Tasks[1].Status != store.Completed {
		t.Errorf("team: %+v", team)
	}
}

func TestTheOperatorGetsTheAnswerToTheirLetter(t *testing.T) {
	w := newWorld(t, strings.Replace(researchers, "rounds: 3", "rounds: 1", 1)).start()
	w.cast(map[string]func(string) modeltest.Reply{"*": onCue("Well?", says("ALL-FINE"), "Break", modeltest.Reply{Status: 400})})
	w.roost("team", "create", "crew", "--member", "finder")
	for _, to := range []string{"finder", "finder", "lead"} {
		w.roost("inbox", "send", "crew", to, "Well?")
		w.settle()
		if mail := roostJSON[[]store.Mail](w, "inbox", "receive", "crew"); len(mail) != 1 || mail[0].Text != "ALL-FINE" {
			t.Fatalf("from %s came %+v", to, mail)
		}
	}
	if calls := len(w.model.Requests()); calls != 3 {
		t.Errorf("%d model calls for three letters", calls)
	}
	w.roost("inbox", "send", "crew", "finder", "Break")
	w.settle()
	w.contains(w.roost("inbox", "receive", "crew"), "finder will not reply")
}

func TestEachLetterToAStandingTeamStartsItsLimitsAfresh(t *testing.T) {
	w := newWorld(t, strings.Replace(researchers, "rounds: 3", "tokens: 2500", 1)).start()
	w.cast(map[string]func(string) modeltest.Reply{"*": onCue()})
	w.roost("team", "create", "crew", "--member", "finder")
	for w.onlyTeam().Usage.Tokens() <= 2500 {
		w.roost("inbox", "send", "crew", "finder", "Well?")
		w.settle()
	}
	if team := w.onlyTeam(); team.State != store.Active {
		t.Errorf("team: %+v", team)
	}
}

func TestTheListOfTeamsHasThoseAtWorkAndTheLatestOfThePast(t *testing.T) {
	const past = 10_000
	w := newWorld(t)
	w.roost("team", "create", "standing")
	s, err := w.openStore()
	w.check(err)
	w.check(s.Update(func(tx *store.Tx) error {
		team, _, err := tx.Team("standing")
		team.Result = strings.Repeat("What was found.\n", 200)
		for i := 0; i < past && err == nil; i++ {
			team.Name, team.State, team.Created = store.TeamName(fmt.Sprintf("past-%04d", i)), store.Ended, team.Created.Add(time.Second)
			err = tx.SaveTeam(team)
		}
		return err
	}))
	w.check(s.Close())
	listed := roostJSON[[]teams.TeamInfo](w, "team", "list")
	w.contains(w.roost("team", "list", "--limit", "60"), "past-9940")
	if len(listed) != 51 || listed[0].Name != "standing" || listed[1].Name != "past-9999" || listed[50].Name != "past-9950" {
		t.Errorf("%d teams, from %s to %s", len(listed), listed[0].Name, listed[len(listed)-1].Name)
	}
}
