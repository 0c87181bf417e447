package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"roost/channels"
	"roost/store"
	"roost/store/storetest"
)

// member is a node that does nothing but note what it is woken for.
type member struct {
	*store.Store
	t        *testing.T
	sessions map[store.SessionKey]bool
	chats    map[store.ChatKey]bool
}

func (m *member) InboxReady(session store.SessionKey, _ store.Sender) { m.sessions[session] = true }
func (m *member) OutboxReady(chat store.ChatKey)                      { m.chats[chat] = true }

func newMembers(t *testing.T, count int) []*member {
	var members []*member
	for _, s := range storetest.OpenShared(t, count) {
		m := &member{Store: s, t: t, sessions: map[store.SessionKey]bool{}, chats: map[store.ChatKey]bool{}}
		s.Watch(m)
		members = append(members, m)
	}
	return members
}

func (m *member) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *member) do(change func(*store.Tx) error) {
	m.t.Helper()
	m.check(m.Update(change))
}

func (m *member) join(slots int) {
	m.t.Helper()
	m.check(m.Join(func(tx *store.Tx) error {
		c := tx.Cluster()
		return errors.Join(c.Add(store.Node{ID: m.Self(), Serving: true}, slots), c.Beat(1, json.RawMessage("{}")))
	}))
}

func (m *member) enqueue(person int) {
	m.t.Helper()
	item := store.Item{Kind: store.Chat, Agent: "main", Session: sessionOf(person), From: store.Requester{Scopes: []store.Scope{store.Scope(fmt.Sprint(person))}}}
	m.check(m.Update(func(tx *store.Tx) error { return tx.Enqueue(item) }))
}

func (m *member) owned() []store.SessionKey {
	sessions, err := store.Read(m.Store, func(tx *store.Tx) ([]store.SessionKey, error) { return tx.Runners().SessionsOf(m.Self()), nil })
	m.check(err)
	return sessions
}

// answer ends the work on a session's first item with a reply.
func (m *member) answer(session store.SessionKey, through channels.AccountID) {
	m.t.Helper()
	m.check(m.Update(func(tx *store.Tx) error {
		inbox, err := tx.Inbox(session)
		if err != nil {
			return err
		}
		to := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: through}, Chat: channels.ChatID(session)}
		return errors.Join(tx.Post(store.Reply{To: to, Markdown: "done"}), tx.Retire(session, inbox[0]))
	}))
}

func sessionOf(person int) store.SessionKey { return store.SessionKey(fmt.Sprint("main/", person)) }

func TestAllWorkHasOneOwnerWhoWasToldOfIt(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	members := newMembers(t, 4)
	live := map[*member]bool{}
	for step := range 600 {
		m := members[random.IntN(len(members))]
		other := members[random.IntN(len(members))]
		owned := m.owned()
		switch choice := random.IntN(20); {
		case !live[m]:
			clear(m.sessions)
			clear(m.chats)
			m.join(3)
			live[m] = true
		case choice == 0 && live[other] && other != m:
			m.do(func(tx *store.Tx) error { return tx.Cluster().Evict(other.Self()) })
			delete(live, other)
		case choice == 1:
			m.do(func(tx *store.Tx) error {
				_, err := tx.Cluster().BeginLeaving()
				return errors.Join(err, tx.Runners().HandOver(nil), tx.Claims().HandOver())
			})
			m.do(func(tx *store.Tx) error { return tx.Cluster().Leave() })
			delete(live, m)
		case choice < 11 && len(owned) > 0:
			m.answer(owned[random.IntN(len(owned))], channels.AccountID(fmt.Sprint("bot", random.IntN(3))))
		default:
			m.enqueue(random.IntN(15))
		}
		if len(live) > 0 {
			checkOwners(t, step, slices.Collect(maps.Keys(live)))
		}
	}
}

func checkOwners(t *testing.T, step int, live []*member) {
	busy, err := store.Read(live[0].Store, func(tx *store.Tx) ([]store.SessionKey, error) { return tx.BusySessions(), nil })
	live[0].check(err)
	var owned []store.SessionKey
	deliverers := map[store.ChatKey]int{}
	for _, m := range live {
		for _, session := range m.owned() {
			owned = append(owned, session)
			if !m.sessions[session] {
				t.Fatalf("step %d: the owner of %s was not woken", step, session)
			}
		}
		for _, reply := range m.nextReplies() {
			chat := store.ChatOf(reply.To)
			delivers, err := store.Read(m.Store, func(tx *store.Tx) (bool, error) { return tx.Claims().Delivers(reply.To), nil })
			m.check(err)
			count := deliverers[chat]
			if delivers {
				count++
			}
			deliverers[chat] = count
			if delivers && !m.chats[chat] {
				t.Fatalf("step %d: the owner of %s was not woken", step, chat)
			}
		}
	}
	if slices.Sort(owned); !slices.Equal(owned, busy) {
		t.Fatalf("step %d: %q are busy, and %q are owned", step, busy, owned)
	}
	for chat, count := range deliverers {
		if count != 1 {
			t.Fatalf("step %d: %d nodes deliver to %s", step, count, chat)
		}
	}
}

