package tools_test

import (
	"errors"
	"reflect"
	"testing"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func TestACallersFoldersAreTheSameIfItsReadRunsTwice(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), nil)
	if err != nil {
		t.Fatal(err)
	}
	checkout := &store.Checkout{Worktree: "/worktree", Readable: []string{"/repository"}}
	item := store.Item{Agent: "main", From: store.Requester{Scopes: []store.Scope{"ana"}}, Spec: &store.SubtaskSpec{Checkout: checkout}}
	runsOnce, _ := storetest.OpenFaulty(t)
	once, twice := tools.NewCaller(c, runsOnce, item), tools.NewCaller(c, storetest.Open(t), item)
	if err := errors.Join(once.Load(), twice.Load()); err != nil || !reflect.DeepEqual(once.Folders, twice.Folders) {
		t.Errorf("once they are %+v, and twice %+v: %v", once.Folders, twice.Folders, err)
	}
}
