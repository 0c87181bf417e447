package commands_test

import (
	"strings"
	"testing"

	"roost/bot/commands"
	"roost/bot/intake/intaketest"
	"roost/channels"
	"roost/config"
	"roost/store"
)

const ana, ben, kid = intaketest.Ana, intaketest.Ben, intaketest.Kid

// queue stops items as a runner would, with the head of each inbox as the one that has begun.
type queue struct{ commands.Tasks }

func (queue) Stop(tx *store.Tx, session store.SessionKey, pick func(store.Item, bool) bool) ([]store.Item, error) {
	inbox, err := tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	var stopped []store.Item
	for i, item := range inbox {
		if pick(item, i == 0) {
			stopped = append(stopped, item)
		}
	}
	return stopped, tx.Retire(session, stopped...)
}

func (queue) Abandon(*store.Tx, *config.Config, store.SessionKey, func(store.Item) bool) ([]store.Item, error) {
	return nil, nil
}

func newRig(t *testing.T, moreConfig string) *intaketest.Rig {
	return intaketest.New(t, &commands.Service{Turns: queue{}, Tasks: queue{}}, moreConfig)
}

func TestWhatCountsAsACommand(t *testing.T) {
	r := newRig(t, "")
	for text, want := range map[string]string{
		" /Status ":             "Your role: owner",
		"/model\nlarge":         "now `local/large`",
		"/memory FORGET `#12`":  "There is no memory 12",
		"/approve soon":         "Give the number",
		"/usage by colour":      "no breakdown by",
		"/newer":                "",
		"/etc/hosts is missing": "",
		"say /stop":             "",
	} {
		got := r.Ask(r.Direct(ana, text))
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q was answered with %q, want %q", text, got, want)
		}
	}
	forward := r.Direct(ana, "/approve 1")
	forward.ForwardedFrom = "someone"
	if got := r.Ask(forward); got != "" || len(r.Items()) != 4 {
		t.Errorf("a forward was answered with %q, and %d messages are for the model", got, len(r.Items()))
	}
}

func TestCommandsGoByRole(t *testing.T) {
	r := newRig(t, "")
	for _, c := range []struct {
		from       channels.UserID
		text, want string
	}{
		{kid, "/model large", "Guests cannot"},
		{ben, "/approve 1", "Only an owner"},
		{ben, "/pair approve ABC", "Only an owner"},
		{ben, "/admit", "Only an owner"},
		{ana, "/approve 1", "Request 1 is not waiting"},
	} {
		if got := r.Ask(r.InGroup(c.from, c.text)); !strings.Contains(got, c.want) {
			t.Errorf("%s by %s was answered with %q, want %q", c.text, c.from, got, c.want)
		}
	}
}

func TestAGuestStopsOnlyTheirOwnMessages(t *testing.T) {
	r := newRig(t, "")
	r.Accept(r.InGroup(ana, "@ running"), r.InGroup(kid, "@ the guest's"), r.InGroup(ana, "@ waiting"))
	r.Ask(r.InGroup(kid, "/stop"))
	if items := r.Items(); len(items) != 2 || items[0].Text != "running" {
		t.Fatalf("after the guest's stop: %+v", items)
	}
	r.Ask(r.InGroup(ben, "/stop"))
	if items := r.Items(); len(items) != 1 || items[0].Text != "waiting" {
		t.Errorf("after a member's stop: %+v", items)
	}
}

func TestCommandsCountAgainstTheRateLimitButStopPasses(t *testing.T) {
	r := newRig(t, "limits: {perPerson: {messagesPerMinute: 5}}")
	var flood []channels.Message
	for range 50 {
		flood = append(flood, r.InGroup(kid, "/help"))
	}
	r.Accept(flood...)
	replies := r.TakeReplies(flood[0].Address)
	if len(replies) != 6 || !strings.Contains(replies[5].Markdown, "limit of 5") {
		t.Errorf("50 commands got %d replies", len(replies))
	}
	if got := r.Ask(r.InGroup(kid, "/stop")); !strings.Contains(got, "nothing of yours") {
		t.Errorf("/stop was answered with %q", got)
	}
}

func TestNewCannotOverfillAnInbox(t *testing.T) {
	r := newRig(t, "limits: {perPerson: {messagesPerMinute: 5000}}")
	var flood []channels.Message
	for range 1010 {
		flood = append(flood, r.Direct(ana, "/new"))
	}
	r.Accept(flood...)
	replies := r.TakeReplies(flood[0].Address)
	if items := len(r.Items()); items != 1000 || len(replies) != 1 {
		t.Errorf("%d items, and the replies %+v", items, replies)
	}
}

func TestOnlyAStopIsAnsweredForAllToSee(t *testing.T) {
	r := newRig(t, "")
	r.Accept(r.InGroup(ana, "@ running"))
	for text, private := range map[string]bool{"/whoami": true, "/memory": true, "/stop": false} {
		m := r.InGroup(ana, text)
		m.Kind = channels.Invoked
		r.Accept(m)
		if reply := r.TakeReplies(m.Address)[0]; (reply.Invocation == m.ID) != private {
			t.Errorf("%s was answered with %+v", text, reply)
		}
	}
}
