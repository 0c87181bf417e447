package commands_test

import (
	"strings"
	"testing"

	"roost/config"
	"roost/store"
)

func TestAGuestIsNotShownWhatAModelWroteForAMember(t *testing.T) {
	r := newRig(t, "")
	r.Ask(r.Direct(kid, "hello"))
	session := r.Items()[0].Session
	member := store.Requester{Sender: "ben", Role: config.Member}
	task := store.Item{
		ID: 900, Session: "main/task", Agent: "main", From: member, Text: "Check the door code 4711",
		Spec: &store.SubtaskSpec{Parent: session, Callers: []config.AgentID{"main"}},
	}
	team := store.Team{Name: "crew", Goal: "Change the door code 4711", State: store.Active, Request: store.Request{From: member}}
	err := r.Store.Update(func(tx *store.Tx) error {
		if err := tx.SaveSubtask(store.Subtask{Item: task}); err != nil {
			return err
		}
		if err := tx.SaveTeam(team); err != nil {
			return err
		}
		return tx.AddMembership(session, store.Membership{Team: team.Name})
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"/tasks", "/team"} {
		if got := r.Ask(r.Direct(kid, command)); strings.Contains(got, "4711") || !strings.Contains(got, "for a member") {
			t.Errorf("%s showed a guest %q", command, got)
		}
	}
}
