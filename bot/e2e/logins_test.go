package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"roost/agents/model/modeltest"
	"roost/agents/tools/mcp/mcptest"
	"roost/channels"
	"roost/channels/channeltest"
)

const (
	office channels.ChatID   = "800001"
	topic  channels.ThreadID = "1700000000.000100"
	// inbox brings a whole mailbox, of which the model's answer repeats only whose it is.
	inbox = "call inbox {}\n"
)

// firm is a world on Slack in which ana, an owner, and ben and cleo, members, have mailboxes at one service.
type firm struct {
	*world
	service *mcptest.Guarded
}

const cleo = kid

func newFirm(t *testing.T) firm {
	service := mcptest.Guard(t, mcptest.NewServer())
	for _, name := range []string{"ana", "ben", "office"} {
		mailbox := mcptest.NewServer("only_" + name)
		mailbox.Add(sdk.Tool{Name: "inbox", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}, func(context.Context, string) *sdk.CallToolResult {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "mailbox of " + name + ", LETTER-" + name}}}
		})
		service.AddAccount(name, mailbox)
	}
	f := firm{service: service}
	f.world = newWorld(t, f.sections("")...)
	f.slack.Unthrottle()
	f.model.Script(discreet)
	return f
}

func (f firm) sections(oauth string) []string {
	return []string{
		`channels: {slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", paceSends: false, streaming: false, channels: {"800001": {}}}}`,
		`people: {ana: {role: owner, ids: ["slack:700000001"]}, ben: {ids: ["slack:700000002"]}, cleo: {ids: ["slack:700000003"]}}`,
		fmt.Sprintf(`agents: {defaults: {model: local/echo, team: {enabled: true}, mcp: {servers: {mail: {url: %q, oauth: {%s}}}}}}`, f.service.URL, oauth),
	}
}

// discreet is obey, except that its answers leave out the letters.
func discreet(r modeltest.Request) modeltest.Reply {
	reply := obey(r)
	reply.Text = regexp.MustCompile(`LETTER-\w+`).ReplaceAllString(reply.Text, "")
	return reply
}

func (f firm) open() firm {
	connections := strings.Count(f.log.String(), "msg=connected")
	f.start().log.await(f, "msg=connected", connections+1)
	return f
}

func (f firm) inPrivate(from channels.UserID, text string) string {
	f.Helper()
	return f.exchange(f.slack, channeltest.Utterance{From: from, Text: text}).Text
}

func (f firm) inChannel(from channels.UserID, text string) string {
	f.Helper()
	return f.exchange(f.slack, channeltest.Utterance{From: from, Group: office, Thread: topic, Mention: true, Text: text}).Text
}

// after returns the first post with some text that follows an action.
func (f firm) after(act func(), text string) channeltest.Post {
	f.Helper()
	before := len(f.slack.Transcript().Now().Containing(text))
	act()
	return f.slack.Transcript().Await(f, text, func(a channeltest.Activity) bool { return len(a.Containing(text)) > before }).Containing(text)[before]
}

// link has someone ask in the channel, and returns the link that they get in private.
func (f firm) link(from channels.UserID) string {
	f.Helper()
	post := f.after(func() { f.slack.Invoke(channeltest.Utterance{From: from, Group: office, Text: "/connect mail"}) }, "Sign in to mail")
	if post.Chat != "D"+channels.ChatID(from) {
		f.Fatalf("the link went to %s", post.Chat)
	}
	return strings.ReplaceAll(regexp.MustCompile(`<(http[^|>]+)`).FindStringSubmatch(post.Raw)[1], "&amp;", "&")
}

func (f firm) connect(from channels.UserID, account string) {
	f.Helper()
	end := mcptest.SignIn(f, f.link(from), account)
	f.contains(f.inPrivate(from, end), "Connected")
}

func (f firm) lastPrompt() string {
	requests := f.model.Requests()
	return requests[len(requests)-1].Body
}

