package bot

import (
	"testing"
	"time"
)

func TestNoPartOfAConfigPassesForAnAddition(t *testing.T) {
	const whole = "people:\n  ann:\n    role: owner\n  bob:\n    role: owner\ncron:\n  retries: 12\n"
	inForce := configText{file: whole, env: "TOKEN=abc\n"}
	for end := range len(whole) - 1 {
		if (configText{file: whole[:end], env: inForce.env}).onlyAddsTo(inForce) {
			t.Errorf("%q passes", whole[:end])
		}
	}
	if (configText{file: whole, env: "TOKEN=a"}).onlyAddsTo(inForce) {
		t.Error("half of .env passes")
	}
	if !(configText{file: "# mine\n" + whole + "hooks: {}\n", env: inForce.env}).onlyAddsTo(inForce) {
		t.Error("an addition must wait")
	}
}

func TestOnlyAnotherTextStartsTheWaitOver(t *testing.T) {
	var pending pendingChange
	start := time.Now()
	for _, step := range []struct {
		file        string
		after, want time.Duration
	}{{"", 0, settleTime}, {"a", time.Second, settleTime}, {"a", 2 * time.Second, settleTime - time.Second}, {"a", time.Second + settleTime, 0}} {
		if got := pending.wait(configText{file: step.file}, start.Add(step.after)); got != step.want {
			t.Errorf("%+v: must wait %v", step, got)
		}
	}
}
