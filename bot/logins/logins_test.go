package logins

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"roost/agents/tools/mcp"
	"roost/agents/tools/mcp/mcptest"
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/internal/redirect"
	"roost/store"
	"roost/store/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachStepOutlastsARestartAndTheLoginFollowsAListing(t *testing.T) {
	s := storetest.Open(t)
	log := slog.New(slog.DiscardHandler)
	c, err := config.Parse(config.HomeAt(t.TempDir()), fmt.Appendf(nil, "agents: {defaults: {mcp: {servers: {mail: {url: %q}}}}}", mcptest.Guard(t, mcptest.NewServer()).URL))
	check(t, err)
	key := store.LoginKey{Holder: "slack:U1", Agent: "main", Server: "mail"}
	chat := channels.Address{Account: channels.Account{Platform: channels.Slack, ID: "default"}, User: "U1"}

	// interrupted takes a step in a gateway that is closing, and returns what the next gateway then tells the chat.
	interrupted := func(step func(*Service, *store.Tx) error) string {
		closing := New(s, access.NewCurrent(c), mcp.NewHub(s, log, nil), log)
		closing.cancel()
		check(t, s.Update(func(tx *store.Tx) error { return step(closing, tx) }))
		closing.Close()

		next := New(s, access.NewCurrent(c), mcp.NewHub(s, log, nil), log)
		check(t, next.Resume())
		next.goroutines.Wait()
		reply, err := store.Write(s, func(tx *store.Tx) (store.Reply, error) {
			reply, _, err := tx.NextReply(store.ChatOf(chat))
			if err != nil {
				return reply, err
			}
			return reply, tx.FinishReply(reply, time.Now())
		})
		check(t, err)
		return reply.Markdown
	}

	_, link, _ := strings.Cut(interrupted(func(s *Service, tx *store.Tx) error { return s.Request(tx, key, chat) }), "](")
	link, _, _ = strings.Cut(link, ")")
	answer, _ := redirect.Find(mcptest.SignIn(t, link, ""))
	if text := interrupted(func(s *Service, tx *store.Tx) error { return s.Answer(tx, key.Holder, answer) }); !strings.HasPrefix(text, "Connected") {
		t.Fatalf("the chat heard %q", text)
	}

	ben := store.Profile{Name: "ben", Key: "ben", Listed: true, IDs: []config.Identity{{Platform: channels.Slack, User: "U1"}}}
	check(t, s.Update(func(tx *store.Tx) error { return tx.PutProfile(ben) }))
	logins, err := store.Read(s, func(tx *store.Tx) ([]store.Login, error) { return tx.Logins("") })
	if err != nil || len(logins) != 1 || logins[0].Holder != "ben" {
		t.Errorf("after the listing: %+v, %v", logins, err)
	}
}

func TestAStepIsTakenUpOnlyOnceItsNodeHasGone(t *testing.T) {
	first, second := storetest.OpenNodes(t)
	log := slog.New(slog.DiscardHandler)
	c, err := config.Parse(config.HomeAt(t.TempDir()), fmt.Appendf(nil, "agents: {defaults: {mcp: {servers: {mail: {url: %q}}}}}", mcptest.Guard(t, mcptest.NewServer()).URL))
	check(t, err)
	stuck := New(first, access.NewCurrent(c), mcp.NewHub(first, log, nil), log)
	stuck.cancel()
	chat := channels.Address{Account: channels.Account{Platform: channels.Slack, ID: "default"}, User: "U1"}
	check(t, first.Update(func(tx *store.Tx) error {
		return stuck.Request(tx, store.LoginKey{Holder: "slack:U1", Agent: "main", Server: "mail"}, chat)
	}))
	stuck.Close()

	heir := New(second, access.NewCurrent(c), mcp.NewHub(second, log, nil), log)
	wantAfterResume := func(stage store.SignInStage, replies int) {
		t.Helper()
		check(t, heir.Resume())
		check(t, heir.Resume())
		heir.goroutines.Wait()
		check(t, second.View(func(tx *store.Tx) error {
			open, err := tx.SignIns()
			if len(open) != 1 || open[0].Stage != stage || tx.Backlog().Replies != replies {
				t.Errorf("%d replies, and the sign-ins are %+v", tx.Backlog().Replies, open)
			}
			return err
		}))
	}
	wantAfterResume(store.SignInRequested, 0)
	storetest.Evict(t, second, first)
	wantAfterResume(store.SignInOffered, 1)
}

func TestDisconnectingReachesTheOtherNodes(t *testing.T) {
	first, second := storetest.OpenNodes(t)
	log := slog.New(slog.DiscardHandler)
	c, err := config.Parse(config.HomeAt(t.TempDir()), nil)
	check(t, err)
	service := New(first, access.NewCurrent(c), mcp.NewHub(first, log, nil), log)
	defer service.Close()
	login := store.Login{LoginKey: store.LoginKey{Holder: "slack:U1", Agent: "main", Server: "mail"}, ID: "one"}
	check(t, first.Update(func(tx *store.Tx) error { return tx.PutLogin(login) }))
	_, err = store.Write(first, func(tx *store.Tx) (bool, error) { return service.Disconnect(tx, login.LoginKey) })
	check(t, err)
	check(t, second.CatchUp())
	errands, err := store.Read(second, func(tx *store.Tx) ([]store.Errand, error) { return tx.Errands().Own() })
	if err != nil || len(errands) != 1 || errands[0].EndedLogin != login.ID {
		t.Errorf("the other node has the errands %+v: %v", errands, err)
	}
}
