package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"roost/bot/admin/usage"
	"roost/store"
)

// withSpenders books a call for each of 60 people: p01 has spent one token, and p60 sixty.
func (w *world) withSpenders() *world {
	s, err := w.openStore()
	w.check(err)
	w.check(errors.Join(s.Update(func(tx *store.Tx) (err error) {
		for n := 1; n <= 60; n++ {
			err = errors.Join(err, tx.Spend(store.Spending{
				Day: store.Day(time.Now().UTC().AddDate(0, 0, -n%3).Format(time.DateOnly)), Agent: "main", Model: "local/echo",
				Sender: store.Sender(fmt.Sprintf("p%02d", n)), Usage: store.Usage{Calls: 1, Input: n},
			}))
		}
		return err
	}), s.Close()))
	return w
}

func TestUsageListsTheCostliestAndSumsTheRest(t *testing.T) {
	w := newWorld(t).withSpenders().start()
	whole := w.roost("usage")
	w.contains(whole, "p60", "p11", "(10 more)", "In all: 1830 tokens", "--limit -1")
	w.lacks(whole, "p10")
	rows := roostJSON[[]usage.Row](w, "usage", "--by", "person", "--limit", "2")
	if len(rows) != 3 || rows[0].Sender != "p60" || rows[2].Others != 58 || rows[2].Input != 1830-60-59 {
		t.Errorf("the top two and the rest are %+v", rows)
	}
	w.contains(w.roost("usage", "--limit", "-1"), "p01", "p60")
	w.contains(w.ask(ana, "/usage person"), "p60", "10 more: 55 tokens")
	if _, export := w.request(http.MethodPost, "/api/usage.csv", "", "Authorization: Bearer "+w.token()); strings.Count(export, "local/echo") != 60 {
		t.Errorf("the export lacks rows:\n%s", export)
	}
	w.refuses("usage --days -3", "negative")
}
