package access_test

import (
	"slices"
	"testing"

	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func parse(t *testing.T, people string) *config.Config {
	t.Helper()
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte("channels: {telegram: {botToken: '1:token'}}\npeople: "+people))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAThreadKeepsItsMemoriesUnlessItsPlatformSaysThatItIsPublic(t *testing.T) {
	c := parse(t, "{}")
	for platform, want := range map[channels.Platform][]store.Scope{
		channels.Telegram: {"group:telegram:room"},
		channels.Slack:    {"group:slack:room"},
		channels.Discord:  {"group:discord:7", "group:discord:room"},
		"unknown":         {"group:unknown:room:thread:7", "group:unknown:room"},
	} {
		at := channels.Address{Account: channels.Account{Platform: platform, ID: "default"}, Chat: "room", Thread: "7"}
		if got := access.ScopesAt(c, at, ""); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", platform, got, want)
		}
	}
}

func TestWaitingWorkLosesAccessWithItsSenderAndNeverGainsAny(t *testing.T) {
	s := storetest.Open(t)
	item := store.Item{
		Kind: store.Chat, Session: "main/telegram/default/direct:1",
		From:    store.Requester{Sender: "ana", Role: config.Member, Identity: store.PlatformIdentity{User: "1"}},
		ReplyTo: channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: "default"}, User: "1"},
	}
	for people, want := range map[string]config.Role{
		`{ana: {role: owner, ids: ["telegram:1"]}}`: config.Member,
		`{ana: {role: guest, ids: ["telegram:1"]}}`: config.Guest,
		`{}`: config.Guest,
	} {
		current := access.NewCurrent(parse(t, people))
		err := s.View(func(tx *store.Tx) error {
			if role, lost := current.Recheck(tx, item); role != want || (lost != "") != (people == "{}") {
				t.Errorf("with %s the role is %v, and lost is %q", people, role, lost)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
