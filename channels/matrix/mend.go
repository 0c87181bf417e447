package matrix

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
)

// mended takes the result of a request for events, and decodes it again if one of them has spoilt it.
//
// Homeservers pass on JSON that mautrix cannot decode, such as a number of 400 digits. Anyone can send
// that to the bot's device, and the same sync would then fail for ever.
func mended[Response any](response Response, err error) (Response, error) {
	answer, answered := errors.AsType[mautrix.HTTPError](err)
	if !answered || !answer.IsStatus(http.StatusOK) {
		return response, err
	}
	decoder := json.NewDecoder(strings.NewReader(answer.ResponseBody))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return response, err
	}
	var whole Response
	if recode(mendTree(tree), &whole) != nil {
		return response, err
	}
	return whole, nil
}

func recode(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// mendTree mends the events in any JSON. They are the objects that have a type.
func mendTree(tree any) any {
	switch node := tree.(type) {
	case []any:
		for i, child := range node {
			node[i] = mendTree(child)
		}
	case map[string]any:
		if _, isEvent := node["type"]; isEvent {
			return mendEvent(node)
		}
		for name, child := range node {
			node[name] = mendTree(child)
		}
	}
	return tree
}

// mendEvent keeps of a damaged event all the fields that can be decoded. So a member still counts as one,
// and a message is reported as unreadable.
func mendEvent(fields map[string]any) map[string]any {
	kept := map[string]any{"content": map[string]bool{"roost.unreadable": true}} // with none it would pass for deleted
	for name, value := range fields {
		if recode(map[string]any{name: value}, &event.Event{}) == nil {
			kept[name] = value
		}
	}
	return kept
}
