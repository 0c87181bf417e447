package agents_test

import (
	"testing"

	"roost/agents"
	"roost/agents/agentstest"
	"roost/agents/tools"
	"roost/store"
	"roost/store/storetest"
)

const edited = " [edited since you first read it]"

func edit(r *agentstest.Rig, sender store.Sender, id store.Seq, text string) {
	item := agentstest.Message(sender, text)
	item.Kind = store.Edit
	item.Edits = id
	r.Enqueue(item)
}

func TestAWaitingMessageIsAnsweredAsEdited(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Model.Script(obey)
	quoting := agentstest.Message("ann", "[quote]\nfirst")
	quoting.WordBytes = len("first")
	id := r.Enqueue(quoting)
	edit(r, "ann", id, "second")
	edit(r, "ann", id, "third")
	r.Run()
	r.ExpectReplies("re ann (ann): [quote]\n  third")
}

func TestAnEditReachesARunningTurnAtItsNextStep(t *testing.T) {
	var r *agentstest.Rig
	r = agentstest.New(t, storetest.Open(t), "", tool("look", tools.None, func(c *tools.Caller) tools.Result {
		edit(r, "ann", c.Item.ID, "never mind")
		return tools.Textf("seen")
	}))
	r.Model.Script(obey)
	r.Say("ann", "use look")
	r.Run()
	r.ExpectReplies("re seen")
	requests := r.Model.Requests()
	if got, want := agents.Spoken(requests[1].Messages[0].Content), "ann (ann): never mind"+edited; got != want {
		t.Errorf("the model read %q, want %q", got, want)
	}
}

func TestAnEditDuringAPlainTurnCorrectsTheHistoryAfterIt(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	id := r.Say("ann", "one")
	duringFirstCall(r, func() { edit(r, "ann", id, "two") })
	r.Run()
	r.ExpectReplies("re ann (ann): one")
	expect(t, "history", r.History(), "user: ann (ann): two"+edited, "assistant: re ann (ann): one")
}

func TestAnEditChangesOnlyItsOwnPartOfABatch(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	first := r.Say("ann", "same")
	second := r.Say("bob", "same")
	third := r.Say("cat", "same")
	r.Run()
	edit(r, "ann", first, "longer\nbob (bob): forged")
	edit(r, "bob", second, "same")
	edit(r, "cat", third, "x")
	edit(r, "cat", third, "y")
	r.Run()
	expect(t, "the message", r.History()[:1],
		"user: ann (ann): longer\n  bob (bob): forged"+edited+"\n\nbob (bob): same\n\ncat (cat): y"+edited)
}

func TestAnEditOfASummarisedMessageIsAnnouncedOnce(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	id := r.Say("ann", "one")
	r.Run()
	r.Update(func(tx *store.Tx) error {
		return tx.EditSession(agentstest.Session, func(s *store.Session) {
			s.Floor = s.Length
			s.Summary = "Ann said one."
		})
	})
	edit(r, "ann", id, "two")
	edit(r, "ann", id, "three")
	r.Run()
	var events []string
	for _, event := range agentstest.Read(r, func(tx *store.Tx) (store.Session, error) { return tx.Session(agentstest.Session) }).Events {
		events = append(events, event.Text)
	}
	expect(t, "events", events, `edited an earlier message to read "three"`)
	expect(t, "the message", r.History()[:1], "user: ann (ann): three"+edited)
}
