package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/agents/workspace/sandbox"
	"roost/bot/admin"
	"roost/bot/doctor"
	"roost/channels/channeltest"
)

// pinging is a model that passes the doctor's trial.
func pinging(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		return modeltest.Reply{Text: "pong"}
	}
	return modeltest.Reply{Calls: []modeltest.Call{{Name: "ping", Arguments: "{}"}}}
}

// diagnose lists the doctor's findings, one a line, and checks that each trouble has a fix and that faults fail the command.
func (w *world) diagnose(args ...string) (lines string) {
	w.Helper()
	var findings []doctor.Finding
	out, complaint := w.try(append(args, "doctor", "--json")...)
	w.check(json.Unmarshal([]byte(out), &findings))
	for _, f := range findings {
		if lines += fmt.Sprintf("%s %s: %s; %s\n", f.Severity, f.Subject, f.Detail, f.Fix); (f.Fix == "") != (f.Severity == doctor.Fine) {
			w.Errorf("%+v", f)
		}
	}
	if faulty := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Severity == doctor.Fault }); faulty != (complaint != "") {
		w.Errorf("the doctor ended with %q after:\n%s", complaint, lines)
	}
	w.lacks(lines, modelKey, secondToken)
	return lines
}

func TestTheDoctorPassesASoundHomeAndNamesEachFault(t *testing.T) {
	w := newWorld(t, fourBots, `tools: {profile: coding}`)
	w.model.Script(pinging)
	sound := w.diagnose()
	w.contains(sound, "ok store", "ok telegram/", "ok slack/", "ok discord/", "ok local/echo")
	if w.lacks(sound, "fault "); sandbox.Available() == nil {
		w.contains(sound, "ok sandbox of")
	}

	w.start()
	w.tg.Misconfigure()
	w.tg2.Misconfigure()
	w.slack.Misconfigure()
	w.discord.Misconfigure()
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusUnauthorized} })
	w.contains(w.diagnose(), "privacy mode is on", "/setprivacy", "fault slack/default: the bot lacks the", "fault discord/default", "fault local/echo", "providers.local.apiKey")
	text, _ := w.try("doctor")
	w.contains(text, "Fix: send /setprivacy")
}

func TestTheDoctorExaminesWhatCannotEvenStart(t *testing.T) {
	w := newWorld(t,
		`channels: {telegram: {botToken: "${TG2}", apiRoot: "${TG_ROOT}"}, discord: {token: "${UNSET}", apiRoot: "${DISCORD_ROOT}"}}`,
		`agents: {defaults: {model: local/echo}, entries: {main: {tools: {deny: [exce]}, mcp: {servers: {files: {command: no-such-program}}}}}}`)
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Hold: make(chan struct{})} })
	w.contains(w.diagnose("--timeout=1s"),
		"fault config", "UNSET", "warning config", `did you mean "exec"`, "fault telegram/default", "docs/telegram.md",
		"fault local/echo: no answer within 1s", "fault MCP servers of main: files")

	w.configure(`gatway: {}`)
	w.contains(w.diagnose(), "fault config", "gatway")

	w.configure()
	w.model.Script(pinging)
	w.roost("agents", "add", "spare")
	w.roost("share", "add", "main", "papers", "spare")
	w.onlyInFile("the rest damages the file")
	w.write("state/roost.db", strings.ReplaceAll(w.read("state/roost.db"), `"writable":`, `"writable"?`))
	w.contains(w.diagnose(), "fault store: the store is damaged: a record in shares", "roost restore")
	w.check(os.Truncate(filepath.Join(w.home, "state/roost.db"), 100))
	w.contains(w.diagnose(), "fault home", "roost.db")
}

func TestTheDoctorKnowsEachLocalServersRealWindow(t *testing.T) {
	for preset, server := range map[string]struct{ path, page, fix string }{
		"ollama":   {"/api/ps", `{"models": [{"name": "other:latest", "context_length": 99999}, {"name": "echo:latest", "context_length": 2048}]}`, "OLLAMA_CONTEXT_LENGTH=8000"},
		"llamacpp": {"/props", `{"default_generation_settings": {"n_ctx": 2048}}`, "--ctx-size 8000"},
		"vllm":     {"/v1/models", `{"data": [{"id": "echo", "max_model_len": 2048}]}`, "--max-model-len 8000"},
		"lmstudio": {"/api/v0/models", `{"data": [{"id": "echo", "max_context_length": 131072, "loaded_context_length": 2048}]}`, "LM Studio"},
	} {
		t.Run(preset, func(t *testing.T) {
			w, mux := newWorld(t).onlyInFile("the doctor rightly warns of the tests' database"), http.NewServeMux()
			w.model.Script(pinging)
			mux.Handle("/", w.model)
			mux.HandleFunc("GET "+server.path, func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, server.page) })
			local := httptest.NewServer(mux)
			defer local.Close()
			const provider = `models: {providers: {local: {baseUrl: "%s/v1", models: [{id: echo, contextWindow: %d}], %s}}}`
			for _, named := range []string{"preset: " + preset, ""} {
				w.configure(fmt.Sprintf(provider, local.URL, 8000, named))
				w.contains(w.diagnose(), "fault local/echo: the server gives it a window of 2048", "contextWindow: 2048", server.fix)
			}
			w.configure(fmt.Sprintf(provider, local.URL, 2048, ""))
			w.lacks(w.diagnose(), "fault ", "warning ")
		})
	}
}

