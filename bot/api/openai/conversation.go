package openai

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// conversation gathers what a request of either API brings, as a history that any model accepts.
type conversation struct {
	agent        config.AgentID
	instructions string
	offered      []clientTool
	messages     []store.Message
	// unanswered are the tool calls whose results have yet to come. A history has calls if another model took part in it.
	unanswered []store.CallID
	// lastToWrite wrote the last message, even an empty one that the history leaves out.
	lastToWrite store.Speaker
}

// addMessage adds what a role said.
func (c *conversation) addMessage(role string, content Content) error {
	if !slices.Contains([]string{"system", "developer", "user", "assistant"}, role) {
		return fmt.Errorf("the role %q is not supported: use system, developer, user or assistant", role)
	}
	message, err := content.message(store.Speaker(role))
	if err != nil {
		return err
	}
	if role == "system" || role == "developer" {
		c.instructions = paragraphs(c.instructions, message.Text)
		return nil
	}
	c.lastToWrite = message.Speaker
	if strings.TrimSpace(message.Text) == "" && len(message.Images) == 0 {
		return nil
	}
	return c.merge(message)
}

func (c *conversation) addCall(call store.ToolCall) error {
	if call.ID == "" || call.Name == "" {
		return errors.New("a tool call needs an id and a function's name")
	}
	if err := c.merge(store.Message{Speaker: store.Assistant, Calls: []store.ToolCall{call}}); err != nil {
		return err
	}
	c.unanswered = append(c.unanswered, call.ID)
	return nil
}

func (c *conversation) addResult(call store.CallID, content Content) error {
	i := slices.Index(c.unanswered, call)
	if i < 0 {
		return fmt.Errorf("no tool call with the id %q is waiting for a result", call)
	}
	message, err := content.message(store.Tool)
	if err != nil {
		return err
	}
	message.Answers = call
	c.messages = append(c.messages, message)
	c.unanswered = slices.Delete(c.unanswered, i, i+1)
	return nil
}

// merge joins two messages in a row from one speaker, which some models' templates refuse.
func (c *conversation) merge(message store.Message) error {
	if c.lastSpeaker() == message.Speaker {
		last := &c.messages[len(c.messages)-1]
		last.Text = paragraphs(last.Text, message.Text)
		last.Images = append(last.Images, message.Images...)
		last.Calls = append(last.Calls, message.Calls...)
		return nil
	}
	if len(c.unanswered) > 0 {
		return fmt.Errorf("the result of the tool call %q must come first", c.unanswered[0])
	}
	c.messages = append(c.messages, message)
	return nil
}

func (c *conversation) lastSpeaker() store.Speaker {
	if len(c.messages) == 0 {
		return ""
	}
	return c.messages[len(c.messages)-1].Speaker
}

// continuePrompt follows an answer that a client wants continued, since many models refuse a history that ends with their own words.
const continuePrompt = "Continue your last answer from exactly where it stops. What you write is appended to it, so repeat nothing."

// end makes the conversation end with the user's turn, or refuses one that leaves nothing to answer.
func (c *conversation) end(param string) *Error {
	switch {
	case c.lastSpeaker() == store.User:
		return nil
	case c.endsWithAnswer():
		c.messages = append(c.messages, store.Message{Speaker: store.User, Text: continuePrompt})
		return nil
	default:
		return badParameter(param, "the messages must end with one from the user that is not empty, or with an answer to continue")
	}
}

func (c *conversation) endsWithAnswer() bool {
	asked := slices.ContainsFunc(c.messages, func(m store.Message) bool { return m.Speaker == store.User })
	return asked && c.lastSpeaker() == store.Assistant && c.lastToWrite != store.User && len(c.unanswered) == 0
}

func (c *conversation) request() local.CompletionRequest {
	return local.CompletionRequest{Agent: c.agent, Instructions: paragraphs(c.instructions, toolsNotice(c.offered)), Messages: c.messages}
}
