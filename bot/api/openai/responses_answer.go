package openai

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"roost/bot/local"
	"roost/store"
)

// responseWriter answers one request to /v1/responses.
type responseWriter struct {
	w        http.ResponseWriter
	request  ResponseRequest
	answers  keptAnswers
	created  int64
	run      store.Seq
	item     itemID
	stream   textStream
	sequence int
	// sent is all the text of the stream so far, which its last events repeat.
	sent strings.Builder
}

func newResponseWriter(w http.ResponseWriter, request ResponseRequest, answers keptAnswers) *responseWriter {
	return &responseWriter{w: w, request: request, answers: answers, created: time.Now().Unix(), item: newItemID()}
}

func (r *responseWriter) response(state status, output ...outputMessage) *Response {
	return &Response{
		ID: fmt.Sprint("resp_", r.run), Object: "response", CreatedAt: r.created, Model: r.request.Model,
		Status: state, Output: append([]outputMessage{}, output...), ToolChoice: "none",
	}
}

func (r *responseWriter) message(state status, parts ...outputText) outputMessage {
	return outputMessage{ID: r.item, Type: "message", Role: store.Assistant, Status: state, Content: append([]outputText{}, parts...)}
}

func (r *responseWriter) show(run store.Seq, soFar string) error {
	r.run = run
	if !r.request.Stream {
		return nil
	}
	return r.say(r.stream.draft(soFar))
}

// say sends more text, or with none a comment that keeps the connection open.
func (r *responseWriter) say(text string) error {
	if r.stream.start(r.w) {
		r.send(ResponseEvent{Type: "response.created", Response: r.response(inProgress)})
		r.send(ResponseEvent{Type: "response.in_progress", Response: r.response(inProgress)})
		r.send(ResponseEvent{Type: "response.output_item.added", OutputIndex: new(0), Item: new(r.message(inProgress))})
		r.sendAboutPart(ResponseEvent{Type: "response.content_part.added", Part: new(textPart(""))})
	}
	if text == "" {
		fmt.Fprint(r.w, ": working\n\n")
	} else {
		r.sent.WriteString(text)
		r.sendAboutPart(ResponseEvent{Type: "response.output_text.delta", Delta: text, Logprobs: []struct{}{}})
	}
	return http.NewResponseController(r.w).Flush()
}

func (r *responseWriter) finish(done local.Completion) {
	r.run = done.Run.ID
	if !r.request.Stream {
		r.keep(done.Text)
		writeJSON(r.w, http.StatusOK, *r.finished(done, done.Text))
		return
	}
	_ = r.say(r.stream.final(done.Text))
	text := r.sent.String()
	r.keep(text)
	response := r.finished(done, text)
	r.sendAboutPart(ResponseEvent{Type: "response.output_text.done", Text: &text, Logprobs: []struct{}{}})
	r.sendAboutPart(ResponseEvent{Type: "response.content_part.done", Part: new(textPart(text))})
	r.send(ResponseEvent{Type: "response.output_item.done", OutputIndex: new(0), Item: &response.Output[0]})
	r.send(ResponseEvent{Type: "response." + string(response.Status), Response: response})
}

func (r *responseWriter) finished(done local.Completion, text string) *Response {
	response := r.response(completed, r.message(completed, textPart(text)))
	if done.Run.Outcome == store.Limited {
		response = r.response(incomplete, r.message(incomplete, textPart(text)))
		response.IncompleteDetails = &incompleteDetails{Reason: "max_output_tokens"}
	}
	response.Usage = responseUsageOf(done.Usage)
	return response
}

func (r *responseWriter) fail(e *Error) {
	if !r.stream.started {
		e.Write(r.w)
		return
	}
	// The client has the message's id, and may refer to the part that it got.
	r.keep(r.sent.String())
	cause := e.body().Error
	cause.Code = cmp.Or(cause.Code, new(cause.Type))
	response := r.response(failed, r.message(incomplete, textPart(r.sent.String())))
	response.Error = &cause
	r.send(ResponseEvent{Type: "error", Error: &cause})
	r.send(ResponseEvent{Type: "response.failed", Response: response})
}

func (r *responseWriter) keep(text string) {
	if r.request.Store == nil || *r.request.Store {
		r.answers.keep(r.item, text)
	}
}

func (r *responseWriter) sendAboutPart(event ResponseEvent) {
	event.ItemID = r.item
	event.OutputIndex = new(0)
	event.ContentIndex = new(0)
	r.send(event)
}

func (r *responseWriter) send(event ResponseEvent) {
	event.Sequence = r.sequence
	r.sequence++
	fmt.Fprintf(r.w, "event: %s\n", event.Type)
	_ = sendEvent(r.w, event) // the next flush fails too, if the client has left
}
