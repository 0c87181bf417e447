package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

type object = map[string]any

// stream writes one answer as server-sent events.
type stream struct {
	w           http.ResponseWriter
	left        <-chan struct{} // closed when the client is gone
	request     Request
	serial      int
	inputTokens int
}

func (s *stream) completion(reply Reply) {
	delta := func(delta object) { s.data(object{"choices": []object{{"index": 0, "delta": delta}}}) }
	delta(object{"role": "assistant", "content": ""})
	for _, part := range fragments(reply.Reasoning) {
		delta(object{"reasoning_content": part})
	}
	for _, part := range fragments(reply.Text) {
		delta(object{"content": part})
	}
	if !s.pause(reply.Pause) {
		return
	}
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": s.callID(i), "type": "function", "function": object{"name": call.Name}}}})
		for _, part := range fragments(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": part}}}})
		}
	}
	if reply.Truncated {
		finish = "length"
	}
	s.data(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	if !reply.NoUsage {
		s.data(object{"choices": []object{}, "usage": object{"prompt_tokens": s.inputTokens, "completion_tokens": outputTokens(reply)}})
	}
	fmt.Fprint(s.w, "data: [DONE]\n\n")
	s.flush() // so that the body ends in a later read, as it does over a network
}

func (s *stream) response(reply Reply) {
	event := func(kind string, fields object) {
		fields["type"] = "response." + kind
		fmt.Fprintf(s.w, "event: response.%s\n", kind)
		s.data(fields)
	}
	item := func(item object) { event("output_item.done", object{"item": item}) }
	event("created", object{"response": object{"status": "in_progress", "error": nil}})
	if reply.Reasoning != "" {
		event("reasoning_summary_text.delta", object{"delta": reply.Reasoning})
		item(object{"type": "reasoning", "id": fmt.Sprint("rs_", s.serial), "summary": []object{}, "encrypted_content": reply.Reasoning})
	}
	for _, part := range fragments(reply.Text) {
		event("output_text.delta", object{"delta": part})
	}
	if !s.pause(reply.Pause) {
		return
	}
	if reply.Text != "" {
		phase := "final_answer"
		if len(reply.Calls) > 0 {
			phase = "commentary"
		}
		item(object{"type": "message", "role": "assistant", "phase": phase, "content": []object{{"type": "output_text", "text": reply.Text}}})
	}
	for i, call := range reply.Calls {
		for _, part := range fragments(call.Arguments) {
			event("function_call_arguments.delta", object{"delta": part})
		}
		item(object{"type": "function_call", "call_id": s.callID(i), "name": call.Name, "arguments": call.Arguments})
	}
	kind := "completed"
	response := object{}
	if reply.Truncated {
		kind = "incomplete"
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	if !reply.NoUsage {
		response["usage"] = object{"input_tokens": s.inputTokens, "output_tokens": outputTokens(reply)}
	}
	event(kind, object{"response": response})
	s.flush()
}

func (s *stream) callID(i int) string { return fmt.Sprintf("call_%d_%d", s.serial, i) }

func (s *stream) data(event object) {
	encoded, _ := json.Marshal(event)
	fmt.Fprintf(s.w, "data: %s\n\n", encoded)
}

func (s *stream) flush() { _ = http.NewResponseController(s.w).Flush() }

// pause, await and sleep report whether the client is still there.
func (s *stream) pause(gate <-chan struct{}) bool {
	s.flush()
	return s.await(gate)
}

func (s *stream) await(gate <-chan struct{}) bool {
	if gate == nil {
		return true
	}
	select {
	case <-gate:
		return true
	case <-s.left:
		return false
	}
}

func (s *stream) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.left:
		return false
	}
}

// fragments cuts text small enough to split words and tags, but into no more than about 32 parts.
func fragments(text string) []string {
	var parts []string
	runes := []rune(text)
	for part := range slices.Chunk(runes, max(5, len(runes)/32)) {
		parts = append(parts, string(part))
	}
	return parts
}

func outputTokens(reply Reply) int {
	size := len(reply.Text) + len(reply.Reasoning)
	for _, call := range reply.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return size/4 + 1
}
