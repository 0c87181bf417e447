package tools

import (
	"context"
	"testing"
)

func TestASchemaHasOnlyWhatModelsNeedInTheOrderOfItsFields(t *testing.T) {
	type step struct {
		Text string `json:"text" jsonschema:"what to do"`
	}
	type args struct {
		Steps  []step            `json:"steps"`
		Count  *uint8            `json:"count,omitempty"`
		Labels map[string]string `json:"labels,omitempty"`
		Secret bool              `json:"secret,omitempty"`
	}
	withheld := func(*Caller) []string { return []string{"secret"} }
	tool := Define(Tool{Withheld: withheld}, func(context.Context, *Caller, args) (Result, error) { return Result{}, nil })
	const want = `{"type":"object","properties":{` +
		`"steps":{"type":"array","items":{"type":"object","properties":{"text":{"type":"string","description":"what to do"}},"required":["text"]}},` +
		`"count":{"type":"integer"},"labels":{"type":"object"}},"required":["steps"]}`
	if got := tool.offeredTo(nil).Schema(); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
