package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
	"roost/channels/matrix/matrixtest"
	"roost/channels/slack/slacktest"
)

// settingsTab is a browser on the pages that edit.
type settingsTab struct{ *browser }

func openSettings(t *testing.T, sections ...string) settingsTab {
	return settingsTab{console(t, append(sections, "# A comment of the operator's")...)}
}

// push presses the button with a name, in the open dialog if there is one.
// It first takes the toasts away, so that none from before can pass for its result.
func (s settingsTab) push(name string) {
	s.Helper()
	const button = `[...(document.querySelector("dialog") ?? document).querySelectorAll("button")].find(b => (b.ariaLabel ?? b.textContent) == %s && !b.ariaBusy)`
	s.eval(`document.querySelector("#toasts").replaceChildren()`)
	s.await(`(button => button && (button.click(), true))(`+button+`)`, name)
}

// enter gives fields their values, from pairs of name and value. For tick boxes, the value picks the box.
func (s settingsTab) enter(pairs ...string) {
	s.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		s.await(`document.querySelector("form [name='" + %s + "']:enabled")`, pair[0])
		s.eval(`((name, value) => {
			const fields = [...document.querySelectorAll("form [name='" + name + "']:enabled")];
			const field = fields.find(f => f.type != "checkbox" || f.value == value);
			if (field.type == "checkbox") return field.click();
			field.value = field.options ? [...field.options].find(o => o.value == value || o.text.includes(value)).value : value;
			field.dispatchEvent(new Event("input", {bubbles: true}));
			field.dispatchEvent(new Event("change", {bubbles: true}));
		})(%s, %s)`, pair[0], pair[1])
	}
}

// submit sends the dialog's form twice at once, as a double click would, and waits until the page has caught up.
func (s settingsTab) submit() {
	s.Helper()
	s.eval(`(form => (form.requestSubmit(), form.requestSubmit()))(document.querySelector("dialog form"))`)
	s.await(`!document.querySelector("dialog")`)
}

// edit opens a section afresh, presses a button, fills in its form and saves it.
func (s settingsTab) edit(section, button string, pairs ...string) {
	s.Helper()
	s.show(section)
	s.push(button)
	s.enter(pairs...)
	s.submit()
}

func (s settingsTab) show(section string) {
	s.Helper()
	s.visit("nowhere")
	s.sees("h1", "Overview")
	s.visit("settings/" + section)
	s.sees("h1", "Settings")
}

// undo presses the button of the toast that has some news.
func (s settingsTab) undo(news string) {
	s.Helper()
	s.sees(".toast", news)
	s.eval(`(toast => (document.querySelector("#toasts").replaceChildren(), toast.querySelector("button").click()))(`+holding+`)`, ".toast", news)
	s.sees(".toast", "Undone")
}

// requestFor says something to the first bot, and returns the model's request that it led to.
func (s settingsTab) requestFor(from channels.UserID, text string) modeltest.Request {
	s.Helper()
	s.contains(s.ask(from, text), text)
	requests := s.model.Requests()
	return requests[len(requests)-1]
}

func TestConsoleEditsAgentsPeopleAndRouting(t *testing.T) {
	s := openSettings(t)
	s.edit("agents", "Add an agent", "name", "Work", "prompt", "你是 the office's agent: bill ${hours} #now")
	s.edit("routing", "Add a rule", "match", "direct chat with ana", "agentId", "work")
	s.contains(s.requestFor(ana, "one").System, "你是 the office's agent: bill ${hours} #now")
	s.lacks(s.requestFor(ben, "two").System, "office")

	s.edit("models", "Add a provider", "service", "Another", "name", "second", "baseUrl", s.model.URL(), "apiKey", "second-key-marker")
	s.edit("agents/work", "Edit: Model", "model.primary", "second/large")
	request := s.requestFor(ana, "three")
	s.contains(request.Model+" "+request.Header.Get("Authorization"), "large Bearer second-key-marker")

	s.edit("agents/work", "Edit: Other agents", "subagents.allowAgents", "main")
	s.contains(s.ask(ana, call("sessions_spawn", "agentId", "main", "task", "count sheep")), "count sheep")
	s.edit("agents/work", "Edit: Teams", "team.enabled", "true", "team.rules", "Teams of two only.")
	s.contains(s.requestFor(ana, "four").Body, "Teams of two only.")
	s.edit("agents/work", "Edit: Budget", "budget.tokensPerDay", "1")
	s.lacks(s.ask(ana, "five"), "five")
	s.settle() // as an owner, she also gets an alert
	s.show("upkeep")
	s.push("Undo: The agent work")
	s.sees(".toast", "Undone")
	s.requestFor(ana, "six")

	s.edit("people", "Add a person", "name", "zoe", "ids", "telegram:"+string(stranger), "prompt", "Zoe is nine.")
	s.contains(s.requestFor(stranger, "seven").Body, "Zoe is nine.")
	s.edit("people", "Edit: Group "+string(family), "requireMention", "false")
	s.contains(s.exchange(s.tg, channeltest.Utterance{From: ben, Group: family, Text: "unaddressed"}).Text, "unaddressed")

	s.show("bots")
	s.push("Add Telegram")
	s.sees("dialog a", "Open BotFather")
	s.enter("name", "office", "agent", "work", "botToken", secondToken, "apiRoot", s.tg2.URL())
	s.submit()
	s.contains(s.exchange(s.tg2, channeltest.Utterance{From: ana, Text: "/status"}).Text, "work")
	s.contains(s.requestFor(ana, "eight").System, "office") // the first bot and its rule are as they were

	s.show("agents")
	s.push("Remove: work")
	s.push("Remove")
	s.sees("dialog .error", "First change routing rule 1 and routing rule 2")

	s.contains(s.read("roost.yaml"), "# A comment of the operator's")
	s.contains(s.read(".env"), secondToken, "second-key-marker")
	shown := s.read("roost.yaml")
	for _, operation := range []string{"config", "config/text", "edits"} {
		_, answer := s.get("/api/"+operation, s.token())
		shown += answer
	}
	s.lacks(shown, secondToken, "second-key-marker", modelKey)
}

