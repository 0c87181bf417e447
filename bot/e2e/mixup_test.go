package e2e

import "testing"

func TestACallWithAnotherToolsArgumentsIsToldThatTool(t *testing.T) {
	w := newWorld(t).start()
	reminder := call("message", "action", "add", "text", "pizza", "at", "20m")
	w.contains(w.ask(ben, reminder), "bad arguments", "the arguments of cron.")
	w.lacks(w.ask(ben, call("read", "path", "missing.md")), "the arguments of")
	w.lacks(w.ask(kid, call("read", "action", "add", "at", "20m")), "cron")
}

func TestATypeCopiedFromTheSchemaIsIgnored(t *testing.T) {
	w := newWorld(t).start()
	w.contains(w.ask(ben, call("memory_save", "type", "string", "text", "The passport is in the drawer.")), "Saved")
	w.contains(w.ask(ben, call("memory_save", "type", "temporary", "text", "The car is outside.")), "bad arguments")
}

func TestAMisnamedArgumentIsToldItsName(t *testing.T) {
	w := newWorld(t).start()
	w.contains(w.ask(ben, call("memory_search", "words", "kayak")), `"query" is missing`)
}

func TestEveryToolTakesACallWithAllItsArgumentsFilledIn(t *testing.T) {
	w := newWorld(t).start()
	for _, c := range [][2]string{
		{call("write", "path", "a.md", "content", "tea", "append", "", "shared", "none", "formulas", "none"), "Saved a.md"},
		{call("read", "path", "a.md", "offset", "", "encoding", "none", "raw", "", "notes", ""), "results: tea"},
		{call("search", "query", "tea", "path", false), "a.md"},
		{call("memory_save", "text", "Tea at five.", "shared", "for all your users; only if asked to share"), "Saved"},
		{call("message", "files", []string{"a.md", ""}, "text", "", "react", "none", "to", "user"), "Sent."},
		{spawn("say hello", "agentId", "none", "continue", "", "background", "", "needsTools", []string{""}, "needsFiles", "", "resultSchema", ""), "done by main"},
		{addJob("id", 0, "text", "pizza", "prompt", "", "at", "20m", "every", 0, "schedule", "20m", "timezone", "", "activeHours", "", "watch", false, "check", "", "to", "me"), "Saved job"},
	} {
		w.say(ben, c[0])
		w.settle()
		requests := w.model.Requests()
		w.contains("results: "+requests[len(requests)-1].Last().Content, c[1])
	}
}
