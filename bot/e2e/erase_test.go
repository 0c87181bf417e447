package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/jobs"
	"roost/channels/channeltest"
	"roost/store"
)

// holders lists the home's files, the store included, that have text in their name or their bytes.
func (w *world) holders(text string) (files []string) {
	w.check(filepath.WalkDir(w.home, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if name := strings.TrimPrefix(path, w.home); name != "/roost.yaml" && strings.Contains(name+string(data), text) {
			files = append(files, name)
		}
		return err
	}))
	if w.hasDatabase() && strings.Contains(w.stored(), text) {
		files = append(files, "the database")
	}
	return files
}

func (w *world) wantGone(texts ...string) {
	w.Helper()
	for _, text := range texts {
		if files := w.holders(text); len(files) > 0 {
			w.Errorf("%q is still in %v", text, files)
		}
	}
}

func TestErasingAPersonLeavesNoByteOfTheirsAndTouchesNobodyElse(t *testing.T) {
	w := newWorld(t, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, benedikt: {ids: ["telegram:700000002"]}}`,
		`limits: {perPerson: {messagesPerMinute: 100}}`).start()
	w.write("private/main/home.for.person.benedikt/lasting/.gitconfig", "quixotic setting")
	w.ask(ana, call("memory_save", "text", "ana keeps bees"))
	w.ask(ben, call("memory_save", "text", "quixotic memory")+call("sessions_spawn", "task", "quixotic task"))
	w.ask(ben, call("memory_save", "text", "the wifi is on the fridge", "shared", true))
	w.ask(ben, call("cron", "action", "add", "id", "quixotic-job", "prompt", "quixotic prompt", "every", "1h"))
	w.roost("cron", "run", string(roostJSON[[]jobs.Info](w, "cron", "list")[0].ID))
	w.heard("echo: quixotic prompt")
	w.exchange(w.tg, channeltest.Utterance{From: ben, File: "quixotic.txt"})
	w.tg.Say(channeltest.Utterance{From: ben, Group: family, Text: "quixotic remark"})
	w.tg.Say(channeltest.Utterance{From: ana, Group: family, Text: "ana's remark"})
	w.until("all is delivered", func() bool { return roostJSON[admin.Status](w, "status").Replies == 0 })
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.say(ben, "quixotic reply that is set aside")
	w.heard("could not be delivered")
	w.until("all is delivered", func() bool { return roostJSON[admin.Status](w, "status").Replies == 0 })
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Hour})
	w.say(ben, "quixotic reply that waits")
	w.log.await(t, "will be sent again", 1)

	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Last().Content, "quixotic slow") {
			return modeltest.Reply{Text: "half", Pause: make(chan struct{})}
		}
		return obey(r)
	})
	w.say(ben, call("sessions_spawn", "task", "quixotic slow"))
	w.awaitAsked("quixotic slow", 2)
	_, queued := w.tg.Say(channeltest.Utterance{From: ben, Text: "quixotic and queued"})
	w.until("it has arrived", func() bool { return roostJSON[admin.Status](w, "status").Items == 3 })
	spent := roostJSON[[]store.Spending](w, "usage", "--by", "agent")[0].Calls

	bytesLeft := "has been rewritten"
	if w.hasDatabase() {
		bytesLeft = "VACUUM"
		w.until("the node has reported the retry", func() bool {
			return w.database.Exec(w, `SELECT count(*) FROM roost_rows WHERE position('"retries"' IN value) > 0`) != "0"
		})
	}
	w.refuses("erase benedikt", "benedikt, telegram:700000002", "--yes")
	w.refuses("erase benedict --yes", `did you mean "benedikt"`)
	w.refuses("erase telegarm:700000002 --yes", "telegram")
	w.contains(w.roost("erase", "telegram:"+string(ben), "--yes"),
		"memories: 1", "private folders: 1", "jobs: 1", "contacts: 1", "overheard remarks: 1", "pending items and replies: 5",
		"in groups", "backups", "roost.yaml, which still admits them", "roost memory delete", bytesLeft)
	w.lacks(w.roost("status"), string(ben))
	w.wantGone("quixotic", "benedikt", string(ben))

	w.tg.Redeliver(queued)
	w.contains(w.ask(ana, call("memory_search", "query", "bees wifi")), "ana keeps bees", "the wifi is on the fridge")
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Text: "what did I miss"})
	w.contains(w.asked("what did I miss")[0].Body, "ana's remark")
	w.contains(w.roost("usage"), "(erased)")
	w.contains(w.roost("usage", "--by", "person"), "(erased)")
	if now := roostJSON[[]store.Spending](w, "usage", "--by", "agent")[0].Calls; now < spent+3 {
		t.Errorf("the ledger has %d calls, after %d and three more", now, spent)
	}
	w.stop(syscall.SIGTERM)
	w.start().wantGone("quixotic", "benedikt", string(ben))
	w.contains(w.ask(ben, "hello again"), "echo: hello again")
}

func TestErasingWithNoGatewayFindsPeopleWhoLeftTheConfigAndRewritesTheStoreAtOnce(t *testing.T) {
	w := newWorld(t, `session: {dmScope: per-person}`,
		`channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false}, discord: {token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}"}}`,
		`people: {ana: {role: owner, ids: ["telegram:700000001"]}, benedikt: {ids: ["telegram:700000002", "discord:700000002"]}}`).start()
	w.log.await(t, "msg=connected", 2)
	w.ask(ben, call("memory_save", "text", "quixotic memory"))
	w.roost("cron", "add", "digest", "--every", "1h", "--prompt", "quixotic digest", "--session", "daily", "--channel", "telegram", "--peer", "direct:"+string(ben))
	w.roost("cron", "run", "digest")
	w.heard("quixotic digest")
	w.exchange(w.discord, channeltest.Utterance{From: ben, Text: "quixotic words"})
	w.ask(stranger, "let me in")
	w.roost("pair", "approve", roostJSON[[]store.Pairing](w, "pair", "list")[0].Code)
	w.heard("You're in")
	w.ask(stranger, call("memory_save", "text", "zygomorphic memory"))
	w.stop(syscall.SIGTERM)
	w.configure(`people: {ana: {role: owner, ids: ["telegram:700000001"]}}`)

	asking := w.command("erase", "benedikt")
	asking.Stdin = strings.NewReader("yes\n")
	out, err := asking.Output()
	w.check(err)
	w.contains(string(out), "benedikt, discord:700000002, telegram:700000002", "sessions: 2", "jobs: 1")
	if rewritten := strings.Contains(string(out), "has been rewritten"); rewritten == w.hasDatabase() {
		t.Errorf("only a file can be rewritten, and the report is:\n%s", out)
	}
	w.lacks(string(out), "still admits")
	w.wantGone("quixotic", "benedikt", string(ben))
	if len(w.holders("zygomorphic")) == 0 {
		t.Error("someone else's memory went too")
	}

	if report := roostJSON[admin.ErasureReport](w, "erase", "telegram:"+string(stranger), "--yes"); report.Pairings != 1 || report.Scrubbed == w.hasDatabase() {
		t.Errorf("%+v", report)
	}
	w.wantGone("zygomorphic", string(stranger))
	w.contains(w.roost("erase", "telegram:"+string(stranger), "--yes"), "Nothing was stored")
	w.start().contains(w.ask(stranger, "me again"), "pairing code")
}

func TestErasingEndsAndRemovesTheTeamThatWorksForThePerson(t *testing.T) {
	w := newWorld(t, researchers).start()
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "quixotic") {
				return orders(form(agent("finder")), act("send", "to", "finder", "text", "quixotic letter"))
			}
			return says("waiting")
		},
		"*": func(string) modeltest.Reply { return modeltest.Reply{Hold: make(chan struct{})} },
	})
	w.say(ben, "quixotic question")
	w.awaitAsked("quixotic letter", 1)
	w.write("teams/"+string(w.onlyTeam().Name)+"/shared/draft.md", "quixotic draft")
	w.contains(w.roost("erase", "ben", "--yes"), "teams: 1")
	w.stop(syscall.SIGTERM)
	if status := roostJSON[admin.Status](w, "status"); status.Items+status.Replies > 0 {
		t.Errorf("%+v", status)
	}
	w.wantGone("quixotic", "THE-GOAL", string(ben))
}

func TestRetentionCannotBeSoShortThatMessagesAreAnsweredTwice(t *testing.T) {
	newWorld(t, `retention: {receipts: 3d}`).refuses("check", "retention.receipts", "at least 4d")
}
