package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels/telegram/telegramtest"
)

func TestWithNothingSetUpItSaysWhatToSet(t *testing.T) {
	w := newWorld(t)
	w.check(os.RemoveAll(w.home))
	w.refuses("", "roost init", "OPENAI_API_KEY", "TELEGRAM_BOT_TOKEN")
}

func TestTokensInTheEnvironmentAreEnough(t *testing.T) {
	w := newWorld(t)
	w.write("roost.yaml", `gateway: {listen: "127.0.0.1:0"}`) // only so that tests can run side by side
	w.env = append(w.env, "OPENAI_API_KEY="+modelKey, "OPENAI_BASE_URL="+w.model.URL(), "ROOST_MODEL=echo",
		"TELEGRAM_BOT_TOKEN="+telegramtest.Token, "TELEGRAM_API_ROOT="+w.tg.URL())
	code := regexp.MustCompile(`approve (\w+)`).FindStringSubmatch(w.start().ask(ana, "hi"))[1]
	w.contains(w.roost("pair", "approve", code, "--owner", "ana"), "owner, as ana")
	w.heard("You're in")
	w.contains(w.ask(ana, "/whoami"), "owner", "main")
	w.contains(w.ask(ana, "hello"), "echo: hello")
}

func TestInitChecksEachAnswerAndPairsTheOwner(t *testing.T) {
	w := newWorld(t)
	w.write("roost.yaml", "# mine\ngateway: {listen: \"127.0.0.1:0\"}\n")
	w.env = append(w.env, "TELEGRAM_API_ROOT="+w.tg.URL())
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model != "echo" {
			return modeltest.Reply{Status: http.StatusNotFound}
		}
		if r.Last().Role == "user" && r.Tools[0] == "ping" {
			return modeltest.Reply{Calls: []modeltest.Call{{Name: "ping", Arguments: "{}"}}}
		}
		return obey(r)
	})
	var screen output
	wizard := w.command("init")
	wizard.Stderr = &screen
	keyboard, err := wizard.StdinPipe()
	w.check(err)
	w.check(wizard.Start())
	defer keyboard.Close()
	fmt.Fprintf(keyboard, "other\n%s\n%s\nmisspelt\nother\n%[1]s\n%s\necho\n1:wrong\n%s\n\n\n", w.model.URL(), modelKey, telegramtest.Token)
	screen.await(t, "pairing code", 1)
	fmt.Fprintf(keyboard, "%s\nАня\nAna María\n", regexp.MustCompile(`approve (\w+)`).FindStringSubmatch(w.ask(ana, "hi"))[1])
	w.check(wizard.Wait())

	if n := strings.Count(screen.String(), "That did not work"); n != 3 {
		t.Errorf("%d answers were refused, want 3:\n%s", n, screen.String())
	}
	w.contains(w.read("roost.yaml"), "# mine", "ana-maria:", "${TELEGRAM_BOT_TOKEN}", "telegram:700000001")
	w.lacks(w.read("roost.yaml")+screen.String(), modelKey, telegramtest.Token)
	w.start().heard("You're in")
	w.contains(w.ask(ana, "/status"), "owner", "other/echo")
}

func TestInitForgivesSlipsAndOffersTheLastAnswers(t *testing.T) {
	w := newWorld(t)
	w.write("roost.yaml", "")
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model != "echo" || r.Header.Get("Authorization") != "Bearer "+modelKey {
			return modeltest.Reply{Status: http.StatusNotFound}
		}
		return modeltest.Echo(r)
	})
	wizard := w.command("init")
	wizard.Stdin = strings.NewReader(strings.Join([]string{
		"ohter",
		"other", strings.TrimPrefix(w.model.URL(), "http://") + "/chat/completions", `"` + modelKey + `"`, "ecoh",
		"", "", "", "other/echo",
		"", "", "", // no bots
	}, "\n") + "\n")
	screen, err := wizard.CombinedOutput()
	w.contains(string(screen), `did you mean "other"?`, "Done.")
	w.check(err)
	w.lacks(string(screen), modelKey)
	w.contains(w.read("roost.yaml"), "baseUrl: "+w.model.URL()+"\n", "model: other/echo\n")
	w.contains(w.roost("chat", "hello"), "echo: hello")
}
