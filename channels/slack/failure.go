package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// openSocket is the one method that takes the app token.
const openSocket = "apps.connections.open"

// classify explains the failure of a Web API method. It passes nil through.
func classify(method string, err error) error {
	if err == nil {
		return nil
	}
	failure := &channels.Failure{Kind: channels.Transient, Err: fmt.Errorf("slack %s: %w", method, err)}
	throttle := func(wait time.Duration) {
		failure.Kind = channels.Throttled
		failure.RetryAfter = max(wait, time.Second)
	}
	misconfigured := func(fix string) {
		failure.Kind = channels.Misconfigured
		failure.Err = fmt.Errorf("%w: %s", failure.Err, fix)
	}

	if limited, ok := errors.AsType[*slackapi.RateLimitedError](err); ok {
		throttle(limited.RetryAfter)
	}
	if status, ok := errors.AsType[slackapi.StatusCodeError](err); ok {
		switch status.Code {
		case http.StatusTooManyRequests:
			throttle(0)
		case http.StatusNotFound:
			misconfigured(fixAPIRoot)
		}
	}
	if answer, ok := errors.AsType[slackapi.SlackErrorResponse](err); ok {
		switch answer.Err {
		case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org", "org_login_required":
		case "ratelimited", "rate_limited", "message_limit_exceeded":
			throttle(0)
		case "invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type":
			misconfigured(fixToken(method))
		case "missing_scope":
			misconfigured(fixScope(method, answer.Needed))
		case "accesslimited":
			misconfigured("ask the workspace's admin to allow this machine's network address")
		case "team_access_not_granted":
			misconfigured("ask the organization's admin to add the app to this workspace")
		case "messages_tab_disabled":
			misconfigured("turn on the Messages Tab on the app's App Home page")
		case "unknown_method":
			misconfigured(fixAPIRoot)
		case "not_in_channel":
			failure.Kind = channels.Refused
			failure.Err = fmt.Errorf("%w: /invite the bot to the channel", failure.Err)
		default:
			failure.Kind = channels.Refused
		}
	}
	return failure
}

const fixAPIRoot = "check that apiRoot is the part of Slack's address before /api/"

func fixToken(method string) string {
	if method == openSocket {
		return "set appToken to an app-level token (xapp-…) with the connections:write scope, from the app's Basic Information page"
	}
	return "set botToken to the Bot User OAuth Token (xoxb-…) on the app's OAuth & Permissions page"
}

func fixScope(method, needed string) string {
	if method == openSocket {
		return fixToken(method)
	}
	return fmt.Sprintf("add %s on the app's OAuth & Permissions page, then reinstall the app", cmp.Or(needed, "the scope"))
}

// retryable reports a failure that a later attempt may not meet.
func retryable(err error) bool {
	return channels.FailedAs(err, channels.Transient) || channels.FailedAs(err, channels.Throttled)
}

// answered reports whether Slack's answer was one of these error codes.
func answered(err error, codes ...string) bool {
	answer, ok := errors.AsType[slackapi.SlackErrorResponse](err)
	return ok && slices.Contains(codes, answer.Err)
}
