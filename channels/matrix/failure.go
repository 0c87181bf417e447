package matrix

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"maunium.net/go/mautrix"

	"roost/channels"
)

func misconfigured(err error) error { return &channels.Failure{Kind: channels.Misconfigured, Err: err} }

// classify turns the homeserver's answer into a channels.Failure. Any other error stays as it is.
func classify(err error) error {
	answer, answered := errors.AsType[mautrix.HTTPError](err)
	if _, classified := errors.AsType[*channels.Failure](err); classified || !answered || answer.Response == nil {
		return err
	}
	switch status := answer.Response.StatusCode; {
	case status == http.StatusTooManyRequests:
		return &channels.Failure{Kind: channels.Throttled, RetryAfter: retryAfter(answer), Err: err}
	case status == http.StatusUnauthorized:
		return misconfigured(fmt.Errorf("%w; the homeserver does not take this accessToken: sign the bot in again for a new one", err))
	case status == http.StatusProxyAuthRequired:
		return misconfigured(fmt.Errorf("%w; the proxy wants another password", err))
	case status == http.StatusRequestEntityTooLarge:
		return channels.Refuse(fmt.Errorf("%w; it is larger than the homeserver or its reverse proxy takes", err))
	case status/100 == 4 && answer.RespError != nil: // a bare status may come from a reverse proxy whose homeserver is restarting
		return channels.Refuse(err)
	default:
		return err
	}
}

// retryAfter reads the wait from the body, where older servers put it, or else from the header.
func retryAfter(answer mautrix.HTTPError) time.Duration {
	if answer.RespError != nil {
		if ms, stated := answer.RespError.ExtraData["retry_after_ms"].(float64); stated && ms > 0 {
			return time.Duration(ms) * time.Millisecond
		}
	}
	seconds, _ := strconv.Atoi(answer.Response.Header.Get("Retry-After"))
	return time.Duration(max(seconds, 1)) * time.Second
}

// refused reports that the homeserver will never do what was asked, as with a room that the bot is not in.
func refused(err error) bool { return channels.FailedAs(classify(err), channels.Refused) }

// isRoomFailure reports a failed request about a room that may work later.
// A failure of the store, the token or the account's rate limit concerns all rooms.
func isRoomFailure(ctx context.Context, err error) bool {
	_, fromRequest := errors.AsType[mautrix.HTTPError](err)
	_, classified := errors.AsType[*channels.Failure](classify(err))
	return fromRequest && !classified && ctx.Err() == nil
}

// isNoHomeserver reports the answer of some other web server.
func isNoHomeserver(err error) bool {
	answer, answered := errors.AsType[mautrix.HTTPError](err)
	return answered && (answer.IsStatus(http.StatusNotFound) || answer.IsStatus(http.StatusOK) && answer.ResponseBody != "")
}
