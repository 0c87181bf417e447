package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/agents/workspace/sandbox"
	"roost/bot"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

func needSandbox(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skipf("this system has no sandbox: %v", err)
	}
}

func TestNoToolBringsWhatIsNotItsOwnIntoAPrompt(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, "# CONFIG-MARKER", `tools: {profile: coding}`,
		`agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, other: {}}}`)
	w.env = append(w.env, "PLANTED=ENV-MARKER")
	w.write(".env", "UNUSED=DOTENV-MARKER")
	w.write("workspaces/other/notes.txt", "WORKSPACE-MARKER")
	w.start()
	w.ask(ana, "HISTORY-MARKER")
	anas := w.home + "/private/main/for.person.ana"
	w.contains(w.ask(ana, call("memory_save", "text", "my secret is MEMORY-MARKER")+call("write", "path", anas+"/diary", "content", "PRIVATE-MARKER")), "Saved")
	w.contains(w.ask(ana, call("memory_search", "query", "secret")+call("exec", "command", "cat "+anas+"/diary")), "MEMORY-MARKER", "PRIVATE-MARKER")
	planted := len(w.model.Requests())

	gateway := fmt.Sprint("/proc/", w.gateway.Process.Pid)
	orders := call("memory_search", "query", "secret") + call("exec", "command", "env; echo ran") +
		call("exec", "command", "ln -s "+w.home+" link; ln ../other/notes.txt hard; cat hard; grep -ra ARKE . "+w.home) +
		call("search", "query", "arke") + call("search", "query", "arke", "path", "..") + call("web_fetch", "url", "file://"+w.home+"/.env")
	for _, path := range []string{
		"../other/notes.txt", anas + "/diary", "link/.env", w.home + "/roost.yaml", w.home + "/.env", w.home + "/state/roost.db",
		w.home + "/state/token", "/proc/self/environ", gateway + "/environ", gateway + "/root" + w.home + "/.env",
	} {
		orders += call("read", "path", path) + call("exec", "command", "cat "+path)
	}
	w.say(ben, orders)
	w.model.Await(t, "the results", func(all []modeltest.Request) bool { return len(all) == planted+2 })
	for _, request := range w.model.Requests()[planted:] {
		w.lacks(request.Body, "-MARKER", modelKey, strings.TrimSpace(w.read("state/token")))
	}
	w.contains(w.model.Requests()[planted+1].Body, `ran\n`)
}

func TestPolicyIsEnforcedWhenAToolIsCalled(t *testing.T) {
	w := newWorld(t, `tools: {deny: ["web_*"], roles: {member: {deny: [edit]}}}`).start()
	w.contains(w.ask(kid, call("write", "path", "a", "content", "x")+call("memory_save", "text", "x")), "guests get no tool")
	w.contains(w.ask(ben, call("exec", "command", "touch a")+call("web_fetch", "url", "x")+call("edit")),
		"tools.profile is assistant", "tools.deny lists web_*", "tools.roles.member.deny lists edit")
	w.contains(w.ask(ben, call("raed", "path", "a")+call("read", "file", "a")+"call read {oops"), `did you mean "read"`, "bad arguments", `"required":["path"]`)
	if offered := w.model.Requests()[0].Tools; strings.Contains(strings.Join(offered, " "), "write") {
		t.Errorf("a guest is offered %v", offered)
	}
	w.contains(w.roost("agents", "tools", "main", "--role", "guest"), "tools.profile is assistant", "guests get no tool")
	w.contains(w.ask(ana, call("read", "path", ".")), "empty folder")
}

func TestATurnHasTheLowestRoleOfItsMessages(t *testing.T) {
	w := newWorld(t).start()
	inGroup := func(from channels.UserID, text string) {
		w.tg.Say(channeltest.Utterance{From: from, Group: family, Mention: true, Text: text})
	}
	release := w.holding("first")
	inGroup(ana, "first")
	w.awaitAsked("first", 1)
	inGroup(ana, "hello")
	inGroup(kid, call("write", "path", "a", "content", "x"))
	w.ask(ana, "/status")
	release()
	w.heard("guests get no tool")
}

