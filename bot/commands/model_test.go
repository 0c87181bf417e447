package commands_test

import (
	"strings"
	"testing"

	"roost/channels"
)

func TestChoosingAModelAnEffortAndACap(t *testing.T) {
	r := newRig(t, "")
	for _, c := range []struct {
		from       channels.UserID
		text, want string
	}{
		{ben, "/model local/unlisted", "not one of my models"},
		{ana, "/model nowhere/x", "PROVIDER/ID"},
		{ana, "/model local/unlisted", "price is unknown"},
		{ana, "/status", "`local/unlisted`"},
		{ana, "/model large", "now `local/large`"},
		{ben, "/think", "model's default"},
		{ben, "/think HIGH", "is `high`"},
		{ben, "/think hard", "hard"},
		{ben, "/think", "is `high`"},
		{ana, "/think", "model's default"},
		{ben, "/think default", "model's default"},
		{ben, "/budget main 40", "Only an owner"},
		{ana, "/budget main NaN", "Give an agent"},
		{ana, "/budget nobody 40", "no agent"},
		{ana, "/budget main $40", "may spend $40 today"},
		{ana, "/budget main 30", "may already spend $40"},
		{kid, "/think max", "Guests cannot"},
	} {
		if got := r.Ask(r.Direct(c.from, c.text)); !strings.Contains(got, c.want) {
			t.Errorf("%q was answered with %q, want %q", c.text, got, c.want)
		}
	}
}