// nextReplies lists the next reply of a few chats, one for each bot.
func (m *member) nextReplies() []store.Reply {
	replies, err := store.Read(m.Store, func(tx *store.Tx) (replies []store.Reply, err error) {
		for i := range 3 {
			to := channels.Address{Account: channels.Account{Platform: channels.Telegram, ID: channels.AccountID(fmt.Sprint("bot", i))}, Chat: channels.ChatID(sessionOf(i))}
			if reply, found, _ := tx.NextReply(store.ChatOf(to)); found {
				replies = append(replies, reply)
			}
		}
		return replies, nil
	})
	m.check(err)
	return replies
}

func TestAPersonKeepsToOneNodeUnlessItIsFull(t *testing.T) {
	t.Parallel()
	members := newMembers(t, 3)
	for _, m := range members {
		m.join(10)
	}
	for person := range 10 {
		var first *member
		for _, through := range members {
			through.enqueue(person)
			owner := members[slices.IndexFunc(members, func(m *member) bool { return len(m.owned()) > 0 })]
			if first != nil && owner != first {
				t.Errorf("person %d moved to another node", person)
			}
			first = owner
			owner.answer(sessionOf(person), "bot")
		}
	}
	for person := range 45 {
		members[0].enqueue(person)
	}
	for _, m := range members {
		if owned := len(m.owned()); owned != 15 {
			t.Errorf("a node owns %d of 45 sessions", owned)
		}
	}
}

func TestAnEvictedNodeWritesNothingAndIsBlamedOnlyForItsOwn(t *testing.T) {
	t.Parallel()
	members := newMembers(t, 2)
	dead, heir := members[0], members[1]
	dead.join(2)
	heir.join(2)
	for person := range 4 {
		heir.enqueue(person)
	}
	blamed := dead.owned()
	heir.do(func(tx *store.Tx) error { return tx.Cluster().Evict(dead.Self()) })

	err := dead.Update(func(tx *store.Tx) error { return tx.Enqueue(store.Item{Session: "late"}) })
	if !errors.Is(err, store.ErrReplaced) {
		t.Errorf("the evicted node's write gave %v", err)
	}
	items, err := store.Read(heir.Store, (*store.Tx).OpenItems)
	heir.check(err)
	if len(items) != 4 || len(blamed) != 2 {
		t.Fatalf("%d items, of which the dead node had %d", len(items), len(blamed))
	}
	for _, item := range items {
		if want := slices.Contains(blamed, item.Session); (item.Failures == 1) != want {
			t.Errorf("%s has %d failures", item.Session, item.Failures)
		}
	}
	dead.join(2)
	dead.enqueue(9)
}

func TestOnlyRepliesFromBeforeATakeoverMayHaveBeenSent(t *testing.T) {
	t.Parallel()
	members := newMembers(t, 2)
	dead, heir := members[0], members[1]
	dead.join(5)
	dead.enqueue(0)
	dead.answer(sessionOf(0), "bot0")
	heir.join(5)
	heir.do(func(tx *store.Tx) error { return tx.Cluster().Evict(dead.Self()) })
	heir.do(func(tx *store.Tx) error {
		return tx.Claims().AssignBots([]channels.Account{{Platform: channels.Telegram, ID: "bot1"}})
	})
	heir.enqueue(1)
	heir.answer(sessionOf(1), "bot1")

	var inherited []bool
	for _, reply := range heir.nextReplies() {
		is, err := store.Read(heir.Store, func(tx *store.Tx) (bool, error) { return tx.Claims().Inherited(reply), nil })
		heir.check(err)
		inherited = append(inherited, is)
	}
	if !slices.Equal(inherited, []bool{true, false}) {
		t.Errorf("inherited: %v", inherited)
	}
}

func TestBeatsDoNotCountAsChanges(t *testing.T) {
	t.Parallel()
	members := newMembers(t, 2)
	members[0].join(1)
	for report, want := range map[string]bool{`{}`: false, `{"turnsRunning":1}`: true} {
		members[0].do(func(tx *store.Tx) error { return tx.Cluster().Beat(2, json.RawMessage(`{}`)) })
		changes := []<-chan struct{}{members[0].Changed.Next(), members[1].Changed.Next()}
		members[0].do(func(tx *store.Tx) error { return tx.Cluster().Beat(3, json.RawMessage(report)) })
		for _, changed := range changes {
			select {
			case <-changed:
				if !want {
					t.Errorf("a beat with the same report woke the consoles")
				}
			default:
				if want {
					t.Errorf("a new report woke nobody")
				}
			}
		}
	}
}
