package openclaw_test

import (
	"encoding/json"
	"testing"

	"roost/config"
)

func TestModelsOfEveryProtocolComeOver(t *testing.T) {
	for _, test := range []struct {
		model, providers string
		want             config.ModelRef
		address          string
		api              config.API
	}{
		{"relay/c", `relay: {baseUrl: "https://r.invalid", api: "anthropic-messages"}`, "relay/c", "https://r.invalid", config.Messages},
		{"relay/c", `relay: {baseUrl: "https://r.invalid/v1/", api: "anthropic-messages"}`, "relay/c", "https://r.invalid/v1", config.Messages},
		{"anthropic/c", `anthropic: {baseUrl: "https://r.invalid/api"}`, "anthropic/c", "https://r.invalid/api", config.Messages},
		{"minimax/m", `minimax: {baseUrl: "https://api.minimax.io/anthropic", api: "anthropic-messages"}`, "minimax/m", "https://api.minimax.io/anthropic/v1", config.Messages},
		{"lab/x", `lab: {baseUrl: "https://r.invalid/v1", api: "openai"}`, "lab/x", "https://r.invalid/v1", config.Completions},
		{"zai/glm-5", ``, "zai/glm-5", "https://api.z.ai/api/paas/v4", ""},
		{"z.ai/glm-5", ``, "zai/glm-5", "https://api.z.ai/api/paas/v4", ""},
	} {
		m := move(t, files{"openclaw.json": `{agents: {defaults: {model: "` + test.model + `"}}, models: {providers: {` + test.providers + `}}}`})
		equal(t, m.Agents.Entries["main"].Model.Primary, test.want)
		id, _ := test.want.Split()
		equal(t, m.Models.Providers[id].BaseURL, test.address)
		equal(t, m.Models.Providers[id].API, test.api)
	}
}

func TestRequestSettingsComeOver(t *testing.T) {
	m := move(t, files{"openclaw.json": `{
		agents: {
			defaults: {model: "lab/x", thinkingDefault: "low",
				models: {"lab/x": {params: {temperature: 0.2, maxTokens: 900, extra_body: {seed: 7, tag: "7", deep: {on: true}, stream: false}}}}},
			list: [{id: "a"}, {id: "b", thinkingDefault: "high", params: {temperature: 1}}],
		},
		models: {providers: {lab: {baseUrl: "https://r.invalid/v1", models: [{id: "x", cost: {input: 0, output: 0}}]}}}}`})
	known := m.Models.Describe("lab/x")
	equal(t, known.MaxTokens, 900)
	equal(t, m.Models.Priced("lab/x"), false)
	const extra = `,"extraBody":{"deep":{"on":true},"seed":7,"tag":"7"}}`
	for id, want := range map[config.AgentID]string{"a": `{"thinking":"low","temperature":0.2` + extra, "b": `{"thinking":"high","temperature":1` + extra} {
		sent, err := json.Marshal(known.Fit(m.Agents.Entries[id].Params))
		check(t, err)
		equal(t, string(sent), want)
	}
}