func TestHealthFollowsReceiving(t *testing.T) {
	w := newWorld(t, `channels: {telegram: {botToken: "${TG2}", apiRoot: "${TG_ROOT}"}}`).onOneNode().start()
	health := func() answer { return w.fetchWith(t.Context(), "", "GET /healthz", "") }
	w.log.await(t, "msg=disconnected", 1)
	w.wantStatus(health(), http.StatusServiceUnavailable)
	w.lacks(health().body, "telegram")
	w.contains(w.roost("status"), "Running since", "Since 20", "is not receiving")
	w.contains(w.fetch("GET /metrics", "").body, `roost_account_receiving{channel="telegram",account="default"} 0`, "roost_incidents 1")

	w.configure()
	w.heard("receiving again")
	w.wantStatus(health(), http.StatusOK)
	w.lacks(w.roost("status"), "not receiving")
}

func TestMetricsCountWhatHappened(t *testing.T) {
	w := newWorld(t).onOneNode().start()
	w.wantStatus(w.fetchWith(t.Context(), "", "GET /metrics", ""), http.StatusUnauthorized)
	w.ask(ana, "one")
	w.ask(ana, "two")
	w.ask(stranger, "three")
	var page string
	w.until("four replies are counted", func() bool {
		page = w.fetch("GET /metrics", "").body
		return strings.Contains(page, `roost_replies_total{channel="telegram",result="delivered"} 4`+"\n")
	})
	usage := roostJSON[[]struct{ OutputTokens int }](w, "usage")[0]
	w.contains(page, `roost_messages_total{channel="telegram",fate="queued"} 2`, `roost_messages_total{channel="telegram",fate="ignored"} 1`,
		`roost_turns_total{agent="main",outcome="answered"} 2`, `roost_turn_seconds_bucket{le="+Inf"} 2`, "roost_turn_seconds_count 2",
		fmt.Sprintln(`roost_tokens_total{agent="main",kind="output"}`, usage.OutputTokens))
	w.lacks(page, string(ana), string(stranger))
	form := regexp.MustCompile(`^(# HELP \w+ .+|# TYPE \w+ (counter|gauge|histogram)|\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [0-9.]+)\n$`)
	for line := range strings.Lines(page) {
		if !form.MatchString(line) {
			t.Errorf("Prometheus cannot read %q", line)
		}
	}
}

func TestTraceSaysWhenNothingArrived(t *testing.T) {
	w := newWorld(t)
	w.contains(w.roost("trace"), "No message has arrived", "roost run")
	w.start().exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Text: "hello"})
	w.contains(w.roost("trace", "--match", "telegram:"+string(ana)), "answered")
	w.contains(w.roost("trace", "--match", "telegram:"+string(ben)), "never reached Roost", "receiving", "privacy mode", "roost doctor")
	w.contains(w.roost("trace", "--match", "ben", "--json"), "[]")
}

func TestRepliesThatWereSetAsideAreRetriedInOrderOrDropped(t *testing.T) {
	w := newWorld(t).start()
	for i, text := range []string{"first", "second", "third"} {
		w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
		w.say(ben, text)
		w.until("it is set aside", func() bool { s := roostJSON[admin.Status](w, "status"); return s.SetAside == i+1 && s.Replies == 0 })
	}
	w.contains(w.roost("status"), "set aside: 3", "could not be delivered")
	w.contains(w.roost("aside", "list"), "reply", "direct:"+string(ben), "echo: second")
	w.refuses("aside retry", "--all")
	w.refuses("aside retry 999", "nothing set aside has the id 999")
	w.roost("aside", "drop", fmt.Sprint(roostJSON[[]admin.DeadLetter](w, "aside", "list")[1].ID))
	w.roost("aside", "retry", "--all")
	w.heard("echo: third")
	if posts := w.tg.Transcript().Now().Containing("echo: "); len(posts) != 2 || !strings.Contains(posts[0].Text, "first") {
		t.Errorf("posts: %+v", posts)
	}
	w.heard("Replies reach")
	w.contains(w.roost("status"), "set aside: 0")
}

func TestTheLogHoldsNoMessageText(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Last().Content, "refuse") {
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "invalid input: " + r.Last().Content}
		}
		return obey(r)
	})
	w.ask(ana, "marker")
	w.ask(ana, "/memory marker")
	w.ask(ana, call("read", "path", "marker")+call("sessions_spawn", "task", "marker", "resultSchema", map[string]any{"type": "object"}))
	w.ask(ana, "refuse marker")
	w.fetch(completions, completion("refuse marker"))
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.say(ben, "marker")
	w.heard("set aside")
	w.tg.Say(channeltest.Utterance{From: ben, Group: family, Text: "marker"})
	w.ask(stranger, "marker")
	w.log.await(t, "ignored a message", 1)
	w.contains(w.log.String(), "request refused", "does not fit the schema", "set aside")
	w.lacks(w.log.String(), "marker")
	w.contains(w.roost("trace"), "invalid input: refuse marker")
}
