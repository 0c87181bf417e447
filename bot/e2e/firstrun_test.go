package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot"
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

func TestChatWorksWithAndWithoutAGateway(t *testing.T) {
	w := newWorld(t)
	w.write("agents/main/SOUL.md", "\ufeffSOUL-TEXT")
	w.write("agents/main/AGENTS.md", "AGENTS-TEXT")
	w.contains(w.roost("chat", "alone", "\x1b[2J"), "echo: alone [2J")
	w.start()
	w.contains(roostJSON[bot.Said](w, "chat", "through the gateway").Text, "echo: through the gateway")
	w.contains(w.asked("through the gateway")[0].Body, "alone", `\nSOUL-TEXT\n\nAGENTS-TEXT`)
	w.refuses("chat --agent mian hello", `did you mean "main"`)
	w.refuses("chat main hello", "roost chat --agent main")
	w.contains(w.roost("chat", "--agent", "main", "main"), "echo: main")
	w.refuses("trace ana", "--match")
	w.refuses("run", "already running")

	piped := w.command("chat", "--session", "other")
	piped.Stdin = strings.NewReader("one\ntwo\n")
	out, err := piped.Output()
	w.check(err)
	w.contains(string(out), "echo: one", "echo: two")
	w.lacks(w.asked("two")[0].Body, "alone")
}

// get fetches a path of the running gateway.
func (w *world) get(path, token string) (int, string) {
	w.Helper()
	return w.request(http.MethodGet, path, "", "Authorization: Bearer "+token)
}

// request asks the running gateway, with headers as "Name: value".
func (w *world) request(method, path, content string, headers ...string) (int, string) {
	w.Helper()
	address := regexp.MustCompile(`api=(\S+)`).FindAllStringSubmatch(w.log.String(), -1)
	request, err := http.NewRequest(method, address[len(address)-1][1]+path, strings.NewReader(content))
	w.check(err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.check(err)
	return response.StatusCode, string(body)
}

func TestTheAPINeedsItsToken(t *testing.T) {
	w := newWorld(t).start()
	token := strings.TrimSpace(w.read(filepath.Join("state", "token")))
	for _, c := range []struct {
		path, token string
		want        int
	}{{"/healthz", "", 200}, {"/api/status", "", 401}, {"/api/status", "guess", 401}, {"/api/status", token, 200}} {
		if status, body := w.get(c.path, c.token); status != c.want {
			t.Errorf("%s with %q: %d %s", c.path, c.token, status, body)
		}
	}
}
