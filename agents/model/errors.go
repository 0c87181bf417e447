package model

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"roost/config"
)

// Kind says what can be done about a failure.
type Kind int

// The kinds. Only an outage and a bad call are retried.
const (
	Outage   Kind = iota // the server is down, busy, silent or broke off
	Overflow             // the request does not fit the context window
	Billing              // the account is out of credit
	Auth                 // the key is wrong or lacks access
	Rejected             // the request would be refused again
	BadCall              // the model wrote a tool call that its server, or Roost, could not read
)

// CanPass reports that the fault is not the request's, so that the same request may work later.
func (k Kind) CanPass() bool { return k == Outage || k == Billing || k == Auth }

func (k Kind) String() string {
	switch k {
	case Outage:
		return "unavailable"
	case Overflow:
		return "context window exceeded"
	case Billing:
		return "out of credit"
	case Auth:
		return "API key refused"
	case BadCall:
		return "malformed tool call"
	default:
		return "request refused"
	}
}

// Error is a failed model call. It holds no secret.
type Error struct {
	Kind       Kind
	Model      config.ModelRef
	RetryAfter time.Duration // as the server asked, or zero
	Since      time.Time     // the model's first failure after its last answer, if Kind can pass
	Err        error
	// Status is the HTTP status, or the number that an error in a stream gives in its place. It is zero without either.
	Status int
	// Doubtful reports that the request may be at fault although Kind can pass. [Pool.MayProbe] helps to find out.
	Doubtful bool

	outputCap int    // an output limit with which the request may pass, or zero
	botched   string // the answer, if a call in its text made it a BadCall
}

func (e *Error) Error() string { return fmt.Sprintf("model %s: %v: %v", e.Model, e.Kind, e.Err) }

// LogValue leaves out the reason for a refusal, in which providers quote the request.
func (e *Error) LogValue() slog.Value {
	if !e.Kind.CanPass() {
		return slog.StringValue(fmt.Sprintf("model %s: %v", e.Model, e.Kind))
	}
	return slog.StringValue(e.Error())
}

func (e *Error) Unwrap() error { return e.Err }

func failf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// printable reduces a cause to one short line without the provider's secrets, which servers may echo.
// It keeps nothing to unwrap, since that would still hold them.
func printable(cause error, provider *config.Provider) error {
	const maxRunes = 500
	text := cause.Error()
	for _, secret := range secretsOf(*provider) {
		text = strings.ReplaceAll(text, secret, config.Secret(secret).String())
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes]) + "…"
	}
	return errors.New(text)
}

// secretsOf lists the forms in which a provider's secrets may come back, longest first.
func secretsOf(provider config.Provider) []string {
	secrets := append(provider.Proxy.Secrets(), provider.APIKey.Reveal())
	for _, header := range provider.Headers {
		_, credentials, _ := strings.Cut(header.Reveal(), " ") // as in "Bearer token"
		secrets = append(secrets, header.Reveal(), credentials)
	}
	if base, err := url.Parse(provider.BaseURL); err == nil {
		password, _ := base.User.Password()
		secrets = append(secrets, password)
	}
	for _, secret := range secrets {
		secrets = append(secrets, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`))
	}
	// Placeholder keys such as "x" would blot out the message.
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < 4 })
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}
