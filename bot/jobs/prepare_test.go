package jobs

import (
	"errors"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

func TestARunThatWasEditedWhileItWaitedForASlotGetsTheNewPrompt(t *testing.T) {
	withRig(t, "", func(r rig) {
		family := group(channels.Telegram, "-5", "")
		r.put("hourly", ben(), family)
		r.wait(time.Hour)
		r.callCron(message("ben", config.Member, family), cronArgs{Action: "edit", ID: "hourly", Prompt: "other work"})

		if _, err := r.Prepare(t.Context(), r.caller(r.onlyRun())); !errors.Is(err, store.ErrTurnOver) {
			r.Fatalf("the outdated run went on: %v", err)
		}
		if prepared, run := r.prepare(), r.onlyRun(); prepared.Outcome != "" || run.Text != "other work" {
			r.Errorf("the next run has the text %q, and was prepared as %+v", run.Text, prepared)
		}
	})
}
