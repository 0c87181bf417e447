package e2e

import (
	"testing"

	"roost/agents/model/modeltest"
)

func TestATextCallIsApprovedWithTheArgumentsThatItRunsWith(t *testing.T) {
	w := newWorld(t, `tools: {requireApproval: [write]}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Messages[len(r.Messages)-1].Role == "tool" {
			return modeltest.Reply{Text: "Written."}
		}
		return modeltest.Reply{Text: `[write(path="n.txt", content=12345678901234567890)]`}
	})
	w.say(ana, "write the number down")
	w.heard(`"12345678901234567890"`)
	if w.posts("[write(") > 0 {
		t.Error("the call was posted")
	}
}
