package model

import (
	"encoding/json"
	"maps"
	"slices"
)

// patch is what an encoded request still needs. Only overrides and patches of messages need the request decoded.
// Equal requests and patches give equal bytes, as providers' caches require.
type patch struct {
	add      fields               // that the request lacks
	override fields               // that replace the request's own, or remove them if null
	messages map[int]messagePatch // by index
}

// messagePatch holds fields for a chat message, and for its tool calls by index.
type messagePatch struct {
	fields fields
	calls  map[int]fields
}

func (p *patch) setMessage(index int, message messagePatch) {
	if len(message.fields)+len(message.calls) == 0 {
		return
	}
	if p.messages == nil {
		p.messages = map[int]messagePatch{}
	}
	p.messages[index] = message
}

func (p *messagePatch) setCall(index int, extra fields) {
	if len(extra) == 0 {
		return
	}
	if p.calls == nil {
		p.calls = map[int]fields{}
	}
	p.calls[index] = extra
}

func (p *patch) apply(body []byte) ([]byte, error) {
	body = withFields(body, p.add)
	if len(p.override)+len(p.messages) == 0 {
		return body, nil
	}
	var request fields
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	if err := patchList(request, "messages", p.messages, messagePatch.apply); err != nil {
		return nil, err
	}
	for name, value := range p.override {
		if present(value) {
			request[name] = value
		} else {
			delete(request, name)
		}
	}
	return json.Marshal(request)
}

// withFields puts more fields at the start of an encoded object that is not empty.
func withFields(object []byte, more fields) []byte {
	if len(more) == 0 {
		return object
	}
	parts := [][]byte{[]byte("{")}
	for _, name := range slices.Sorted(maps.Keys(more)) {
		parts = append(parts, marshal(name), []byte(":"), more[name], []byte(","))
	}
	return slices.Concat(append(parts, object[1:])...)
}

func (p messagePatch) apply(message fields) error {
	maps.Copy(message, p.fields)
	return patchList(message, "tool_calls", p.calls, func(extra, call fields) error {
		maps.Copy(call, extra)
		return nil
	})
}

// patchList applies patches, by index, to the objects in one of a parent's lists.
func patchList[Patch messagePatch | fields](parent fields, name string, patches map[int]Patch, apply func(Patch, fields) error) error {
	if len(patches) == 0 {
		return nil
	}
	var list []json.RawMessage
	if err := json.Unmarshal(parent[name], &list); err != nil {
		return err
	}
	for index, patch := range patches {
		var object fields
		if err := json.Unmarshal(list[index], &object); err != nil {
			return err
		}
		if err := apply(patch, object); err != nil {
			return err
		}
		list[index] = marshal(object)
	}
	parent[name] = marshal(list)
	return nil
}
