package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/cluster"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/config"
	"roost/store"
)

// staffSize is enough for someone's turns to fall to each node.
const staffSize = 40

// staff is the section people, with an owner and many members who are on every platform.
func staff() string {
	people := []string{`ana: {role: owner, ids: ["telegram:700000001"]}`}
	for i := range staffSize {
		people = append(people, fmt.Sprintf(`p%[1]s: {ids: ["telegram:%[1]s", "slack:%[1]s", "discord:%[1]s"]}`, someone(i)))
	}
	return "people: {" + strings.Join(people, ", ") + "}"
}

const threeBots = `channels:
  telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false}
  slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", paceSends: false}
  discord: {token: "${DISCORD}", apiRoot: "${DISCORD_ROOT}", paceSends: false}`

// someoneOn finds one of the staff whose turns a node runs, for as long as no node comes or goes.
func (c *nodes) someoneOn(n *node) channels.UserID {
	c.Helper()
	for i := range staffSize {
		question := fmt.Sprint("who runs ", i, " after ", len(c.model.Requests()), "?")
		if c.ask(someone(i), question); c.askerOf(c.asked(question)[0]) == n {
			return someone(i)
		}
	}
	c.Fatalf("%s runs nobody's turns", n.id)
	return ""
}

// moveAway has commands take a node for one on another machine.
func (c *nodes) moveAway(n *node) {
	c.check(os.Remove(cluster.EndpointFile(config.HomeAt(c.home), n.id)))
}

// stream makes a request of a node, and gives the answer's lines as they come.
func (c *nodes) stream(n *node, path, body string) *bufio.Scanner {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), http.MethodPost, n.url+path, strings.NewReader(body))
	c.check(err)
	request.Header.Set("Authorization", "Bearer "+c.token())
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	c.check(err)
	c.Cleanup(func() { response.Body.Close() })
	return bufio.NewScanner(response.Body)
}

// readUpTo returns the first line that has a text.
func (c *nodes) readUpTo(lines *bufio.Scanner, text string) string {
	c.Helper()
	var read []string
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return lines.Text()
		}
		read = append(read, lines.Text())
	}
	c.Fatalf("%q is missing from %q: %v", text, read, lines.Err())
	return ""
}

func TestStopKillsACommandOnAnotherNode(t *testing.T) {
	needSandbox(t)
	c := newNodes(t, 2, staff(), `tools: {profile: coding, roles: {member: {alsoAllow: [exec]}}}`)
	who := c.someoneOn(c.all[1])
	started, closed := c.pipe("started"), c.pipe("held")
	c.say(who, call("exec", "command", "exec 3> held; echo > started; sleep 600"))
	<-started
	c.contains(c.ask(who, "/stop"), "Stopped")
	<-closed
	c.contains(c.ask(who, "next"), "echo: next")
}

func TestAnApprovalThroughOneNodeResumesATurnOnAnother(t *testing.T) {
	c := newNodes(t, 3, staff(), `tools: {requireApproval: [write]}`)
	runner := c.all[1]
	who := c.someoneOn(runner)
	c.say(who, call("write", "path", "a", "content", "BY-BUTTON"))
	request := c.tg.Transcript().Await(t, "a request to the owner", func(a channeltest.Activity) bool {
		return len(a.Containing("BY-BUTTON")) > 0
	}).Containing("BY-BUTTON")[0]
	c.neverWritten("a")
	c.tg.Press(ana, request, request.Labels()[0])
	c.heard("Saved a")
	if asker := c.askerOf(c.asked("Saved a")[0]); asker != runner {
		t.Errorf("the turn went on at %s, not at %s", asker.id, runner.id)
	}

	// The node dies while the turn waits, and the third one's API answers.
	c.say(who, call("write", "path", "b", "content", "BY-API"))
	c.heard("BY-API")
	c.end(runner, syscall.SIGKILL)
	c.moveAway(c.all[0])
	c.roost("approve")
	c.heard("Saved b")
	c.postsOnce("Saved a", "Saved b")
}

func TestAnotherNodesTurnShowsTypingAndAPreview(t *testing.T) {
	c := newNodes(t, 2, staff(), threeBots)
	c.all[0].log.await(t, "msg=connected", 3)
	who := c.someoneOn(c.all[1])
	for _, service := range []channeltest.Service{c.tg, c.slack, c.discord} {
		finish := c.stalling()
		typed := len(service.Transcript().Now().Typing)
		service.Say(channeltest.Utterance{From: who, Text: "slow"})
		preview := service.Transcript().AwaitPost(t, "half-written")
		service.Transcript().Await(t, "typing", func(a channeltest.Activity) bool { return slices.Contains(a.Typing[typed:], preview.Chat) })
		finish()
		service.Transcript().Await(t, "the preview to become the answer", func(a channeltest.Activity) bool {
			posts := a.Containing("half-written")
			return len(posts) == 1 && posts[0].ID == preview.ID && !isPreview(posts[0])
		})
	}
	for _, request := range c.asked("slow") {
		if c.askerOf(request) != c.all[1] {
			t.Error("the node with the bots ran the turn")
		}
	}
}