func TestConsoleEditsWhatAnAgentHas(t *testing.T) {
	s := openSettings(t)
	s.edit("agents/main", "Write a note", "title", "家规", "text", "The wifi password is on the fridge.")
	s.contains(s.ask(kid, call("memory_search", "query", "wifi")), "on the fridge")
	s.push("Add a file")
	s.await(`document.querySelector("dialog [type=file]")`)
	s.eval(`(chosen => {
		chosen.items.add(new File(["Soup on Mondays: 汤"], "<b>菜单.txt"));
		document.querySelector("dialog [type=file]").files = chosen.files;
	})(new DataTransfer())`)
	s.submit()
	s.contains(s.ask(kid, call("memory_search", "query", "soup")), "Soup on Mondays: 汤")
	s.push("Remove: <b>菜单.txt")
	s.sees(".toast", "Removed <b>菜单.txt")
	s.lacks(s.ask(kid, call("memory_search", "query", "soup")), "Mondays")

	source := t.TempDir()
	s.check(os.WriteFile(filepath.Join(source, "SKILL.md"), []byte("---\nname: tea\ndescription: Brew oolong\n---\nSteep."), 0o600))
	s.push("Add skills")
	s.enter("source", source)
	s.push("Look")
	s.sees("dialog", "Brew oolong")
	s.await(`document.querySelectorAll("dialog").length == 1`)
	s.submit()
	s.contains(s.requestFor(ben, "one").Body, "Brew oolong")
	s.push("Remove: tea")
	s.misses(".rows li", "Brew oolong")
	s.lacks(s.requestFor(ben, "without").System, "Brew oolong")
	s.undo("Removed tea")
	s.contains(s.requestFor(ben, "again").System, "Brew oolong")

	s.push("Turn off: web_fetch for members")
	s.sees("tr", "web_fetch is turned off for members")
	s.lacks(strings.Join(s.requestFor(ben, "two").Tools, " "), "web_fetch")
	s.contains(strings.Join(s.requestFor(ana, "three").Tools, " "), "web_fetch")

	tools := mcp.NewServer(&mcp.Implementation{Name: "clock"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "clock_now"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "teatime"}}}, nil, nil
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(func() {
		s.stop(syscall.SIGKILL) // which holds a stream open
		server.Close()
	})
	s.edit("agents/main", "Add a server", "name", "clock", "url", server.URL)
	s.push("Try them")
	s.sees(".rows li", "offers clock_now")
	s.contains(s.ask(ana, call("clock_now")), "teatime")
	// That result was outside content, so the next call must ask, until it is granted.
	question := s.exchange(s.tg, channeltest.Utterance{From: ana, Text: call("clock_now")})
	s.tg.Press(ana, question, question.Labels()[pressAlways])
	s.show("grants")
	s.sees(".rows li", "clock_now")
	s.settle()
	s.contains(s.ask(ana, call("clock_now")), "teatime")
	s.push("Revoke: clock_now")
	s.misses(".rows li", "clock_now")
	s.undo("Revoked")
	s.sees(".rows li", "clock_now")
	s.contains(s.ask(ana, call("clock_now")), "teatime")
	s.push("Revoke: clock_now")
	s.misses(".rows li", "clock_now")
	s.lacks(s.ask(ana, call("clock_now")), "teatime")
	s.say(ana, "/deny")
	s.heard("Denied")
	s.settle()
	s.edit("grants", "Edit: For all agents", "tools.grants.tools", "clock_now")
	s.contains(s.ask(ana, call("clock_now")), "teatime")
}

