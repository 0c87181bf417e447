package jobs

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"roost/bot/webhook"
	"roost/config"
	"roost/store"
)

const hookConfig = `
hooks:
  first: {secret: a-secret-of-some-length, text: "{{body.say}}", match: {body.kind: [push]}}
  second: {secret: a-secret-of-some-length, text: "{{body.say}}"}
`

func (r rig) deliver(name config.HookName, id, body string) (HookReceipt, error) {
	header := http.Header{"Authorization": {"Bearer a-secret-of-some-length"}, "Idempotency-Key": {id}}
	return r.Trigger(webhook.Request{Name: name, Header: header, Body: []byte(body)})
}

func (r rig) expectStatus(name config.HookName, id, body string, want HookStatus) {
	r.Helper()
	receipt, err := r.deliver(name, id, body)
	if err != nil || receipt.Status != want {
		r.Errorf("%s %q: got %+v, %v; want %s", name, id, receipt, err, want)
	}
}

func TestEachDeliveryRunsOnce(t *testing.T) {
	withRig(t, hookConfig, func(r rig) {
		const push = `{"kind": "push"}`
		r.expectStatus("first", "a", `{"kind": "ping"}`, HookFiltered)
		r.expectStatus("first", "a", push, HookQueued)
		if run := r.onlyRun(); run.From.Role != config.Guest || run.Text != "" {
			r.Errorf("want a guest's run with the filled-in text, got %+v", run)
		}
		r.expectStatus("second", "a", push, HookQueued)
		r.expectStatus("first", "", push, HookQueued)
		r.expectStatus("first", "", push, HookQueued)
		r.wait(14*24*time.Hour - time.Minute)
		r.expectStatus("first", "a", push, HookDuplicate)
		r.wait(2 * time.Minute)
		r.expectStatus("first", "a", push, HookQueued)
		if runs := len(r.queued()); runs != 5 {
			r.Errorf("%d runs", runs)
		}
	})
}

func TestADeliveryThatWasTurnedAwayCanBeSentAgain(t *testing.T) {
	withRig(t, hookConfig, func(r rig) {
		expectError := func(name config.HookName, want error) {
			r.Helper()
			if _, err := r.deliver(name, "a", "{}"); !errors.Is(err, want) {
				r.Errorf("got %v, want %v", err, want)
			}
		}
		expectError("third", webhook.ErrSecret)
		ref := Ref{ID: "hook:second"}
		_, err := r.Pause(r.T.Context(), ref)
		insist(r.T, err)
		expectError("second", ErrHookPaused)
		_, err = r.Resume(r.T.Context(), ref)
		insist(r.T, err)
		r.expectStatus("second", "a", "{}", HookQueued)
		for range 99 {
			r.expectStatus("second", "", "{}", HookQueued)
		}
		if _, err := r.deliver("second", "b", "{}"); !errors.Is(err, ErrHookBusy) {
			r.Errorf("the 101st request: %v", err)
		}
	})
}

func TestADeliveryQueuedWithItsRecipientsScopesLosesThem(t *testing.T) {
	withRig(t, hookConfig, func(r rig) {
		r.expectStatus("second", "a", `{"say": "hello"}`, HookQueued)
		caller := r.caller(r.onlyRun())
		caller.Item.From.Scopes = []store.Scope{store.PersonScope("ana")} // as store format 1 queued it
		caller.Item.Firing.Verbatim = false
		prepared, err := r.Prepare(t.Context(), caller)
		insist(t, err)
		if scopes := caller.Item.From.Scopes; !prepared.Changed || len(scopes) != 1 || scopes[0] != store.JobScope("hook:second") {
			r.Errorf("the run has the scopes %v, and was prepared as %+v", scopes, prepared)
		}
	})
}