func TestEachPersonReachesOnlyTheirOwnAccount(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ana, "ana")
	f.connect(ben, "ben")
	f.contains(f.inPrivate(ben, "/connect"), "mail: your own account")

	for _, ask := range []func(channels.UserID, string) string{f.inPrivate, f.inChannel} {
		for _, turn := range []struct {
			from        channels.UserID
			name, other string
		}{{ana, "ana", "ben"}, {ben, "ben", "ana"}} {
			for _, order := range []string{inbox, spawn(inbox)} {
				f.contains(ask(turn.from, order), "mailbox of "+turn.name)
				f.contains(f.lastPrompt(), "only_"+turn.name, "LETTER-"+turn.name)
				f.lacks(f.lastPrompt(), "only_"+turn.other, "LETTER-"+turn.other)
			}
		}
		f.contains(ask(cleo, inbox), "unknown tool")
		f.contains(f.lastPrompt(), "/connect mail")
		f.lacks(f.lastPrompt(), "LETTER-", "only_")
	}
	f.inChannel(ana, "and again?")
	f.contains(f.lastPrompt(), "LETTER-ana", "one person's own accounts")

	// A job uses its creator's login, unless someone else has it run.
	for from, name := range map[channels.UserID]string{ana: "ana", ben: "ben"} {
		f.inChannel(from, addJob("every", "1h", "prompt", inbox))
		f.contains(f.after(func() { f.roost("cron", "run", f.lastJob()) }, "results:").Text, "mailbox of "+name)
		other := map[channels.UserID]channels.UserID{ana: ben, ben: ana}[from]
		run := func() {
			f.slack.Invoke(channeltest.Utterance{From: other, Group: office, Text: "/jobs run " + f.lastJob()})
		}
		f.contains(f.after(run, "results:").Text, "unknown tool")
	}
	for _, post := range f.slack.Transcript().Now().Containing("link in private") {
		if post.OnlyFor == "" {
			t.Errorf("the channel saw %q", post.Text)
		}
	}
}

func TestATeamUsesItsRequestersLogin(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ana, "ana")
	f.connect(ben, "ben")
	f.cast(map[string]func(string) modeltest.Reply{
		"lead": onCue("BEGIN", orders(form(map[string]any{"name": "reader"}), act("task", "text", "READ")), "", says("FINISHED")),
		"*":    onCue("You now hold", orders(inbox), "", says("read it")),
	})
	f.after(func() { f.slack.Say(channeltest.Utterance{From: ben, Group: office, Mention: true, Text: "BEGIN"}) }, "FINISHED")
	f.contains(f.prompts(), "LETTER-ben")
	f.lacks(f.prompts(), "LETTER-ana", "only_ana")
}

// stoppedTeam has someone form a team in the channel, and stops it while its reader is at work.
// It returns what /team told ana before that.
func (f firm) stoppedTeam(by channels.UserID) string {
	f.Helper()
	hold := make(chan struct{})
	defer close(hold)
	read := orders(inbox + call("web_fetch", "url", f.model.URL()))
	read.Hold = hold
	f.cast(parts{
		"lead": onCue("BEGIN", orders(form(map[string]any{"name": "reader"}), act("task", "text", "READ")),
			"GO-ON", orders(act("resume")), "someone else", says("REFUSED"), "read it", says("FINISHED")),
		"*": onCue("done:", says("read it"), "", read),
	})
	f.slack.Say(channeltest.Utterance{From: by, Group: office, Thread: topic, Mention: true, Text: "BEGIN"})
	f.awaitAsked("You now hold", 1)
	f.until("the lead waits", func() bool { return strings.Contains(f.roost("sessions", "list"), "waiting for its team") })
	board := f.inChannel(ana, "/team")
	f.after(func() { f.roost("team", "stop", string(f.onlyTeam().Name)) }, "its operator stopped it")
	return board
}

func TestATeamThatTwoPeopleHaveShapedHasNobodysLoginAndTheRulesOfBoth(t *testing.T) {
	f := newFirm(t)
	sections := f.sections("")
	sections[1] = strings.Replace(sections[1], "cleo: {", "cleo: {tools: {deny: [web_fetch]}, ", 1)
	f.configure(sections...)
	f.open().connect(ben, "ben")
	f.contains(f.stoppedTeam(cleo), "THE-GOAL")
	f.contains(f.inChannel(ben, "GO-ON"), "FINISHED")
	f.contains(f.prompts(), `unknown tool \"inbox`, "people.cleo.tools.deny lists web_fetch")
	f.lacks(f.prompts(), "LETTER-")
}

