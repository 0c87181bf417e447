package slack

import (
	"log/slog"
	"sync"
	"time"

	"roost/channels"
)

const (
	// lastingRefusals in a row show that the workspace lacks a feature, whatever the content or the chat.
	lastingRefusals = 3
	featureRest     = time.Hour
)

// feature remembers that Slack refuses something that has a fallback, which saves
// a failed call before each use of the fallback. The zero value is available.
type feature struct {
	mu       sync.Mutex
	refusals int
	offUntil time.Time
}

func (f *feature) available() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Now().After(f.offUntil)
}

// record notes the outcome of an attempt to use the feature.
func (f *feature) record(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case err == nil:
		f.refusals = 0
	case channels.FailedAs(err, channels.Misconfigured):
		f.refusals = lastingRefusals
	case channels.FailedAs(err, channels.Refused):
		f.refusals++
	default:
		return
	}
	if f.refusals >= lastingRefusals {
		slog.Info("Slack refuses a feature, so Roost does without it for an hour", "error", err)
		f.offUntil = time.Now().Add(featureRest)
	}
}
