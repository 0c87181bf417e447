package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"roost/agents/model"
	"roost/agents/teams"
	"roost/config"
	"roost/store"
)

// ModelInfo is a model that the config uses or lists.
type ModelInfo struct {
	Model         config.ModelRef  `json:"model"`
	ContextWindow int              `json:"contextWindow"`
	Priced        bool             `json:"priced"`
	Agents        []config.AgentID `json:"agents"`
}

// Models lists the models.
func (g *Service) Models(context.Context, struct{}) ([]ModelInfo, error) {
	c := g.Current.Config()
	users := map[config.ModelRef][]config.AgentID{}
	for id, provider := range c.Models.Providers {
		for _, listed := range provider.Models {
			users[config.ModelRef(string(id)+"/"+listed.ID)] = []config.AgentID{}
		}
	}
	for _, id := range c.Agents.IDs() {
		for _, ref := range c.Agents.Entries[id].Choices() {
			users[ref] = append(users[ref], id)
		}
	}
	delete(users, "")
	infos := []ModelInfo{}
	for _, ref := range slices.Sorted(maps.Keys(users)) {
		known := c.Models.Describe(ref)
		infos = append(infos, ModelInfo{ref, known.ContextWindow, known.Cost != nil, users[ref]})
	}
	return infos, nil
}

// ModelTrial asks for one model or profile to be tried, or with none named, all that agents use.
type ModelTrial struct {
	Model config.ModelRef `json:"model,omitempty"`
}

// ModelReport is how a model did.
type ModelReport struct {
	Model      config.ModelRef `json:"model"`
	Answers    bool            `json:"answers"`
	CallsTools bool            `json:"callsTools"`
	Took       time.Duration   `json:"took"`
	Problem    string          `json:"problem,omitempty"`
	Fix        string          `json:"fix,omitempty"`
}

// TestModels proves that models answer and can call a tool.
func (g *Service) TestModels(ctx context.Context, trial ModelTrial) ([]ModelReport, error) {
	models := g.Current.Config().Models
	if trial.Model != "" {
		if _, isProfile := g.Current.Config().Profiles[config.ProfileID(trial.Model)]; isProfile {
			return []ModelReport{g.tryProfile(ctx, config.ProfileID(trial.Model))}, nil
		}
		if err := g.Current.Config().CheckModel(trial.Model); err != nil {
			return nil, err
		}
		return []ModelReport{TryModel(ctx, models, trial.Model)}, nil
	}
	infos, err := g.Models(ctx, struct{}{})
	var reports []ModelReport
	for _, info := range infos {
		if len(info.Agents) > 0 {
			reports = append(reports, TryModel(ctx, models, info.Model))
		}
	}
	if len(reports) == 0 {
		return nil, errors.Join(err, g.Current.Config().Ready())
	}
	return reports, err
}

// TryModel takes a model through a tool call and back, with no retries.
func TryModel(ctx context.Context, models config.Models, ref config.ModelRef) ModelReport {
	models.RetryFor = 0
	pool, began, report := model.NewPool(models), time.Now(), ModelReport{Model: ref}
	request := model.Request{
		Messages: []store.Message{{Speaker: store.User, Text: "Call the ping tool, then tell me what it returned."}},
		Tools:    []model.Tool{{Name: "ping", Description: "Returns a word.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}},
	}
	response, err := pool.Complete(ctx, config.ModelChoice{Primary: ref}, &request)
	if report.Answers = err == nil; report.Answers && len(response.Message.Calls) == 0 {
		err = errors.New("it answers, but did not call the tool: choose a model that supports tools, and enable them on its server")
	}
	if err == nil {
		request.Messages = append(request.Messages, response.Message)
		for _, call := range response.Message.Calls {
			request.Messages = append(request.Messages, store.Message{Speaker: store.Tool, Answers: call.ID, Text: "pong"})
		}
		_, err = pool.Complete(ctx, config.ModelChoice{Primary: ref}, &request)
	}
	if report.CallsTools, report.Took = err == nil, time.Since(began); err != nil {
		report.Problem, report.Fix = err.Error(), modelFix(ref, err)
	}
	return report
}

// tryProfile runs an outside command on a trivial prompt, in an empty folder.
func (g *Service) tryProfile(ctx context.Context, id config.ProfileID) ModelReport {
	report, began := ModelReport{Model: config.ModelRef(id)}, time.Now()
	dir, err := os.MkdirTemp("", "roost-profile")
	if err == nil {
		defer os.RemoveAll(dir)
		_, err = teams.Run(ctx, g.Current.Config(), id, dir, "Answer with the one word OK, and do nothing else.", 2*time.Minute)
	}
	if report.Answers, report.Took = err == nil, time.Since(began); err != nil {
		report.Problem = err.Error()
	}
	return report
}
