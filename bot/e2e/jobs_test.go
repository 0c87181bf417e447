package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/bot/jobs"
	"roost/channels/channeltest"
	"roost/store"
)

const (
	toBen    = `to: {channel: telegram, peer: {kind: direct, id: "700000002"}}`
	toFamily = `to: {channel: telegram, peer: {kind: group, id: "-1001000000001"}}`
	longAgo  = `at: "2020-01-01T09:00:00Z"`
	// yearly is for jobs that tests start by hand.
	yearly     = `every: 365d`
	noPatience = `models: {retryFor: 1ms, providers: {local: {baseUrl: "${MODEL}"}}}`
)

// jobRuns waits until a job has at least n entries, of which the last has ended.
func (w *world) jobRuns(id string, n int) (runs []jobs.Run) {
	w.Helper()
	w.until(fmt.Sprint(id, " has ", n, " runs"), func() bool {
		runs = roostJSON[[]jobs.Run](w, "cron", "runs", id)
		return len(runs) >= n && runs[0].Outcome != jobs.Pending
	})
	return runs
}

// runJob runs a job by hand, and waits for the end of that and of any retry.
func (w *world) runJob(id string) jobs.Run {
	w.Helper()
	w.roost("cron", "run", id)
	return w.jobRuns(id, 1)[0]
}

func TestJobsPostOnceThroughAKill(t *testing.T) {
	// Each case sets its trap before it has the job fall due.
	bringForward := func(w *world) (due time.Time) {
		return roostJSON[jobs.Info](w, "cron", "edit", "tea", "--at", "1s").Next[0]
	}
	for name, kill := range map[string]func(*world){
		"before": func(w *world) {
			w.stop(syscall.SIGKILL)
			<-time.After(time.Until(bringForward(w)))
			w.contains(w.roost("cron", "runs", "tea"), "no runs yet")
		},
		"during": func(w *world) {
			release := w.holding("brew")
			bringForward(w)
			w.awaitAsked("brew", 1)
			w.stop(syscall.SIGKILL)
			release()
		},
		"before delivery": func(w *world) {
			w.tg.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Minute})
			bringForward(w)
			w.log.await(w, "will be sent again", 1)
			w.stop(syscall.SIGKILL)
		},
		"after": func(w *world) {
			bringForward(w)
			w.heard("brew")
			w.settle()
			w.stop(syscall.SIGKILL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).start()
			w.roost("cron", "add", "tea", "--at", "1h", "--prompt", "brew", "--channel", "telegram", "--peer", "direct:700000002")
			kill(w)
			post := w.start().heard("echo: brew")
			w.crashAndRestart()
			w.postsOnce("brew")
			if runs := w.jobRuns("tea", 1); len(runs) != 1 || runs[0].Delivery.At.IsZero() || runs[0].Usage.Tokens() == 0 || string(post.Chat) != string(ben) {
				t.Errorf("runs: %+v; post: %+v", runs, post)
			}
			if late := strings.Contains(post.Text, "Late"); late != (name == "before") {
				t.Errorf("late is %t: %s", late, post.Text)
			}
		})
	}
}

func TestJobsInTheConfigKeepTheirState(t *testing.T) {
	listed := func(words string) string {
		return `cron: {jobs: {past: {` + longAgo + `, text: ` + words + `, ` + toBen + `}, slow: {` + yearly + `, text: ` + words + `}}}`
	}
	w := newWorld(t, listed("first")).start()
	w.contains(w.heard("first").Text, "Late", "2020-01-01 09:00")
	before := roostJSON[jobs.Info](w, "cron", "show", "slow")
	w.configure(listed("second"))
	w.log.await(t, "reloaded", 1)
	w.crashAndRestart()
	if after := roostJSON[jobs.Info](w, "cron", "show", "slow"); after.Text != "second" || !after.Next[0].Equal(before.Next[0]) {
		t.Errorf("from %+v to %+v", before, after)
	}
	w.contains(w.roost("cron", "show", "past"), "done")
	w.contains(w.runJob("slow").Output, "second")
	if w.postsOnce("first"); w.posts("second")+len(w.model.Requests()) != 0 {
		t.Error("a finished job ran again, or a text job called the model")
	}
	w.refuses("cron remove slow", "config file")
	w.refuses("cron edit slow --every 1h", "config file")

	w.configure(`cron: {jobs: {slow: {every: 1s, enabled: false, text: tick, ` + toBen + `}}}`)
	w.until("past is gone", func() bool { return !strings.Contains(w.roost("cron", "list"), "past") })
	w.refuses("cron resume slow", "enabled: false")
	w.configure(`cron: {jobs: {slow: {every: 1s, text: tick, ` + toBen + `}}}`)
	w.heard("tick")
}

