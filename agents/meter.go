package agents

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// meter makes a turn's model calls, and charges each to the turn.
type meter struct {
	config   *config.Config
	models   *model.Pool
	caller   *tools.Caller
	patience patience
	left     *model.Budget // what the calls may still spend
	journal  *journal      // takes the spending
}

func (a *asker) meter() meter {
	return meter{config: a.config, models: a.models, caller: a.caller, patience: a.patience(), left: &a.left, journal: &a.journal}
}

// complete makes one model call, and notes what it cost even if it failed.
func (m meter) complete(ctx context.Context, choice config.ModelChoice, request *model.Request) (*model.Response, error) {
	if err := m.journal.saveSpending(); err != nil {
		return new(model.Response), err
	}
	request.NoRetry = true // the turn waits without a goroutine instead
	began := time.Now()
	request.Budget = m.left
	response, err := m.models.Complete(ctx, choice, request)
	m.journal.Run.Model = cmp.Or(response.Model, choice.Primary)
	m.charge(response, began, err != nil)
	if !request.Trial || err == nil {
		m.patience.noteTroubles(response, err == nil)
	}
	return response, err
}

// charge adds a call to the turn's run and to its spending.
func (m meter) charge(response *model.Response, began time.Time, failed bool) {
	*m.left = m.left.Less(response.Usage)
	run := &m.journal.Run
	run.Usage.Add(response.Usage)
	run.Steps = append(run.Steps, store.Step{Model: run.Model, At: began, Took: time.Since(began), Tokens: response.Usage.Tokens(), Failed: failed})
	for _, ref := range slices.Sorted(maps.Keys(response.UsageByModel)) {
		m.journal.unsaved.spending = append(m.journal.unsaved.spending, m.spending(ref, response.UsageByModel[ref]))
	}
}

func (m meter) spending(ref config.ModelRef, usage store.Usage) store.Spending {
	run := &m.journal.Run
	return store.Spending{
		Day: store.DayOf(time.Now(), m.config.Gateway.Timezone), Agent: run.Agent, Sender: run.Sender,
		Model: ref, Job: run.Job, Team: m.caller.Origin().Team, Crowd: store.CrowdOf(m.journal.Principal()), Usage: usage,
	}
}
