package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"roost/bot/admin"
	"roost/bot/jobs"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

// moveHome points the world at a home that does not exist yet, and at an empty database if it has one.
func (w *world) moveHome() {
	w.home = filepath.Join(w.TempDir(), "moved")
	w.env = append(w.env, "ROOST_HOME="+w.home)
	if w.hasDatabase() {
		w.nameDatabase()
	}
}

// chatter keeps someone saving memories until ctx ends.
func (w *world) chatter(ctx context.Context, who channels.UserID) {
	for i := 1; ctx.Err() == nil; i++ {
		w.exchange(w.tg, channeltest.Utterance{From: who, Text: call("memory_save", "text", fmt.Sprintf("load %s %d", who, i))})
	}
}

func TestABackupTakenUnderLoadRestoresWhole(t *testing.T) {
	w := newWorld(t, `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, allowFrom: [1, 2, 3]}}`).start()
	w.ask(ana, "the password is heron")
	w.ask(ana, call("memory_save", "text", "Ana keeps bees")+call("write", "path", "plan.txt", "content", "more hives"))
	w.ask(stranger, "let me in")
	w.roost("pair", "approve", roostJSON[[]store.Pairing](w, "pair", "list")[0].Code)
	w.heard("You're in")
	w.roost("cron", "add", "feed", "--every", "24h", "--text", "feed the bees", "--channel", "telegram", "--peer", "direct:"+string(ana))
	job := roostJSON[[]jobs.Info](w, "cron", "list")[0]

	busy := []channels.UserID{"1", "2", "3"}
	ctx, quiet := context.WithCancel(t.Context())
	var load sync.WaitGroup
	for _, who := range busy {
		load.Go(func() { w.chatter(ctx, who) })
	}
	for _, who := range busy {
		w.awaitAsked(fmt.Sprintf("load %s 5", who), 1)
	}
	archive := filepath.Join(t.TempDir(), "roost.tar.gz")
	w.roost("backup", archive)
	quiet()
	load.Wait()
	w.refuses("backup "+archive, "exists")
	w.refuses("restore --force "+archive, "stop it first")
	w.stop(syscall.SIGTERM)

	w.moveHome()
	w.roost("restore", archive)
	w.refuses("restore "+archive, "not empty")
	if jobs := roostJSON[[]jobs.Info](w, "cron", "list"); len(jobs) != 1 || jobs[0].Text != job.Text || !jobs[0].Next[0].Equal(job.Next[0]) {
		t.Errorf("the job %+v came back as %+v", job, jobs)
	}
	// One moment's state: each finished turn has its memory, and at most one more turn had got that far.
	for _, who := range busy {
		history := roostJSON[admin.Transcript](w, "sessions", "export", "main/telegram/default/direct:"+string(who)).Messages
		turns := len(slices.DeleteFunc(history, func(m store.Message) bool { return !strings.HasPrefix(m.Text, "results:") }))
		saved := len(roostJSON[[]store.Memory](w, "memory", "list", "--limit=-1", "--scope", "user:telegram:"+string(who)))
		if turns < 4 || saved != turns && saved != turns+1 {
			t.Errorf("%s has %d turns and %d memories", who, turns, saved)
		}
	}

	w.start()
	w.contains(w.ask(stranger, "still in?"), "echo: still in?")
	w.contains(w.ask(ana, call("memory_search", "query", "bees")+call("read", "path", "plan.txt")), "Ana keeps bees", "more hives")
	w.contains(w.asked("memory_search")[0].Body, "the password is heron")
	w.roost("cron", "run", "feed")
	w.heard("feed the bees")
}

func TestABackupHoldsTheRunningGatewaysOwnConfig(t *testing.T) {
	w := newWorld(t)
	named := filepath.Join(t.TempDir(), "é 100%.yaml")
	text := w.read("roost.yaml")
	w.check(os.Rename(filepath.Join(w.home, "roost.yaml"), named))
	w.gateway = w.command("run", "--config", named)
	w.gateway.Stderr = &w.log
	w.check(w.gateway.Start())
	w.log.await(t, "msg=running", 1)
	archive := w.roost("backup", "-")

	w.moveHome()
	restore := w.command("restore", "-")
	restore.Stdin = bytes.NewBufferString(archive)
	w.check(restore.Run())
	w.contains(w.read("roost.yaml"), text)
	w.absent("state/endpoint.json")
}

func TestAHomeWithABrokenConfigCanBeBackedUp(t *testing.T) {
	w := newWorld(t, "agents: [")
	w.contains(w.roost("backup", "roost.tar.gz"), "Backed up 2 files")
	w.moveHome()
	w.refuses("backup roost.tar.gz", "no home")
}

func TestALookAtANewHomeDoesNotStandInARestoresWay(t *testing.T) {
	w := newWorld(t).onlyInFile("a look pairs a home with its database, so that a restore needs --force")
	w.roost("chat", "keep this")
	w.roost("backup", "roost.tar.gz")
	w.check(os.Remove(filepath.Join(w.home, "roost.yaml")))
	_ = os.Remove(filepath.Join(w.home, "state", "token")) // so that only the store is left
	w.refuses("restore roost.tar.gz", "not empty")

	w.check(os.RemoveAll(w.home))
	w.roost("status")
	w.lacks(w.roost("restore", "roost.tar.gz"), "What was there")
	w.contains(w.roost("sessions", "show", "main/terminal/main"), "keep this")
}