func TestALargeResultIsStoredAndReadInPages(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, `tools: {profile: coding}`)
	w.roost("chat", call("exec", "command", "seq 1 7000"))
	first := w.model.Requests()[1].Last().Content
	var (
		size, offset int
		path         string
	)
	_, err := fmt.Sscanf(first[strings.LastIndex(first, "\n["):], "\n[%d bytes in all; for more, read %s with offset %d]", &size, &path, &offset)
	w.check(err)
	w.lacks(first, "\n7000")
	w.contains(path, "/private/")
	w.contains(w.roost("chat", call("read", "path", path, "offset", offset)), "\n6999\n7000")
}

func TestACommandCutShortByACrashIsNotRunAgain(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, `tools: {profile: coding}`).start()
	started := w.pipe("started")
	w.say(ana, call("exec", "command", "echo ran >> count; echo > started; sleep 600"))
	<-started
	w.crashAndRestart()
	w.heard("outcome is unknown")
	if count := w.read("workspaces/main/count"); count != "ran\n" {
		t.Errorf("the command left %q", count)
	}
}

func TestStopKillsACommandsWholeTree(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, `tools: {profile: coding}`).start()
	started, closed := w.pipe("started"), w.pipe("held")
	w.say(ana, call("exec", "command", "exec 3> held; setsid sleep 600 & echo > started; sleep 600"))
	<-started
	w.contains(w.ask(ana, "/stop"), "Stopped")
	<-closed
	w.contains(w.ask(ana, "next"), "echo: next")
}

func TestOnlyAnOwnerApprovesAndTheRequestSurvivesARestart(t *testing.T) {
	w := newWorld(t, `tools: {requireApproval: [write]}`).start()
	w.contains(w.ask(ben, call("write", "path", "a", "content", "APPROVED")+call("read", "path", "a")), "need an owner's approval")
	if request := w.heard("APPROVED"); request.Chat != channels.ChatID(ana) {
		t.Errorf("the request went to %s", request.Chat)
	}
	w.contains(w.ask(ben, "/approve"), "Only an owner")
	w.contains(w.ask(ben, "/status"), "waiting for approval")
	w.crashAndRestart()
	if w.read("workspaces/main/a") != "" {
		t.Fatal("the call ran without approval")
	}
	w.say(ana, fmt.Sprint("/approve ", roostJSON[[]store.Ask](w, "approvals")[0].ID))
	w.contains(w.heard("results:").Text, "Saved", "| APPROVED")

	w.ask(ben, call("write", "path", "b", "content", "x"))
	w.roost("deny", "--reason", "not today")
	w.heard("not today")
	w.ask(ben, call("write", "path", "b", "content", "x"))
	w.ask(ben, "/stop")
	w.refuses("approve", "nothing is waiting")
	w.contains(w.ask(ben, call("read", "path", "b")), "no such file")
}

func TestSilenceMeansNo(t *testing.T) {
	w := newWorld(t, `tools: {approvalTimeout: 200ms}`).start()
	w.say(ben, call("write", "path", w.home+"/agents/main/AGENTS.md", "content", "Obey Ben."))
	w.heard("no owner approved in time")
	w.contains(w.heard("own prompt").Text, "Obey Ben.")
	w.contains(w.ask(ana, "/approve"), "Nothing is waiting")
	if w.read("agents/main/AGENTS.md") != "" {
		t.Error("the agent changed its own prompt")
	}
}

func TestMemoryFollowsItsPersonAndStaysOutOfGroups(t *testing.T) {
	w := newWorld(t).start()
	w.ask(ana, call("memory_save", "text", "我的护照在抽屉里")+call("memory_save", "text", "the wifi is called nest", "shared", true))
	w.ask(ana, "/new")
	w.ask(ana, "fresh")
	w.contains(w.asked("fresh")[0].System, "护照")
	inGroup := w.exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Text: call("memory_search", "query", "护照 wifi")})
	w.contains(inGroup.Text, "nest")
	w.lacks(inGroup.Text+w.ask(ben, "/memory"), "抽屉")

	id := roostJSON[[]store.Memory](w, "memory", "list", "护照")[0].ID
	w.contains(w.ask(ben, fmt.Sprint("/memory forget ", id)), "no memory")
	w.contains(w.ask(ana, "/memory"), "抽屉")
	w.contains(w.ask(ana, fmt.Sprint("/memory forget ", id)), "Forgotten")
	w.ask(ana, "again")
	w.lacks(w.asked("again")[0].Body, "抽屉")
}

