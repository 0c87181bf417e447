package model

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// serverError is a server's account of a failure.
type serverError struct {
	message string
	labels  string // its code and type
	status  int    // its code, where that is a number
}

// readServerError understands an error object, bare or under "error", alone or in an array.
// Anything else is its own message.
func readServerError(raw []byte) serverError {
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) == nil && len(list) > 0 {
		raw = list[0]
	}
	var wire struct {
		Error, Message, Detail, Code, Type json.RawMessage
		Metadata                           struct{ Raw json.RawMessage } // OpenRouter's upstream error
	}
	_ = json.Unmarshal(raw, &wire)
	if present(wire.Error) && !present(wire.Message) {
		return readServerError(wire.Error)
	}
	status, _ := strconv.Atoi(textOf(wire.Code))
	return serverError{
		message: cmp.Or(textOf(wire.Message), textOf(wire.Detail), textOf(raw)) + " " + textOf(wire.Metadata.Raw),
		labels:  textOf(wire.Code) + " " + textOf(wire.Type),
		status:  status,
	}
}

// kind goes by the error's text before its HTTP status. Providers agree on neither, but the text says more.
func (c serverError) kind(status int) Kind {
	text := strings.ToLower(c.message + " " + c.labels)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	switch {
	case status == http.StatusPaymentRequired,
		says("insufficient_quota", "exceeded_current_quota", "credit balance is too low", "insufficient balance"):
		return Billing
	case status == http.StatusTooManyRequests:
		return Outage
	case status == http.StatusRequestEntityTooLarge,
		says("context_length_exceeded", "exceed_context_size_error", "maximum context length", "exceeds the context window",
			"prompt is too long", "input token count", "exceeds the available context size", "exceeded model token limit",
			"reduce the length of the messages", "when context the overflows", "greater than the context length", "maximum model length"):
		return Overflow
	case status == http.StatusUnauthorized, status == http.StatusForbidden, says("api key not valid", "valid api key"):
		return Auth
	case says("--jinja", "invalid_prompt"):
		return Rejected
	case status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Outage
	case status >= http.StatusMultipleChoices && status < http.StatusInternalServerError:
		return Rejected
	default:
		return Outage
	}
}

// classifyStatus classifies an answer with a status other than 200.
func classifyStatus(response *http.Response, body []byte) *Error {
	c := readServerError(body)
	if target, err := response.Location(); err == nil {
		c.message = fmt.Sprintf("redirects to %s://%s%s; correct baseUrl", target.Scheme, target.Host, target.Path)
	}
	failure := failf(c.kind(response.StatusCode), "HTTP %d: %s", response.StatusCode,
		cmp.Or(strings.TrimSpace(c.message), http.StatusText(response.StatusCode)))
	failure.RetryAfter = retryAfter(response.Header.Get("Retry-After"))
	return failure
}

// classifyEvent classifies an error event in a stream.
func classifyEvent(event []byte) *Error {
	c := readServerError(event)
	return failf(c.kind(c.status), "the stream failed: %s", c.message)
}

// classifyNonStream classifies a 200 that held no events, which mostly means a wrong address.
func classifyNonStream(body []byte) *Error {
	c := readServerError(body)
	return failf(c.kind(cmp.Or(c.status, http.StatusBadRequest)), "the server sent no event stream (is baseUrl right?) but: %s", c.message)
}

func unreachable(host string, err error) *Error {
	kind := Outage
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	// net/http has no types for its refusals to send.
	if text := err.Error(); untrusted || strings.Contains(text, "invalid header field") || strings.Contains(text, "unsupported protocol scheme") {
		kind = Rejected
	}
	return failf(kind, "cannot reach %s: %w", cmp.Or(host, "baseUrl"), err)
}

func retryAfter(header string) time.Duration {
	if wait, err := time.ParseDuration(header + "s"); err == nil {
		return max(wait, 0)
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// textOf returns a JSON string's text, nothing for null, and any other value as it is written.
func textOf(value json.RawMessage) string {
	if len(value) > 1 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
