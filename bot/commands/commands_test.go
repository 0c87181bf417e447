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

func TestAFloodFromAGuestDoesNotFloodTheChat(t *testing.T) {
	for _, text := range []string{"/help", "/stop", "/stop message:1", "/new"} {
		r := newRig(t, "")
		var flood []channels.Message
		for range 40 {
			flood = append(flood, r.InGroup(kid, text))
		}
		r.Accept(flood...)
		if replies := r.TakeReplies(flood[0].Address); len(replies) != 16 {
			t.Errorf("40 times %s got %d replies, want the rate's 15 and one more", text, len(replies))
		}
	}
}

func TestAGuestResetsOnlyAConversationOfTheirOwn(t *testing.T) {
	r := newRig(t, "")
	if got := r.Ask(r.InGroup(kid, "/new hello")); !strings.Contains(got, "a guest cannot") || len(r.Items()) != 0 {
		t.Errorf("in a group: %q, with the items %+v", got, r.Items())
	}
	r.Accept(r.Direct(kid, "/new"), r.InGroup(ben, "/new"))
	if items := r.Items(); len(items) != 2 {
		t.Errorf("the resets are %+v", items)
	}
}

func TestAGuestCannotFillAGroupsInbox(t *testing.T) {
	r := newRig(t, "limits: {perPerson: {messagesPerMinute: 5000}}")
	var flood []channels.Message
	for range 25 {
		flood = append(flood, r.InGroup(kid, "@ more"))
	}
	edit := flood[0]
	edit.Kind = channels.Edited
	r.Accept(append(flood, edit, r.InGroup(ana, "@ mine"))...)
	replies := r.TakeReplies(edit.Address)
	if items := r.Items(); len(items) != 21 || items[20].Text != "mine" || len(replies) != 1 {
		t.Errorf("%d items, and the replies %+v", len(items), replies)
	}
}

func TestAGuestCannotStopATurnThatAnswersOthersToo(t *testing.T) {
	r := newRig(t, "")
	r.Accept(r.InGroup(kid, "@ one"), r.InGroup("9", "@ two"))
	items := r.Items()
	r.Check(r.Store.Update(func(tx *store.Tx) error {
		return tx.SaveTurn(&store.Turn{Items: items, ItemIDs: []store.Seq{items[0].ID, items[1].ID}, Run: tx.NewRun(items[0])})
	}))
	if got := r.Ask(r.InGroup(kid, "/stop")); !strings.Contains(got, "only a member") || len(r.Items()) != 2 {
		t.Errorf("/stop was answered with %q, and left %+v", got, r.Items())
	}
}

func TestStopWithdrawsOnlyWhatItsSenderMayStopAndIsAnsweredFirst(t *testing.T) {
	r := newRig(t, "")
	r.Accept(r.InGroup(kid, "@ running"))
	running := r.Items()[0]
	here, topic := running.ReplyTo, running.ReplyTo
	topic.Thread = "5"
	r.Check(r.Store.Update(func(tx *store.Tx) error {
		for _, reply := range []store.Reply{
			{To: here, Markdown: "ben's answer", For: "ben"},
			{To: here, Markdown: "ana's answer", For: "ana"},
			{To: here, Markdown: "a reminder"},
			{To: here, Markdown: "from the running turn", For: "kid", Request: running.ID},
			{To: topic, Markdown: "ben's in a topic", For: "ben"},
		} {
			if err := tx.Post(reply); err != nil {
				return err
			}
		}
		return nil
	}))
	const want = "Stopped. What I had not sent yet is dropped.\nana's answer\na reminder\nben's in a topic"
	if got := r.Ask(r.InGroup(ben, "/stop")); got != want {
		t.Errorf("the chat gets %q, want %q", got, want)
	}
}

func TestStopEndsALongAnswerButDoesNotClaimToHaveDroppedAShortOne(t *testing.T) {
	for answer, want := range map[string]string{
		"short":                       "short\nThere is nothing of yours to stop.",
		strings.Repeat("long ", 1000): "Stopped. What I had not sent yet is dropped.",
	} {
		r := newRig(t, "")
		stop := r.Direct(ana, "/stop")
		r.Check(r.Store.Update(func(tx *store.Tx) error { return tx.Post(store.Reply{To: stop.Address, Markdown: answer, For: "ana"}) }))
		if got := r.Ask(stop); got != want {
			t.Errorf("the chat gets %.80q, want %q", got, want)
		}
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
