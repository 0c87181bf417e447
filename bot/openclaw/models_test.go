package openclaw_test

import (
	"encoding/json"
	"strings"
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
		{"cerebras/x", ``, "cerebras/x", "https://api.cerebras.ai/v1", config.Completions},
		{"kimi/x", ``, "kimi/x", "https://api.kimi.com/coding", config.Messages},
		{"nvidia/lab/x", `nvidia: {apiKey: "made-up"}`, "nvidia/lab/x", "https://integrate.api.nvidia.com/v1", config.Completions},
		{"nvidia/x", `nvidia: {baseUrl: "https://r.invalid/v1", api: "openai"}`, "nvidia/x", "https://r.invalid/v1", config.Completions},
		{"ollama/x", `ollama: {baseUrl: "http://box.invalid:11434", api: "openai"}`, "ollama/x", "http://box.invalid:11434/v1", config.Completions},
		{"ollama/x", `ollama: {baseUrl: "${BOX}", api: "ollama"}`, "ollama/x", "http://box.invalid:11434/v1", ""},
		{"ollama/x", `ollama: {baseUrl: "${env.BOX}"}`, "ollama/x", "http://box.invalid:11434/v1", ""},
		{"g/x", `g: {baseUrl: "https://generativelanguage.googleapis.com/v1beta", api: "google-generative-ai"}`, "g/x", config.Gemini.Facts().BaseURL, ""},
		{"y", `lab: {baseUrl: "https://r.invalid/v1", models: ["x", "y"]}`, "lab/y", "https://r.invalid/v1", ""},
		{"claude-x", `lab: {baseUrl: "https://r.invalid/v1", models: [{id: "claude-x"}]}`, "lab/claude-x", "https://r.invalid/v1", ""},
	} {
		m := move(t, files{
			".env":          "BOX=http://box.invalid:11434/",
			"openclaw.json": `{agents: {defaults: {model: "` + test.model + `"}}, models: {providers: {` + test.providers + `}}}`,
		})
		equal(t, m.Agents.Entries["main"].Model.Primary, test.want)
		id, _ := test.want.Split()
		equal(t, m.Models.Providers[id].BaseURL, test.address)
		equal(t, m.Models.Providers[id].API, test.api)
	}
}

func TestTheDefaultModelIsFoundWhereverItIsNamed(t *testing.T) {
	for _, text := range []string{
		`{agent: {model: "openai/gpt-x"}}`,
		`{agent: {model: {primary: "gpt-x"}}}`,
		`{models: {default: "openai/gpt-x"}}`,
		`{agent: {model: "groq/old"}, agents: {defaults: {model: "openai/gpt-x"}}}`,
	} {
		equal(t, move(t, files{"openclaw.json": text}).Agents.Entries["main"].Model.Primary, "openai/gpt-x")
	}
}

func TestAServiceKnownByNameGetsItsOwnKey(t *testing.T) {
	m := move(t, files{
		".env":          "HF_TOKEN=for-hub\nGOOGLE_API_KEY=for-google\n",
		"openclaw.json": `{agents: {defaults: {model: {primary: "huggingface/lab/x", fallbacks: ["google/y", "venice/z"]}}}}`,
	})
	equal(t, string(m.Models.Providers["huggingface"].APIKey), "for-hub")
	equal(t, string(m.Models.Providers["gemini"].APIKey), "for-google")
	equal(t, len(m.report.Missing), 1)
	equal(t, strings.HasPrefix(m.report.Missing[0], "VENICE_API_KEY is not set"), true)
}

func TestAServicesFamiliesKeepTheirProtocols(t *testing.T) {
	m := move(t, files{"openclaw.json": `{agents: {defaults: {model: {primary: "opencode/claude-x", fallbacks: ["opencode/gpt-x", "opencode/glm-x"]}}}}`})
	equal(t, m.Models.Describe("opencode/claude-x").API, config.Messages)
	equal(t, m.Models.Describe("opencode/gpt-x").API, config.Responses)
	equal(t, m.Models.Describe("opencode/glm-x").API, "")
}

func TestASubscriptionLoginGivesWayToTheFallback(t *testing.T) {
	m := move(t, files{"openclaw.json": `{agents: {defaults: {model: {primary: "openai-codex/gpt-x", fallbacks: ["together/y"]}}}}`})
	equal(t, m.Agents.Entries["main"].Model.Primary, "together/y")
	m.left("model.primary", "cannot call openai-codex/gpt-x")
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
