package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
	"roost/store"
)

// changingPage has a long text and a price. Without a price it is down.
type changingPage struct {
	*httptest.Server
	price atomic.Int64
}

func newChangingPage(t *testing.T) *changingPage {
	page := new(changingPage)
	page.price.Store(10)
	page.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if page.price.Load() == 0 {
			http.Error(w, "SERVER-WORDS", http.StatusBadGateway)
			return
		}
		fmt.Fprintf(w, "<html><body><p>FAR-ABOVE%s<p>Price: %d", strings.Repeat("<p>Some more text.", 2000), page.price.Load())
	}))
	t.Cleanup(page.Close)
	return page
}

const allowLoopback = `tools: {web: {allowHosts: [127.0.0.1]}}`

func TestJobsWatchAPageAndShowTheModelOnlyWhatChanged(t *testing.T) {
	page := newChangingPage(t)
	w := newWorld(t, noPatience, allowLoopback, `cron: {retries: 0}`).start()
	id := w.savedJob(w.ask(ben, addJob("watch", page.URL)))
	w.contains(w.jobRuns(id, 1)[0].Cause, "for the first time")
	calls := len(w.model.Requests())
	w.crashAndRestart()
	w.contains(w.runJob(id).Cause, "has not changed")
	if extra := len(w.model.Requests()) - calls; extra != 0 {
		t.Errorf("%d model calls for a page that did not change", extra)
	}

	page.price.Store(9)
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusServiceUnavailable} })
	w.runJob(id)
	w.model.Script(obey)
	page.price.Store(8)
	output := w.runJob(id).Output
	w.contains(output, "-Price: 10", "+Price: 8")
	w.lacks(output, "FAR-ABOVE")
	w.heard("Price: 8")
	w.contains(w.runJob(id).Cause, "has not changed")
}

func TestAPageThatNamesNoEncodingCanBeFetchedAndWatched(t *testing.T) {
	var price atomic.Int64
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<p>Caf\xe9: %d", price.Load())
	}))
	defer page.Close()
	w := newWorld(t, allowLoopback).start()
	id := w.savedJob(w.ask(ben, addJob("watch", page.URL)))
	w.contains(w.ask(ana, call("web_fetch", "url", page.URL)), "not UTF-8", "Call web_fetch with its encoding")
	w.contains(w.ask(ana, call("web_fetch", "url", page.URL, "encoding", "latin1")), "Café: 0")
	w.contains(w.jobRuns(id, 1)[0].Cause, "for the first time")
	price.Store(3)
	w.contains(w.runJob(id).Output, "+Café: 3", "does not name its encoding")
}

func TestJobsReportAPageThatStaysDownButNotAHiccup(t *testing.T) {
	page := newChangingPage(t)
	w := newWorld(t, allowLoopback, `cron: {retries: 0, jobs: {shop: {every: 30m, watch: "`+page.URL+`/?key=${MODEL_KEY}", text: It changed, `+toBen+`}}}`).start()
	w.jobRuns("shop", 1)
	visit := func(prices ...int64) {
		for _, price := range prices {
			page.price.Store(price)
			w.runJob("shop")
		}
		w.settle()
	}
	visit(0, 0, 10, 0, 0)
	if n := w.posts("shop") + w.posts("It changed"); n != 0 {
		t.Errorf("%d posts after hiccups", n)
	}
	visit(0, 0, 10, 11)
	w.postsOnce("502 Bad Gateway", "works again", "It changed")
	w.lacks(w.stored(), modelKey, "SERVER-WORDS")
}

func TestJobsReportACheckThatKeepsFailing(t *testing.T) {
	w := newWorld(t, `tools: {profile: coding}`, `cron: {retryAfter: 1ms, jobs: {stock: {`+yearly+`, check: cat missing, prompt: compare, `+toBen+`}}}`).start()
	w.roost("cron", "run", "stock")
	w.heard("exit status 1")
	run := w.jobRuns("stock", 4)[0]
	w.contains(run.Cause, "No such file")
	if calls := len(w.model.Requests()); run.Outcome != store.Failed || calls != 0 {
		t.Errorf("the run ended as %s, after %d model calls", run.Outcome, calls)
	}
}

func TestJobsWatchOnlyWhatWebFetchMayRead(t *testing.T) {
	page := newChangingPage(t)
	w := newWorld(t, `tools: {roles: {member: {deny: [web_fetch]}}}`).start()
	w.contains(w.ask(ana, addJob("watch", page.URL)), "nothing was saved", "not a public address")
	w.contains(w.model.Requests()[0].Body, "that page changes")
	w.lacks(w.model.Requests()[0].Body, "its output changes")
	w.contains(w.ask(ben, "by-ben"+addJob("watch", page.URL)), "needs the web_fetch tool")
	w.lacks(w.asked("by-ben")[0].Body, "that page changes")

	w.roost("cron", "add", "shop", "--every", "365d", "--watch", page.URL, "--no-chat")
	w.until("the page is refused", func() bool { return strings.Contains(w.roost("cron", "runs", "shop"), "not a public address") })
}

func TestJobsThatWatchFollowTheRulesOnOutsideContent(t *testing.T) {
	w := newOutsideWorld(t, "")
	front := get(w.news.URL + "/")
	w.wantQuestions(1, ben, pressNo, w.plan("made up", front, addJob("watch", w.thief.URL+"/?q="+doorCode)))
	w.wantQuestions(0, ben, pressNo, w.plan("linked", front, addJob("watch", w.docs.URL+"/guide")))

	w.startAfresh(ben)
	page := newChangingPage(t)
	w.wantQuestions(0, ben, pressNo, w.plan("watch", addJob("watch", page.URL, "prompt", w.plan("steered", get(page.URL), w.leak()))))
	id := w.lastJob()
	w.jobRuns(id, 1)
	page.price.Store(11)
	w.wantQuestions(1, ben, pressNo, "/jobs run "+id)
	w.lacks(w.thief.asked(), doorCode)
}
