package api

import (
	"encoding/json"
	"testing"
)

func TestTheDescriptionSaysWhereUnknownFieldsAreRefused(t *testing.T) {
	encoded, err := json.Marshal(Describe())
	if err != nil {
		t.Fatal(err)
	}
	var description struct {
		Components struct{ Schemas map[string]map[string]any }
	}
	if err := json.Unmarshal(encoded, &description); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]any{"jobs.RefInput": false, "jobs.Info": nil, "openai.ChatRequestInput": nil} {
		schema := description.Components.Schemas[name]
		if schema == nil || schema["additionalProperties"] != want {
			t.Errorf("%s is %v, want additionalProperties %v", name, schema, want)
		}
	}
}
