package agents

import (
	"context"
	"sync"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// mediaMeter is meter for the models of speech and images. It implements tools.MediaModels for one caller.
type mediaMeter struct {
	turn   *equipment
	caller *tools.Caller
	// mu guards the turn's spending from tools that run side by side. The turn itself waits for them.
	mu sync.Mutex
}

func (m *mediaMeter) Transcribe(ctx context.Context, recording model.Upload) (string, error) {
	ref := m.caller.Config.Transcriber(m.caller.Item.Agent)
	lost := func() store.Usage { return m.turn.models.LostTranscription(ref, recording) }
	return metered(m, ref, lost, func() (string, store.Usage, error) { return m.turn.models.Transcribe(ctx, ref, recording) })
}

func (m *mediaMeter) Speak(ctx context.Context, text string) ([]byte, error) {
	speech := m.caller.Agent().Speech
	lost := func() store.Usage { return m.turn.models.LostSpeech(speech.Model, text) }
	return metered(m, speech.Model, lost, func() ([]byte, store.Usage, error) { return m.turn.models.Speak(ctx, speech, text) })
}

func (m *mediaMeter) Draw(ctx context.Context, drawing model.Drawing) ([]byte, error) {
	ref := m.caller.Agent().ImageModel
	lost := func() store.Usage { return m.turn.models.LostDrawing(ref, drawing) }
	return metered(m, ref, lost, func() ([]byte, store.Usage, error) { return m.turn.models.Draw(ctx, ref, drawing) })
}

// metered makes a call unless a budget is spent, and notes what it cost even if it failed.
// lost is what the same call would have cost, had a crash cut it off.
func metered[T any](m *mediaMeter, ref config.ModelRef, lost func() store.Usage, call func() (T, store.Usage, error)) (T, error) {
	var nothing T
	if err := m.bookEarlierCalls(ref, lost); err != nil {
		return nothing, err
	}
	if err := m.checkBudgets(); err != nil {
		return nothing, err
	}
	began := time.Now()
	result, usage, err := call()
	m.charge(store.Step{Media: ref, At: began, Took: time.Since(began), Tokens: usage.Tokens(), Failed: err != nil}, usage)
	return result, err
}

func (m *mediaMeter) bookEarlierCalls(ref config.ModelRef, lost func() store.Usage) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.turn.hasLostCall() {
		return m.turn.saveSpending()
	}
	return m.turn.bookLostCall(m.spending(ref, lost()))
}

func (m *mediaMeter) checkBudgets() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	runner, limits := m.turn.runner, m.turn.limits()
	return runner.store.View(func(tx *store.Tx) error {
		left, end, err := limits.left(tx, m.caller.Origin())
		if err != nil {
			return err
		}
		left, err = limits.withinTeam(tx, runner.parts.Teams, m.caller, left)
		if err == nil && (end != nil || left.Exhausted()) {
			return invalid.Errorf("the budget is used up")
		}
		return err
	})
}

func (m *mediaMeter) charge(step store.Step, usage store.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	run := &m.turn.Run
	run.Steps = append(run.Steps, step)
	if usage.Calls == 0 {
		return
	}
	run.Usage.Add(usage)
	m.turn.unsaved.spending = append(m.turn.unsaved.spending, m.spending(step.Media, usage))
}

func (m *mediaMeter) spending(ref config.ModelRef, usage store.Usage) store.Spending {
	run, item := &m.turn.Run, &m.caller.Item
	return store.Spending{
		Day: store.DayOf(time.Now(), m.caller.Config.Gateway.Timezone), Agent: run.Agent, Sender: item.From.Sender,
		Model: ref, Job: run.Job, Team: m.caller.Origin().Team, Crowd: store.CrowdOf(item), Usage: usage,
	}
}
