package tools_test

import (
	"strings"
	"testing"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func TestALeaseOutlastsARestartButNotItsTurn(t *testing.T) {
	s := storetest.Open(t)
	c, err := config.Parse(config.HomeAt(t.TempDir()), nil)
	if err != nil {
		t.Fatal(err)
	}
	update := func(change func(*store.Tx) error) {
		t.Helper()
		if err := s.Update(change); err != nil {
			t.Fatal(err)
		}
	}
	member := func(id store.Seq, name store.MemberName) *tools.Caller {
		item := store.Item{ID: id, Agent: "main", Session: store.SessionOf("main", string(name)), From: store.Requester{Scopes: []store.Scope{"team"}}}
		update(func(tx *store.Tx) error { return tx.Enqueue(item) })
		caller := tools.NewCaller(c, s, item)
		caller.Team = &store.Team{Lead: "lead"}
		caller.Member.Name = name
		return caller
	}
	// Each write has a new tool, as after a restart.
	write := func(caller *tools.Caller, want string) {
		t.Helper()
		result, err := tools.Writers()[0].Run(t.Context(), caller, `{"path": "plan.md", "content": "x", "append": true}`)
		if err != nil {
			result.Text = err.Error()
		}
		if !strings.Contains(result.Text, want) {
			t.Errorf("%s was told %q, want %q", caller.Member.Name, result.Text, want)
		}
	}
	lead, ann, bob := member(1, "lead"), member(2, "ann"), member(3, "bob")

	write(lead, "Saved")
	write(ann, "Saved")
	write(bob, "is being written by ann")
	write(lead, "is being written by ann")
	write(ann, "Saved")
	update(func(tx *store.Tx) error { return tx.Retire(ann.Item.Session, ann.Item) })
	write(bob, "Saved")
}