func TestTheConsolesChatStreamsFromAnotherNode(t *testing.T) {
	c := newNodes(t, 2)
	c.roost("chat", "who runs this?")
	runner := c.askerOf(c.asked("who runs this?")[0])
	finish := c.stalling()
	events := c.stream(c.other(runner), "/api/chat", `{"text": "slow", "stream": true}`)
	c.contains(c.readUpTo(events, "half-written"), `"partial":true`)
	finish()
	for events.Scan() && strings.Contains(events.Text(), `"partial":true`) {
	}
	c.contains(events.Text(), "half-written")
	c.lacks(events.Text(), "interim")
	if c.askerOf(c.asked("slow")[0]) != runner {
		t.Error("the node with the request ran the turn")
	}
}

func TestV1StreamsFromAnotherNodeWhenItsOwnIsFull(t *testing.T) {
	c := newNodes(t, 2, `gateway: {maxConcurrent: 1}`)
	front := c.all[0]
	finish := c.stalling()
	streamed := func(text string) *bufio.Scanner {
		return c.stream(front, "/v1/chat/completions", strings.Replace(completion(text), "{", `{"stream": true, `, 1))
	}
	var answers []*bufio.Scanner
	for i, runner := range c.all {
		text := fmt.Sprint("slow ", i)
		answers = append(answers, streamed(text))
		c.readUpTo(answers[i], `"content":"The`)
		if asker := c.askerOf(c.asked(text)[0]); asker != runner {
			t.Errorf("%q ran on %s, not on %s", text, asker.id, runner.id)
		}
	}
	finish()
	for _, answer := range answers {
		c.readUpTo(answer, `"finish_reason":"stop"`)
		c.readUpTo(answer, "[DONE]")
	}
	c.awaitForgotten()
}

func TestOnlyADeadNodesRequestsAndTrialsAreCleared(t *testing.T) {
	c := newNodes(t, 2)
	keeper, front := c.all[0], c.all[1] // the first node has the chores
	c.moveAway(keeper)
	begin := func(marker string) (request <-chan answer, trial *exec.Cmd, release func()) {
		release = c.holding(marker)
		answered := make(chan answer, 1)
		go func() { answered <- c.fetchFrom(front, completions, completion(marker+" request")) }()
		trial = c.command("compare", c.cases(marker+" trial"))
		c.check(trial.Start())
		c.awaitAsked(marker, 2)
		return answered, trial, release
	}

	request, trial, release := begin("first")
	c.end(c.add(), syscall.SIGKILL)
	c.end(keeper, syscall.SIGTERM)
	c.find("has the chores", func(m cluster.Member) bool { return m.Chores && m.ID == front.id })
	heir := c.add()
	c.moveAway(heir)
	release()
	c.wantStatus(<-request, http.StatusOK, "echo: first request")
	c.check(trial.Wait())
	c.awaitForgotten()

	request, trial, _ = begin("second")
	c.end(front, syscall.SIGKILL)
	if got := <-request; got.status != 0 || trial.Wait() == nil {
		t.Errorf("the request got %+v, and the trial ended with %s", got, trial.ProcessState)
	}
	c.awaitForgotten()
	c.until("the trial is gone", func() bool {
		folders, _ := os.ReadDir(filepath.Join(c.home, "trials"))
		return len(folders) == 0
	})
	c.noTrialIsLeft(0, 0)
}

func TestAWebhookIsTakenOnceThroughAnyNode(t *testing.T) {
	c := newNodes(t, 3, `hooks: {note: {secret: `+hookSecret+`, deliveryId: body.id, prompt: "event {{body.id}}.", `+toBen+`}}`)
	for first := range c.all {
		for i := range c.all {
			got := c.fetchAt(t.Context(), c.all[(first+i)%len(c.all)].url, hookSecret, "POST /hooks/note", fmt.Sprintf(`{"id": %d}`, first))
			if i == 0 {
				c.wantStatus(got, http.StatusAccepted)
			} else {
				c.wantStatus(got, http.StatusOK, "duplicate")
			}
		}
	}
	c.postsOnce("event 0.", "event 1.", "event 2.")
}

func TestCommandsWorkWithAndWithoutANodeOnTheirMachine(t *testing.T) {
	c := newNodes(t, 0)
	c.contains(c.roost("chat", "with no node"), "echo: with no node")
	if status := roostJSON[admin.Status](c.world, "status"); status.Running || len(status.Nodes) > 0 {
		t.Errorf("with no node: %+v", status)
	}

	n := c.add()
	c.contains(c.roost("chat", "nearby"), "echo: nearby")
	if members := c.members(); len(members) != 1 || !members[0].Self {
		t.Errorf("the node did not answer: %+v", members)
	}

	c.moveAway(n)
	c.contains(c.roost("chat", "from afar"), "echo: from afar")
	c.contains(c.asked("from afar")[0].Body, "with no node", "nearby")
	c.contains(c.asked("from afar")[0].Header.Get("Authorization"), n.modelKey)
	if status := roostJSON[admin.Status](c.world, "status"); !status.Running || len(status.Nodes) != 1 || status.Nodes[0].Self {
		t.Errorf("from afar: %+v", status)
	}
	c.roost("cron", "add", "soon", "--at", "1s", "--text", "from another machine", "--channel", "telegram", "--peer", "direct:"+string(ana))
	c.heard("from another machine")
	c.roost("config", "set", "agents.defaults.prompt", "EDITED-AFAR")
	n.log.await(t, "reloaded the config", 1)
	c.ask(ana, "and now?")
	c.contains(c.asked("and now?")[0].System, "EDITED-AFAR")
}