func TestConsoleEditsJobsAndHooks(t *testing.T) {
	s := openSettings(t)
	s.show("jobs")
	s.push("Add a job")
	s.enter("name", "bins", "work", "text", "text", "Bins tonight", "to", "direct chat with ben", "rhythm", "weekly", "weekday", "Tuesday", "time", "20:30")
	s.sees(".next-runs li", "Tue")
	s.submit()
	s.contains(s.read("roost.yaml"), "30 20 * * 2")
	s.edit("jobs", "Edit: bins", "work", "prompt", "prompt", "Say which bins", "to", "direct chat with ana")
	s.visit("jobs/bins")
	s.push("Run now")
	if post := s.heard("Say which bins"); post.Chat != channels.ChatID(ana) || s.posts("Bins tonight") > 0 {
		t.Errorf("the edited job posted to %s, or with its old text", post.Chat)
	}
	s.edit("jobs", "Edit: bins", "work", "text", "text", "Glass too", "rhythm", "every", "every", "1s")
	s.heard("Glass too")
	s.edit("jobs", "Remove: bins")

	s.roost("cron", "add", "stored", "--every", "1h", "--text", "Before", "--channel", "telegram", "--peer", "direct:"+string(ben))
	s.edit("jobs", "Edit: stored", "text", "After", "rhythm", "daily")
	s.contains(s.roost("cron", "show", "stored"), "0 8 * * *")
	s.visit("jobs/stored")
	s.push("Run now")
	s.heard("After")
	s.edit("jobs", "Remove: stored")
	s.lacks(s.roost("cron", "list"), "stored")
	s.undo("Removed")
	s.contains(s.roost("cron", "show", "stored"), "After")
	s.roost("config", "undo")
	s.contains(s.roost("cron", "show", "stored"), "Before", "1h")

	s.edit("jobs", "Add a webhook", "name", "door", "secret", hookSecret, "work", "text", "text", "{{body.who}} rang", "to", "direct chat with ana")
	s.trigger(http.StatusAccepted, "door", `{"who": "Zoe"}`, bearer)
	s.heard("Zoe rang")
	s.edit("jobs", "Edit: door", "text", "{{body.who}} knocked")
	s.trigger(http.StatusAccepted, "door", `{"who": "Max"}`, bearer)
	s.heard("Max knocked")
}

func TestConsoleCatchesANewcomersSlips(t *testing.T) {
	s := openSettings(t, twoAgents, `bindings: [{agentId: kitchen, match: {channel: telegram, peer: {kind: direct, id: "700000001"}}}]`)
	s.show("jobs")
	s.push("Add a job")
	s.enter("name", "menu", "to", "direct chat with ana", "rhythm", "once")
	s.fill("prompt", "Plan the meals")
	s.do(chromedp.KeyEvent(kb.Escape))
	s.sees("dialog[open] .unsaved", "not saved")
	s.push("Add")
	s.sees("[data-error-of=at]", "Give the date")
	s.enter("at", "2020-01-01 09:00")
	s.push("Add")
	s.sees("[data-error-of=at]", "has passed")
	s.enter("rhythm", "weekly", "weekday", "Sunday")
	s.submit()
	s.sees(".rows li", "Done by kitchen")
	s.visit("jobs")
	s.sees("tbody", "every Sunday at 08:00")

	s.edit("routing", "Add a rule", "match", "direct chat with ana", "agentId", "main")
	s.sees(".toast", "can never win")
	s.sees(".toast button", "Close")

	s.contains(s.ask(stranger, "/whoami"), "pairing code")
	s.edit("people", "Add a person", "name", "zoe", "writer", "User "+string(stranger))
	s.requestFor(stranger, "hello")
	s.lacks(s.roost("pair", "list"), string(stranger))
	s.show("people")
	s.push("Remove: ana")
	s.sees("dialog", "the only owner")
}

