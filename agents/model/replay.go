package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"roost/store"
)

// fields is part of a JSON object, kept as the provider wrote it.
type fields map[string]json.RawMessage

func (f *fields) set(name string, value json.RawMessage) {
	if *f == nil {
		*f = fields{}
	}
	(*f)[name] = value
}

// over returns the fields together with those of base that they lack.
func (f fields) over(base fields) fields {
	if len(base) == 0 {
		return f
	}
	all := maps.Clone(base)
	maps.Copy(all, f)
	return all
}

// replay is the stored form of store.Replay.Data.
type replay struct {
	// Model wrote it. A router's other models would refuse its signatures.
	Model string `json:"model"`

	// Chat completions: unknown fields of the message and of its calls.
	Fields fields                  `json:"fields,omitempty"`
	Calls  map[store.CallID]fields `json:"calls,omitempty"`

	// The Responses API.
	Reasoning []string `json:"reasoning,omitempty"` // encrypted
	Phase     string   `json:"phase,omitempty"`

	// The Messages API.
	Thoughts []thought `json:"thoughts,omitempty"`
	// Restart reports that the server refused the thoughts of earlier messages, which must stay out from then on.
	Restart bool `json:"restart,omitempty"`
}

// replayOf returns what goes back with a message, which is nothing unless this model wrote it.
func (c *call) replayOf(message store.Message) replay {
	if message.Replay.Provider != c.provider.id {
		return replay{}
	}
	var r replay
	if json.Unmarshal(message.Replay.Data, &r) != nil || r.Model != c.model.ID {
		return replay{}
	}
	return r
}

// pack gathers what the provider will want back.
func (a *answer) pack(calling bool) store.Replay {
	r := a.replay
	// Outside a turn that uses tools, reasoning text would only fill the store and the window.
	usesTools := calling || len(a.Messages) > 0 && a.Messages[len(a.Messages)-1].Speaker == store.Tool
	r.Model = a.model.ID
	r.Fields = a.extras.merged(usesTools)
	if !usesTools {
		r.Thoughts = nil
	}
	for _, call := range a.calls {
		if call.extra != nil {
			if r.Calls == nil {
				r.Calls = map[store.CallID]fields{}
			}
			r.Calls[call.id] = call.extra
		}
	}
	empty := len(r.Fields)+len(r.Calls)+len(r.Reasoning)+len(r.Phase)+len(r.Thoughts) == 0 && !r.Restart
	if empty || a.provider.quirks.refusesReplay {
		return store.Replay{}
	}
	return store.Replay{Provider: a.provider.id, Data: marshal(r)}
}

// extras assembles the fields of a streamed message other than its text and calls.
type extras struct {
	reasoning map[string][]byte
	lists     map[string][]json.RawMessage
	others    fields // the last value wins
}

// add takes one field of a chunk, and returns its text if the field is reasoning.
func (e *extras) add(name string, value json.RawMessage) (reasoning string) {
	if e.reasoning == nil {
		e.reasoning = map[string][]byte{}
		e.lists = map[string][]json.RawMessage{}
	}
	var items []json.RawMessage
	switch {
	case value[0] == '"' && (strings.Contains(name, "reasoning") || strings.Contains(name, "thinking")):
		reasoning = textOf(value)
		e.reasoning[name] = append(e.reasoning[name], reasoning...)
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		if len(items) > 0 {
			e.lists[name] = append(e.lists[name], items...)
		}
	default:
		e.others.set(name, value)
	}
	return reasoning
}

func (e *extras) merged(withReasoning bool) fields {
	all := e.others
	for name, text := range e.reasoning {
		if withReasoning && len(text) > 0 {
			all.set(name, marshal(string(text)))
		}
	}
	for name, items := range e.lists {
		if name == "reasoning_details" {
			items = joinDetails(items)
		}
		all.set(name, marshal(items))
	}
	return all
}

// joinDetails rejoins OpenRouter's reasoning blocks, whose signatures hold only for the whole text.
func joinDetails(fragments []json.RawMessage) []json.RawMessage {
	var blocks []json.RawMessage
	var block fields
	var text strings.Builder
	var textField string
	flush := func() {
		if text.Len() > 0 {
			block[textField] = marshal(text.String())
		}
		if block != nil {
			blocks = append(blocks, marshal(block))
		}
		block = nil
		text.Reset()
	}
	for _, raw := range fragments {
		var fragment fields
		_ = json.Unmarshal(raw, &fragment)
		kind := textOf(fragment["type"])
		field := strings.TrimPrefix(kind, "reasoning.")
		if field != "text" && field != "summary" || field != textField ||
			cmp.Or(textOf(fragment["index"]), "0") != cmp.Or(textOf(block["index"]), "0") {
			flush()
		}
		textField = field
		text.WriteString(textOf(fragment[field]))
		for name, value := range fragment {
			if textOf(value) != "" {
				block.set(name, value)
			}
		}
	}
	flush()
	return blocks
}

// marshal encodes what was decoded from JSON, which cannot fail.
func marshal[T string | fields | []json.RawMessage | replay](value T) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
