package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"roost/store/kv"
	"roost/store/kv/postgres"
	"roost/store/kv/postgres/pgtest"
)

// refusesToJoin checks that a starting node ends by itself, and says all that is wanted.
func (c *nodes) refusesToJoin(n *node, wanted ...string) {
	c.Helper()
	n.log.await(c, "roost: ", 1)
	if n.Wait() == nil {
		c.Error("the node reported success")
	}
	c.contains(n.log.String(), wanted...)
	c.lacks(n.log.String(), "msg=running")
}

// servesAlone checks that the first node is the only one, and that it answers.
func (c *nodes) servesAlone() {
	c.Helper()
	c.contains(c.ask(ana, "still there?"), "echo: still there?")
	if members := c.members(); len(members) != 1 || members[0].ID != c.all[0].id {
		c.Errorf("the nodes are %+v", members)
	}
	c.lacks(c.all[0].log.String(), "has stopped its work")
}

func TestANodeWithAnotherHomeIsRefused(t *testing.T) {
	c := newNodes(t, 1)
	fresh := t.TempDir()
	c.check(os.WriteFile(filepath.Join(fresh, "roost.yaml"), []byte(c.read("roost.yaml")), 0o600))
	c.refusesToJoin(c.launch("ROOST_HOME="+fresh), fresh+" is not the home of the database", "the same volume")

	copied := filepath.Join(t.TempDir(), "copy")
	c.check(os.CopyFS(copied, os.DirFS(c.home)))
	c.refusesToJoin(c.launch("ROOST_HOME="+copied), copied+" is not the home that the node "+string(c.all[0].id)+" has")

	linked := filepath.Join(t.TempDir(), "link")
	c.check(os.Symlink(c.home, linked))
	c.refusesToJoin(c.launch("ROOST_HOME="+linked), "at the same path")
	c.servesAlone()
}

func TestANodeWithAnotherDatabaseIsRefused(t *testing.T) {
	c := newNodes(t, 1)
	c.refusesToJoin(c.launch("ROOST_STORE_URL="+c.server.NewStore(t).URL()), "is empty, but this home has had a store")
	c.refusesToJoin(c.launch("ROOST_STORE_URL="), "store.url is not set here")
	c.servesAlone()
}

func TestANodeWithAnotherConfigIsRefused(t *testing.T) {
	c := newNodes(t, 1, `cron: {jobs: {kept: {`+yearly+`, text: hello, `+toBen+`}}}`)
	_, withoutTheJob, _ := strings.Cut(c.read("roost.yaml"), "\n")
	other := c.write("other.yaml", withoutTheJob)
	c.refusesToJoin(c.launchAs(c.command("run", "--config", other)), "another config than "+other)
	c.contains(c.roost("cron", "list"), "kept")
	c.servesAlone()
}

func TestANodeThatIsTooOldStopsAndCannotJoin(t *testing.T) {
	c := newNodes(t, 1)
	// This is what a later release leaves once it has migrated the store.
	db, err := postgres.Open(c.database.URL(), postgres.Options{})
	c.check(err)
	tx, err := db.BeginWrite()
	c.check(err)
	c.check(errors.Join(tx.Put(kv.Table{Name: "meta"}, []byte("format"), []byte("99")), tx.Commit(), db.Close()))

	old := c.all[0]
	old.log.await(t, "roost: ", 1)
	if old.Wait() == nil {
		t.Error("the node reported success")
	}
	c.contains(old.log.String(), "format 99", "upgrade roost")
	c.refusesToJoin(c.launch(), "format 99", "upgrade roost")
}

func TestNodesThatStartTogetherInANewHomeAllJoin(t *testing.T) {
	c := newNodes(t, 0)
	for range 3 {
		c.launch()
	}
	for _, n := range c.all {
		n.awaitJoining(t)
	}
	for _, n := range c.all {
		c.wantStatus(c.fetchFrom(n, "POST /api/status", "{}"), http.StatusOK, string(c.all[0].id), string(c.all[1].id), string(c.all[2].id))
	}
	c.ask(ana, "hello")
	c.postsOnce("hello")
}

func TestNodesVerifyTheDatabasesCertificate(t *testing.T) {
	c := newNodesWithOwnServer(t, 0)
	certificate := pgtest.NewCertificate(t)
	c.check(c.server.DemandTLS(certificate))
	inTheClear := "ROOST_STORE_URL=" + c.database.URL()
	trusting := func(certificate pgtest.Certificate) string {
		return strings.Replace(inTheClear, "sslmode=disable", "sslmode=verify-full&sslrootcert="+certificate.File, 1)
	}
	c.refusesToJoin(c.launch(inTheClear), "no encryption")
	c.refusesToJoin(c.launch(trusting(pgtest.NewCertificate(t))), "unknown authority")
	c.refusesToJoin(c.launch(strings.Replace(trusting(certificate), "127.0.0.1", "localhost", 1)), "certificate", "localhost")

	first := c.launch(trusting(certificate))
	first.awaitJoining(t)
	c.launch(trusting(certificate)).awaitJoining(t)
	c.contains(c.ask(ana, "one"), "echo: one")
	c.end(first, syscall.SIGTERM)
	c.contains(c.ask(ana, "two"), "echo: two")
	c.contains(c.asked("two")[0].Body, "echo: one")
}
