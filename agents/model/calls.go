package model

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"roost/config"
	"roost/store"
)

// partialCall is a tool call that is still arriving, or one fragment of it.
type partialCall struct {
	index     string // empty where the server sends none
	id        store.CallID
	name      string
	arguments []byte
	extra     fields
}

type partialCalls []*partialCall

// add takes the tool_calls of one chunk, and returns the text that the chunk adds to their arguments.
func (calls *partialCalls) add(raw json.RawMessage) (string, error) {
	var added []byte
	var fragments []fields
	if err := json.Unmarshal(raw, &fragments); err != nil {
		return "", err
	}
	for _, wire := range fragments {
		var function struct{ Name, Arguments json.RawMessage }
		if raw := wire["function"]; present(raw) {
			if err := json.Unmarshal(raw, &function); err != nil {
				return "", err
			}
		}
		fragment := &partialCall{
			index: textOf(wire["index"]), id: store.CallID(textOf(wire["id"])), name: textOf(function.Name),
			arguments: []byte(textOf(function.Arguments)), // some servers send an object
		}
		added = append(added, fragment.arguments...)
		call := calls.continuedBy(fragment)
		if call == nil {
			call = fragment
			*calls = append(*calls, fragment)
		} else {
			call.id = cmp.Or(call.id, fragment.id)
			call.name = cmp.Or(call.name, fragment.name)
			call.arguments = append(call.arguments, fragment.arguments...)
		}
		for name, value := range wire {
			if present(value) && !slices.Contains([]string{"index", "id", "type", "function"}, name) {
				call.extra.set(name, value)
			}
		}
	}
	return string(added), nil
}

// continuedBy finds the call that a fragment belongs to. Indexes and ids may each be missing or repeated.
func (calls partialCalls) continuedBy(fragment *partialCall) *partialCall {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	for _, call := range slices.Backward(calls) {
		if differ(call.index, fragment.index) || differ(string(call.id), string(fragment.id)) {
			continue
		}
		// A name starts a call, unless the server repeats it on every fragment.
		repeatsWhole := fragment.name != "" && call.name != "" && len(bytes.TrimSpace(fragment.arguments)) > 0 && json.Valid(call.arguments)
		if repeatsWhole || differ(call.name, fragment.name) {
			return nil
		}
		return call
	}
	return nil
}

// finish gives each call its tool's real name and an id that is new to the conversation.
func (calls partialCalls) finish(req Request) []store.ToolCall {
	var finished []store.ToolCall
	for _, call := range calls {
		if call.name == "" && len(call.arguments) == 0 {
			continue
		}
		taken := func(other store.ToolCall) bool { return other.ID == call.id }
		if call.id == "" || slices.ContainsFunc(finished, taken) ||
			slices.ContainsFunc(req.Messages, func(m store.Message) bool { return slices.ContainsFunc(m.Calls, taken) }) {
			call.id = store.CallID("call_" + rand.Text())
		}
		name := toolNamed(call.name, req.Tools)
		arguments := string(call.arguments)
		if strings.TrimSpace(arguments) == "" {
			arguments = "{}"
		}
		finished = append(finished, store.ToolCall{ID: call.id, Name: name, Arguments: arguments})
	}
	return finished
}

func toolNamed(alias string, tools []Tool) config.ToolName {
	for _, tool := range tools {
		if plain(tool.Name, maxNameLength) == alias {
			return tool.Name
		}
	}
	return config.ToolName(alias)
}
