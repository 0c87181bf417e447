package agents

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/internal/excerpt"
	"roost/store"
)

// maxContextMessages has a chat of short messages summarised long before it fills a
// large window, so that a turn costs about the same however old the chat is.
const maxContextMessages = 200

// historyIsLong reports that a summary is due for the number of messages alone, or for messages that were trimmed without one.
func historyIsLong(session store.Session, history []store.Message) bool {
	return len(history) > maxContextMessages || session.Summarised() < session.Floor
}

// compactor works out how a session's history is summarised and trimmed. The turn stores the result.
type compactor struct {
	turn    *store.Turn
	session store.Session
	history []store.Message // from the session's floor on
	window  window

	// Trimmed messages go to a file in results, if one of the tools can read it.
	tools   tools.Set
	results workspace.Folder

	store    *store.Store
	log      *slog.Logger
	complete func(context.Context, *model.Request) (*model.Response, error)
}

// compactHistory makes room for request. The sizes are those of compactor.compact.
func (a *asker) compactHistory(ctx context.Context, request model.Request, room, limit, surplus int) error {
	c := compactor{
		turn: a.Turn, session: a.session, history: a.history, window: a.primary().window(),
		tools: a.tools, results: a.caller.Folders.Results,
		store: a.runner.store, log: a.runner.log, complete: a.complete,
	}
	next, err := c.compact(ctx, request, room, limit, surplus)
	if err != nil || next == nil {
		return err
	}
	return a.saveContext(ctx, *next)
}

// saveContext records what the model sees of the session from now on.
func (a *asker) saveContext(ctx context.Context, next store.Session) error {
	cut := next.Floor - a.session.Floor
	changed := cut > 0 || next.Summary != a.session.Summary
	err := a.save(func(tx *store.Tx) error {
		if next.Exposed && next.Trimmed != nil && next.Trimmed.File != "" {
			if err := tx.MarkOutside(a.config.Home, next.Trimmed.File); err != nil {
				return err
			}
		}
		return tx.EditSession(a.Run.Session, func(s *store.Session) {
			s.Floor = next.Floor
			s.Summary = next.Summary
			s.SummaryForMembers = next.SummaryForMembers
			s.Trimmed = next.Trimmed
			s.SummaryRetry = next.SummaryRetry
			if changed {
				s.Epoch = a.Run.ID
			}
		})
	})
	if err != nil || !changed {
		return err
	}
	a.history = a.history[cut:]
	a.system = ""
	return a.equip(ctx)
}

// compact returns the session with a summary in place of the older part of the history, so that request would fit in room tokens.
// If the model gives no summary, the history stays whole as long as request fits in limit tokens.
// The request's estimate is too high by surplus tokens. The session is nil if there is nothing to do.
func (c compactor) compact(ctx context.Context, request model.Request, room, limit, surplus int) (*store.Session, error) {
	length := c.session.Floor + store.Seq(len(c.history))
	fits := !request.Exceeds(limit + surplus)
	if fits && length < c.session.SummaryRetry.At {
		return nil, nil
	}
	// Nothing is given up for a message that is too long whatever goes.
	if last := c.history[len(c.history)-1]; last.Speaker == store.User && model.EstimateMessage(last) > int(c.window) {
		return nil, nil
	}
	request.Messages = nil
	fixed := request.EstimateTokens()
	size := min(max((room-fixed)/4, 64), 2000)
	target := c.session.Floor + store.Seq(cutPoint(c.history, (room-fixed)/3, maxContextMessages/4))
	if target == c.session.Summarised() {
		return nil, nil
	}
	older, err := c.unsummarised(target)
	if err != nil {
		return nil, err
	}
	older = forAnyone(older)
	// Summary requests go by the bare estimate, so text that is overestimated takes more of them.
	calls := maxSummaryCalls * (room + max(surplus, 0)) / max(room, 1)
	summary, done, err := c.summarise(ctx, older, room, size, calls)
	if err != nil {
		return nil, err
	}

	next := c.session
	summarised := next.Summarised() + store.Seq(done)
	next.SummaryForMembers = next.Summary != "" && next.SummaryForMembers || slices.ContainsFunc(older[:done], forMembers)
	next.Summary = summary
	next.Floor = max(next.Floor, summarised)
	next.SummaryRetry = store.SummaryRetry{}
	if summarised < target {
		next.SummaryRetry = c.session.SummaryRetry.After(length)
	}
	if summarised < target && !fits {
		// The cut is shallow, since what it takes is not in the summary.
		keep := (limit - fixed - model.EstimateTokens(summary)) * 2 / 3
		next.Floor = max(next.Floor, min(target, c.session.Floor+store.Seq(cutPoint(c.history, keep, len(c.history)))))
	}
	next.Trimmed = nil
	if summarised < next.Floor {
		next.Trimmed = &store.Trimmed{From: summarised, File: c.keepInFile(older[done : next.Floor-c.session.Summarised()])}
	}
	if cutsOwnRequest := c.session.Floor <= c.turn.Began && c.turn.Began < next.Floor; cutsOwnRequest {
		own := forAnyone(c.history)[c.turn.Began-c.session.Floor]
		next.Summary += "\n\nThe request that you are working on:\n" + shorten(own.Text, size)
		next.SummaryForMembers = next.SummaryForMembers || forMembers(own)
	}
	return &next, nil
}

// cutPoint is the index of the first message to keep, if the history may have so many tokens and messages.
// It never cuts between a call and its results.
func cutPoint(history []store.Message, mostTokens, mostMessages int) int {
	cut := len(history)
	tokens := 0
	for i, message := range slices.Backward(history) {
		tokens += model.EstimateMessage(message)
		tooMuch := tokens > mostTokens || len(history)-i > mostMessages
		if tooMuch && cut < len(history) {
			break
		}
		if message.Speaker != store.Tool {
			cut = i
		}
	}
	return cut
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

// shorten keeps the start and the end of a text that has more than about so many tokens.
func shorten(text string, tokens int) string {
	has := model.EstimateTokens(text)
	if has <= tokens {
		return text
	}
	half := len(text) * max(tokens, 0) / has / 2
	return excerpt.Clip(text, half) + "\n[…cut to save room…]\n" + strings.ToValidUTF8(text[len(text)-half:], "")
}