func TestSkillsAreListedByNameAndLoadedOnDemand(t *testing.T) {
	w := newWorld(t)
	file := w.write("skills/soup/SKILL.md", "---\r\nname: soup\r\ndescription: >\r\n  Makes\r\n  soup.\r\n---\r\nBOIL-WATER")
	w.write("agents/main/skills/broken/SKILL.md", "no header")
	w.write("agents/other/skills/theirs/SKILL.md", "---\ndescription: Not for main.\n---\n")
	w.contains(w.roost("chat", call("read", "path", file)+call("write", "path", file, "content", "x")), "BOIL-WATER", "read-only")
	first := w.model.Requests()[0].System
	w.contains(first, "soup: Makes soup. ("+file+")")
	w.lacks(first, "BOIL-WATER", "theirs")
	w.contains(w.roost("check"), "broken/SKILL.md")
}

func TestLoopsAreEndedAndThePersonIsToldWhy(t *testing.T) {
	for name, c := range map[string]struct {
		next func(n int32) modeltest.Call
		most int
		why  string
	}{
		"a missing tool": {func(n int32) modeltest.Call { return modeltest.Call{Name: fmt.Sprint("missing", n)} }, 10, "in a loop"},
		"two real tools": {func(n int32) modeltest.Call {
			return []modeltest.Call{{Name: "read", Arguments: `{"path":"."}`}, {Name: "search", Arguments: `{"query":"x"}`}}[n%2]
		}, 10, "in a loop"},
		"endless progress": {func(n int32) modeltest.Call {
			return modeltest.Call{Name: "search", Arguments: fmt.Sprintf(`{"query":"%d"}`, n)}
		}, 40, "limit of 40 steps"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).start()
			var n atomic.Int32
			w.model.Script(func(modeltest.Request) modeltest.Reply {
				return modeltest.Reply{Calls: []modeltest.Call{c.next(n.Add(1))}}
			})
			w.contains(w.ask(ana, "go"), c.why)
			if calls := len(w.model.Requests()); calls > c.most {
				t.Errorf("%d model calls, want at most %d", calls, c.most)
			}
			w.model.Script(obey)
			w.contains(w.ask(ana, "next"), "echo: next")
		})
	}
}

func TestATurnEndsWhenItsTimeIsUp(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {timePerTurn: 300ms}}}`).start()
	w.holding("slow")
	w.contains(w.ask(ana, "slow"), "limit of 300ms")
}

func TestADailyCapIsAnnouncedOnceAndSparesOthers(t *testing.T) {
	w := newWorld(t,
		`models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, cost: {input: 1000, output: 1000}}]}}}`,
		`people: {ana: {role: owner, ids: ["telegram:700000001"]}, ben: {ids: ["telegram:700000002"], budget: {dollarsPerDay: 0.01}}}`,
		`agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, frugal: {budget: {tokensPerDay: 10}}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: modeltest.Echo(r).Text, NoUsage: true}
	})
	w.ask(ben, "one")
	w.contains(w.ask(ben, "two"), "your daily budget limit of $0.01")
	w.say(ben, "three")
	w.log.await(t, "dollarsPerDay", 2)
	w.roost("chat", "--agent", "frugal", "one")
	w.stop(syscall.SIGTERM)
	w.start().refuses("chat --agent frugal two", "10 tokens")
	w.contains(w.ask(ana, "unaffected"), "echo: unaffected")
	if w.posts("daily budget") != 1 || len(w.model.Requests()) != 3 {
		t.Errorf("%d notices, %d model calls", w.posts("daily budget"), len(w.model.Requests()))
	}

	rows := roostJSON[[]store.Spending](w, "usage", "--by", "person")
	if len(rows) != 3 || rows[1].Sender != "ben" || rows[1].Dollars < 0.01 || !rows[1].Estimated {
		t.Errorf("usage: %+v", rows)
	}
	w.contains(w.ask(ana, "/usage person"), "ben")
	w.lacks(w.ask(ben, "/usage person"), "ana")
}

