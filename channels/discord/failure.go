package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"roost/channels"
)

const (
	noContent  = "the bot may not read messages"
	fixContent = "turn on Message Content Intent on the Developer Portal's Bot page"
	badToken   = "Discord refused the bot token: get a new one with Reset Token on the Developer Portal's Bot page"
)

// Discord's error codes that call for more than their status says.
const (
	codeUnknownChannel      = 10003
	codeUnknownMessage      = 10008
	codeUnknownEmoji        = 10014
	codeUnknownWebhook      = 10015
	codeOpeningDMsTooFast   = 40003
	codeInvalidWebhookToken = 50027
	codeInvalidBody         = 50035
	codeReplyNeedsHistory   = 160002
	codeThreadExists        = 160004
)

// apiError is the body of a failed call. A proxy's error page leaves it empty.
type apiError struct {
	Code       int     `json:"code"`
	Message    string  `json:"message"`
	RetryAfter float64 `json:"retry_after"`
	status     int
}

func (e *apiError) Error() string {
	return fmt.Sprintf("Discord answered %d: %s (code %d)", e.status, cmp.Or(e.Message, http.StatusText(e.status)), e.Code)
}

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[*apiError](err)
	return ok && cause.Code == code
}

func misconfigured(fix string) error {
	return &channels.Failure{Kind: channels.Misconfigured, Err: errors.New(fix)}
}

// withoutURL is for requests whose address is a credential.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func classifyResponse(response *http.Response) error {
	cause := &apiError{status: response.StatusCode}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(cause)
	switch {
	case cause.status == http.StatusUnauthorized && cause.Code != codeInvalidWebhookToken:
		return misconfigured(badToken)
	case cause.status == http.StatusTooManyRequests, cause.Code == codeOpeningDMsTooFast:
		header, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
		millis := math.Round(1000 * cmp.Or(cause.RetryAfter, header, 5))
		return &channels.Failure{Kind: channels.Throttled, RetryAfter: time.Duration(millis) * time.Millisecond, Err: cause}
	case cause.status < http.StatusInternalServerError && cause.Message != "":
		return channels.Refuse(cause)
	default:
		return &channels.Failure{Kind: channels.Transient, Err: cause}
	}
}

// classifyHandshake explains why the gateway turned down an identify or a resume.
func classifyHandshake(err error) error {
	var code int
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		code = closed.Code
	}
	switch code {
	case 4004:
		return misconfigured(badToken)
	case 4014:
		return misconfigured(noContent + ": " + fixContent)
	case 4010, 4011:
		return misconfigured("Discord wants this bot sharded, which Roost cannot do: use a bot that is in fewer than 2,500 servers")
	case 4012, 4013:
		return misconfigured(fmt.Sprintf("Discord no longer takes this gateway version or its intents (close code %d): upgrade Roost", code))
	default:
		return fmt.Errorf("connecting to Discord's gateway: %w", err)
	}
}
