package doctor

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"roost/channels"
	"roost/config"
)

func TestALiveReportHoldsNoSecret(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(
		`channels: {slack: {botToken: xoxb-first, appToken: xapp-second, proxy: "http://me:third-secret@127.0.0.1:1"}}`))
	if err != nil {
		t.Fatal(err)
	}
	finding := redact(fault("xoxb-first and xapp-second failed with third-secret", ""), c.Accounts()[0].Connection)
	if want := "[secret] and [secret] failed with [secret]"; finding.Detail != want {
		t.Errorf("got %q, want %q", finding.Detail, want)
	}
}

func TestALiveStepWaitsOutARateLimitButNotBeyondItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait, want := range map[time.Duration]Severity{5 * time.Second: Fine, time.Hour: Fault} {
			until := time.Now().Add(wait)
			finding := timeStep(t.Context(), config.Account{}, time.Minute, func(context.Context) error {
				if time.Now().Before(until) {
					return &channels.Failure{Kind: channels.Throttled, RetryAfter: wait, Err: errors.New("429")}
				}
				return nil
			})
			if finding.Severity != want {
				t.Errorf("after a limit of %s: %+v", wait, finding)
			}
		}
	})
}

func TestWarningsNameAMisspeltTool(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(`tools: {deny: [corn]}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := Warnings(c).Error(); !strings.Contains(got, `did you mean "cron"`) {
		t.Errorf("got %q", got)
	}
}
