package model

import (
	"fmt"
	"sync"
	"time"

	"roost/config"
	"roost/store"
)

// maxHold bounds a Retry-After, so that a wrong one cannot switch a model off for good.
const maxHold = 24 * time.Hour

// health is what all of a Pool's callers know of its models: which are down, and which have asked for a pause.
type health struct {
	mu     sync.Mutex
	models map[config.ModelRef]condition
}

// condition is one model's health. The zero value is a model that answers.
type condition struct {
	store.Downtime
	// nextProbe is when the next waiting caller may find out whether the model is back.
	nextProbe time.Time
}

// held returns the failure that an attempt would meet, if a model's Retry-After has not passed.
func (h *health) held(ref config.ModelRef) *Error {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.models[ref]
	left := time.Until(c.HeldUntil)
	if left <= 0 {
		return nil
	}
	return &Error{Kind: Outage, RetryAfter: left, Since: c.Since, Err: fmt.Errorf("it has asked for a pause, which ends in %v", left.Round(time.Second))}
}

// answered leaves a pause in force, since the answer may be to a request from before the pause.
func (h *health) answered(ref config.ModelRef) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.models[ref] = condition{Downtime: store.Downtime{HeldUntil: h.models[ref].HeldUntil}}
}

// failed notes a failure that is not the request's fault, and fills in its Since.
func (h *health) failed(ref config.ModelRef, failure *Error) {
	if !failure.Kind.CanPass() {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	c := h.models[ref]
	if c.Since.IsZero() {
		c.Since = now
	}
	if until := now.Add(min(failure.RetryAfter, maxHold)); failure.Kind == Outage && until.After(c.HeldUntil) {
		c.HeldUntil = until
	}
	h.models[ref] = c
	failure.Since = c.Since
}

// Downtimes is what is known of a choice's models, for a waiting caller to keep through a restart.
func (p *Pool) Downtimes(choice config.ModelChoice) map[config.ModelRef]store.Downtime {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	downtimes := map[config.ModelRef]store.Downtime{}
	for _, ref := range choice.All() {
		downtimes[ref] = p.health.models[ref].Downtime
	}
	return downtimes
}

// Restore takes up earlier Downtimes, for the models that the Pool has not called yet.
func (p *Pool) Restore(downtimes map[config.ModelRef]store.Downtime) {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	for ref, downtime := range downtimes {
		if _, known := p.health.models[ref]; !known {
			p.health.models[ref] = condition{Downtime: downtime}
		}
	}
}

// MayRetry reports whether a caller that waits for a choice's models should call them now. While
// they are all down, it lets one caller through every few seconds, however many wait.
func (p *Pool) MayRetry(choice config.ModelChoice) bool {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	now := time.Now()
	may := false
	for _, ref := range choice.All() {
		c := p.health.models[ref]
		if now.Before(c.HeldUntil) || now.Before(c.nextProbe) {
			continue
		}
		may = true
		if !c.Since.IsZero() {
			c.nextProbe = now.Add(min(now.Sub(c.Since)/10, maxBackoff/2))
			p.health.models[ref] = c
		}
	}
	return may
}

// HeldUntil is when the first of a choice's models may be called again. It is in the past unless all have asked for a pause.
func (p *Pool) HeldUntil(choice config.ModelChoice) time.Time {
	downtimes := p.Downtimes(choice)
	first := downtimes[choice.Primary].HeldUntil
	for _, downtime := range downtimes {
		if downtime.HeldUntil.Before(first) {
			first = downtime.HeldUntil
		}
	}
	return first
}
