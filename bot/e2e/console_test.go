package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/api"
	"roost/channels/channeltest"
)

// typed is an order for obey as it is typed into a chat.
func typed(order string) string { return strings.TrimSpace(order) + "\r" }

func TestConsoleSignIn(t *testing.T) {
	chromium := needChromium(t)
	w := newWorld(t)
	w.refuses("console", "no gateway is running")
	b := newBrowser(w.start(), chromium)
	link := roostJSON[api.Link](w, "console").URL
	address, code, _ := strings.Cut(link, "#code=")
	w.lacks(link, w.token())

	b.open(address)
	b.sees("h1", "Sign in")
	b.open(link)
	b.sees(".rows li", "receiving")
	w.lacks(b.eval("navigation.entries().map(e => e.url) + location.href + document.cookie"), code)
	b.open(address)
	b.sees("h1", "Overview")

	key := b.eval("Object.values(localStorage)")
	b.press("Sign out")
	b.sees("h1", "Sign in")
	if status, _ := w.get("/api/status", key); status != http.StatusUnauthorized || key == "" {
		t.Errorf("the key %q gets %d after signing out", key, status)
	}

	b.open(link)
	b.sees("[role=alert]", "has been used")
	b.fill("token", "guess\r")
	b.sees("form .error", "neither")
	b.eval("document.forms[0].reset()")
	b.fill("token", w.token()+"\r")
	b.sees("h1", "Overview")
	w.lacks(b.eval("Object.values(localStorage) + location.href"), w.token())
	w.stop(syscall.SIGTERM)
	b.sees(".pulse", "Reconnecting")
}

func TestConsoleChat(t *testing.T) {
	const hostile = "**bold** <img src=/x onerror=alert(1)> <script>alert(1)</script> ![pixel](http://127.0.0.1:1/p.png) [run](javascript:alert(1))"
	b := console(t)
	rest := make(chan struct{})
	b.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: hostile, Pause: rest} })
	b.press("Chat")
	b.fill("text", "<b>hello</b>\r")
	b.sees(".draft strong", "bold")
	b.fill("text", "half a thought")
	close(rest)
	b.misses(".draft", "")
	b.sees(".theirs a[href$='p.png']", "pixel")
	if got := b.eval(`[".mine", ".theirs", ".log :is(img, script, b)", ".log a"].map(s => document.querySelectorAll(s).length)`); got != "1,1,0,1" {
		t.Errorf("questions, answers, raw elements and links number %s", got)
	}
	b.contains(b.eval(`document.querySelector(".log").innerText`), "<b>hello</b>", "<script>alert(1)</script>")
	b.contains(b.eval("document.activeElement.value"), "half a thought")

	b.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusBadRequest} })
	b.fill("text", "\r")
	b.sees(".failure", "400")
	b.sees(".mine", "half a thought")
	b.fill("text", "/help\r")
	b.sees(".theirs", "I am main")

	b.open(b.eval("location.href"))
	b.sees(".theirs strong", "bold")
	b.sees(".mine", "half a thought")
	b.sees(".failure", "400")
	b.press("New chat")
	b.sees(".empty", "Say something")
}

// noPreviews is for tests that have a send fail, since a slow turn's preview would use the fault up.
const noPreviews = `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, streaming: false}}`

func TestConsoleApprovals(t *testing.T) {
	b := console(t, noPreviews, `tools: {requireApproval: [write]}`)
	b.say(ben, call("write", "path", "yes.txt", "content", "agreed"))
	b.sees(".ask pre", "yes.txt")
	b.press("Approve")
	b.heard("results:")
	b.misses(".ask", "")
	b.contains(b.read("private/main/for.person.ben/yes.txt"), "agreed")

	b.say(stranger, "hello")
	b.press("Let in")
	b.heard("You're in")

	b.settle() // or the owner's notice of the stranger could meet the fault
	b.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	b.say(ben, "second try")
	b.press("Retry")
	b.heard("echo: second try")

	b.press("Chat")
	b.fill("text", typed(call("write", "path", "no.txt", "content", "refused")))
	b.sees(".log .ask", "no.txt")
	b.fill("text", "one\rtwo\rthree\rfour\rfive\r")
	b.sees(".mine", "five")
	b.misses(".unsent", "")
	b.press("Deny")
	b.sees(".call", "An owner denied")
	b.sees(".theirs", "five")
	b.misses(".draft", "")
	b.contains(b.eval(`[...document.querySelectorAll(".mine")].slice(1).map(e => e.textContent)`), "one,two,three,four,five")
	b.neverWritten("no.txt")
}

