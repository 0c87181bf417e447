package compare_test

import (
	"os"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/admin/usage"
	"roost/bot/bottest"
	"roost/bot/compare"
	"roost/config"
)

func TestATrialIsGradedAndLeavesOnlyItsCost(t *testing.T) {
	g := bottest.Start(t, "agents: {defaults: {model: local/echo}}")
	g.Model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: `{"city": "oslo", "year": 1900}`}
	})
	result, err := g.Compare.Try(t.Context(), compare.Trial{Agent: "main", Way: compare.Alone, Case: config.Case{
		Task: "Where and when?", Files: map[string][]byte{"notes.txt": []byte("Oslo, 1905")},
		Expect: map[string][]string{"city": {"Oslo"}, "year": {"1905"}},
	}})
	if err != nil || result.Correct != 1 || result.Of != 2 || result.Usage.Calls != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	left, err := g.Admin.Sessions.List(t.Context(), admin.SessionQuery{})
	g.Check(err)
	folders, err := os.ReadDir(g.Home.TrialDir(""))
	g.Check(err)
	spent, err := g.Admin.Usage.Sum(t.Context(), usage.Query{})
	g.Check(err)
	if len(left)+len(folders) > 0 || len(spent) != 1 {
		t.Errorf("sessions %v, folders %v, spending %v", left, folders, spent)
	}
}
