package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels/telegram/telegramtest"
)

func TestWithNothingSetUpItSaysWhatToSet(t *testing.T) {
	w := blankWorld(t)
	w.refuses("check", "roost init", "OPENAI_API_KEY", "TELEGRAM_BOT_TOKEN")
	w.start().log.await(w, "DISCORD_BOT_TOKEN", 1)
	w.contains(w.log.String(), "#code=", "roost init", "OPENAI_API_KEY", "TELEGRAM_BOT_TOKEN")
	w.contains(w.roost("console"), "&page=setup")
	w.refuses("chat hello", "no model")

	// Whoever reads the log of a gateway that has been set up gets no way in.
	w.stop(syscall.SIGTERM)
	w.configure("people: {}")
	w.start().stop(syscall.SIGTERM)
	if n := strings.Count(w.log.String(), "#code="); n != 1 {
		t.Errorf("the log has %d links, want 1", n)
	}
}

// blankWorld has no home yet. Its variables only say where to listen, and where the platforms are.
func blankWorld(t *testing.T) *world {
	w := newWorld(t)
	w.check(os.RemoveAll(w.home))
	w.env = append(w.env, "ROOST_LISTEN=127.0.0.1:0",
		"TELEGRAM_API_ROOT="+w.tg.URL(), "SLACK_API_ROOT="+w.slack.URL(), "DISCORD_API_ROOT="+w.discord.URL())
	return w
}

var setupLink = regexp.MustCompile(`http://\S+#code=\S+`)

// passModelCheck answers the set-up's check of a model, if the key is right, and otherwise obeys.
func passModelCheck(r modeltest.Request) modeltest.Reply {
	switch {
	case r.Header.Get("Authorization") != "Bearer "+modelKey:
		return modeltest.Reply{Status: http.StatusUnauthorized}
	case r.Model != "echo":
		return modeltest.Reply{Status: http.StatusNotFound}
	case r.Last().Role == "user" && r.Tools[0] == "ping":
		return modeltest.Reply{Calls: []modeltest.Call{{Name: "ping", Arguments: "{}"}}}
	default:
		return obey(r)
	}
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
	w.model.Script(passModelCheck)
	var screen output
	wizard := w.command("init")
	wizard.Stderr = &screen
	keyboard, err := wizard.StdinPipe()
	w.check(err)
	w.check(wizard.Start())
	defer keyboard.Close()
	fmt.Fprintf(keyboard, "other\n%s\n%s\nmisspelt\nother\n%[1]s\n%s\necho\n1:wrong\n%s\n\n\n\n", w.model.URL(), modelKey, telegramtest.Token)
	screen.await(t, "pairing code", 1)
	fmt.Fprintf(keyboard, "%s\n?!\nAna María\nfamly\nfamily-and-work\n", regexp.MustCompile(`approve (\w+)`).FindStringSubmatch(w.ask(ana, "hi"))[1])
	w.check(wizard.Wait())

	if n := strings.Count(screen.String(), "That did not work"); n != 4 {
		t.Errorf("%d answers were refused, want 4:\n%s", n, screen.String())
	}
	w.contains(w.read("roost.yaml"), "# mine", "ana-maria:", "${ROOST_SAVED_TELEGRAM_BOT_TOKEN}", "telegram:700000001")
	w.lacks(w.read("roost.yaml")+screen.String(), modelKey, telegramtest.Token)
	w.start().heard("You're in")
	w.contains(w.ask(ana, "/status"), "owner", "other/echo", "family")
	w.contains(w.ask(ana, "/agent work"), "work")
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
		"", "", "", "", // no bots
	}, "\n") + "\n")
	screen, err := wizard.CombinedOutput()
	w.contains(string(screen), `did you mean "other"?`, "Done.")
	w.check(err)
	w.lacks(string(screen), modelKey)
	w.contains(w.read("roost.yaml"), "baseUrl: "+w.model.URL()+"\n", "model: other/echo\n")
	w.contains(w.roost("chat", "hello"), "echo: hello")
}