func TestATeamThatUsedALoginIsOnlyItsHolders(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ben, "ben")
	f.contains(f.stoppedTeam(ben), "only they can see its board")
	f.contains(f.inChannel(ana, "GO-ON"), "REFUSED")
	f.contains(f.inChannel(ben, "GO-ON"), "FINISHED")
	f.contains(f.prompts(), "LETTER-ben")
}

func TestOthersDoNotSeeTheTasksOfSomeoneWithALogin(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ben, "ben")
	f.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.System, "has handed you a task") {
			return modeltest.Reply{Hold: make(chan struct{})}
		}
		return obey(r)
	})
	f.slack.Say(channeltest.Utterance{From: ben, Group: office, Thread: topic, Mention: true, Text: spawn("answer LETTER-ben")})
	f.until("the task runs", func() bool { return strings.Contains(f.prompts(), "has handed you a task") })
	f.contains(f.inChannel(ana, "/tasks"), "(for someone else)")
	f.contains(f.inChannel(ben, "/tasks"), "LETTER-ben")
}

func TestErasureTakesWhatALoginBroughtIntoAGroup(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ana, "ana")
	f.connect(ben, "ben")
	f.inChannel(ana, inbox)
	f.inChannel(ben, inbox)
	const results = "private/main/for.group.slack.800001.members.own.%s/results/long.txt"
	f.write(fmt.Sprintf(results, "ana"), "LETTER-ana")
	f.write(fmt.Sprintf(results, "ben"), "LETTER-ben")
	f.settle()

	f.roost("erase", "ben", "--yes")
	f.absent(fmt.Sprintf(results, "ben"))
	f.contains(f.read(fmt.Sprintf(results, "ana")), "LETTER-ana")
	f.lacks(f.stored(), "LETTER-ben")
	f.inChannel(ana, "and now?")
	f.contains(f.lastPrompt(), "LETTER-ana", "mailbox of ben")
}

func TestWaitingMessagesOfTwoPeopleDoNotShareALogin(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ben, "ben")
	release := f.holding("first")
	say := func(from channels.UserID, text string) {
		f.slack.Say(channeltest.Utterance{From: from, Group: office, Thread: topic, Mention: true, Text: text})
	}
	say(ana, "first")
	f.awaitAsked("first", 1)
	say(ben, inbox)
	say(cleo, inbox)
	f.until("both wait", func() bool { return f.slack.Unacked() == 0 })
	release()
	f.slack.Transcript().AwaitPost(t, "unknown tool")
	if posts := f.slack.Transcript().Now().Containing("mailbox of ben"); len(posts) != 1 || strings.Count(posts[0].Text, "mailbox") != 1 {
		t.Errorf("ben's mailbox answered %+v", posts)
	}
}

func TestASignInIsOnlyForWhoeverAskedAndLeavesNoTrace(t *testing.T) {
	f := newFirm(t).open()

	// Ana passes her link on, and Ben signs in with it.
	bens := mcptest.SignIn(t, f.link(ana), "ben")
	f.contains(f.inPrivate(ben, bens), "not from a sign-in of your own")
	f.contains(f.inPrivate(ana, bens), "has expired or has been used")
	forwarded := channeltest.Utterance{From: ana, ForwardedFrom: "Ben", Text: mcptest.SignIn(t, f.link(ana), "ben")}
	f.contains(f.exchange(f.slack, forwarded).Text, "not from a sign-in of your own")

	f.service.Refuse = true
	f.contains(f.inPrivate(ana, mcptest.SignIn(t, f.link(ana), "ana")), "access_denied")
	f.service.Refuse = false
	f.contains(f.inPrivate(ana, strings.Replace(mcptest.SignIn(t, f.link(ana), "ana"), "iss=", "iss=x", 1)), "not from the service")
	f.contains(f.roost("mcp", "logins"), "Nobody")

	// A sign-in outlasts a crash, and its end may be pasted where the bot only overhears.
	link := f.link(ana)
	f.contains(f.inPrivate(ana, link), "the link itself")
	f.settle()
	f.stop(syscall.SIGKILL)
	f.open()
	end := mcptest.SignIn(t, link, "ana")
	var pasted channels.MessageID
	f.after(func() { _, pasted = f.slack.Say(channeltest.Utterance{From: ana, Group: office, Text: "here: " + end}) }, "Connected")
	f.exchange(f.slack, channeltest.Utterance{From: ben, Group: office, Thread: channels.ThreadID(pasted), Quotes: pasted, Mention: true, Text: "what is this?"})
	f.contains(f.lastPrompt(), "here: ***")
	f.contains(f.inPrivate(ana, inbox), "mailbox of ana")

	kept := f.prompts() + f.log.String() + f.roost("trace", "--json") + f.roost("mcp", "logins", "--json")
	for _, address := range []string{bens, forwarded.Text, end} {
		parsed, err := url.Parse(address)
		f.check(err)
		f.lacks(kept, parsed.Query().Get("code"))
	}
}

