package routing_test

import (
	"testing"

	"roost/channels"
	"roost/config"
	"roost/routing"
)

func TestWhoseInvitationsAreFollowed(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(`
models: {providers: {local: {baseUrl: "http://127.0.0.1:1/v1"}}}
agents: {defaults: {model: local/small}}
people:
  member: {ids: ["telegram:2"]}
  kid: {role: guest, ids: ["telegram:3"]}
channels:
  telegram:
    accounts:
      home: {botToken: "1:a", allowFrom: [4], groups: {"*": {role: member}, "-1": , "-2": {enabled: false}}}
      strict: {botToken: "2:b", dmPolicy: allowlist}
`))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name     string
		account  channels.AccountID
		from     channels.UserID
		group    channels.ChatID
		paired   bool
		followed bool
	}{
		{"a stranger's direct chat, for pairing", "home", "9", "", false, true},
		{"a stranger's direct chat without pairing", "strict", "9", "", false, false},
		{"a member's direct chat without pairing", "strict", "2", "", false, true},
		{"a stranger's group, though * is listed", "home", "9", "-7", false, false},
		{"a guest's group", "home", "3", "-7", false, false},
		{"a member's group", "strict", "2", "-7", false, true},
		{"a paired person's group", "strict", "9", "-7", true, true},
		{"the group of someone under allowFrom", "home", "4", "-7", false, true},
		{"a listed group, from a stranger", "home", "9", "-1", false, true},
		{"a group that is switched off", "home", "2", "-2", false, false},
	} {
		at := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: test.account}, Chat: test.group}
		if test.group == "" {
			at.User = test.from
		}
		reason := routing.New(c).Declines(channels.Message{Address: at, Sender: channels.Sender{ID: test.from}}, test.paired)
		if (reason == "") != test.followed {
			t.Errorf("%s: declined because %q", test.name, reason)
		}
	}
}
