package agents

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"roost/agents/model"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	// maxOverflows is how often a provider may find a request too long before the turn gives up.
	maxOverflows = 3
	// maxContextMessages has a chat of short messages summarised long before it fills a
	// large window, so that a turn costs about the same however old the chat is.
	maxContextMessages = 200

	summaryPrompt = "Summarise this conversation for the assistant who will carry it on. Keep names, facts, numbers, " +
		"decisions, preferences, file paths, what was done and what is still open. Write at most %d words, and nothing else."
)

func (t *turn) window() int { return t.config.Models.Describe(t.modelChoice().Primary).ContextWindow }

// room is how many tokens a request may have, with the rest of the window left for the answer.
func (t *turn) room() int {
	window := t.window()
	return window - min(window/4, 8192)
}

// pageSize is about a fifth of the window, in bytes.
func (t *turn) pageSize() int { return min(max(t.window()*3/5, 1<<10), 24<<10) }

// ask calls the model with a history that fits: by our estimate, and then by the provider's word.
func (t *turn) ask(ctx context.Context) (*model.Response, error) {
	var (
		room, refused = t.room(), math.MaxInt
		overflow      error
	)
	for overflows := 0; ; overflows++ {
		request, err := t.requestWithin(ctx, room)
		if err != nil {
			return nil, err
		}
		if overflow != nil && request.EstimateTokens() >= refused {
			return nil, overflow
		}
		var (
			response *model.Response
			failure  *model.Error
		)
		blind := t.showsImages && !t.maySee()
		if !blind {
			response, err = t.complete(ctx, request)
			failure, _ = errors.AsType[*model.Error](err)
		}
		if blind || t.showsImages && failure != nil && failure.Kind == model.Rejected {
			if err := t.closeEyes(); err != nil {
				return response, err
			}
			continue
		}
		if failure == nil || failure.Kind != model.Overflow || overflows >= maxOverflows {
			return response, err
		}
		overflow, refused = err, request.EstimateTokens()
		room = refused * 2 / 3
	}
}

func (t *turn) requestWithin(ctx context.Context, room int) (*model.Request, error) {
	request, err := t.request()
	if err == nil && (request.Exceeds(room) || len(t.history) > maxContextMessages) {
		if err = t.compact(ctx, request, room); err == nil {
			request, err = t.request()
			request.Messages = clipResults(request, room)
		}
	}
	return &request, err
}

// compact replaces the older part of the history with a summary. It cuts deep, so that
// it is seldom needed, and never between a call and its results.
func (t *turn) compact(ctx context.Context, request model.Request, room int) error {
	request.Messages = nil
	free := room - request.EstimateTokens()
	cut := len(t.history)
	for i, kept := len(t.history)-1, 0; i >= 0; i-- {
		kept += tokensOf(t.history[i])
		if cut < len(t.history) && (kept > free/3 || len(t.history)-i > maxContextMessages/4) {
			break
		}
		if t.history[i].Speaker != store.Tool {
			cut = i
		}
	}
	// Nothing is given up for a message that is too long whatever goes.
	if last := t.history[len(t.history)-1]; cut == 0 || last.Speaker == store.User && tokensOf(last) > t.window() {
		return nil
	}
	size := min(max(free/4, 64), 2000)
	summary, err := t.summarise(ctx, t.history[:cut], room, size)
	if err != nil {
		return err
	}
	floor := t.session.Floor + store.Seq(cut)
	if floor > t.Began && t.Began >= t.session.Floor {
		summary += "\n\nThe request that you are working on:\n" + shorten(t.history[t.Began-t.session.Floor].Text, size)
	}
	err = t.save(func(tx *store.Tx) error {
		return tx.EditSession(t.Run.Session, func(s *store.Session) { s.Floor, s.Summary, s.Epoch = floor, summary, t.Run.ID })
	})
	t.history, t.system = t.history[cut:], ""
	return errors.Join(err, t.equip(ctx))
}

// summarise folds messages into the session's summary. If the model cannot, they are just dropped.
func (t *turn) summarise(ctx context.Context, messages []store.Message, room, size int) (string, error) {
	var transcript strings.Builder
	for _, message := range messages {
		text := message.Text
		for _, call := range message.Calls {
			text += fmt.Sprintf("\n(calls %s %s)", call.Name, shorten(call.Arguments, 100))
		}
		fmt.Fprintf(&transcript, "\n%s: %s\n", message.Speaker, shorten(text, room/4))
	}
	earlier := shorten(t.session.Summary, 2*size)
	text := "Summary of what came before:\n" + earlier + "\n\nConversation:\n"
	text += shorten(transcript.String(), room-model.EstimateTokens(text+summaryPrompt)-32)
	response, err := t.complete(ctx, &model.Request{
		System:   fmt.Sprintf(summaryPrompt, size/2),
		Messages: []store.Message{{Speaker: store.User, Text: text}},
	})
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
