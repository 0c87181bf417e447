package markup

import (
	"encoding/json"
	"strings"
)

// Call is a tool call that was written as text.
type Call struct {
	Name string
	// Arguments is JSON. XML has no types, so its values are all strings.
	Arguments string
}

// callFrames are the markers that stand before a call, or before a list of calls.
func callFrames() []string {
	return []string{
		"<tool_call>", "<tool_calls>", "<toolcall>", "<tool_use>", "<tool_code>", "<function_call>", "<function_calls>",
		"<minimax:tool_call>", "<seed:tool_call>",
		"<|python_tag|>", "<|python_start|>", // Llama
		"[TOOL_CALLS]",                                                                                // Mistral
		"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>", "<｜DSML｜function_calls>", "<｜DSML｜tool_calls>", // DeepSeek
		"<|tool_calls_section_begin|>", "<|tool_call_begin|>", // Kimi
		"<|tool_call>", "<start_function_call>", // Gemma
		"<|channel|>commentary to=", "<|channel|>analysis to=", "to=functions.", // Harmony
		"<|START_ACTION|>", "<|tool_call|>", "<|tool_call_start|>", "[TOOL_REQUEST]", // Cohere, Granite, LFM, LM Studio
	}
}

// callElements are the starts of the XML elements that are calls.
func callElements() []string {
	return []string{"<function=", "<invoke name=", "<｜DSML｜invoke name="}
}

// callEnds are the markers that stand after a call.
func callEnds() []string {
	return []string{
		"</tool_call>", "</tool_calls>", "</toolcall>", "</tool_use>", "</tool_code>", "</function_call>", "</function_calls>",
		"</minimax:tool_call>", "</seed:tool_call>", "<|python_end|>", "<|eom_id|>", "<|eot_id|>",
		"<｜tool▁calls▁end｜>", "<｜tool▁call▁end｜>", "</｜DSML｜function_calls>", "</｜DSML｜tool_calls>", "<｜end▁of▁sentence｜>",
		"<|tool_calls_section_end|>", "<|tool_call_end|>", "<tool_call|>", "<end_function_call>", "<|call|>",
		"<|END_ACTION|>", "[END_TOOL_REQUEST]", ";",
	}
}

// calls reads the calls at the front of the text, with their markers, and stops at the prose after them.
func (p *parser) calls() ([]Call, bool) {
	var calls []Call
	for {
		framed := false
		for p.take(callFrames()...) {
			framed = true
		}
		required := framed || len(calls) == 0 || p.sees(callElements()...)
		attempt := *p
		more, ok := attempt.anySyntax(framed)
		if !ok {
			return calls, !required
		}
		*p = attempt
		calls = append(calls, more...)
		for p.take(callEnds()...) {
			continue
		}
	}
}

func (p *parser) anySyntax(framed bool) ([]Call, bool) {
	afterBracket := *p
	listsFunctions := afterBracket.take("[") && !afterBracket.sees("{")
	var call Call
	var ok bool
	switch {
	case listsFunctions:
		return p.pythonList()
	case p.sees("{", "["):
		value, ok := p.literal()
		if !ok {
			return nil, false
		}
		return jsonCalls(json.RawMessage(value))
	case p.take(callElements()...):
		call, ok = p.element()
	case framed:
		call, ok = p.namedCall()
	default:
		call, ok = p.pythonCall()
	}
	return []Call{call}, ok
}

