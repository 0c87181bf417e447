package openai

import (
	"fmt"
	"net/http"
	"time"

	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// ChatAnswer is a whole completion, or one chunk of a stream.
type ChatAnswer struct {
	ID      string         `json:"id"`
	Object  string         `json:"object"`
	Created int64          `json:"created"`
	Model   config.AgentID `json:"model"`
	Choices []chatChoice   `json:"choices"`
	Usage   *chatUsage     `json:"usage,omitempty"`
}

type chatChoice struct {
	Index   int       `json:"index"`
	Message *chatText `json:"message,omitempty"`
	Delta   *chatText `json:"delta,omitempty"`
	Finish  *string   `json:"finish_reason"`
}

type chatText struct {
	Role    store.Speaker `json:"role,omitempty"`
	Content string        `json:"content,omitempty"`
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

// chatWriter answers one request to /v1/chat/completions.
type chatWriter struct {
	w       http.ResponseWriter
	request ChatRequest
	created int64
	run     store.Seq
	stream  textStream
}

func newChatWriter(w http.ResponseWriter, request ChatRequest) *chatWriter {
	return &chatWriter{w: w, request: request, created: time.Now().Unix()}
}

func (c *chatWriter) answer(object string, choices ...chatChoice) ChatAnswer {
	return ChatAnswer{
		ID: fmt.Sprint("chatcmpl-", c.run), Object: object, Created: c.created, Model: c.request.Model,
		Choices: append([]chatChoice{}, choices...),
	}
}

func (c *chatWriter) chunk(choices ...chatChoice) ChatAnswer {
	return c.answer("chat.completion.chunk", choices...)
}

func (c *chatWriter) show(run store.Seq, soFar string) error {
	c.run = run
	if !c.request.Stream {
		return nil
	}
	return c.say(c.stream.draft(soFar))
}

func (c *chatWriter) say(text string) error {
	delta := &chatText{Content: text}
	if c.stream.start(c.w) {
		delta.Role = store.Assistant
	}
	return sendEvent(c.w, c.chunk(chatChoice{Delta: delta}))
}

func (c *chatWriter) finish(done local.Completion) {
	usage := &chatUsage{Prompt: done.Usage.Input, Completion: done.Usage.Output, Total: done.Usage.Tokens()}
	usage.Details.Cached = done.Usage.Cached
	c.run = done.Run.ID
	reason := "stop"
	if done.Run.Outcome == store.Limited {
		reason = "length"
	}
	if !c.request.Stream {
		answer := c.answer("chat.completion", chatChoice{Message: &chatText{store.Assistant, done.Text}, Finish: &reason})
		answer.Usage = usage
		writeJSON(c.w, http.StatusOK, answer)
		return
	}
	_ = c.say(c.stream.final(done.Text))
	_ = sendEvent(c.w, c.chunk(chatChoice{Delta: &chatText{}, Finish: &reason}))
	if c.request.StreamOptions.IncludeUsage {
		last := c.chunk()
		last.Usage = usage
		_ = sendEvent(c.w, last)
	}
	fmt.Fprint(c.w, "data: [DONE]\n\n")
}

func (c *chatWriter) fail(e *Error) {
	if c.stream.started {
		_ = sendEvent(c.w, e.body())
	} else {
		e.Write(c.w)
	}
}
