package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"roost/store/kv/postgres/pgtest"
)

func TestNodesFollowTheDatabaseToItsStandby(t *testing.T) {
	const people, rounds, lastOnPrimary = 10, 4, 1
	pgtest.Require(t)
	w := newWorld(t, openToAll)
	primary := pgtest.Start(t, "fsync=off", "synchronous_standby_names=walreceiver")
	standby := primary.StartStandby(t, "fsync=off")
	c := nodesOn(w, primary, 0)
	either := "ROOST_STORE_URL=" + c.database.URLVia(primary.Address+","+standby.Address)
	c.env = append(c.env, either)
	for range 2 {
		c.launch(either).awaitJoining(t)
	}

	note := func(round, who int) string { return fmt.Sprintf("note %d of %d.", round, who) }
	for round := range rounds {
		for who := range people {
			c.say(someone(who), note(round, who))
		}
		if round == lastOnPrimary {
			c.awaitAsked(note(round, 0), 1) // so that the others are at all stages
			c.check(primary.Crash())
			c.check(standby.Promote())
		}
		for who := range people {
			c.heard(note(round, who))
		}
	}

	// The last request of each chat shows whether a turn was lost or ran twice.
	for who := range people {
		var notes []string
		for round := range rounds {
			notes = append(notes, note(round, who))
		}
		last := c.asked(notes[rounds-1])
		var history []string
		for _, message := range last[len(last)-1].Messages {
			if message.Role == "user" {
				words, _, _ := strings.Cut(message.Content, "\n") // the time follows
				history = append(history, words)
			}
		}
		if !slices.Equal(history, notes) {
			t.Errorf("the history of %s is %q", someone(who), history)
		}
	}
}
