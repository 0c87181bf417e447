package model

import (
	"encoding/json"
	"maps"
	"slices"
)

// patch is the fields that an encoded request still needs. Each takes the place of the request's own.
// Equal requests and patches give equal bytes, as providers' caches require.
type patch struct {
	history  []chatMessage // for the field "messages", encoded straight into the body because it is most of that
	add      fields        // from the protocol
	override fields        // from the config, which win; a null removes the field
}

func (p *patch) apply(body []byte) ([]byte, error) {
	if p.history == nil && len(p.add)+len(p.override) == 0 {
		return body, nil
	}
	var request fields
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	maps.Copy(request, p.add)
	for name, value := range p.override {
		if present(value) {
			request[name] = value
		} else {
			delete(request, name)
		}
	}
	if _, overridden := p.override["messages"]; p.history == nil || overridden {
		return request.appendTo([]byte("{")), nil
	}
	delete(request, "messages")
	patched := append(make([]byte, 0, likelySize(p.history)+request.size()), `{"messages":`...)
	patched, err := appendMessages(patched, p.history)
	if err != nil {
		return nil, err
	}
	return request.appendTo(patched), nil
}

// size is how many bytes appendTo adds, if no name needs escapes.
func (f fields) size() int {
	size := len("}")
	for name, value := range f {
		size += len(`,"":`) + len(name) + len(value)
	}
	return size
}

// appendTo adds the fields to an encoded object that lacks its closing brace, and closes it.
// Unlike json.Marshal it does not check the values, which may hold a whole history.
func (f fields) appendTo(object []byte) []byte {
	if len(f) == 0 {
		return append(object, '}')
	}
	object = slices.Grow(object, f.size())
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if object[len(object)-1] != '{' {
			object = append(object, ',')
		}
		object = append(object, marshal(name)...)
		object = append(object, ':')
		object = append(object, f[name]...)
	}
	return append(object, '}')
}
