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

// Groq's own statuses for passing trouble.
const (
	statusOutOfCapacity = 498
	statusCancelled     = 499
)

// serverError is a server's account of a failure.
type serverError struct {
	message string
	labels  string // its code and type
	status  int    // its code, where that is a number
	wait    string // the retryDelay among Gemini's details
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
		Details                            []struct{ RetryDelay string }
		Metadata                           struct{ Raw json.RawMessage } // OpenRouter's upstream error
	}
	_ = json.Unmarshal(raw, &wire)
	if present(wire.Error) && !present(wire.Message) {
		return readServerError(wire.Error)
	}
	status, _ := strconv.Atoi(textOf(wire.Code))
	var wait string
	for _, detail := range wire.Details {
		wait = cmp.Or(wait, detail.RetryDelay)
	}
	return serverError{
		wait:    wait,
		message: cmp.Or(textOf(wire.Message), textOf(wire.Detail), textOf(raw)) + " " + textOf(wire.Metadata.Raw),
		labels:  textOf(wire.Code) + " " + textOf(wire.Type),
		status:  status,
	}
}

// says reports whether the error has any of some phrases, which are in lower case.
func (c serverError) says(phrases ...string) bool {
	text := strings.ToLower(c.message + " " + c.labels)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// kind goes by the error's text before its HTTP status. Providers agree on neither, but the text says more.
func (c serverError) kind(status int) Kind {
	switch {
	case c.says("extra_forbidden"): // Mistral quotes the field that it refuses, so the other phrases mean nothing
		return Rejected
	case status == http.StatusPaymentRequired, c.isAboutCredit():
		return Billing
	case c.says("request too large for"): // more tokens than the plan allows in a minute, so waiting does not help
		return Overflow
	case status == http.StatusTooManyRequests:
		return Outage
	case status == http.StatusRequestEntityTooLarge, c.isAboutLength():
		return Overflow
	case c.says("tool_use_failed", "output_parse_failed", "error parsing tool call", "failed to parse tool call"):
		return BadCall
	case c.isAboutContent():
		return Rejected
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		c.says("api key not valid", "valid api key", "api key expired", "incorrect api key"):
		return Auth
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == statusOutOfCapacity, status == statusCancelled:
		return Outage
	case status >= http.StatusMultipleChoices && status < http.StatusInternalServerError:
		return Rejected
	default:
		return Outage
	}
}

func (c serverError) isAboutCredit() bool {
	return c.says("insufficient_quota", "exceeded_current_quota", "credit balance is too low", "insufficient balance",
		"specified api usage limits", "specified workspace api usage limits", "billing_hard_limit_reached", "billing_not_active",
		"limit: 0,", "limit: 0\n", "limit: 0 ", "key limit exceeded", "used all available credits", "arrearage")
}

func (c serverError) isAboutLength() bool {
	return c.says("context_length_exceeded", "exceed_context_size_error", "maximum context length", "exceeds the context window",
		"prompt is too long", "input token count", "exceeds the available context size", "exceeded model token limit",
		"reduce the length of the messages", "when context the overflows", "greater than the context length", "maximum model length",
		"exceed context limit", "maximum context limit", "longer than the model's context length", "maximum prompt length",
		"input tokens exceed the configured limit", "input is too long", "range of input length", "`inputs` tokens + `max_new_tokens`")
}

// isAboutContent recognises moderation, and the servers that answer 500 to a request that they can never take.
func (c serverError) isAboutContent() bool {
	return c.says("invalid_prompt", "content_filter", "content_policy_violation", "content management policy",
		"requires moderation", "data_inspection_failed",
		"--jinja", "image input is not supported", "missing data required for image input")
}

// failure is the error that the server's account makes. status is zero if the server gave none.
func (c serverError) failure(status int, preface string) *Error {
	failure := failf(c.kind(status), "%s: %s", preface, cmp.Or(strings.TrimSpace(c.message), http.StatusText(status)))
	failure.Status = status
	failure.Doubtful = c.mayBeRequestsFault(failure.Kind, status)
	failure.outputCap = c.outputCap()
	if failure.Kind == Outage {
		failure.RetryAfter = c.statedWait()
	}
	return failure
}

// mayBeRequestsFault is true of the errors that look like trouble with the server or the account,
// but that servers also give to one request while they answer others.
func (c serverError) mayBeRequestsFault(kind Kind, status int) bool {
	switch kind {
	case Outage:
		ambiguous := []int{0, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway}
		return slices.Contains(ambiguous, status) && !c.says("overloaded")
	case Auth, Billing: // a firewall may have read the request, or the error may quote it
		return slices.Contains([]int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity}, status)
	default:
		return false
	}
}

// statedWait is the pause that the error's body asks for, or zero.
func (c serverError) statedWait() time.Duration {
	stated := cmp.Or(c.wait, c.wordAfter("try again in "), c.wordAfter("retry in "))
	wait, _ := time.ParseDuration(stated) // other words ask for no pause
	return max(wait, 0)
}

// outputCap is an output limit with which the request may pass, or zero. Providers count the whole limit
// against an account's credit and its tokens a minute before the model has written anything.
func (c serverError) outputCap() int {
	tokens := 0
	if affordable, err := strconv.Atoi(c.wordAfter("can only afford ")); err == nil {
		tokens = affordable * 3 / 4
	}
	if perMinute, err := strconv.Atoi(c.wordAfter("(tpm): limit ")); err == nil && c.says("request too large for") {
		tokens = perMinute / 4
	}
	if tokens < leastRoom {
		return 0
	}
	return tokens
}

// wordAfter is the word that follows a phrase in the message, in lower case and without punctuation after it.
func (c serverError) wordAfter(phrase string) string {
	_, rest, _ := strings.Cut(strings.ToLower(c.message), phrase)
	word, _, _ := strings.Cut(rest, " ")
	return strings.TrimRight(word, ".,\n")
}

// classifyStatus classifies an answer with a status other than 200.
func classifyStatus(response *http.Response, body []byte) *Error {
	c := readServerError(body)
	if target, err := response.Location(); err == nil {
		c.message = fmt.Sprintf("redirects to %s://%s%s; correct baseUrl", target.Scheme, target.Host, target.Path)
	}
	failure := c.failure(response.StatusCode, fmt.Sprint("HTTP ", response.StatusCode))
	failure.RetryAfter = cmp.Or(retryAfter(response.Header.Get("Retry-After")), failure.RetryAfter)
	return failure
}

// classifyEvent classifies an error event in a stream.
func classifyEvent(event []byte) *Error {
	c := readServerError(event)
	return c.failure(c.status, "the stream failed")
}

// classifyNonStream classifies a 200 that held no events, which mostly means a wrong address.
func classifyNonStream(body []byte) *Error {
	c := readServerError(body)
	return c.failure(cmp.Or(c.status, http.StatusBadRequest), "the server sent no event stream (is baseUrl right?) but")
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
