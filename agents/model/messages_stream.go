package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"roost/store"
)

type messagesEvent struct {
	Type    string `json:"type"`
	Message struct {
		Usage messagesUsage `json:"usage"`
	} `json:"message"`
	Index int    `json:"index"`
	Block fields `json:"content_block"`
	Delta struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		Signature  string `json:"signature"`
		Arguments  string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Usage messagesUsage   `json:"usage"`
	Error json.RawMessage `json:"error"`
}

type messagesUsage struct {
	Uncached int `json:"input_tokens"`
	Read     int `json:"cache_read_input_tokens"`
	Written  int `json:"cache_creation_input_tokens"`
	Output   int `json:"output_tokens"`
	// Iterations lists the server's passes. The other fields leave out the passes that compact the history.
	Iterations []messagesUsage `json:"iterations"`
	reportedCost
}

// streamedBlock is a block of the answer that may still be arriving.
type streamedBlock struct {
	index     int
	kind      blockType
	start     fields // as the server opened the block
	text      []byte // of a text or thinking block
	signature string
	input     []byte
	call      *partialCall // of a tool that Roost is to run
}

func (m *messages) consume(raw []byte) *Error {
	var event messagesEvent
	if err := json.Unmarshal(raw, &event); err != nil {
		return m.garbled(err)
	}
	if present(event.Error) {
		reason := readServerError(event.Error)
		return reason.failure(cmp.Or(reason.status, statusOfErrorType(reason.labels)), "the stream failed")
	}
	switch event.Type {
	case "message_start":
		m.thinking = true
		event.Message.Usage.Output = 0 // a first token or two, which would pass for the count of an answer that breaks off
		m.tally(event.Message.Usage)
	case "content_block_start":
		m.startBlock(&event)
	case "content_block_delta":
		m.extendBlock(&event)
	case "message_delta":
		m.tally(event.Usage)
		return m.stop(event.Delta.StopReason)
	case "message_stop":
		if !m.finished {
			return m.stop("end_turn")
		}
	}
	return nil
}

// statusOfErrorType is the HTTP status that an error would have had before the stream began.
func statusOfErrorType(label string) int {
	switch strings.TrimSpace(label) {
	case "invalid_request_error", "not_found_error":
		return http.StatusBadRequest
	case "authentication_error", "permission_error":
		return http.StatusUnauthorized
	case "billing_error":
		return http.StatusPaymentRequired
	case "request_too_large":
		return http.StatusRequestEntityTooLarge
	default:
		return http.StatusInternalServerError
	}
}

// tally takes a usage report. Each is cumulative, but may leave out what an earlier one gave.
func (m *messages) tally(report messagesUsage) {
	latest := &m.latest
	if report.Uncached+report.Read+report.Written > 0 {
		latest.Uncached = report.Uncached
	}
	latest.Read = cmp.Or(report.Read, latest.Read)
	latest.Written = cmp.Or(report.Written, latest.Written)
	latest.Output = cmp.Or(report.Output, latest.Output)
	if len(report.Iterations) > 0 {
		*latest = sumOf(report.Iterations)
	}
	m.count(m.counts())
	m.charge(report.reportedCost)
}

func sumOf(passes []messagesUsage) messagesUsage {
	var sum messagesUsage
	for _, pass := range passes {
		sum.Uncached += pass.Uncached
		sum.Read += pass.Read
		sum.Written += pass.Written
		sum.Output += pass.Output
	}
	return sum
}

// counts sums the requests so far.
func (m *messages) counts() tokenCounts {
	sum := m.earlier
	sum.input += m.latest.Uncached + m.latest.Read + m.latest.Written
	sum.cached += m.latest.Read
	sum.written += m.latest.Written
	sum.output += m.latest.Output
	return sum
}

func (m *messages) startBlock(event *messagesEvent) {
	started := &streamedBlock{index: event.Index, kind: blockType(textOf(event.Block["type"])), start: event.Block}
	// Citations cut one paragraph into several text blocks. Text that follows anything else is a new paragraph.
	if last := len(m.blocks) - 1; started.kind == textBlock && last >= 0 && m.blocks[last].kind != textBlock && m.text.Visible() != "" {
		m.write("\n\n")
	}
	if started.kind == toolUseBlock {
		m.begun = true
		started.call = &partialCall{id: store.CallID(textOf(event.Block["id"])), name: textOf(event.Block["name"])}
		m.calls = append(m.calls, started.call)
	}
	m.blocks = append(m.blocks, started)
	// Some relays send a whole block at its start.
	event.Delta.Text = textOf(event.Block["text"])
	event.Delta.Thinking = textOf(event.Block["thinking"])
	event.Delta.Signature = textOf(event.Block["signature"])
	m.extendBlock(event)
}

func (m *messages) extendBlock(event *messagesEvent) {
	delta := &event.Delta
	m.receive(textOutput, delta.Text)
	m.receive(reasoningOutput, delta.Thinking)
	m.receive(argumentsOutput, delta.Arguments)
	for _, open := range m.blocks[m.first:] {
		if open.index != event.Index {
			continue
		}
		open.text = append(open.text, delta.Text+delta.Thinking...)
		open.signature += delta.Signature
		open.input = append(open.input, delta.Arguments...)
		if open.call != nil {
			open.call.arguments = open.arguments()
		}
	}
}

// arguments is the input that was streamed, or else the input with which the block was opened.
func (b *streamedBlock) arguments() []byte {
	if len(b.input) == 0 {
		return b.start["input"]
	}
	return b.input
}

func (m *messages) stop(reason string) *Error {
	switch reason {
	case "refusal":
		return failf(Rejected, "the provider's content filter stopped the answer")
	case "model_context_window_exceeded":
		return m.end("length")
	case "pause_turn":
		m.paused = true
	}
	return m.end(reason)
}

// thoughts lists the answer's thinking blocks with their places.
func (m *messages) thoughts() []thought {
	var thoughts []thought
	var texts, calls int
	for _, b := range m.blocks {
		switch b.kind {
		case textBlock:
			if strings.TrimSpace(string(b.text)) != "" {
				texts = 1 // the history joins them
			}
		case toolUseBlock:
			calls++
		case thinkingBlock:
			signed := block{Type: b.kind, Thinking: new(string(b.text)), Signature: &b.signature}
			thoughts = append(thoughts, thought{Block: signed, After: texts + calls})
		case redactedBlock:
			thoughts = append(thoughts, thought{Block: block{Type: b.kind, Redacted: textOf(b.start["data"])}, After: texts + calls})
		default:
		}
	}
	return thoughts
}

// pausedAnswer is the answer so far as the server wrote it, blocks of unknown types included.
func (m *messages) pausedAnswer() json.RawMessage {
	var content []json.RawMessage
	for _, b := range m.blocks {
		switch {
		case b.kind == textBlock && strings.TrimSpace(string(b.text)) == "":
			continue
		case b.kind == textBlock:
			b.start.set("text", marshal(string(b.text)))
		case b.kind == thinkingBlock:
			b.start.set("thinking", marshal(string(b.text)))
			b.start.set("signature", marshal(b.signature))
		case len(b.input) > 0:
			b.start.set("input", json.RawMessage(sendableArguments(string(b.input))))
		}
		content = append(content, marshal(b.start))
	}
	return marshal(content)
}
