package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// foreignStatus is an HTTP error from something other than the Bot API, such as a proxy.
type foreignStatus int

func (s foreignStatus) Error() string {
	return fmt.Sprintf("HTTP %d %s", int(s), http.StatusText(int(s)))
}

// redacted hides the token in an error that echoes the request's path.
type redacted struct {
	cause error
	token string
}

func (r redacted) Unwrap() error { return r.cause }

func (r redacted) Error() string {
	return strings.ReplaceAll(r.cause.Error(), "/bot"+r.token, "/bot<token>")
}

// classify turns an error of the library's into a channels.Failure.
func classify(method string, err error, token string) error {
	failure := &channels.Failure{Kind: channels.Transient}
	advice := ""
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // without the URL, which holds the token
		failure.Kind = channels.Misconfigured
		advice = "; check apiRoot"
	}
	if status, ok := errors.AsType[foreignStatus](err); ok {
		switch {
		case status == http.StatusTooManyRequests:
			failure.Kind = channels.Throttled
			failure.RetryAfter = time.Second
		case status == http.StatusRequestEntityTooLarge:
			failure.Kind = channels.Refused
		case status == http.StatusProxyAuthRequired:
			failure.Kind = channels.Misconfigured
			advice = "; check the proxy's user name and password"
		case status < http.StatusBadRequest, status == http.StatusNotFound:
			failure.Kind = channels.Misconfigured
			advice = "; check apiRoot"
		}
	}
	if refusal, ok := errors.AsType[*tgbotapi.Error](err); ok {
		switch refusal.Code {
		case http.StatusTooManyRequests:
			failure.Kind = channels.Throttled
			failure.RetryAfter = time.Duration(max(refusal.RetryAfter, 1)) * time.Second
		case http.StatusUnauthorized, http.StatusNotFound: // 404 is a token of the wrong shape
			failure.Kind = channels.Misconfigured
			advice = "; Telegram does not know this botToken: copy it again from @BotFather"
		case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge:
			failure.Kind = channels.Refused
		case http.StatusConflict:
			// Transient, because the rival is often a process on its way out.
			advice = "; another program is using this botToken: stop it, or give each its own bot"
		}
	}
	if refusedFor(err, http.StatusBadRequest, "logged out") {
		failure.Kind = channels.Misconfigured
		advice = "; the bot has logged out of this server: set apiRoot to the server that it moved to"
	}
	failure.Err = fmt.Errorf("%s: %w%s", method, redacted{err, token}, advice)
	return failure
}

// refusedFor reports whether Telegram answered with code and any of the lower-case
// phrases. The description is all that tells its errors apart.
func refusedFor(err error, code int, phrases ...string) bool {
	refusal, ok := errors.AsType[*tgbotapi.Error](err)
	return ok && refusal.Code == code && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(strings.ToLower(refusal.Message), phrase)
	})
}

func webhookIsSet(err error) bool { return refusedFor(err, http.StatusConflict, "webhook is active") }

func notModified(err error) bool { return refusedFor(err, http.StatusBadRequest, "is not modified") }

func markupRefused(err error) bool {
	return refusedFor(err, http.StatusBadRequest, "entit", "url", "too long", "empty")
}

// movedTo returns the id that a group took on becoming a supergroup, or zero.
func movedTo(err error) int64 {
	if refusal, ok := errors.AsType[*tgbotapi.Error](err); ok {
		return refusal.MigrateToChatID
	}
	return 0
}
