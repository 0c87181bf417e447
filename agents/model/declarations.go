package model

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"
)

// declarations encodes tools for one of OpenAI's APIs. It keeps the latest list,
// which is most of a short request and seldom differs from the next one's.
//
// The list goes round the request's own field for two reasons. go-openai encodes each tool by way of a map,
// which nearly doubles the work of a short request. It also refuses tools for GPT-6, which relays do take.
type declarations[Declared chatTool | openai.ResponseTool] struct{ latest atomic.Pointer[encodedTools] }

type encodedTools struct {
	tools   []Tool
	encoded json.RawMessage
}

// addTo puts tools in a patch, each as declare has it.
func (d *declarations[Declared]) addTo(patch *patch, tools []Tool, declare func(Tool) Declared) error {
	if len(tools) == 0 {
		return nil
	}
	latest := d.latest.Load()
	if latest == nil || !slices.EqualFunc(latest.tools, tools, sameTool) {
		declared := make([]Declared, len(tools))
		for i, tool := range tools {
			declared[i] = declare(tool)
		}
		encoded, err := json.Marshal(declared)
		if err != nil {
			return err
		}
		latest = &encodedTools{tools: slices.Clone(tools), encoded: encoded}
		d.latest.Store(latest)
	}
	patch.add.set("tools", latest.encoded)
	return nil
}

// chatTool is go-openai's type without its MarshalJSON.
type chatTool openai.Tool

func asChatTool(tool Tool) chatTool {
	return chatTool{Type: openai.ToolTypeFunction, Function: new(functionOf(tool))}
}

func asResponseTool(tool Tool) openai.ResponseTool {
	declared := openai.NewResponseFunctionTool(functionOf(tool))
	declared.Parameters["strict"] = false // the default would make optional arguments required
	return declared
}

func sameTool(a, b Tool) bool {
	return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
}

func functionOf(tool Tool) openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: plain(tool.Name, maxNameLength), Description: tool.Description, Parameters: sendableSchema(tool)}
}
