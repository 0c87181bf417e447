package slack

import (
	"context"
	"sync"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	workingStatus = "is thinking…"
	workingEmoji  = "eyes"
	// Slack drops a status after two minutes, and whenever the bot posts in the thread.
	statusRenewal    = 30 * time.Second
	indicatorTimeout = 3 * time.Second
)

// Type sets the thread's status. Outside a thread, or if Slack refuses, it reacts to the message being answered.
func (b *Bot) Type(ctx context.Context, at channels.Address, answering channels.MessageID) time.Duration {
	if at.Chat == "" {
		return 0
	}
	if at.Thread != "" && b.status.available() {
		err := b.setStatus(ctx, at, workingStatus)
		b.status.record(err)
		if err == nil {
			status := indicator{chat: at.Chat, thread: at.Thread, message: answering}
			b.indicators.keepUntil(ctx, status, func() { _ = b.setStatus(ctx, at, "") })
			return statusRenewal
		}
	}
	if answering == "" {
		return 0
	}
	react := func(call func(context.Context, string, slackapi.ItemRef) error) {
		ctx, cancel := indicatorContext(ctx)
		defer cancel()
		_ = call(ctx, workingEmoji, slackapi.NewRefToMessage(string(at.Chat), string(answering)))
	}
	react(b.api.AddReactionContext)
	b.indicators.keepUntil(ctx, indicator{chat: at.Chat, message: answering}, func() { react(b.api.RemoveReactionContext) })
	return 0
}

func (b *Bot) setStatus(ctx context.Context, at channels.Address, status string) error {
	ctx, cancel := indicatorContext(ctx)
	defer cancel()
	err := b.api.SetAssistantThreadsStatusContext(ctx, slackapi.AssistantThreadsSetStatusParameters{
		ChannelID: string(at.Chat), ThreadTS: string(at.Thread), Status: status,
	})
	return classify("assistant.threads.setStatus", err)
}

// indicatorContext does not end with ctx: an abandoned call to show an indicator could land after the removal.
func indicatorContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), indicatorTimeout)
}

// indicator is a thread's status or, with no thread, the reaction on a message.
type indicator struct {
	chat    channels.ChatID
	thread  channels.ThreadID
	message channels.MessageID
}

// indicators are those that the bot has yet to take down. The zero value is ready.
type indicators struct {
	mu    sync.Mutex
	shown map[indicator]bool
}

// keepUntil calls remove when ctx ends: once, however often the indicator is renewed.
func (s *indicators) keepUntil(ctx context.Context, i indicator, remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown[i] {
		return
	}
	if s.shown == nil {
		s.shown = map[indicator]bool{}
	}
	s.shown[i] = true
	context.AfterFunc(ctx, func() {
		if s.forget(i) {
			remove()
		}
	})
}

// forget cancels an indicator's removal, and reports whether one was due.
func (s *indicators) forget(i indicator) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	shown := s.shown[i]
	delete(s.shown, i)
	return shown
}
