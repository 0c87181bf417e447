package e2e

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"roost/bot/admin"
	"roost/bot/backup"
	"roost/store"
	"roost/store/kv/postgres/pgtest"
)

// nameDatabase gives the world's commands a new, empty database.
func (w *world) nameDatabase() { w.useDatabase(pgtest.Shared(w).NewStore(w)) }

// nameNoDatabase undoes nameDatabase.
func (w *world) nameNoDatabase() {
	w.database = pgtest.Store{}
	w.env = append(w.env, "ROOST_STORE_URL=")
}

// stillKnows checks that the model is still shown something that Ana has said.
func (w *world) stillKnows(said, question string) {
	w.Helper()
	w.ask(ana, question)
	requests := w.model.Requests()
	w.contains(requests[len(requests)-1].Body, said, question)
}

func TestAHomeMovesToPostgresAndBackInTheMiddleOfATurn(t *testing.T) {
	pgtest.Require(t)
	w := newWorld(t).onOneNode()
	w.nameNoDatabase()
	w.start()
	w.ask(ana, "the password is heron")
	w.ask(ben, "BENS-SECRET")
	w.refuses("store move", "set store.url")
	release := w.holding("held")
	w.say(ana, "held")
	w.awaitAsked("held", 1)

	w.nameDatabase()
	w.refuses("store move", "roost is running")
	w.stop(syscall.SIGKILL)
	w.refuses("run", "`roost store move`")
	moved := roostJSON[store.Moved](w, "store", "move")
	w.contains(w.roost("store", "move"), "already in PostgreSQL", "store.url")
	w.refuses("salvage", "roost store move --to file")
	w.start()
	w.awaitAsked("held", 2)
	w.refuses("store move --to file", "roost is running")

	report := roostJSON[admin.ErasureReport](w, "erase", "ben", "--yes")
	if report.Scrubbed || report.OldCopies != 1 || report.Sessions != 1 {
		t.Errorf("%+v", report)
	}
	w.contains(strings.Join(report.Remains, "\n"), "roost_log", "VACUUM", "write-ahead log")
	old := w.read("state/" + filepath.Base(moved.OldCopy))
	w.contains(old, "heron")
	w.lacks(old+w.stored(), "BENS-SECRET")

	w.stop(syscall.SIGKILL)
	w.contains(w.roost("store", "move", "--to", "file"), "compared each", "Remove store.url")
	w.lacks(w.stored(), "heron")
	w.nameNoDatabase()
	w.start()
	release()
	w.heard("held")
	w.stillKnows("heron", "what was it?")
	w.postsOnce("held")
}

// downloadBackup does as the console does, and gives later commands the passphrase. It returns the archive's file.
func (c *nodes) downloadBackup(n *node) string {
	const passphrase = "a heron keeps no bees"
	c.env = append(c.env, "ROOST_PASSPHRASE="+passphrase)
	link := regexp.MustCompile(`/api/backup\?code=\w+`).FindString(c.fetchFrom(n, "POST /api/backup/link", "{}").body)
	response, err := http.PostForm(n.url+link, url.Values{"passphrase": {passphrase}})
	c.check(err)
	defer response.Body.Close()
	archive, err := io.ReadAll(response.Body)
	c.check(err)
	file := filepath.Join(c.TempDir(), "downloaded")
	c.check(os.WriteFile(file, archive, 0o600))
	return file
}

func TestABackupOfEitherBackendRestoresToEither(t *testing.T) {
	c := newNodes(t, 1)
	c.onOneNode()
	c.ask(ana, "the password is heron")
	c.settle() // a backup would have the reply sent again, where it would pass for the next answer
	running, stopped := filepath.Join(t.TempDir(), "running"), filepath.Join(t.TempDir(), "stopped")
	c.roost("backup", running)
	downloaded := c.downloadBackup(c.all[0])
	c.ask(ana, "AFTER-THE-BACKUP")
	c.refuses("restore --force "+running, "roost is running")
	c.end(c.all[0], syscall.SIGTERM)
	c.write("roost.yaml", "broken: [")
	c.roost("backup", stopped)

	// In place, the earlier records are set aside with the earlier files.
	restored := roostJSON[backup.Summary](c.world, "restore", "--force", running)
	c.contains(c.read(filepath.Base(restored.Replaced)+"/state/roost.db"), "AFTER-THE-BACKUP")
	c.contains(c.stored(), "heron")
	c.lacks(c.stored(), "AFTER-THE-BACKUP")
	c.absent("state/roost.db", "state/roost.db.moved-*")

	// Another home cannot take over the database, but it can use its file.
	taken := c.database
	c.moveHome()
	c.useDatabase(taken)
	c.refuses("restore "+stopped, "another home's records", "remove store.url")
	c.absent("state/cluster", "state/nodes")
	c.nameNoDatabase()
	c.configure()
	c.start().stillKnows("AFTER-THE-BACKUP", "from the file?")
	c.settle()
	ofFile := filepath.Join(t.TempDir(), "file")
	c.roost("backup", ofFile)
	c.stop(syscall.SIGTERM)

	for archive, said := range map[string]string{ofFile: "from the file?", downloaded: "heron"} {
		c.moveHome()
		c.nameDatabase()
		c.contains(c.roost("restore", archive), "in PostgreSQL")
		c.start().stillKnows(said, "from "+filepath.Base(archive)+"?")
		c.stop(syscall.SIGTERM)
	}
}

func TestARestoreMendsAHomeWhoseDatabaseIsLost(t *testing.T) {
	c := newNodes(t, 0)
	c.roost("chat", "the password is heron")
	archive := filepath.Join(t.TempDir(), "archive")
	c.roost("backup", archive)
	c.nameDatabase()
	c.refuses("status", "is empty", "roost restore")
	c.contains(c.roost("restore", "--force", archive), "in PostgreSQL")
	c.contains(c.stored(), "heron")
}

func TestAnImportGoesToTheDatabase(t *testing.T) {
	c := newNodes(t, 0)
	theirs := filepath.Dir(c.write("theirs/openclaw.json", `{agents: {defaults: {model: "openai/gpt-5.4-mini"}}}`))
	c.write("theirs/workspace/MEMORY.md", "- Ana keeps bees\n")
	c.moveHome()
	c.roost("import", "openclaw", theirs, "--owner", "telegram:"+string(ana))
	c.contains(c.stored(), "Ana keeps bees")
	c.absent("state/roost.db")
}
