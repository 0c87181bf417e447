package accounts

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"roost/channels"
	"roost/channels/terminal"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// flaky is an adapter whose every connection shows life and then ends as the test says. It also hears the alerts.
type flaky struct {
	channels.Channel
	endings chan error
	built   int
	alerts  []string
}

func (f *flaky) Listen(ctx context.Context, sink channels.Sink) error {
	sink.Alive()
	select {
	case err := <-f.endings:
		if err == nil {
			panic("a bug in the adapter")
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *flaky) Pace() channels.Pace { return channels.Pace{} }

func (f *flaky) Raise(tx *store.Tx, _, _ string) error {
	tx.AfterCommit(func() { f.alerts = append(f.alerts, "raised") })
	return nil
}

func (f *flaky) Clear(*store.Tx, string, string) error { return nil }

func TestAnAccountReconnectsAndAlarmsOnlyForLastingTrouble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		adapter := &flaky{endings: make(chan error)}
		build := func(config.Connection, *store.Store) channels.Channel {
			adapter.built++
			return adapter
		}
		r := NewRegistry(storetest.Open(t), terminal.New(), build, slog.New(slog.DiscardHandler))
		defer r.StopListening()
		configure := func(text string) {
			c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			r.Configure(c)
			r.Listen(t.Context(), Listener{Alerts: adapter}, func(channels.Account) bool { return true })
		}
		configure(`channels: {telegram: {botToken: "1:first"}}`)

		for _, passing := range []error{errors.New("reset"), nil} {
			adapter.endings <- passing
			synctest.Wait()
			if !r.Deaf() {
				t.Errorf("after %v it still counts as receiving", passing)
			}
			time.Sleep(time.Second)
		}
		if synctest.Wait(); r.Deaf() || len(adapter.alerts) > 0 {
			t.Errorf("after reconnecting: deaf %v, alerts %v", r.Deaf(), adapter.alerts)
		}

		adapter.endings <- channels.ErrDeaf
		time.Sleep(time.Minute)
		if synctest.Wait(); !r.Deaf() || !slices.Equal(adapter.alerts, []string{"raised"}) {
			t.Errorf("a handshake must not count once a connection has gone deaf: deaf %v, alerts %v", r.Deaf(), adapter.alerts)
		}

		configure(`channels: {telegram: {botToken: "1:first", allowFrom: ["5"]}}`)
		configure(`channels: {telegram: {botToken: "1:second"}}`)
		if synctest.Wait(); adapter.built != 2 || r.Deaf() {
			t.Errorf("only the new token needs a new adapter, but %d were built; deaf %v", adapter.built, r.Deaf())
		}
	})
}