const twoAgents = `agents: {default: main, defaults: {model: local/echo}, entries: {main: {subagents: {allowAgents: [kitchen]}}, kitchen: {}}}`

func TestConsoleRouteForm(t *testing.T) {
	b := console(t, twoAgents, `bindings: [{agentId: kitchen, match: {channel: telegram, peer: {kind: group, id: "-1001000000001"}}}]`)
	b.press("Routing")
	b.fill("peer", string(stranger)+"\r")
	b.sees(".explanation .warn", "not admitted: the sender is not under people")
	b.misses(".node.lit", "")
	b.eval("document.forms[0].reset()")
	b.fill("peer", "group:"+string(family)+":topic:7\r")
	b.sees(".explanation", "It goes to kitchen. Binding 1 matches by the thread's parent")
	b.sees(".node.lit", "kitchen")

	b.tg.Migrate(family, "-1001000000002")
	b.ask(ana, "and so the upgrade has arrived")
	b.retype("peer", "group:-1001000000002\r")
	b.sees(".explanation .good", "It goes to kitchen")
	b.retype("peer", "direct:"+string(ben)+"\r")
	b.sees(".explanation .good", "It goes to main")

	b.retype("peer", "group:"+string(family)+"\r")
	b.sees(".explanation", "It goes to kitchen")
	b.roost("bind", "remove", "1")
	b.sees(".explanation", "It goes to main")
}

func TestConsoleTimeline(t *testing.T) {
	b := console(t, twoAgents)
	stove := make(chan struct{})
	b.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.System, "You are kitchen") {
			return modeltest.Reply{Text: "Soup is *ready*", Hold: stove}
		}
		return obey(r)
	})
	b.press("Chat")
	b.fill("text", typed(spawn("make soup", "agentId", "kitchen", "background", true)))
	b.sees(".tree li:has(.busy)", "make soup")
	b.press("Timeline")
	b.sees(".track:has(.life.background)", "running")

	close(stove)
	b.sees(".track[data-key=kitchen]:has(.step.model)", "tokens")
	b.sees(".track[data-key=main]:has(.step.tool)", "report")
	b.press("make soup")
	b.sees(".theirs em", "ready")
	b.sees(".facts", "background")
	b.press("All runs")
	b.sees("tbody tr", "2 more runs")

	// The answer came while another page was open.
	b.press("Chat")
	b.sees(".theirs", "Background task")
	b.press("Overview")
	b.sees(".stat", "0 set aside")
}

func TestConsoleAgentPage(t *testing.T) {
	b := console(t)
	b.write("agents/main/AGENTS.md", "Be brief.\r\n")
	b.ask(ana, call("memory_save", "text", "likes <i>tea</i>"))
	b.visit("agents/main")
	b.fill("AGENTS.md", "Rhyme.\r")
	b.press("Save")
	b.sees(".toast", "Saved")
	b.contains(b.read("agents/main/AGENTS.md"), "Be brief.\r\nRhyme.\r\n")
	b.ask(ana, "a poem")
	b.contains(b.asked("a poem")[0].System, "Rhyme.")

	b.fill("AGENTS.md", "Mine.")
	b.write("agents/main/AGENTS.md", "Theirs.")
	b.press("Save")
	b.sees(".toast", "has changed since")
	b.contains(b.read("agents/main/AGENTS.md"), "Theirs.")
	b.press("Discard")
	b.await(`document.querySelector("[name='AGENTS.md']").value === "Theirs."`)

	b.press("Tools")
	b.sees(".chip", "write")
	b.press("guest")
	b.sees("tbody tr", "write")
	b.press("Memory")
	b.sees(".rows li", "likes <i>tea</i>")
}
