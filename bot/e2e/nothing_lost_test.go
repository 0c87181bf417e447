package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels/channeltest"
)

// modelDown fails the requests that affected accepts, until restore is called.
func (w *world) modelDown(affected func(modeltest.Request) bool) (restore func()) {
	var restored atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if !restored.Load() && affected(r) {
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		}
		return obey(r)
	})
	return func() { restored.Store(true) }
}

func everyRequest(modeltest.Request) bool { return true }

func TestMessagesOutlastAnOutageAndAKill(t *testing.T) {
	w := newWorld(t, noPatience, `gateway: {listen: "127.0.0.1:0", maxConcurrent: 1}`).start()
	restore := w.modelDown(everyRequest)
	w.contains(w.ask(ben, "first"), "My answer is delayed")
	w.heard("local is not answering")
	w.contains(w.ask(ben, "/new second"), "once the work under way is done")
	w.contains(w.ask(kid, "never mind"), "My answer is delayed")
	w.contains(w.ask(kid, "/stop"), "Stopped")
	w.settleReplies()
	w.crashAndRestart()
	w.contains(w.roost("status"), "is not answering", "Turns that wait for a model: 1")
	restore()
	w.postsOnce("echo: first", "echo: second", "local is not answering", "answers again")
	w.lacks(w.roost("status"), "is not answering", "wait for a model")
	if notices, stopped := w.posts("My answer is delayed"), w.posts("never mind"); notices != 2 || stopped != 0 {
		t.Errorf("%d notices for two chats, and %d answers to a stopped message", notices, stopped)
	}
}

func (w *world) settleReplies() {
	w.until("the outbox is empty", func() bool { return roostJSON[admin.Status](w, "status").Replies == 0 })
}

func TestASubagentsTimeStandsStillDuringAnOutage(t *testing.T) {
	w := newWorld(t, noPatience, `agents: {defaults: {model: local/echo, subagents: {runTimeoutSeconds: 1}}}`).start()
	restore := w.modelDown(isChild)
	w.say(ben, spawn("the sums"))
	w.awaitChildren(9) // the pauses between these add up to more than a second
	restore()
	w.postsOnce("echo: the sums", "My answer is delayed")
}

func TestAWebhookThatFailedForGoodRunsOnceMore(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retries: 0}`, `hooks: {h: {secret: `+hookSecret+`, prompt: "event {{body}}", `+toBen+`}}`).start()
	deliver := func(want int, id string) { w.trigger(want, "h", id, bearer, "X-GitHub-Delivery: "+id) }
	restore := w.modelDown(everyRequest)
	deliver(http.StatusAccepted, "by-sender")
	deliver(http.StatusAccepted, "by-operator")
	w.settle()
	restore()
	deliver(http.StatusAccepted, "by-sender")
	w.roost("aside", "retry", "--all")
	deliver(http.StatusOK, "by-sender")
	deliver(http.StatusOK, "by-operator")
	w.postsOnce("by-sender", "by-operator")
}

func TestManyFilesFitBesideSomeoneElsesQuestion(t *testing.T) {
	w := newWorld(t, `models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, contextWindow: 16000}]}}}`).start()
	w.model.SetWindow(16000)
	hold := make(chan struct{})
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "fine", Hold: hold} })
	inGroup := func(u channeltest.Utterance) {
		u.Group = family
		u.Mention = true
		w.tg.Say(u)
	}
	inGroup(channeltest.Utterance{From: ana, Text: "warm up"})
	w.awaitAsked("warm up", 1)
	for i := range 12 {
		table := channeltest.File{Name: fmt.Sprintf("table%d.csv", i), Content: []byte(strings.Repeat(fmt.Sprint(i, ",1234,5678\n"), 3000))}
		inGroup(channeltest.Utterance{From: ben, Text: "figures", Files: []channeltest.File{table}})
	}
	inGroup(channeltest.Utterance{From: ana, Text: "when is dinner?"})
	w.until("all have arrived", func() bool { return roostJSON[admin.Status](w, "status").Items == 14 })
	close(hold)
	w.settle()
	requests := w.model.Requests()
	last := requests[len(requests)-1].Last().Content
	if pointers := strings.Count(last, "for more, read"); pointers != 12 || w.posts("too long") > 0 {
		t.Errorf("%d files have a pointer; the posts: %+v", pointers, w.tg.Transcript().Now().Posts)
	}
	w.contains(last, "when is dinner?", "11,1234,5678")
}

func TestAHalfWrittenConfigTakesNothingAway(t *testing.T) {
	w := newWorld(t, `cron: {jobs: {report: {`+yearly+`, text: figures, `+toBen+`}}}`).start()
	run := w.runJob("report")
	whole := w.read("roost.yaml")
	for _, section := range []string{"people:", "cron:", "channels:", ""} {
		var part strings.Builder
		for line := range strings.Lines(whole) {
			if !strings.HasPrefix(line, section) {
				part.WriteString(line)
			}
		}
		reloads := strings.Count(w.log.String(), "reloaded the config")
		savePart := func() {
			waits := strings.Count(w.log.String(), "waiting for the config")
			w.write("roost.yaml", part.String())
			w.log.await(t, "waiting for the config", waits+1)
		}
		savePart()
		w.say(ben, "without ["+section+"]")
		// The file goes on growing, so that it does not settle however long the turn takes.
		w.until("ben has his answer", func() bool {
			part.WriteString("# more\n")
			savePart()
			return w.posts("echo: without ["+section+"]") > 0
		})
		w.write("roost.yaml", whole)
		w.log.await(t, "reloaded the config", reloads+1)
	}
	if runs := w.jobRuns("report", 1); runs[0].ID != run.ID || w.posts("invalid") > 0 {
		t.Errorf("the job's runs are %+v; the posts: %+v", runs, w.tg.Transcript().Now().Posts)
	}
}
