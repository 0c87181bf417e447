package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels/channeltest"
)

func TestChildrenRunTogetherAndSurviveACrash(t *testing.T) {
	w := newWorld(t).start()
	release := w.children()
	w.ask(ana, "EARLIER-WORDS")
	w.say(ana, spawn("one")+spawn("two")+spawn("three"))
	for _, child := range w.awaitChildren(3) {
		w.lacks(child.Body, "EARLIER-WORDS")
	}
	w.contains(w.ask(ana, "/status"), "waiting for sub-agents")
	release("one")
	w.until("one has finished", func() bool { return !strings.Contains(w.ask(ana, "/tasks"), ": one") })

	w.crashAndRestart()
	w.awaitChildren(5)
	release("two")
	release("three")
	w.contains(w.heard("results:").Text, "echo: one", "echo: two", "echo: three")
	w.ask(ana, "last")
	if answers, children := w.posts("results:"), len(w.awaitChildren(0)); answers != 1 || children != 5 {
		t.Errorf("%d answers and %d requests of children, want 1 and 5", answers, children)
	}

	traces := roostJSON[[]admin.Trace](w, "trace", "--limit", "-1")
	request := traces[len(traces)-2].Receipt.ID
	w.contains(w.roost("trace", fmt.Sprint(request)), "█", "foreground", "in:  two", "out: echo: two", "local/echo")
}

func TestOneSlotAndOneChildAtATimeCannotDeadlock(t *testing.T) {
	w := newWorld(t, `gateway: {listen: "127.0.0.1:0", maxConcurrent: 1}`,
		`agents: {defaults: {model: local/echo, subagents: {maxConcurrent: 1, model: local/cheap}}}`).start()
	release := w.children()
	w.say(ana, spawn("one")+spawn(spawn("two"))+spawn("three"))
	w.contains(w.awaitChildren(1)[0].Model, "cheap")
	if tasks := w.ask(ana, "/tasks"); strings.Count(tasks, "queued") != 2 {
		t.Errorf("tasks: %s", tasks)
	}
	for _, word := range []string{"three", "two", "one"} {
		release(word)
	}
	w.contains(w.heard("results:").Text, "echo: one", "echo: two", "echo: three")
	if children := w.awaitChildren(5); !strings.HasPrefix(children[4].Last().Content, "three") {
		t.Errorf("the last child was %q", children[4].Last().Content)
	}
}

const experts = `
agents:
  default: a
  defaults: {model: local/echo, subagents: {maxSpawnDepth: 5}}
  entries:
    a: {prompt: I-AM-A, owner: ana, subagents: {allowAgents: [b, theirs]}}
    b: {prompt: I-AM-B, description: B-DOES-THIS, model: local/b-model, subagents: {allowAgents: [c]}, tools: {profile: coding, deny: [web_fetch]}}
    c: {prompt: I-AM-C, description: C-DOES-THAT, subagents: {allowAgents: [a]}, owner: ana}
    mine: {owner: ana, visibility: user}
    open: {owner: ben, visibility: public}
    theirs: {owner: ben}
    friends: {owner: ben, visibility: user}`

func TestWhoMayCallWhom(t *testing.T) {
	w := newWorld(t, experts).start()
	w.ask(ana, call("memory_save", "text", "A-MEMORY"))
	for name, want := range map[string]string{
		"b": "done by b", "@agent/mine": "done by mine", "@agent/ben/open": "done by open",
		"c": "allowAgents does not list c", "theirs": "private agent of ben", "friends": "not allowed", "@agent/ana/open": "no agent",
	} {
		w.contains(w.ask(ana, spawn("work", "agentId", name)), want)
	}
	directory := w.model.Requests()[0].System
	w.contains(directory, "b: B-DOES-THIS", "@agent/ben/open")
	w.lacks(directory, "C-DOES-THAT", "theirs")
	w.contains(w.roost("check"), "a cannot call it")

	w.contains(w.ask(kid, spawn(call("write", "path", "x", "content", "x")+call("memory_search", "query", "memory"), "agentId", "b")), "guests get no tool")
	for _, child := range w.awaitChildren(0) {
		w.lacks(child.Body, "I-AM-A", "A-MEMORY")
		if strings.Contains(child.System, "I-AM-B") != (child.Model == "b-model") {
			t.Errorf("%s was used for %s", child.Model, child.System)
		}
	}
}

