package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

// testdata/homes has a backup for each store format that was released. Add one with a new format; never change one.
var writeHome = flag.String("write-home", "", "write a sample home's backup to this file")

func TestHomesOfEveryReleasedFormatOpenWhole(t *testing.T) {
	if *writeHome != "" {
		writeSampleHome(t, *writeHome)
		return
	}
	t.Parallel()
	backups, _ := filepath.Glob("../../testdata/homes/*.tar.gz")
	if len(backups) == 0 {
		t.Fatal("there is no sample home")
	}
	for _, backup := range backups {
		t.Run(filepath.Base(backup), func(t *testing.T) {
			w := newWorld(t)
			file, _ := filepath.Abs(backup)
			w.roost("restore", file, "--force")
			w.contains(w.roost("sessions", "export", "main/telegram/default/direct:"+string(ana)), "an old message", "memory_save")
			w.contains(w.roost("memory", "list", "passport"), "in the drawer")
			w.contains(w.roost("pair", "list"), string(stranger))
			w.contains(w.roost("cron", "list"), "yearly")
			w.contains(w.roost("task", "list", "crew"), "blocked")
			w.contains(w.roost("usage", "--days", "36500"), "local/echo")
			w.start().heard("echo: left open")
			w.heard("echo: never delivered")

			w.ask(ana, "/new")
			w.contains(w.recalls(w.tg, privately(ana), "old message"), "]\nuser: an old message\nyou: echo: an old message")
			w.contains(w.recalls(w.tg, privately(ben), "old"), "No matches")
		})
	}
}

func writeSampleHome(t *testing.T, file string) {
	w := newWorld(t).start()
	// The stand-in that opens this home numbers its messages from 1 again, and those must not pass for repeats.
	for range 20 {
		w.tg.Say(channeltest.Utterance{From: ana, Group: "-1001000000009", Text: "elsewhere"})
	}
	w.ask(ana, "an old message")
	w.ask(ana, call("memory_save", "text", "the passport is in the drawer"))
	w.ask(stranger, "hello")
	w.roost("pair", "approve", roostJSON[[]store.Pairing](w, "pair", "list")[0].Code)
	w.heard("You're in")
	w.heard("asks to use")
	w.roost("cron", "add", "yearly", "--at", "2099-01-01T09:00:00Z", "--text", "Happy new year.", "--channel", "telegram", "--peer", channels.Peer{Kind: channels.Direct, ID: channels.PeerID(ana)}.String())
	w.roost("team", "create", "crew")
	w.roost("task", "create", "crew", "first")
	w.roost("task", "create", "crew", "second", "--blocked-by", "1")
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Hour})
	w.say(kid, "never delivered")
	w.log.await(t, "will be sent again", 1)
	w.holding("left open")
	w.say(ben, "left open")
	w.awaitAsked("left open", 1)
	w.stop(syscall.SIGTERM)
	w.check(os.Remove(filepath.Join(w.home, "state", "token")))
	w.roost("backup", file)
}