func TestConsoleKeepsWhatIsTypedAndWhatChangedMeanwhile(t *testing.T) {
	s := openSettings(t, `gateway: {listen: "127.0.0.1:0", token: token-marker}`)
	s.show("people")
	s.push("Edit: ben")
	s.enter("prompt", "Ben likes trains.", "timezone", "Mars/Olympus")
	s.roost("config", "set", "people.ben.role", "guest")
	s.push("Save")
	s.sees("dialog .error", "changed elsewhere")
	s.push("Save")
	s.sees("[data-error-of=timezone]", "not a time zone")
	s.enter("timezone", "Asia/Shanghai")
	s.submit()
	s.contains(s.roost("config", "get", "people.ben"), "role: guest", "Ben likes trains.")

	s.show("text")
	s.sees("textarea", "token: <secret-1>")
	text := s.eval(`document.querySelector("textarea").value`)
	s.enter("text", strings.Replace(text, "{model: local/echo}", "{model: local/echo, promt: Rhyme.}", 1))
	s.sees(".line.bad", `did you mean "prompt"`)
	s.enter("text", strings.Replace(text, "{model: local/echo}", "{model: local/echo, prompt: Rhyme.}", 1))
	s.push("Save")
	s.sees(".toast", "Saved")
	s.contains(s.requestFor(ana, "hello").System, "Rhyme.")
	s.contains(s.read("roost.yaml"), "token: token-marker")

	s.show("upkeep")
	s.push("Check everything")
	s.sees(".rows li", "local/echo")
	s.write("state/browser/cookies", "")
	s.push("Download a backup")
	s.enter("passphrase", "十二个字 and more", "again", "十二个字 and less")
	s.push("Download")
	s.sees("[data-error-of=again]", "differ")
	s.enter("again", "十二个字 and more")
	file := s.download(s.submit)
	s.sees(".notice", "state/browser was left out")
	archive, err := os.ReadFile(file)
	s.check(err)
	if !strings.HasPrefix(string(archive), "age-encryption.org/v1\n-> scrypt ") {
		t.Errorf("the download is not encrypted: it starts with %.30q", archive)
	}
	s.home = filepath.Join(t.TempDir(), "restored")
	s.env = append(s.env, "ROOST_HOME="+s.home)
	s.refuses("restore "+file, "is encrypted", "ROOST_PASSPHRASE")
	s.env = append(s.env, "ROOST_PASSPHRASE=a wrong guess")
	s.refuses("restore "+file, "does not open")
	s.env = append(s.env, "ROOST_PASSPHRASE=十二个字 and more")
	s.roost("restore", file)
	s.contains(s.read("roost.yaml"), "token: token-marker")
}

func TestConsoleEditsSlackDiscordAndMatrixBots(t *testing.T) {
	s := openSettings(t)
	matrix := matrixtest.New(t, matrixtest.StandIn(t))
	s.slack.Unthrottle()
	s.discord.Unthrottle()
	for _, bot := range []struct {
		title   string
		service channeltest.Service
		fields  []string
	}{
		{"Slack", s.slack, []string{"botToken", slacktest.BotToken, "appToken", slacktest.AppToken, "apiRoot", s.slack.URL()}},
		{"Discord", s.discord, []string{"token", discordtest.Token, "apiRoot", s.discord.URL()}},
		{"Matrix", matrix, []string{"accessToken", matrix.Bot.AccessToken, "homeserver", matrix.URL(), "password", matrixtest.Password}},
	} {
		name := "office on " + bot.title
		answerTo := func(from channels.UserID, text string) string {
			return s.exchange(bot.service, channeltest.Utterance{From: from, Text: text}).Text
		}
		s.edit("bots", "Add "+bot.title, append(bot.fields, "name", "office")...)
		s.sees("[data-key='"+name+"'] .badge", "receiving")
		s.contains(answerTo(stranger, "knock"), "roost pair")

		s.edit("bots", "Edit: "+name, "dmPolicy", "open")
		s.contains(answerTo(ben, "anyone"), "echo: anyone")
		s.undo("Saved")
		s.contains(answerTo(kid, "me too"), "roost pair")

		s.edit("bots", "Edit: "+name, bot.fields[0], "xoxb-wrong")
		s.sees("[data-key='"+name+"'] .badge", "down")
		s.edit("bots", "Remove: "+name)
		s.visit("overview")
		s.sees("[data-key=Bots] .badge", "receiving")
		s.misses("[data-key=Bots]", "office")
		s.misses("[data-key='Trouble now']", "")
	}
	s.lacks(s.read("roost.yaml"), slacktest.BotToken, slacktest.AppToken, discordtest.Token, matrix.Bot.AccessToken, matrixtest.Password)
}

func TestConsoleLaunchesATeamAndGivesItWork(t *testing.T) {
	s := openSettings(t, `agents: {default: lead, defaults: {model: local/echo}, entries: {lead: {subagents: {allowAgents: [finder]}}, finder: {}}}`)
	reaches := func(text string) {
		s.model.Await(t, text, func(requests []modeltest.Request) bool {
			return slices.ContainsFunc(requests, func(r modeltest.Request) bool { return strings.Contains(r.Last().Content, text) })
		})
	}
	s.visit("teams")
	s.push("Launch a team")
	s.enter("name", "Holiday", "members", "finder")
	s.submit()
	s.push("Add a task")
	s.enter("subject", "Find a flat", "owner", "finder")
	s.submit()
	reaches("Find a flat")
	s.push("Write mail")
	s.enter("to", "finder", "text", "Near the sea")
	s.submit()
	reaches("Near the sea")
}
