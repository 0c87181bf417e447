package alerts_test

import (
	"testing"
	"time"

	"roost/bot/access"
	"roost/bot/alerts"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func newService(t *testing.T, broken channels.Platform) *alerts.Service {
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(`
channels: {telegram: {botToken: "1:token"}, discord: {token: token}}
people: {ana: {role: owner, ids: ["telegram:1", "discord:1"]}, ben: {ids: ["telegram:2"]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return alerts.New(access.NewCurrent(c), func(a channels.Account) bool { return a.Platform != broken })
}

func TestAnOwnerIsToldWhereTheyLastWroteUnlessThatBotIsDown(t *testing.T) {
	for _, c := range []struct{ last, broken, want channels.Platform }{
		{channels.Discord, "", channels.Discord},
		{channels.Telegram, "", channels.Telegram},
		{channels.Discord, channels.Discord, channels.Telegram},
	} {
		service := newService(t, c.broken)
		chats, err := store.Write(storetest.Open(t), func(tx *store.Tx) ([]channels.Address, error) {
			last := channels.Address{Account: channels.Account{Platform: c.last, ID: "default"}, User: "1"}
			if err := tx.NoteContact("ana", last); err != nil {
				return nil, err
			}
			return service.OwnerChats(tx)
		})
		if err != nil || len(chats) != 1 || chats[0].Platform != c.want {
			t.Errorf("%+v: got %v, %v", c, chats, err)
		}
	}
}

func TestAProvidersTroubleIsToldOnceAndEndsWithItsOwnModel(t *testing.T) {
	service, s := newService(t, ""), storetest.Open(t)
	failed := func(model config.ModelRef) store.Run {
		return store.Run{Troubles: map[config.ModelRef]string{model: "is out of credit"}}
	}
	answered := func(model config.ModelRef) store.Run {
		return store.Run{Steps: []store.Step{{Model: model, At: time.Now().Add(time.Minute)}}}
	}
	for i, step := range []struct {
		run      store.Run
		messages int
	}{{failed("p/paid"), 1}, {failed("p/other"), 1}, {answered("p/free"), 1}, {answered("p/paid"), 2}, {answered("p/paid"), 2}} {
		if err := s.Update(func(tx *store.Tx) error { return service.WatchProviders(tx, step.run) }); err != nil {
			t.Fatal(err)
		}
		queued, err := store.Read(s, func(tx *store.Tx) (int, error) { return tx.Backlog().Replies, nil })
		if err != nil || queued != step.messages {
			t.Errorf("after step %d, %d messages: %v", i, queued, err)
		}
	}
}

func TestAProviderThatOneNodeCannotReachIsToldOfOnce(t *testing.T) {
	service := newService(t, "")
	cutOff, sound := storetest.OpenNodes(t)
	failed := store.Run{Troubles: map[config.ModelRef]string{"p/m": "is not answering"}}
	answered := store.Run{Steps: []store.Step{{Model: "p/m", At: time.Now().Add(time.Minute)}}}
	watch := func(node *store.Store, run store.Run, messages int) {
		t.Helper()
		queued, err := store.Write(node, func(tx *store.Tx) (int, error) {
			err := service.WatchProviders(tx, run)
			return tx.Backlog().Replies, err
		})
		if err != nil || queued != messages {
			t.Errorf("%d messages, not %d: %v", queued, messages, err)
		}
	}
	watch(cutOff, failed, 1)
	watch(sound, answered, 1)
	watch(cutOff, failed, 1)
	watch(cutOff, answered, 2)

	watch(cutOff, failed, 3)
	storetest.Evict(t, sound, cutOff)
	watch(sound, answered, 4)
}