func TestCyclesAndDepthAreRefused(t *testing.T) {
	w := newWorld(t, strings.Replace(experts, "[a]}, owner: ana", "[a]}, visibility: public", 1))
	w.contains(w.roost("chat", spawn(spawn(spawn("round", "agentId", "a"), "agentId", "c"), "agentId", "b")), "cycle: a → b → c → a")

	w.configure()
	w.contains(w.roost("chat", spawn(spawn(spawn("deep")))), "echo: deep")
	w.contains(w.roost("chat", spawn(spawn(spawn(spawn("deeper"))))), "maxSpawnDepth")
	w.configure(`agents: {defaults: {model: local/echo, subagents: {maxChildren: 2}}}`)
	w.contains(w.roost("chat", spawn("a")+spawn("b")+spawn("c")), "echo: b", "subagents.maxChildren")
}

func TestATreeOutOfBudgetReturnsWhatItHas(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {tokensPerTurn: 6000}, subagents: {maxConcurrent: 1}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Messages[0].Content, "endless") {
			return modeltest.Reply{Calls: []modeltest.Call{{Name: "search", Arguments: fmt.Sprintf(`{"query":"%d"}`, len(r.Messages))}}}
		}
		return obey(r)
	})
	answer := w.ask(ana, spawn("quick")+spawn("endless")+spawn("never"))
	have, missing, _ := strings.Cut(answer, "Still missing")
	w.contains(have, "6000 tokens", "echo: quick")
	w.contains(missing, "endless", "never")
	if calls := len(w.model.Requests()); calls > 10 {
		t.Errorf("%d model calls", calls)
	}
}

func TestTheSubagentFilterOnlyNarrows(t *testing.T) {
	w := newWorld(t, `models: {providers: {ollama: {baseUrl: "${MODEL}"}}}`,
		`tools: {profile: "coding", allow: ["read", "group:sessions"], deny: ["exec", "write", "edit", "apply_patch", "browser", "web_fetch", "web_search", "message"], subagents: {tools: {allow: ["read"]}}}`,
		`agents: {defaults: {model: {primary: "ollama/qwen3.8-27b:latest"}, subagents: {model: "ollama/qwen3.8-27b:latest", maxConcurrent: 3, maxSpawnDepth: 1}}}`)
	w.lacks(w.roost("check"), "warning")
	w.contains(w.roost("chat", spawn(call("exec", "command", "true"))), "tools.deny lists exec")
	if tools := w.awaitChildren(1)[0].Tools; !slices.Equal(tools, []string{"read"}) {
		t.Errorf("the child has %v", tools)
	}
}

func TestAChildIsContinuedOnlyByItsOwnConversation(t *testing.T) {
	w := newWorld(t).start()
	var id int
	_, err := fmt.Sscanf(w.ask(ana, spawn("FIRST-TASK")), "results: [Task %d", &id)
	w.check(err)
	w.contains(w.ask(ben, spawn("steal", "continue", id)), "no task")
	w.ask(ana, spawn("follow-up", "continue", id))
	w.contains(w.awaitChildren(2)[1].Body, "FIRST-TASK", "follow-up")
}

func TestBackgroundResultsWakeTheCallerTogether(t *testing.T) {
	w := newWorld(t).start()
	release := w.children()
	var screen output
	chat := w.command("chat", spawn("one", "background", true)+spawn("two", "background", true))
	chat.Stdout, chat.Stderr = &screen, &screen
	w.check(chat.Start())
	screen.await(t, "runs in the background", 2)
	w.contains(w.roost("chat", "/status"), "waiting for sub-agents")
	w.contains(w.roost("chat", "meanwhile"), "echo: meanwhile")
	release("one")
	release("two")
	w.check(chat.Wait())
	w.contains(screen.String(), "echo: one", "echo: two")
	if reports := w.asked("[Background task"); len(reports) != 1 {
		t.Errorf("the results came in %d messages", len(reports))
	}
	w.contains(w.roost("chat", "/status"), "done")
	// A chat waits unless its agent says otherwise.
	w.contains(w.ask(ana, spawn("one", "background", true)), "echo: one")
}

