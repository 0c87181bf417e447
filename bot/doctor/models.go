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
	Cost          *config.Cost     `json:"cost,omitempty"` // nil if unknown, or known only from the provider's reports
	Agents        []config.AgentID `json:"agents"`
}

// Models lists the models.
func (s *Service) Models(context.Context, struct{}) ([]ModelInfo, error) {
	c := s.Current.Config()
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
		infos = append(infos, ModelInfo{ref, known.ContextWindow, c.Models.Priced(ref), known.Cost, users[ref]})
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
	// Err is the error that Problem words.
	Err error `json:"-"`
}

// TestModels proves that models answer and can call a tool.
func (s *Service) TestModels(ctx context.Context, trial ModelTrial) ([]ModelReport, error) {
	c := s.Current.Config()
	if _, isProfile := c.Profiles[config.ProfileID(trial.Model)]; isProfile {
		return []ModelReport{tryProfile(ctx, c, config.ProfileID(trial.Model))}, nil
	}
	if trial.Model != "" {
		if err := c.CheckModel(trial.Model); err != nil {
			return nil, err
		}
		return []ModelReport{TryModel(ctx, c.Models, trial.Model)}, nil
	}
	infos, err := s.Models(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	var reports []ModelReport
	for _, info := range infos {
		if len(info.Agents) > 0 {
			reports = append(reports, TryModel(ctx, c.Models, info.Model))
		}
	}
	if len(reports) == 0 {
		return nil, c.Ready()
	}
	return reports, nil
}

// TryModel takes a model through a tool call and back, with no retries.
func TryModel(ctx context.Context, models config.Models, ref config.ModelRef) ModelReport {
	models.RetryFor = 0
	began := time.Now()
	answers, err := callTool(ctx, model.NewPool(models), config.ModelChoice{Primary: ref})
	report := ModelReport{Model: ref, Answers: answers, CallsTools: err == nil, Took: time.Since(began), Err: err}
	if err != nil {
		report.Problem = err.Error()
		report.Fix = modelFix(ref, err)
	}
	return report
}

// callTool reports whether the model answered at all, even if it then failed.
func callTool(ctx context.Context, pool *model.Pool, choice config.ModelChoice) (answers bool, err error) {
	request := model.Request{
		Messages: []store.Message{{Speaker: store.User, Text: "Call the ping tool, then tell me what it returned."}},
		Tools:    []model.Tool{{Name: "ping", Description: "Returns a word.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}},
	}
	response, err := pool.Complete(ctx, choice, &request)
	if err != nil {
		return false, err
	}
	if len(response.Message.Calls) == 0 {
		return true, errors.New("it answers, but did not call the tool: choose a model that supports tools, and enable them on its server")
	}
	request.Messages = append(request.Messages, response.Message)
	for _, call := range response.Message.Calls {
		request.Messages = append(request.Messages, store.Message{Speaker: store.Tool, Answers: call.ID, Text: "pong"})
	}
	_, err = pool.Complete(ctx, choice, &request)
	return true, err
}

// tryProfile runs an outside command on a trivial prompt, in an empty folder.
func tryProfile(ctx context.Context, c *config.Config, id config.ProfileID) ModelReport {
	report := ModelReport{Model: config.ModelRef(id)}
	dir, err := os.MkdirTemp("", "roost-profile")
	if err != nil {
		report.Problem = err.Error()
		return report
	}
	defer os.RemoveAll(dir)
	began := time.Now()
	_, err = teams.Run(ctx, c, id, dir, nil, "Answer with the one word OK, and do nothing else.", 2*time.Minute)
	report.Took = time.Since(began)
	report.Answers = err == nil
	if err != nil {
		report.Problem = err.Error()
	}
	return report
}
