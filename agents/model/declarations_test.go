package model

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDeclarationsFollowEveryChangeOfATool(t *testing.T) {
	var d declarations[chatTool]
	tools := []Tool{{Name: "read", Description: "Reads."}}
	for _, step := range []struct {
		change func(*Tool)
		want   string
	}{
		{func(*Tool) {}, `"name":"read"`},
		{func(t *Tool) { t.Name = "write" }, `"name":"write"`},
		{func(t *Tool) { t.Description = "Writes." }, `"description":"Writes."`},
		{func(t *Tool) { t.Schema = json.RawMessage(`{"type":"object"}`) }, `"parameters":{"type":"object"}}`},
	} {
		step.change(&tools[0])
		var p patch
		err := d.addTo(&p, tools, asChatTool)
		if got := p.add["tools"]; err != nil || !strings.Contains(string(got), step.want) {
			t.Errorf("got %s, %v; want %s in it", got, err, step.want)
		}
	}
}
