package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWhatIsStoredFollowsThePersonAndNotTheKey(t *testing.T) {
	const perPerson = `session: {dmScope: per-person}`
	w := newWorld(t, perPerson, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, ben: {ids: ["telegram:700000002"]}}`).start()
	w.ask(ben, call("memory_save", "text", "quixotic memory"))
	w.ask(ben, call("cron", "action", "add", "prompt", "quixotic prompt", "every", "1h"))
	w.lacks(w.ask(ana, "/jobs"), "quixotic")

	w.configure(perPerson, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, benjamin: {ids: ["telegram:700000002"]}, ben: {ids: ["telegram:`+string(stranger)+`"]}}`)
	w.log.await(t, "reloaded the config", 1)
	for _, greeting := range []string{"while running", "after a restart"} {
		w.ask(stranger, "newcomer "+greeting)
		w.lacks(w.asked("newcomer " + greeting)[0].Body, "quixotic")
		w.lacks(w.ask(stranger, "/jobs"), "quixotic")
		w.ask(ben, "renamed "+greeting)
		w.contains(w.asked("renamed " + greeting)[0].Body, "quixotic prompt")
		w.contains(w.ask(ben, call("memory_search", "query", "memory")), "quixotic memory")
		w.contains(w.ask(ben, "/jobs"), "quixotic")
		w.stop(syscall.SIGTERM)
		w.start()
	}
	w.contains(w.roost("usage", "--by", "person"), "benjamin")
	w.roost("erase", "ben", "--yes")
	w.wantGone("newcomer")
	w.contains(w.roost("memory", "list"), "quixotic memory")
	w.roost("erase", "benjamin", "--yes")
	w.wantGone("quixotic")
}

func TestErasingReachesSharesAndReplacedHomes(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo}, default: main, entries: {main: {subagents: {allowAgents: [clerk]}}, clerk: {}}}`).start()
	w.ask(ana, call("memory_save", "text", "zygomorphic memory"))
	w.ask(ben, call("memory_save", "text", "quixotic memory"))
	w.ask(ben, call("cron", "action", "add", "prompt", "quixotic prompt", "every", "1h"))
	w.write("private/main/for.person.ben/diary.md", "quixotic diary")
	file := w.write("workspaces/main/draft.md", "quixotic draft")
	w.contains(w.ask(ben, call("share", "name", "quixotic", "agentId", "clerk", "copy", []string{file})), "both see")
	w.check(os.Remove(file))
	w.stop(syscall.SIGTERM)
	archive := filepath.Join(t.TempDir(), "backup.tar.gz")
	w.roost("backup", archive)
	w.roost("restore", "--force", archive)

	w.start().contains(w.roost("erase", "ben", "--yes"), "shares: 1", "replaced-*")
	w.wantGone("quixotic")
	if stores := w.holders("zygomorphic"); len(stores) != 2 {
		t.Errorf("someone else's memory is in %v, and not in both stores", stores)
	}
}

func TestABackupWritesNothingInAStoppedHome(t *testing.T) {
	w := newWorld(t).onlyInFile("it takes the write permission from the file").start()
	w.ask(ben, "hello")
	w.stop(syscall.SIGTERM)
	for _, name := range []string{"state/roost.db", "state", "."} {
		file := filepath.Join(w.home, name)
		w.check(os.Chmod(file, 0o555))
		t.Cleanup(func() { w.check(os.Chmod(file, 0o700)) })
	}
	w.contains(w.roost("backup", filepath.Join(t.TempDir(), "backup.tar.gz")), "Backed up")
	if info, err := os.Stat(w.home); err != nil || info.Mode().Perm() != 0o555 {
		t.Errorf("the home was changed: %v, %v", info.Mode(), err)
	}
}

func TestADamagedStoreIsReportedAndSalvaged(t *testing.T) {
	w := newWorld(t).onlyInFile("it damages the file").start()
	w.ask(ana, "hello")
	w.ask(ben, call("memory_save", "text", "ben keeps bees"))
	w.ask(ben, "quixotic")
	w.stop(syscall.SIGTERM)
	whole := []byte(w.read("state/roost.db"))

	for _, length := range []int{0, 100, 3 * os.Getpagesize()} {
		w.write("state/roost.db", string(whole[:length]))
		w.refuses("run", "the store is damaged", "roost salvage")
		findings, _ := w.try("doctor")
		w.contains(findings, "the store is damaged", "roost salvage")
	}

	w.write("state/roost.db", string(bytes.ReplaceAll(whole, []byte("\x00echo: quixotic"), []byte("\x7fecho: quixotic"))))
	w.start().say(ben, "are you there")
	w.heard("The store is damaged")
	w.wantStatus(w.fetchWith(t.Context(), "", "GET /healthz", ""), http.StatusServiceUnavailable)
	w.contains(w.roost("status"), "roost salvage")
	w.contains(w.ask(ana, "still here"), "echo: still here")
	w.refuses("salvage", "stop it first")
	w.stop(syscall.SIGTERM)

	w.contains(w.roost("salvage"), "history: 1 damaged records", "roost.db.damaged-")
	w.start().contains(w.roost("memory", "list"), "ben keeps bees")
	w.say(ben, "back again")
	w.heard("back again")
	w.wantStatus(w.fetchWith(t.Context(), "", "GET /healthz", ""), http.StatusOK)
}
