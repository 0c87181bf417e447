package agents_test

import (
	"strings"
	"testing"

	"roost/agents/agentstest"
	"roost/store"
	"roost/store/storetest"
)

func TestTheDefaultCapInDollarsHoldsUntilItIsRaised(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	spendToday(r, "", store.Usage{Calls: 1, Dollars: 20})
	r.Say("ana", "first")
	r.Run()
	replies := strings.Join(r.Replies(), "\n")
	if !strings.Contains(replies, "limit of $20") || !strings.Contains(replies, "/budget main 40") || len(r.Model.Requests()) != 0 {
		t.Fatalf("after %d model calls: %s", len(r.Model.Requests()), replies)
	}
	r.Update(func(tx *store.Tx) error {
		return tx.RaiseDollarCap(store.DayOf(tx.Now(), r.Config.Gateway.Timezone), "main", 40)
	})
	r.Say("ana", "second")
	r.Run()
	if len(r.Model.Requests()) != 1 {
		t.Errorf("the raised cap let %d calls through", len(r.Model.Requests()))
	}
}