func TestJobsFromTheCommandLine(t *testing.T) {
	w := newWorld(t)
	w.contains(w.roost("cron", "add", "news", "--schedule", "0 7 * * 1-5", "--timezone", "Asia/Kolkata", "--prompt", "headlines", "--channel", "telegram", "--peer", "group:-1001000000001"),
		"no gateway is running", "Asia/Kolkata", "07:00 IST", "telegram/default group:-1001000000001")
	for command, why := range map[string]string{
		"cron add news --every 1h --text x":            "already a job",
		"cron add 12 --every 1h --text x":              "put a letter",
		"cron add --at 2020-01-01T09:00 --text x":      "has passed",
		"cron add --schedule @daily --at 1h --text x":  "exactly one of schedule",
		"cron add --every 1h":                          "prompt and text",
		"cron add --every 1h --text x --agent mian":    `"main"`,
		"cron add --every 1h --text x --check true":    "needs the exec tool",
		"cron add --every 1h --text x --timezone Mars": "not a time zone",
		"cron edit news --schedule @sometimes":         "not a cron expression",
		"cron edit news --active-hours 09:00-17:00":    "can never fire",
		"cron show olds":                               "no job",
	} {
		w.refuses(command, why)
	}
	w.contains(w.roost("cron", "pause", "news"), "paused")
	w.contains(w.roost("cron", "edit", "news", "--every", "2h", "--no-chat", "--model", "local/small"), "every 2h", "no chat", "paused")
	w.contains(w.roost("cron", "resume", "news"), "active")
	w.contains(w.roost("cron", "run", "news"), "no gateway is running")
	w.refuses("cron run news", "still running")

	w.holding("stuck")
	w.contains(w.start().jobRuns("news", 1)[0].Output, "echo: headlines")
	request := w.asked("headlines")[0]
	w.contains(request.Model+request.Last().Content, "small", "+05:30 Asia/Kolkata")
	w.contains(w.roost("cron", "runs"), "answered", "headlines")
	w.roost("cron", "edit", "news", "--prompt", "stuck")
	w.roost("cron", "run", "news")
	w.awaitAsked("stuck", 1)
	w.roost("cron", "remove", "news")
	w.settle()
	w.contains(w.roost("cron", "list")+w.roost("sessions", "list"), "no jobs", "no conversations")
}

func TestJobsKeepToTheirSessionsAndTheirDestinationsMemory(t *testing.T) {
	job := func(name, rest string) string {
		return fmt.Sprintf("%s: {%s, prompt: words-of-%[1]s, %[3]s}", name, yearly, rest)
	}
	w := newWorld(t, "cron: {jobs: {"+strings.Join([]string{
		job("fresh", toBen), job("lasting", "session: diary, "+toBen), job("public", "session: diary, "+toFamily), job("alone", "overlap: true"),
	}, ", ")+"}}").start()
	w.ask(ben, call("memory_save", "text", "bens-secret"))
	for _, name := range []string{"fresh", "fresh", "lasting", "lasting", "public", "alone"} {
		w.runJob(name)
	}
	fresh, lasting := w.asked("of-fresh")[1], w.asked("of-lasting")[1]
	if len(fresh.Messages) != 1 || len(lasting.Messages) != 3 || slices.Contains(fresh.Tools, "cron") {
		t.Errorf("fresh: %s\nlasting: %s", fresh.Body, lasting.Body)
	}
	w.contains(fresh.System, "bens-secret")
	w.lacks(w.asked("of-public")[0].Body+w.asked("of-alone")[0].Body, "bens-secret", "of-lasting")
}

func TestJobsDelegateStayQuietAndMakeNoJobsUnlessAllowed(t *testing.T) {
	breed := call("cron", "action", "add", "every", "1h", "text", "offspring")
	quoted := func(text string) []byte { encoded, _ := json.Marshal(text); return encoded }
	w := newWorld(t, fmt.Sprintf(`cron: {jobs: {team: {%s, prompt: %[3]s, %[2]s}, quiet: {%[1]s, prompt: hush, %[2]s},
  barren: {%[1]s, prompt: %[4]s}, parent: {%[1]s, prompt: %[4]s, allowJobs: true}, thrifty: {%[1]s, prompt: %[3]s, budget: {tokensPerRun: 1}}}}`,
		yearly, toBen, quoted(call("sessions_spawn", "task", "child-work", "background", true)), quoted(breed))).start()
	w.runJob("team")
	w.contains(w.heard("child-work").Text, "results:")
	w.contains(w.runJob("barren").Output, "allowJobs")
	w.contains(w.runJob("parent").Output, "Saved job")
	w.contains(w.runJob("thrifty").Cause, "token budget")
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "NO_REPLY\n"} })
	outcome := w.runJob("quiet").Outcome
	if w.postsOnce("child-work"); outcome != store.Answered || w.posts("NO_REPLY") != 0 {
		t.Errorf("the quiet job was %s, and posted %d times", outcome, w.posts("NO_REPLY"))
	}
}

