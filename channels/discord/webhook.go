package discord

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"roost/channels"
)

const (
	// tokenLife is a little less than the 15 minutes for which Discord honours an interaction's token.
	tokenLife = 14 * time.Minute
	// placeholderLife is how long "thinking" waits for a private answer to take its place.
	placeholderLife = 3 * time.Second
	// placeholderID is Discord's name for the message that acknowledges a command.
	placeholderID channels.MessageID = "@original"
)

// webhook is the way to answer one interaction so that only its sender sees the answer.
type webhook struct {
	path    string // holds the token, so it is never logged or stored
	expires time.Time
	// acknowledged is closed after the attempt to acknowledge. Discord takes no answer before that.
	acknowledged chan struct{}

	mu sync.Mutex // held across requests, so that an answer is never deleted in place of the placeholder
	// placeholder reports that Discord shows "thinking". It is never set for a
	// press, whose original message is the post that holds the button.
	placeholder bool
}

func newWebhook(i *interaction) *webhook {
	return &webhook{
		path:         fmt.Sprintf("%s%s/%s", webhooksPath, i.Application, url.PathEscape(i.Token)),
		expires:      time.Now().Add(tokenLife),
		acknowledged: make(chan struct{}),
		placeholder:  i.isCommand(),
	}
}

func (w *webhook) messagePath(id channels.MessageID) string {
	return w.path + "/messages/" + url.PathEscape(string(id))
}

// answer puts the first answer in the placeholder, and later ones below it.
func (w *webhook) answer(ctx context.Context, body draft, send submitter) (message, error) {
	select {
	case <-w.acknowledged:
	case <-ctx.Done():
		return message{}, ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.placeholder {
		sent, err := send(http.MethodPatch, w.messagePath(placeholderID), body)
		if err == nil {
			w.placeholder = false
		}
		if !hasCode(err, codeUnknownMessage) {
			return sent, err
		}
		w.placeholder = false
	}
	body.Flags |= ephemeralFlag
	return send(http.MethodPost, w.path, body)
}

// removePlaceholder is for a command that is answered in public, late or not at all.
func (w *webhook) removePlaceholder(ctx context.Context, r *rest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.placeholder {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackTimeout)
	defer cancel()
	err := r.do(ctx, http.MethodDelete, w.messagePath(placeholderID))
	if err != nil {
		slog.Warn("A Discord command still shows as thinking", "error", err)
		return
	}
	w.placeholder = false
}

func isTokenLost(err error) bool {
	return hasCode(err, codeUnknownWebhook) || hasCode(err, codeInvalidWebhookToken)
}

// webhooks finds a webhook by the id of its interaction, or of an answer sent through it.
type webhooks struct {
	mu   sync.Mutex
	byID map[channels.MessageID]*webhook
}

func (w *webhooks) add(id channels.MessageID, hook *webhook) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byID == nil {
		w.byID = map[channels.MessageID]*webhook{}
	}
	now := time.Now()
	maps.DeleteFunc(w.byID, func(_ channels.MessageID, old *webhook) bool { return now.After(old.expires) })
	w.byID[id] = hook
}

// find returns nil if the token is lost or has expired.
func (w *webhooks) find(id channels.MessageID) *webhook {
	w.mu.Lock()
	defer w.mu.Unlock()
	hook := w.byID[id]
	if hook == nil || time.Now().After(hook.expires) {
		return nil
	}
	return hook
}
