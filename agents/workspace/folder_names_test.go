package workspace

import (
	"testing"

	"roost/store"
)

func TestScopesThatDifferOnlyInAColonGetFoldersOfTheirOwn(t *testing.T) {
	for scope, want := range map[store.Scope]string{
		"user:telegram:7":                   "user.telegram.7",
		"job:a:b:c":                         "job.a.b.c",
		"user:matrix:@ana:chat.example.org": "user.matrix.@ana%3Achat.example.org",
		"user:matrix:@ana.chat:example.org": "user.matrix.@ana.chat%3Aexample.org",
		"group:matrix:!a/b:host:8448":       "group.matrix.%21a%2Fb%3Ahost%3A8448",
	} {
		if got := folderName(scope); got != want {
			t.Errorf("%s has the folder %s, want %s", scope, got, want)
		}
	}
}
