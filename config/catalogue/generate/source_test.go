package main

import (
	"encoding/json"
	"strings"
	"testing"

	"roost/config/catalogue"
)

func TestRender(t *testing.T) {
	var published source
	err := json.Unmarshal([]byte(`{"acme": {"models": {
		"b": {"limit": {"context": 900, "input": 700, "output": 200}, "modalities": {"input": ["text", "image"], "output": ["text"]},
			"tool_call": true, "temperature": false, "reasoning": true, "reasoning_options": [{"type": "effort", "values": ["high", null, "none", "low"]}],
			"cost": {"input": 1, "output": 2, "cache_write": 3, "tiers": [{"tier": {"size": 500}, "input": 4, "output": 5}]}},
		"a": {"limit": {"context": 100}, "modalities": {"input": ["text"], "output": ["text"]}, "status": "deprecated"},
		"painter": {"limit": {"context": 100}, "modalities": {"input": ["text"], "output": ["image"]}}}}}`), &published)
	if err != nil {
		t.Fatal(err)
	}
	got, err := published.render([]catalogue.Service{"acme"}, "2031-02-03")
	want := `# As of 2031-02-03
acme/a {"window":100,"noTools":true,"retiring":true}
acme/b {"window":700,"output":200,"images":true,"reasons":true,"efforts":["off","low","high"],"fixedTemperature":true,` +
		`"cost":{"in":1,"out":2,"write":3,"tiers":[{"above":500,"in":4,"out":5}]}}` + "\n"
	if err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := published.render([]catalogue.Service{"renamed"}, "2031-02-03"); err == nil {
		t.Error("a service that has gone from the source was left out in silence")
	}
}