func TestWorkDelegatedInOneThreadReturnsThere(t *testing.T) {
	w := newWorld(t, strings.Replace(fourBots, "{model: local/echo}", "{model: local/echo, subagents: {background: true}}", 1)).start()
	w.log.await(t, "msg=connected", 4)
	release := w.children()
	threads := map[channeltest.Service][2]channeltest.Utterance{
		w.tg:      {{Group: family, Thread: "5"}, {Group: family, Thread: "6"}},
		w.slack:   {{Group: "800001", Thread: "1700000000.000100"}, {Group: "800001", Thread: "1700000000.000200"}},
		w.discord: {{Group: "900001", Thread: "900002"}, {Group: "900001", Thread: "900003"}},
	}
	for service, pair := range threads {
		for i, text := range []string{spawn("slow", "background", true), "elsewhere"} {
			pair[i].From, pair[i].Mention, pair[i].Text = ana, true, text
			w.exchange(service, pair[i])
		}
	}
	release("slow")
	for service, pair := range threads {
		if post := service.Transcript().AwaitPost(t, "echo: slow"); post.Thread != pair[0].Thread {
			t.Errorf("the result went to thread %s", post.Thread)
		}
	}
}

func TestAChildsQuestionIsRelayedAndAnswered(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(askWhichCity)
	w.contains(w.ask(ana, spawn("book a hotel")), "main asks: Which city?")
	w.contains(w.ask(ben, "Oslo"), "echo: Oslo")
	w.contains(w.ask(ana, "/approve"), "Nothing is waiting")
	w.crashAndRestart()
	w.contains(w.ask(ana, "Porto"), "done by main", "echo: Porto")
}

func TestStopAndCancelReachTheWholeTree(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, subagents: {maxConcurrent: 2, background: true}}}`).start()
	release := w.children()
	w.ask(ana, spawn("detached", "background", true))
	w.say(ana, spawn(spawn("grandchild"))+spawn("queued"))
	w.awaitChildren(3)
	w.contains(w.ask(ana, "/stop"), "Stopped")
	w.contains(w.ask(ana, "/tasks"), "No tasks")
	if status := roostJSON[admin.Status](w, "status"); status.Items != 0 {
		t.Errorf("left over: %+v", status)
	}

	w.say(ana, spawn("unwanted")+spawn("wanted"))
	w.awaitChildren(5)
	id := regexp.MustCompile(`(\d+) main, running: unwanted`).FindStringSubmatch(w.ask(ana, "/tasks"))[1]
	w.ask(ana, "/tasks cancel "+id)
	release("wanted")
	w.contains(w.heard("echo: wanted").Text, "was cancelled")
	if len(w.awaitChildren(0)) != 5 {
		t.Error("a stopped task was started")
	}
}

func TestFailuresAndTimeoutsComeBackWithTheirCause(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, subagents: {runTimeoutSeconds: 3}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch strings.Fields(r.Last().Content)[0] {
		case "hang":
			return modeltest.Reply{Hold: make(chan struct{})}
		case "ask":
			return modeltest.Reply{Text: "QUESTION: Anyone?"}
		case "break":
			return modeltest.Reply{Status: 401}
		}
		return obey(r)
	})
	w.say(ana, spawn("hang")+spawn("ask")+spawn("break"))
	if answer := w.heard("results:").Text; strings.Count(answer, "timed out") != 2 || !strings.Contains(answer, "401") {
		t.Errorf("answer: %s", answer)
	}
}

func TestNeedsAreCheckedBeforeAndResultsAfter(t *testing.T) {
	w := newWorld(t, experts)
	w.write("workspaces/a/brief.txt", "x")
	w.contains(w.roost("chat", spawn("x", "agentId", "b", "needsTools", []string{"web_fetch"}, "needsFiles", []string{"brief.txt"})),
		"agents.entries.b.tools.deny lists web_fetch")
	w.contains(w.roost("chat", spawn("x", "needsFiles", []string{"absent.txt"})), "no such file")
	if len(w.awaitChildren(0)) != 0 {
		t.Fatal("a child was started")
	}

	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if isChild(r) && strings.HasPrefix(r.Messages[0].Content, "mends") && len(r.Messages) > 1 {
			return modeltest.Reply{Text: "Here:\n```json\n{\"n\": 3}\n```"}
		} else if isChild(r) {
			return modeltest.Reply{Text: `{"n": "three"}`}
		}
		return obey(r)
	})
	schema := map[string]any{"type": "object", "properties": map[string]any{"n": map[string]any{"type": "integer"}}}
	w.contains(w.roost("chat", spawn("mends", "resultSchema", schema)+spawn("stubborn", "resultSchema", schema)),
		"done by a]\n{\"n\": 3}", "failed: the result does not fit the schema")
	if children := len(w.awaitChildren(0)); children != 4 {
		t.Errorf("%d requests of children, want 4", children)
	}
}