func TestJobsThatFailAreRetriedAndAlertOnce(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 20ms, retries: 2, jobs: {report: {`+yearly+`, prompt: figures, `+toBen+`},
  writer: {`+yearly+`, prompt: 'call write {"path":"a","content":"b"}'}}}`).start()
	var down atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if down.Load() || r.Last().Role == "tool" {
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		}
		return obey(r)
	})
	down.Store(true)
	w.runJob("report")
	runs := w.jobRuns("report", 3)
	if len(runs) != 3 || runs[0].Outcome != store.Failed || runs[0].Retry != 2 || runs[0].Started.Sub(runs[1].Ended) < 80*time.Millisecond {
		t.Errorf("runs: %+v", runs)
	}
	if alert := w.heard("report failed"); string(alert.Chat) != string(ana) {
		t.Errorf("the alert went to %s", alert.Chat)
	}
	w.contains(w.roost("cron", "list"), "failing")
	down.Store(false)
	w.runJob("report")
	w.runJob("writer")
	w.postsOnce("report failed", "report works again", "echo: figures", "will not be repeated")
	if runs := w.jobRuns("writer", 1); len(runs) != 1 {
		t.Errorf("a run with side effects was repeated: %+v", runs)
	}
}

func TestJobsWakeTheModelOnlyWhenTheirCheckChanges(t *testing.T) {
	w := newWorld(t, noPatience, `tools: {profile: coding}`,
		`cron: {retries: 0, jobs: {watch: {`+yearly+`, check: "cat price # ${MODEL_KEY}", prompt: compare, `+toBen+`}}}`).start()
	w.write("workspaces/main/price", "ten")
	w.contains(w.runJob("watch").Output, "compare", "ten")
	w.crashAndRestart()
	w.contains(w.runJob("watch").Cause, "has not changed")
	if calls := len(w.model.Requests()); calls != 1 {
		t.Errorf("%d model calls", calls)
	}

	w.write("workspaces/main/price", "eleven")
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusServiceUnavailable} })
	w.runJob("watch")
	w.model.Script(obey)
	w.contains(w.runJob("watch").Output, "eleven")
	w.lacks(w.stored()+w.roost("cron", "show", "watch"), modelKey)
	w.contains(w.stored(), "eleven")

	w.write("workspaces/main/price", distinctLines(3000))
	w.runJob("watch")
	requests := w.model.Requests()
	w.contains(requests[len(requests)-1].Last().Content, "The rest of the output is left out")

	w.configure(`cron: {jobs: {watch: {` + yearly + `, check: cat price, prompt: compare}}}`)
	w.log.await(t, "reloaded", 1)
	w.contains(w.roost("check"), "cron.jobs.watch.check", "needs the exec tool")
	w.contains(w.runJob("watch").Cause, "needs the exec tool")
}

func TestJobsWhoseChatIsBoundElsewhereAreWarnedOf(t *testing.T) {
	w := newWorld(t, `agents: {default: home, defaults: {model: local/echo}, entries: {home: {}, work: {}}}`,
		`cron: {jobs: {stray: {agentId: work, `+yearly+`, text: x, `+toFamily+`}, fine: {`+yearly+`, text: x, `+toFamily+`}}}`)
	out := w.roost("check")
	w.contains(out, "roost.yaml:2: cron.jobs.stray.to", "bound to home, not to work")
	w.lacks(out, "fine")
}

func TestJobsThatNameNoAgentRunAsThatOfTheirChat(t *testing.T) {
	w := newWorld(t, `agents: {default: work, defaults: {model: local/echo}, entries: {home: {prompt: You keep house.}, work: {prompt: You keep books.}}}`,
		`bindings: [{agentId: home, match: {channel: telegram}}]`,
		`cron: {jobs: {listed: {`+yearly+`, prompt: x, `+toFamily+`}, unposted: {`+yearly+`, prompt: x}}}`)
	w.start()
	w.roost("cron", "add", "added", "--every", "24h", "--prompt", "x", "--channel", "telegram", "--peer", "direct:"+string(ana))
	for job, prompt := range map[string]string{"listed": "You keep house.", "added": "You keep house.", "unposted": "You keep books."} {
		w.runJob(job)
		requests := w.model.Requests()
		w.contains(requests[len(requests)-1].Body, prompt)
	}
}

func TestJobsNeedNoDefaultAgentIfTheirChatIsBound(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo}, entries: {home: {}, work: {}}}`,
		`bindings: [{agentId: home, match: {channel: telegram, peer: {kind: group, id: "-1001000000001"}}}]`,
		`cron: {jobs: {bound: {`+yearly+`, text: x, `+toFamily+`}, loose: {`+yearly+`, text: x, to: {channel: telegram, peer: {kind: direct, id: "700000001"}}}}}`).start()
	w.contains(w.roost("check"), "cron.jobs.loose.to", "disabled until agentId names one")
	if job := roostJSON[jobs.Info](w, "cron", "show", "bound"); job.Agent != "home" || len(job.Next) == 0 {
		t.Errorf("the job with a bound chat is %+v", job)
	}
	if job := roostJSON[jobs.Info](w, "cron", "show", "loose"); len(job.Next) > 0 {
		t.Errorf("the job with no agent is %+v", job)
	}
	w.refuses("cron add --every 24h --text x", "there is no default agent")
}
