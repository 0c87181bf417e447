package agents_test

import (
	"strings"
	"testing"

	"roost/agents/agentstest"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

func spendToday(r *agentstest.Rig, crowd store.Crowd, usage store.Usage) {
	r.Update(func(tx *store.Tx) error {
		today := store.DayOf(tx.Now(), r.Config.Gateway.Timezone)
		return tx.Spend(store.Spending{Day: today, Agent: "main", Sender: "earlier", Crowd: crowd, Usage: usage})
	})
}

func TestACrowdThatHasSpentItsShareShutsOutNobodyElse(t *testing.T) {
	guest := agentstest.Message("kid", "guest")
	guest.From.Role = config.Guest
	hook := agentstest.Message("hook:ci", "hook")
	hook.From.Role = config.Guest
	hook.Origin.Job = "hook:ci"
	for name, test := range map[string]struct {
		crowd   store.Crowd
		spent   store.Usage
		refused string
	}{
		"guests' tokens":   {store.Guests, store.Usage{Input: 25_000}, "guests have together reached their daily budget limit of 25000 tokens"},
		"guests' dollars":  {store.Guests, store.Usage{Dollars: 2}, "guests have together reached their daily budget limit of $2"},
		"webhooks' tokens": {store.Webhooks, store.Usage{Input: 25_000}, "webhooks have together"},
	} {
		t.Run(name, func(t *testing.T) {
			r := agentstest.New(t, storetest.Open(t), "budget: {tokensPerDay: 100000}")
			agent := r.Config.Agents.Entries["main"]
			agent.Budget.DollarsPerDay = 8
			r.Config.Agents.Entries["main"] = agent
			spendToday(r, test.crowd, test.spent)
			r.Enqueue(guest)
			r.Say("ana", "member")
			r.Enqueue(hook)
			r.Run()
			replies := strings.Join(r.Replies(), "\n")
			if !strings.Contains(replies, test.refused) || !strings.Contains(replies, "member") || len(r.Model.Requests()) != 2 {
				t.Errorf("after %d model calls: %s", len(r.Model.Requests()), replies)
			}
		})
	}
}

func TestOneGuestLeavesHalfOfTheShareToTheOthers(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "budget: {tokensPerDay: 100000}")
	spendToday(r, store.Guests, store.Usage{Input: 12_500})
	for _, test := range []struct {
		sender store.Sender
		want   string
	}{{"earlier", "You have reached your daily budget limit of 12500 tokens"}, {"kid", "hello"}} {
		message := agentstest.Message(test.sender, "hello")
		message.From.Role = config.Guest
		r.Enqueue(message)
		r.Run()
		if replies := strings.Join(r.Replies(), "\n"); !strings.Contains(replies, test.want) {
			t.Errorf("%s was told %q, want %q", test.sender, replies, test.want)
		}
	}
}

func TestTheOwnersAreWarnedOnceAtFourFifthsOfTheDay(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "budget: {tokensPerDay: 100000}")
	for _, step := range []struct{ spent, warnings int }{{70_000, 0}, {10_000, 1}, {1000, 0}} {
		spendToday(r, "", store.Usage{Input: step.spent})
		r.Say("ana", "hello")
		r.Run()
		warnings := agentstest.Read(r, func(tx *store.Tx) (int, error) { return tx.Backlog().Replies - 1, nil })
		if replies := strings.Join(r.Replies(), "\n"); warnings != step.warnings || strings.Count(replies, "has passed 80%") != warnings {
			t.Errorf("after %d more tokens: %s", step.spent, replies)
		}
	}
}
