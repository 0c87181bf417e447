package e2e

import "testing"

func TestAFileIsNotReplacedUnread(t *testing.T) {
	w := newWorld(t).start()
	const list, unread = "workspaces/main/shopping.md", "you have not read"
	replace := func(content string) string { return call("write", "path", "shopping.md", "content", content) }
	add := func(content string) string {
		return call("write", "path", "shopping.md", "content", content, "append", true)
	}
	read := call("read", "path", "shopping.md")

	w.contains(w.ask(ana, call("write", "path", "shopping.md", "content", "milk\n", "shared", true)), "Saved")
	for range 2 { // insisting does not help
		w.contains(w.ask(ben, replace("eggs\n")), unread, "append")
	}
	w.contains(w.ask(ben, add("eggs")), "Saved")
	w.contains(w.ask(ben, call("edit", "path", "shopping.md", "oldText", "eggs", "newText", "six eggs")), "Saved")
	w.contains(w.ask(ben, replace("jam\n")), unread)
	w.contains(w.ask(ana, replace("oat milk\n")), unread)
	w.contains(w.ask(ana, read+replace("oat milk\n")), unread) // the model wrote both calls before it saw the list
	w.contains(w.read(list), "milk\nsix eggs\n")

	w.crashAndRestart()
	w.lacks(w.ask(ana, add("tea")+replace("oat milk\n")+replace("soy milk\n")), "Error")
	w.contains(w.read(list), "soy milk\n")
	w.ask(ana, "/new")
	w.contains(w.ask(ana, replace("jam\n")), unread)

	w.write(list, "")
	w.contains(w.ask(ben, replace("jam\n")), "Saved")
	w.write(list, "\x00\x01\x02 no text")
	w.ask(ben, read)
	w.contains(w.ask(ben, replace("jam\n")), "Saved")
}

func TestAJobReplacesItsOwnFile(t *testing.T) {
	w := newWorld(t, `cron: {jobs: {status: {`+yearly+`, prompt: 'call write {"path": "status.md", "content": "fine"}', `+toBen+`}}}`).start()
	w.runJob("status")
	w.runJob("status")
	w.lacks(w.prompts(), "Error")
}

func TestWithoutTheReadToolAWriteIsWarnedOnce(t *testing.T) {
	w := newWorld(t, `tools: {deny: [read]}`).start()
	w.write("workspaces/main/shopping.md", "milk\n")
	replace := call("write", "path", "shopping.md", "content", "eggs\n")
	w.contains(w.ask(ben, replace), "you have not read")
	w.contains(w.ask(ben, replace), "Saved")
}