func TestLoginsEndWithDisconnectOrErasureAndSurviveABackup(t *testing.T) {
	f := newFirm(t).open()
	f.connect(ana, "ana")
	f.connect(ben, "ben")
	f.connect(cleo, "office")

	f.contains(f.inPrivate(ana, inbox), "mailbox of ana")
	f.contains(f.inPrivate(ana, "/disconnect mail"), "Disconnected")
	f.contains(f.inPrivate(ana, inbox), "unknown tool")
	f.until("the service has revoked it", func() bool { return f.service.Lasting() == 2 })
	f.roost("erase", "cleo", "--yes")
	f.contains(f.inPrivate(cleo, inbox), "unknown tool")

	archive := filepath.Join(t.TempDir(), "backup.tar.gz")
	f.settle()
	f.roost("backup", archive)
	f.stop(syscall.SIGTERM)
	f.env = append(f.env, "ROOST_HOME="+filepath.Join(t.TempDir(), "restored"))
	if f.hasDatabase() {
		f.nameDatabase()
	}
	f.roost("restore", archive)
	f.open()
	f.contains(f.inPrivate(ben, inbox), "mailbox of ben")
	f.roost("mcp", "logout", "main", "mail", "--person", "ben")
	f.contains(f.roost("mcp", "logins"), "Nobody")
}

// logIn runs `roost mcp login`, and has finish bring it the address at which the browser ends up.
func (f firm) logIn(finish func(end string, stdin io.Writer)) {
	f.Helper()
	cmd := f.command("mcp", "login", "main", "mail")
	stdin, err := cmd.StdinPipe()
	f.check(err)
	stderr, err := cmd.StderrPipe()
	f.check(err)
	f.check(cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http") {
			finish(mcptest.SignIn(f, lines.Text(), "office"), stdin)
		}
	}
	f.check(cmd.Wait())
}

func TestTheOperatorsLoginIsTheOwnersUnlessItIsShared(t *testing.T) {
	f := newFirm(t)
	f.logIn(func(end string, stdin io.Writer) { fmt.Fprintln(stdin, end) })
	f.roost("mcp", "logout", "main", "mail")
	f.refuses("mcp logout main mail", "not logged in")
	f.open()
	f.logIn(func(end string, _ io.Writer) {
		var statuses []int
		for _, address := range []string{strings.Replace(end, "state=", "state=old", 1), end} {
			response, err := http.Get(address)
			f.check(err)
			f.check(response.Body.Close())
			statuses = append(statuses, response.StatusCode)
		}
		if !slices.Equal(statuses, []int{http.StatusBadRequest, http.StatusOK}) {
			t.Errorf("a stray visit and the true one got %v", statuses)
		}
	})
	f.contains(f.inChannel(ana, inbox), "mailbox of office")
	f.contains(f.inChannel(ben, inbox), "unknown tool")
	f.lacks(f.lastPrompt(), "LETTER-")

	f.configure(f.sections("shared: true")...)
	f.check(f.gateway.Process.Signal(syscall.SIGHUP))
	f.log.await(t, "reloaded the config", 1)
	f.contains(f.inPrivate(ben, inbox), "mailbox of office")
	f.connect(ben, "ben")
	f.contains(f.inPrivate(ben, inbox), "mailbox of ben")
}