func TestAnEditThroughOneNodeIsInForceOnAll(t *testing.T) {
	c := newNodes(t, 3, staff())
	runner, editor := c.all[1], c.all[2]
	who := c.someoneOn(runner)
	c.moveAway(c.all[0])
	c.moveAway(runner)
	for i := range 3 {
		prompt := fmt.Sprint("PROMPT-", i)
		c.roost("config", "set", "agents.defaults.prompt", prompt)
		question := fmt.Sprint("after edit ", i)
		c.ask(who, question)
		c.contains(c.asked(question)[0].System, prompt)
	}
	c.roost("agents", "add", "added")
	c.wantStatus(c.fetchFrom(runner, "GET /v1/models", ""), http.StatusOK, "added")

	c.write("roost.yaml", "agents: [")
	for _, n := range c.all {
		n.log.await(t, "the changed config is invalid", 1)
	}
	c.heard("The changed config is invalid") // which is queued after the log has it
	c.contains(c.ask(who, "still there?"), "echo: still there?")
	c.postsOnce("The changed config is invalid")
	c.lacks(editor.log.String()+runner.log.String(), "has stopped its work")
}

func TestABudgetHoldsAcrossNodes(t *testing.T) {
	const limit = 200_000
	c := newNodes(t, 2, staff(), fmt.Sprintf(`agents: {defaults: {model: local/echo, budget: {tokensPerDay: %d}}}`, limit))
	spender, other := c.someoneOn(c.all[1]), c.someoneOn(c.all[0])
	c.model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Raw: fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{"content":"Costly."},"finish_reason":"stop"}],`+
			`"usage":{"prompt_tokens":%d,"completion_tokens":1}}`+"\n\ndata: [DONE]\n\n", limit)}
	})
	c.contains(c.ask(spender, "spend it"), "Costly")
	c.contains(c.ask(other, "anything left?"), "daily budget")
	if calls, booked := len(c.model.Requests()), roostJSON[[]store.Spending](c.world, "usage", "--by", "agent")[0]; len(c.asked("anything left?")) > 0 || booked.Calls != calls {
		t.Errorf("the model got %d calls, and the ledger has %+v", calls, booked)
	}
}

func TestADeathCountsOnlyAgainstTheNodesOwnTurns(t *testing.T) {
	c := newNodes(t, 1, `gateway: {maxConcurrent: 1}`)
	survivor := c.all[0]
	release := c.holding("slow")
	c.say(ana, "slow bystander")
	c.awaitAsked("slow bystander", 1)

	// The survivor is full, so the poison goes to each new node in turn.
	victim := c.add()
	c.say(ben, "slow poison")
	for deaths := 1; deaths <= 5; deaths++ {
		c.awaitAsked("slow poison", deaths)
		if asker := c.askerOf(c.asked("slow poison")[deaths-1]); asker != victim {
			t.Fatalf("the poison is on %s, not on %s", asker.id, victim.id)
		}
		next := c.add()
		c.end(victim, syscall.SIGKILL)
		victim = next
	}
	c.heard("set it aside")

	// Had those five deaths counted against the bystander, a sixth would have it set aside too.
	c.until("the outbox is empty", func() bool { return roostJSON[admin.Status](c.world, "status").Replies == 0 })
	c.end(survivor, syscall.SIGKILL)
	c.awaitAsked("slow bystander", 2)
	release()
	c.heard("echo: slow bystander")
	c.postsOnce("set it aside", "echo: slow bystander")
}

func TestNodesThatDieTogetherCountOnceAgainstATurn(t *testing.T) {
	c := newNodes(t, 3, `gateway: {maxConcurrent: 1}`)
	c.holding("slow")
	for _, who := range []channels.UserID{ana, ben, kid} {
		c.say(who, "slow")
	}
	c.awaitAsked("slow", 3)
	for _, n := range c.all {
		c.freeze(n) // so that none outlives another
	}
	for _, n := range c.all {
		c.end(n, syscall.SIGKILL)
	}
	c.add()
	var failures []int
	c.inStore(func(s *store.Store) error {
		return s.View(func(tx *store.Tx) error {
			failures = nil
			for _, session := range tx.BusySessions() {
				inbox, _ := tx.Inbox(session) // View reports a failure
				failures = append(failures, inbox[0].Failures)
			}
			return nil
		})
	})
	if !slices.Equal(failures, []int{1, 1, 1}) {
		t.Errorf("the turns have %v failures", failures)
	}
}