// jsonCalls reads a call or a list of calls. An object with a field that no call has, such as a tool's definition, is none.
func jsonCalls(value json.RawMessage) ([]Call, bool) {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil {
		var calls []Call
		for _, element := range list {
			more, ok := jsonCalls(element)
			if !ok {
				return nil, false
			}
			calls = append(calls, more...)
		}
		return calls, len(calls) > 0
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil {
		return nil, false
	}
	var call Call
	for key, field := range fields {
		switch key {
		case "name", "tool", "tool_name", "function", "function_call", "tool_call", "tool_calls":
			if json.Unmarshal(field, &call.Name) != nil {
				return jsonCalls(field)
			}
		case "arguments", "parameters", "args", "params", "input":
			call.Arguments = string(field)
		case "type", "id", "tool_call_id", "index":
		default:
			return nil, false
		}
	}
	return []Call{call}, call.Name != ""
}

// pythonList reads [name(key=value), …].
func (p *parser) pythonList() ([]Call, bool) {
	p.take("[")
	var calls []Call
	for !p.take("]") {
		call, ok := p.pythonCall()
		if !ok {
			return nil, false
		}
		calls = append(calls, call)
		p.take(",")
	}
	return calls, len(calls) > 0
}

// pythonCall reads name(key=value), also within the print() that Gemma adds.
func (p *parser) pythonCall() (Call, bool) {
	printed := p.take("print(")
	name := bareName(p.word())
	if name == "" || !strings.HasPrefix(p.rest, "(") {
		return Call{}, false
	}
	p.take("(")
	arguments, ok := p.members("=", ")")
	return Call{name, arguments}, ok && (!printed || p.take(")"))
}

func bareName(name string) string {
	name = strings.TrimPrefix(name, "functions.")
	name = strings.TrimPrefix(name, "default_api.")
	return strings.TrimSuffix(name, ".call")
}

// namedCall reads the syntaxes in which a name follows the marker, and then come the arguments.
func (p *parser) namedCall() (Call, bool) {
	attempt := *p
	if call, ok := attempt.pythonCall(); ok {
		*p = attempt
		return call, true
	}
	p.take("function<｜tool▁sep｜>", "call:")
	name := bareName(p.word())
	if name == "" {
		return Call{}, false
	}
	if p.sees("<arg_key>", "</tool_call>") {
		arguments, ok := p.keysAndValues()
		return Call{name, arguments}, ok
	}
	if p.take(":", "[CALL_ID]") { // Kimi's and Mistral's ids
		p.word()
	}
	fenced := false
	for {
		if p.take("```") {
			fenced = true
		}
		if !p.take("[ARGS]", "<｜tool▁sep｜>", "<|tool_call_argument_begin|>", "<|channel|>", "commentary", "<|constrain|>", "json", "<|message|>") {
			break
		}
	}
	if !p.take("{") {
		return Call{}, false
	}
	arguments, ok := p.members(":", "}")
	return Call{name, arguments}, ok && (!fenced || p.take("```"))
}

// keysAndValues reads GLM's arguments.
func (p *parser) keysAndValues() (string, bool) {
	var members []string
	for p.take("<arg_key>") {
		key, ok := p.until("</arg_key>")
		if !ok || !p.take("<arg_value>") {
			return "", false
		}
		value, ok := p.until("</arg_value>")
		if !ok {
			return "", false
		}
		members = append(members, jsonString(strings.TrimSpace(key))+":"+jsonString(value))
	}
	return jsonObject(members), true
}

// element reads a call in XML, from its name on.
func (p *parser) element() (Call, bool) {
	name, ok := p.attribute()
	if !ok {
		return Call{}, false
	}
	if p.take("{") { // Llama's
		arguments, ok := p.members(":", "}")
		p.take("</function>")
		return Call{name, arguments}, ok
	}
	var members []string
	for !p.take("</function>", "</invoke>", "</｜DSML｜invoke>") {
		end := "</parameter>"
		if p.sees("<｜DSML｜") {
			end = "</｜DSML｜parameter>"
		}
		if !p.take("<parameter=", "<parameter name=", "<｜DSML｜parameter name=") {
			return Call{}, false
		}
		key, named := p.attribute()
		value, closed := p.until(end)
		if !named || !closed || strings.Contains(value, "\n<parameter=") { // the last is a sign of a missing end tag
			return Call{}, false
		}
		// Qwen puts a value on lines of its own.
		if inner, onOwnLine := strings.CutPrefix(value, "\n"); onOwnLine {
			value = strings.TrimSuffix(inner, "\n")
		}
		members = append(members, jsonString(key)+":"+jsonString(value))
	}
	return Call{name, jsonObject(members)}, true
}

// attribute reads a name, quoted or not, and skips the rest of its tag.
func (p *parser) attribute() (string, bool) {
	name, named := p.key()
	_, closed := p.until(">")
	return name, named && closed
}
