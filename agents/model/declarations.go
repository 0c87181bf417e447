package model

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"
)

// declarations encodes tools for the chat completions API. It keeps the latest list,
// which is most of a short request and seldom differs from the next one's.
//
// The list goes round the request's own field for two reasons. go-openai encodes each tool by way of a map,
// which nearly doubles the work of a short request. It also refuses tools for GPT-6, which relays do take.
type declarations struct{ latest atomic.Pointer[encodedTools] }

type encodedTools struct {
	tools   []Tool
	encoded json.RawMessage
}

func (d *declarations) encode(tools []Tool) (json.RawMessage, error) {
	if latest := d.latest.Load(); latest != nil && slices.EqualFunc(latest.tools, tools, sameTool) {
		return latest.encoded, nil
	}
	type plainTool openai.Tool // without its MarshalJSON
	declared := make([]plainTool, len(tools))
	for i, tool := range tools {
		declared[i] = plainTool{Type: openai.ToolTypeFunction, Function: new(functionOf(tool))}
	}
	encoded, err := json.Marshal(declared)
	if err != nil {
		return nil, err
	}
	d.latest.Store(&encodedTools{tools: slices.Clone(tools), encoded: encoded})
	return encoded, nil
}

func sameTool(a, b Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}

func functionOf(tool Tool) openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: plain(tool.Name, maxNameLength), Description: tool.Description, Parameters: sendableSchema(tool)}
}
