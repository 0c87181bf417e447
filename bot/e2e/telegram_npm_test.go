package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"roost/channels/telegram/telegramtest"
)

// The package telegram-test-api is a reading of the Bot API that owes nothing to Roost's stand-in.
func TestTelegramWorksWithAnIndependentServer(t *testing.T) {
	const dir = "../../testdata/npm/"
	if _, err := os.Stat(dir + "node_modules/telegram-test-api"); err != nil {
		report := t.Skipf
		if os.Getenv("CI") == "true" {
			report = t.Fatalf
		}
		report("telegram-test-api is missing: run `npm install --prefix testdata/npm` at the repository's root")
	}
	w := newWorld(t)
	var complaints output
	script := exec.CommandContext(t.Context(), "node", dir+"telegram.mjs")
	script.Env = []string{"TOKEN=" + telegramtest.Token}
	script.Stderr = &complaints
	stdout, err := script.StdoutPipe()
	w.check(err)
	w.check(script.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("the server did not start: %v\n%s", script.Wait(), complaints.String())
	}

	w.env = append(w.env, "TG_ROOT="+strings.TrimSpace(address))
	w.start()
	if err := script.Wait(); err != nil {
		t.Fatalf("telegram.mjs: %v\n%s", err, complaints.String())
	}
}
