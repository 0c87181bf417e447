package store

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/channels"
)

func noon() time.Time { return time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC) }

func chat(account channels.AccountID, id channels.ChatID, thread channels.ThreadID) channels.Address {
	return channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: account}, Chat: id, Thread: thread}
}

// inbox is the texts of a session's items, each with a "!" for each failure.
func inbox(t testing.TB, s *Store, session SessionKey) string {
	items, err := Read(s, func(tx *Tx) ([]Item, error) { return tx.Inbox(session) })
	same(t, err, nil)
	var texts []string
	for _, item := range items {
		texts = append(texts, item.Text+strings.Repeat("!", item.Failures))
	}
	return strings.Join(texts, " ")
}

type wakings []string

func (w *wakings) InboxReady(session SessionKey, _ Sender) { *w = append(*w, string(session)) }
func (w *wakings) OutboxReady(chat ChatKey)                { *w = append(*w, string(chat)) }

func watch(s *Store) *wakings {
	w := new(wakings)
	s.Watch(w)
	return w
}

func TestInboxKeepsOrderPerSession(t *testing.T) {
	s := fresh(t)
	must(t, s.Update(func(tx *Tx) (err error) {
		for _, id := range []Seq{256, 9, 10, 65536} {
			err = errors.Join(err, tx.Enqueue(Item{ID: id, Agent: "a", Session: "a/1", Text: fmt.Sprint(id)}))
		}
		return errors.Join(err, tx.Enqueue(Item{Agent: "a", Session: "a/10", Text: "other"}))
	}))
	same(t, inbox(t, s, "a/1"), "9 10 256 65536")

	woken := watch(s)
	for _, session := range []SessionKey{"a/1", "a/10"} {
		items := do(t, s, func(tx *Tx) ([]Item, error) { return tx.Inbox(session) })
		must(t, s.Update(func(tx *Tx) error { return tx.Retire(session, items[0]) }))
	}
	same(t, inbox(t, s, "a/1"), "10 256 65536")
	same(t, *woken, wakings{"a/1"})
}

func TestOutboxKeepsOrderPerChatAcrossThreads(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	for i, to := range []channels.Address{chat("a", "-1", "7"), chat("a", "-10", ""), chat("b", "-1", ""), chat("a", "-1", ""), chat("a", "-1", "2")} {
		must(t, s.Update(func(tx *Tx) error { return tx.Post(Reply{To: to, Markdown: fmt.Sprint(i)}) }))
	}
	next := func(tx *Tx) (Reply, error) {
		reply, _, err := tx.NextReply(ChatOf(chat("a", "-1", "")))
		return reply, err
	}
	reply := do(t, s, next)
	reply.Sent = 2
	must(t, s.Update(func(tx *Tx) error { return tx.SaveProgress(reply) }))
	s = reopen(t, s, file)
	same(t, do(t, s, next).Sent, 2)

	for _, want := range []Reply{{Markdown: "0"}, {Markdown: "3", Problem: "blocked"}, {Markdown: "4"}} {
		reply := do(t, s, next)
		same(t, reply.Markdown, want.Markdown)
		reply.Problem = want.Problem
		must(t, s.Update(func(tx *Tx) error { return tx.FinishReply(reply, noon()) }))
	}
	same(t, do(t, s, func(tx *Tx) (Backlog, error) { return tx.Backlog(), nil }), Backlog{Replies: 2, SetAside: 1})
	same(t, do(t, s, func(tx *Tx) ([]Reply, error) { return tx.DeadReplies(10) })[0].Markdown, "3")
}

func TestResumeBlamesOnlyCrashes(t *testing.T) {
	file := tempFile(t)
	s := openAt(t, file)
	parked := Item{ID: 100, Agent: "a", Session: "a/parked", Text: "waits"}
	must(t, s.Update(func(tx *Tx) error {
		return errors.Join(
			tx.Enqueue(Item{Agent: "a", Session: "a/busy", Text: "runs"}), tx.Enqueue(Item{Agent: "a", Session: "a/busy", Text: "queued"}), tx.Enqueue(parked),
			tx.SaveTurn(&Turn{Items: []Item{parked}, ItemIDs: []Seq{100}, Run: Run{ID: 100, Agent: "a", Session: parked.Session}, Calls: []Call{{State: Waiting}}}),
			tx.Post(Reply{To: chat("a", "-1", "")}),
		)
	}))
	for _, stop := range []struct {
		clean bool
		want  string
	}{{true, "runs queued"}, {false, "runs! queued"}, {true, "runs! queued"}, {false, "runs!! queued"}} {
		if stop.clean {
			must(t, s.Update((*Tx).Suspend))
		}
		s = reopen(t, s, file)
		woken := watch(s)
		must(t, s.Update((*Tx).Resume))
		same(t, *woken, wakings{"a/busy", "a/parked", "telegram/a/group:-1"})
		same(t, inbox(t, s, "a/busy"), stop.want)
		same(t, inbox(t, s, "a/parked"), "waits")
	}
}
