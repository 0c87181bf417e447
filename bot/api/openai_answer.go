package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// chatAnswer is a whole completion, or one chunk of a stream.
type chatAnswer struct {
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

// chatWriter answers one request. A stream starts only when there is something
// to send, so that what fails early fails with a status code.
type chatWriter struct {
	w       http.ResponseWriter
	request chatRequest
	created int64
	run     store.Seq
	started bool
	// shown is what has been sent of the model's present message.
	shown string
}

func (c *chatWriter) answer(object string, choices ...chatChoice) chatAnswer {
	return chatAnswer{
		ID: fmt.Sprint("chatcmpl-", c.run), Object: object, Created: c.created, Model: c.request.Model,
		Choices: append([]chatChoice{}, choices...),
	}
}

func (c *chatWriter) chunk(choices ...chatChoice) chatAnswer {
	return c.answer("chat.completion.chunk", choices...)
}

func sendEvent[T chatAnswer | chatFailure](w http.ResponseWriter, event T) error {
	data, _ := json.Marshal(event) // neither type can fail
	fmt.Fprintf(w, "data: %s\n\n", data)
	return http.NewResponseController(w).Flush()
}

func (c *chatWriter) show(run store.Seq, soFar string) error {
	c.run = run
	if !c.request.Stream {
		return nil
	}
	if strings.HasPrefix(c.shown, soFar) { // a sign of life, or a retry that has not caught up
		return c.say("")
	}
	return c.say(c.advance(soFar))
}

// advance returns what text adds. What was sent cannot be taken back,
// so text that does not go on from it, as after a tool call, is a new paragraph.
func (c *chatWriter) advance(text string) string {
	more, continues := strings.CutPrefix(text, c.shown)
	c.shown = text
	if !continues {
		return "\n\n" + text
	}
	return more
}

func (c *chatWriter) say(text string) error {
	delta := &chatText{Content: text}
	if !c.started {
		c.started = true
		delta.Role = store.Assistant
		c.w.Header().Set("Content-Type", "text/event-stream")
		c.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	}
	return sendEvent(c.w, c.chunk(chatChoice{Delta: delta}))
}

// finish ignores errors, which only say that the client has left.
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
	if !strings.HasPrefix(done.Text, c.shown) {
		c.shown = strings.TrimSpace(c.shown) // as the answer may have been
	}
	_ = c.say(c.advance(done.Text))
	_ = sendEvent(c.w, c.chunk(chatChoice{Delta: &chatText{}, Finish: &reason}))
	if c.request.StreamOptions.IncludeUsage {
		last := c.chunk()
		last.Usage = usage
		_ = sendEvent(c.w, last)
	}
	fmt.Fprint(c.w, "data: [DONE]\n\n")
}

func (c *chatWriter) fail(e *chatError) {
	if c.started {
		_ = sendEvent(c.w, e.body())
	} else {
		e.write(c.w)
	}
}
