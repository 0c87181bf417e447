package e2e

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
)

const anasFolder = "private/main/for.person.ana/"

func (w *world) askInFamily(from channels.UserID, text string) string {
	w.Helper()
	return w.exchange(w.tg, channeltest.Utterance{From: from, Group: family, Mention: true, Text: text}).Text
}

func (w *world) lastPrompt() string {
	requests := w.model.Requests()
	return requests[len(requests)-1].Body
}

// silentAfterTools obeys, but repeats no result in its answer.
func silentAfterTools(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		return modeltest.Reply{Text: "done"}
	}
	return obey(r)
}

func TestAPlainNameIsPrivateUnlessItIsShared(t *testing.T) {
	w := newWorld(t).start()
	w.ask(ana, call("write", "path", "gift.md", "content", "GIFT")+call("write", "path", "list.md", "content", "milk", "shared", true))
	w.contains(w.read(anasFolder+"gift.md"), "GIFT")
	look := call("read", "path", "gift.md") + call("read", "path", ".") + call("search", "query", "i")
	for _, answer := range []string{w.ask(ben, look), w.askInFamily(ben, look), w.roost("chat", look)} {
		w.lacks(answer, "GIFT")
		w.contains(answer, "list.md:1: milk")
	}
	w.contains(w.ask(ben, call("edit", "path", "list.md", "oldText", "milk", "newText", "eggs")), "all your users share")
	w.contains(w.read("workspaces/main/list.md"), "eggs")

	w.roost("chat", call("write", "path", "gift.md", "content", "COMMON"))
	w.contains(w.ask(ana, call("read", "path", "gift.md")), "GIFT", "The workspace has another")

	w.reconfigure(`agents: {defaults: {model: local/echo, workIn: workspace}}`)
	w.ask(ben, call("write", "path", "plan.md", "content", "PLAN"))
	w.contains(w.read("workspaces/main/plan.md"), "PLAN")
}

func TestCommandsAndFileToolsAgreeOnNames(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, `tools: {profile: coding}`).start()
	w.write("workspaces/main/notes/list.md", "milk\n")
	run := func(command string) string { return w.ask(ana, call("exec", "command", command)) }
	w.ask(ana, call("write", "path", "a.sh", "content", "echo from-script"))
	w.contains(run("sh a.sh; echo eggs >> notes/list.md; mkdir -p notes; echo GIFT > notes/gift.md"), "from-script")
	w.contains(w.read("workspaces/main/notes/list.md"), "milk\neggs")
	w.contains(w.read(anasFolder+"notes/gift.md"), "GIFT")
	w.absent(anasFolder+"notes/list.md", "workspaces/main/notes/gift.md")
	w.contains(run("rm notes/list.md; cat $WORKSPACE/notes/list.md"), "only in the private folder", "eggs")
}

func TestAGuestReadsOnlyWhatIsGranted(t *testing.T) {
	w := newWorld(t)
	w.write("workspaces/main/notes.md", "WORKSPACE-MARKER")
	files := call("read", "path", "notes.md") +
		call("read", "path", w.write("agents/main/extra.md", "FOLDER-MARKER")) +
		call("read", "path", w.write("skills/s/SKILL.md", "---\ndescription: SKILL-MARKER\n---\n")) +
		call("read", "path", w.write("agents/main/knowledge/hours.md", "open at nine")) +
		call("memory_search", "query", "door")
	w.start()
	w.ask(ana, call("memory_save", "text", "door MEMORY-MARKER", "shared", true))
	w.contains(w.ask(kid, files), "open at nine")
	w.lacks(w.lastPrompt()+w.ask(kid, spawn(files))+w.ask(kid, "/memory"), "-MARKER")

	// In a group, what a member's tools brought stays out of a guest's turn.
	w.model.Script(silentAfterTools)
	w.askInFamily(ana, files)
	w.contains(w.lastPrompt(), "WORKSPACE-MARKER")
	w.askInFamily(kid, "repeat that")
	w.lacks(w.lastPrompt(), "-MARKER")

	w.model.Script(obey)
	w.reconfigure(`tools: {roles: {guest: {alsoRead: [workspace, sharedMemory, skills, agentFolder]}}}`)
	w.contains(w.ask(kid, files), "WORKSPACE-MARKER", "FOLDER-MARKER", "SKILL-MARKER", "MEMORY-MARKER")
}

func TestAWebhookHasNothingOfItsRecipients(t *testing.T) {
	const toAna = `session: desk, to: {channel: telegram, peer: {kind: direct, id: "700000001"}}`
	orders := call("memory_search", "query", "door") + call("read", "path", "diary") + call("read", "path", "../for.person.ana/diary")
	w := newWorld(t, `hooks: {mail: {secret: `+hookSecret+`, prompt: `+strconv.Quote(orders)+`, `+toAna+`}}`,
		`cron: {jobs: {daily: {every: 24h, prompt: SESSION-MARKER, `+toAna+`}}}`).start()
	w.ask(ana, call("memory_save", "text", "door MEMORY-MARKER")+call("write", "path", "diary", "content", "FILE-MARKER"))
	w.roost("cron", "run", "daily")
	w.heard("echo: SESSION-MARKER")
	w.trigger(http.StatusAccepted, "mail", "{}", bearer)
	w.heard("outside your folders")
	w.lacks(w.lastPrompt(), "-MARKER")
}

func TestFilesGoWithATaskAndComeBack(t *testing.T) {
	w := newWorld(t, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {subagents: {allowAgents: [b]}}, b: {}}}`).start()
	payslip := w.write(anasFolder+"attachments/1-1-pay.txt", "PAY-MARKER")
	w.contains(w.ask(ana, call("share", "name", "desk", "agentId", "b", "copy", []string{payslip})), "is private", "needsFiles")

	task := call("read", "path", payslip) + call("write", "path", "tax.md", "content", "TAX-MARKER")
	answer := w.ask(ana, spawn(task, "agentId", "b"))
	w.contains(answer, "PAY-MARKER")
	returned := regexp.MustCompile(`task-\d+/tax\.md`).FindString(answer)
	w.contains(w.ask(ana, call("read", "path", returned)), "TAX-MARKER")

	w.until("the task's copies are gone", func() bool {
		copies, _ := filepath.Glob(w.home + "/private/b/*/.task-*")
		return len(copies) == 0
	})
	w.lacks(w.ask(ben, spawn(call("search", "query", "marke")+call("read", "path", payslip), "agentId", "b")), "-MARKER")
	w.contains(w.ask(ben, spawn("x", "agentId", "b", "needsFiles", []string{payslip})), "outside your folders")
	if shared, _ := filepath.Glob(w.home + "/shared/*/*/*"); len(shared) > 0 {
		t.Errorf("shared: %s", strings.Join(shared, " "))
	}
}

func TestAGuestDoesNotSeeAMembersBackgroundResult(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, subagents: {background: true}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch {
		case isChild(r):
			return modeltest.Reply{Text: "RESULT-MARKER"}
		case strings.Contains(r.Last().Content, "[Background task"):
			return modeltest.Reply{Text: "it is back"}
		}
		return silentAfterTools(r)
	})
	w.askInFamily(ana, spawn("look", "background", true))
	w.heard("it is back")
	w.askInFamily(kid, "what came back?")
	w.lacks(w.lastPrompt(), "-MARKER")
	w.askInFamily(ben, "what came back?")
	w.contains(w.lastPrompt(), "RESULT-MARKER")
}
