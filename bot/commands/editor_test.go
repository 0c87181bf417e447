package commands

import (
	"log/slog"
	"testing"

	"roost/channels"
	"roost/store"
	"roost/store/storetest"
)

func TestAnEditWhoseProcessHasGoneIsAnsweredOnce(t *testing.T) {
	command := store.Item{ReplyTo: channels.Address{Account: channels.Account{Platform: channels.Slack, ID: "default"}, User: "U1"}}
	// begin makes an edit that does not end while the test lasts.
	begin := func(t *testing.T, s *store.Store) {
		editor := &Editor{Store: s, Log: slog.New(slog.DiscardHandler)}
		t.Cleanup(editor.Wait)
		never := func() store.Reply {
			<-t.Context().Done()
			return store.ReplyTo(command, "Changed.")
		}
		if err := s.Update(func(tx *store.Tx) error { return editor.after(tx, command, never) }); err != nil {
			t.Fatal(err)
		}
	}
	resume := func(t *testing.T, s *store.Store, want int) {
		t.Helper()
		if err := (&Editor{Store: s}).Resume(); err != nil {
			t.Fatal(err)
		}
		if replies, err := store.Read(s, func(tx *store.Tx) (int, error) { return tx.Backlog().Replies, nil }); replies != want || err != nil {
			t.Errorf("%d replies, not %d: %v", replies, want, err)
		}
	}
	t.Run("alone", func(t *testing.T) {
		s := storetest.Open(t)
		begin(t, s)
		resume(t, s, 1)
		resume(t, s, 1)
	})
	t.Run("nodes", func(t *testing.T) {
		first, second := storetest.OpenNodes(t)
		begin(t, first)
		resume(t, second, 0)
		storetest.Evict(t, second, first)
		resume(t, second, 1)
		resume(t, second, 1)
	})
}
