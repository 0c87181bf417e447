package config_test

import (
	"encoding/json"
	"testing"

	"roost/config"
	"roost/config/catalogue"
)

func TestTheConfigOverridesTheCatalogue(t *testing.T) {
	c := load(t, `
models:
  providers:
    relay: {preset: openai, baseUrl: "http://127.0.0.1:9/v1", models: [{id: gpt-5.4-mini, contextWindow: 5000, cost: {input: 7, output: 8}}]}
    plain: {baseUrl: "http://127.0.0.1:9/v1"}
    ollama: {}
    openrouter: {}
`, "OPENAI_API_KEY=k")
	known := c.Models.Describe(config.DefaultModel)
	if known.Cost == nil || known.Catalogued.Retiring || known.ContextWindow != known.Catalogued.Window {
		t.Errorf("the default model is described as %+v", known)
	}
	listed := c.Models.Describe("relay/gpt-5.4-mini")
	same(t, listed.ContextWindow, 5000)
	same(t, *listed.Cost, config.Cost{Input: 7, Output: 8})
	for ref, priced := range map[config.ModelRef]bool{
		"openai/unheard-of": false, "plain/gpt-5.4-mini": false, "ollama/big:cloud": false, "ollama/small": true, "openrouter/new/model": true,
	} {
		if c.Models.Priced(ref) != priced {
			t.Errorf("%s: priced is not %v", ref, priced)
		}
	}
}

func TestTheMostSpecificParamsWin(t *testing.T) {
	c := load(t, `
models: {providers: {ollama: {models: [{id: tuned, params: {thinking: off, extraBody: {b: model}}}]}}}
agents:
  defaults:
    model: ollama/tuned
    params: {thinking: low, temperature: 0, extraBody: {a: {50256: -100, day: 2031-02-03, on: [true, null, "1"]}, b: defaults}}
  entries: {plain: {}, keen: {params: {thinking: high}}}
`, "")
	sent := func(agent config.AgentID, ref config.ModelRef) string {
		text, err := json.Marshal(c.Models.Describe(ref).Fit(c.Agents.Entries[agent].Params))
		must(t, err)
		return string(text)
	}
	const shared = `"temperature":0,"extraBody":{"a":{"50256":-100,"day":"2031-02-03","on":[true,null,"1"]},`
	same(t, sent("plain", "ollama/other"), `{"thinking":"low",`+shared+`"b":"defaults"}}`)
	same(t, sent("plain", "ollama/tuned"), `{"thinking":"off",`+shared+`"b":"model"}}`)
	same(t, sent("keen", "ollama/tuned"), `{"thinking":"high",`+shared+`"b":"model"}}`)
}

func TestParamsAreFittedToTheModel(t *testing.T) {
	reasoner := config.Model{Catalogued: &catalogue.Model{Reasons: true, Efforts: []string{"low", "high"}, FixedTemperature: true}}
	for asked, want := range map[config.Effort]config.Effort{"": "", "off": "low", "medium": "high", "high": "high", "max": "high"} {
		same(t, reasoner.Fit(config.Params{Thinking: asked, Temperature: new(0.5)}), config.Params{Thinking: want})
	}
	plain := config.Model{Catalogued: &catalogue.Model{}}
	same(t, plain.Fit(config.Params{Thinking: "high", Temperature: new(0.5)}), config.Params{Temperature: new(0.5)})
}

func TestBadParamsAreRefused(t *testing.T) {
	for params, want := range map[string]string{
		"{thinking: hard}":                "hard",
		"{temperature: 7}":                "from 0 to 2",
		"{extraBody: {stream: false}}":    "Roost itself",
		"{extraBody: {max_tokens: 9}}":    "maxTokens",
		"{extraBody: {a: .nan}}":          "JSON",
		"{extraBody: {a: &loop [*loop]}}": "itself",
		`{extraBody: {a: "${NOT_SET}"}}`:  "NOT_SET is not set",
	} {
		_, err := config.Load(homeWith(t, "agents: {defaults: {model: ollama/m, params: "+params+"}}", ""))
		wantError(t, err, want)
	}
}

func TestAddressesAndProtocolsOfPresets(t *testing.T) {
	for _, test := range []struct {
		name             config.ProviderID
		entry, env, want string
		api              config.API
		transcriber      string
	}{
		{"openai", "{}", "", "https://api.openai.com/v1", config.Responses, "gpt-transcribe"},
		{"openai", "{}", "OPENAI_BASE_URL=http://127.0.0.1:9/v1", "http://127.0.0.1:9/v1", "", "whisper-1"},
		{"openai", "{api: openai-completions}", "", "https://api.openai.com/v1", config.Completions, "gpt-transcribe"},
		{"azure", "{}", "AZURE_OPENAI_ENDPOINT=https://a.openai.azure.com/", "https://a.openai.azure.com/openai/v1", config.Responses, "whisper-1"},
		{"bedrock", "{}", "AWS_REGION=eu-west-1", "https://bedrock-mantle.eu-west-1.api.aws/v1", "", "whisper-1"},
		{"minimax", "{}", "", "https://api.minimax.io/anthropic/v1", config.Messages, "whisper-1"},
		{"minimax", `{baseUrl: "https://api.minimax.io/v1"}`, "", "https://api.minimax.io/v1", "", "whisper-1"},
	} {
		name := string(test.name)
		c := load(t, "models: {providers: {"+name+": "+test.entry+"}}\nagents: {defaults: {model: "+name+"/m}}", test.env)
		same(t, c.Models.Providers[test.name].BaseURL, test.want)
		same(t, c.Models.Providers[test.name].API, test.api)
		same(t, string(c.Transcriber(config.MainAgent)), name+"/"+test.transcriber)
	}
}