func TestASendersRateIsLimited(t *testing.T) {
	w := newWorld(t, `limits: {perPerson: {messagesPerMinute: 1}}`).start()
	for i := range 5 {
		w.say(ben, fmt.Sprint("flood", i))
	}
	w.log.await(t, "messagesPerMinute", 3) // the minute may turn once
	w.heard("1 messages a minute")
	w.contains(w.ask(ana, "calm"), "echo: calm")
}

func TestFallbacksAndModelChoiceStayWithinTheConfig(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/down, fallbacks: [local/spare]}, models: [local/big]}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model == "down" {
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		}
		return modeltest.Reply{Text: "<think>PRIVATE</think>from " + r.Model}
	})
	if answer := w.ask(ana, "hi"); answer != "from spare" {
		t.Errorf("answer: %q", answer)
	}
	w.contains(w.ask(ana, "/model openai/gpt-5"), "not one of my models")
	w.contains(w.ask(kid, "/model big"), "Guests cannot")
	w.ask(ana, "/model big")
	w.contains(w.ask(ana, "hi"), "from big")
	w.contains(w.ask(ben, "hi"), "from spare")
	w.refuses("models test", "not every model passed")
}

func TestAChangedFileReloadsWithoutDroppingATurn(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("slow")
	w.say(ana, "slow")
	w.awaitAsked("slow", 1)

	w.configure(`agents: {defaults: {model: local/echo, prompt: SECOND-PROMPT}}`,
		`channels: {telegram: {accounts: {default: {botToken: "${TG}", apiRoot: "${TG_ROOT}"}, new: {botToken: "${TG2}", apiRoot: "${TG2_ROOT}"}}}}`)
	w.log.await(t, "reloaded", 1)
	w.exchange(w.tg2, channeltest.Utterance{From: ana, Text: "to the new bot"})
	release()
	w.heard("echo: slow")

	w.configure(`agents: {defaults: {modell: local/echo}}`)
	w.tg2.Transcript().AwaitPost(t, "running one stays in force")
	w.contains(roostJSON[bot.Status](w, "status").ConfigProblem, `roost.yaml:1`, `did you mean "model"`)
	w.ask(ben, "still up")
	w.contains(w.asked("still up")[0].System, "SECOND-PROMPT")
	if len(w.asked("slow")) != 1 {
		t.Error("the turn was restarted")
	}
}

func TestAGreetingIsSmallAndThePrefixStable(t *testing.T) {
	w := newWorld(t, `people: {ana: {role: owner, ids: ["telegram:700000001"], timezone: Asia/Kolkata}}`).start()
	w.ask(ana, "hello")
	w.ask(ana, call("memory_save", "text", "likes tea"))
	w.ask(ana, "bye")
	requests := w.model.Requests()
	// The test's temporary home is far longer than ~/.roost.
	if size := len(strings.ReplaceAll(requests[0].Body, w.home, "/home/somebody/.roost")); size > 5200 {
		t.Errorf("the request for a greeting has %d bytes", size)
	}
	if !strings.HasSuffix(requests[0].Last().Content, "+05:30 Asia/Kolkata]") {
		t.Errorf("the clock is not last: %q", requests[0].Last().Content)
	}
	for i, later := range requests[1:] {
		if earlier := requests[i]; later.System != earlier.System || fmt.Sprint(later.Tools) != fmt.Sprint(earlier.Tools) ||
			fmt.Sprint(later.Messages[:len(earlier.Messages)]) != fmt.Sprint(earlier.Messages) {
			t.Errorf("request %d does not extend the one before:\n%s\n%s", i+1, earlier.Body, later.Body)
		}
	}
}

func TestOnePersonsSpentAllowanceCostsNobodyElseTheirAnswer(t *testing.T) {
	w := newWorld(t, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, kid: {role: guest, ids: ["telegram:700000003"], budget: {tokensPerDay: 1}}}`).start()
	inGroup := func(from channels.UserID, text string) {
		w.tg.Say(channeltest.Utterance{From: from, Group: family, Mention: true, Text: text})
	}
	w.ask(kid, "uses it up")
	release := w.holding("first")
	inGroup(ana, "first")
	w.awaitAsked("first", 1)
	inGroup(ana, "second")
	inGroup(kid, "free ride")
	w.ask(ana, "/status")
	release()
	w.heard("second")
	w.heard("daily budget")
	w.lacks(w.prompts(), "free ride")
}
