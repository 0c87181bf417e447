package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"roost/agents/model"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	// maxContextMessages has a chat of short messages summarised long before it fills a
	// large window, so that a turn costs about the same however old the chat is.
	maxContextMessages = 200

	summaryPrompt = "Summarise this conversation for the assistant who will carry it on. Keep names, facts, numbers, " +
		"decisions, preferences, file paths, what was done and what is still open. Write at most %d words, and nothing else."
)

// window is the size of a model's context, in tokens.
type window int

// room is how many tokens a request may have, with the rest of the window left for the answer.
func (w window) room() int { return int(w - min(w/4, 8192)) }

// pageSize is about a fifth of the window, in bytes.
func (w window) pageSize() int { return int(min(max(w*3/5, 1<<10), 24<<10)) }

// compact replaces the older part of the history with a summary, so that request would fit in room tokens.
func (t *turn) compact(ctx context.Context, request model.Request, room int) error {
	request.Messages = nil
	free := room - request.EstimateTokens()
	cut := cutPoint(t.history, free)
	// Nothing is given up for a message that is too long whatever goes.
	last := t.history[len(t.history)-1]
	if cut == 0 || last.Speaker == store.User && tokensOf(last) > int(t.window()) {
		return nil
	}
	size := min(max(free/4, 64), 2000)
	summary, err := t.summarise(ctx, t.history[:cut], room, size)
	if err != nil {
		return err
	}
	floor := t.session.Floor + store.Seq(cut)
	if cutsOwnRequest := t.session.Floor <= t.Began && t.Began < floor; cutsOwnRequest {
		summary += "\n\nThe request that you are working on:\n" + shorten(t.history[t.Began-t.session.Floor].Text, size)
	}
	err = t.save(func(tx *store.Tx) error {
		return tx.EditSession(t.Run.Session, func(s *store.Session) {
			s.Floor = floor
			s.SummaryForMembers = s.Summary != "" && s.SummaryForMembers || slices.ContainsFunc(t.history[:cut], forMembers)
			s.Summary = summary
			s.Epoch = t.Run.ID
		})
	})
	if err != nil {
		return err
	}
	t.history = t.history[cut:]
	t.system = ""
	return t.equip(ctx)
}

// cutPoint is the index of the first message to keep, given free tokens for the history.
// It cuts deep, so that compaction is seldom needed, and never between a call and its results.
func cutPoint(history []store.Message, free int) int {
	cut := len(history)
	tokens := 0
	for i, message := range slices.Backward(history) {
		tokens += tokensOf(message)
		tooMuch := tokens > free/3 || len(history)-i > maxContextMessages/4
		if tooMuch && cut < len(history) {
			break
		}
		if message.Speaker != store.Tool {
			cut = i
		}
	}
	return cut
}

// summarise folds messages into the session's summary, in about size tokens. If the model cannot, they are just dropped.
func (t *turn) summarise(ctx context.Context, messages []store.Message, room, size int) (string, error) {
	earlier := shorten(t.session.Summary, 2*size)
	response, err := t.complete(ctx, summaryRequest(earlier, messages, room, size))
	if err == nil && strings.TrimSpace(response.Message.Text) != "" {
		return shorten(response.Message.Text, size), nil
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	t.runner.log.Warn("could not summarise, so the history is trimmed", "run", t.Run.ID, "error", err)
	const dropped = "(Some later messages were dropped to save room.)"
	return paragraphs(strings.TrimSuffix(earlier, dropped), dropped), nil
}

func summaryRequest(earlier string, messages []store.Message, room, size int) *model.Request {
	var transcript strings.Builder
	for _, message := range messages {
		text := message.Text
		for _, call := range message.Calls {
			text += fmt.Sprintf("\n(calls %s %s)", call.Name, shorten(call.Arguments, 100))
		}
		fmt.Fprintf(&transcript, "\n%s: %s\n", message.Speaker, shorten(text, room/4))
	}
	text := "Summary of what came before:\n" + earlier + "\n\nConversation:\n"
	text += shorten(transcript.String(), room-model.EstimateTokens(text+summaryPrompt)-32)
	return &model.Request{
		System:   fmt.Sprintf(summaryPrompt, size/2),
		Messages: []store.Message{{Speaker: store.User, Text: text}},
	}
}

// afterSummary puts a summary first without two user messages in a row, which some chat templates refuse.
func afterSummary(summary string, history []store.Message) []store.Message {
	first := store.Message{Speaker: store.User, Text: "[Summary of the conversation so far]\n" + summary + "\n[End of summary]"}
	if len(history) > 0 && history[0].Speaker == store.User {
		first.Text += "\n\n" + history[0].Text
		first.Images = history[0].Images
		history = history[1:]
	}
	return append([]store.Message{first}, history...)
}

// clipResults shortens tool results and arguments, for a step that is too large even alone.
func clipResults(request model.Request, room int) []store.Message {
	request.Messages = slices.Clone(request.Messages)
	for most := room / 2; request.Exceeds(room) && most >= 32; most /= 2 {
		for i, message := range request.Messages {
			if message.Speaker == store.Tool {
				message.Text = shorten(message.Text, most)
			}
			message.Calls = slices.Clone(message.Calls)
			for j, call := range message.Calls {
				if model.EstimateTokens(call.Arguments) > most {
					message.Calls[j].Arguments = `{"omitted":"too long to show again"}`
				}
			}
			request.Messages[i] = message
		}
	}
	return request.Messages
}

func tokensOf(message store.Message) int {
	return model.Request{Messages: []store.Message{message}}.EstimateTokens() - model.Request{}.EstimateTokens()
}

// shorten keeps the start and the end of a text that has more than about so many tokens.
func shorten(text string, tokens int) string {
	has := model.EstimateTokens(text)
	if has <= tokens {
		return text
	}
	half := len(text) * max(tokens, 0) / has / 2
	return excerpt.Clip(text, half) + "\n[…cut to save room…]\n" + strings.ToValidUTF8(text[len(text)-half:], "")
}