func TestASharedFolderHasOnePathAndCanBeRevoked(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, experts)
	w.write("workspaces/a/papers/big.txt", "LARGE-MATERIAL")
	file := w.home + "/shared/a/desk/papers/big.txt"
	use := call("read", "path", file) + call("exec", "command", "cat "+file+"; echo x > "+file) + call("write", "path", file+"2", "content", "x")

	w.contains(w.roost("chat", call("share", "name", "desk", "agentId", "b", "copy", []string{"papers"})), "/shared/a/desk")
	answer := w.roost("chat", spawn(use, "agentId", "b", "needsFiles", []string{file}))
	if w.contains(answer, "read-only", "Permission denied"); strings.Count(answer, "LARGE-MATERIAL") != 2 {
		t.Errorf("answer: %s", answer)
	}
	w.lacks(w.roost("chat", "--agent", "b", use), "LARGE-MATERIAL")
	w.roost("chat", call("share", "name", "desk", "agentId", "b", "access", "none"))
	w.lacks(w.roost("chat", spawn(use, "agentId", "b")), "LARGE-MATERIAL")

	w.roost("share", "add", "a", "desk", "b", "--writable")
	w.contains(w.roost("chat", "--agent", "b", use), "LARGE-MATERIAL", "Saved")
	w.contains(w.roost("chat", call("read", "path", file+"2")), "results: x")
	w.refuses("share add a ../desk b", "will not do")
}

func TestDescribeDraftsFromThePrompt(t *testing.T) {
	w := newWorld(t, experts)
	w.contains(w.roost("agents", "describe", "c", "--save"), "echo: I-AM-C")
	w.contains(w.read("roost.yaml"), "echo: I-AM-C")
	w.refuses("agents describe mine", "no prompt")
}

func TestBackgroundReportsDoNotCountAsTasks(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, subagents: {maxChildren: 2}}}`)
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Content, "[Background task") {
			r.Messages = []modeltest.Message{{Content: spawn("second") + spawn("third")}}
		}
		return obey(r)
	})
	w.contains(w.roost("chat", spawn("first", "background", true)), "echo: second", "has had its 2 tasks")
}

func TestAnAgentCannotChangeWhatTheOperatorShared(t *testing.T) {
	w := newWorld(t, experts).start()
	w.write("workspaces/a/more.txt", "MORE")
	w.roost("share", "add", "a", "desk", "b")
	before := w.roost("share", "list")
	for _, access := range []string{"write", "none"} {
		w.contains(w.ask(ben, call("share", "name", "desk", "agentId", "b", "access", access)), "only that can change")
	}
	w.ask(ben, call("share", "name", "desk", "agentId", "b", "copy", []string{"more.txt"}))
	w.contains(w.roost("share", "list")+w.read("shared/a/desk/more.txt"), before, "MORE")
}

func TestAQuestionInAPipeTakesTheNextLineOrNone(t *testing.T) {
	w := newWorld(t)
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if isChild(r) && len(r.Messages) == 1 {
			return modeltest.Reply{Text: "QUESTION: Which city?"}
		}
		return obey(r)
	})
	piped := w.command("chat")
	piped.Stdin = strings.NewReader(spawn("book") + "Porto\n")
	out, err := piped.Output()
	w.check(err)
	w.contains(string(out), "echo: Porto")
	w.contains(w.roost("chat", spawn("book")), "Nobody is there")
}
