package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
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
	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
	"roost/channels/slack/slacktest"
	"roost/channels/telegram/telegramtest"
	"roost/internal/wait"
	"roost/store/kv/postgres/pgtest"
)

// The cast. In the usual config ana is the owner, ben a member and kid a guest.
const (
	ana      channels.UserID = "700000001"
	ben      channels.UserID = "700000002"
	kid      channels.UserID = "700000003"
	stranger channels.UserID = "700000009"
	family   channels.ChatID = "-1001000000001"
)

// Sections for configs. A test's own section replaces the one of the same name.
var usual = []string{
	`models: {providers: {local: {baseUrl: "${MODEL}", apiKey: "${MODEL_KEY}"}}}`,
	`agents: {defaults: {model: local/echo}}`,
	`people: {ana: {role: owner, ids: ["telegram:700000001"]}, ben: {ids: ["telegram:700000002"]}, kid: {role: guest, ids: ["telegram:700000003"]}}`,
	`channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, groups: {"-1001000000001": {}}}}`,
	`gateway: {listen: "127.0.0.1:0"}`,
}

const (
	modelKey    = "sk-model-key-marker"
	secondToken = "987654321:second-bot-token-marker"
)

// world is one home, the stand-ins around it, and the gateway if it runs.
type world struct {
	testing.TB
	home    string
	env     []string
	model   *modeltest.Server
	tg, tg2 *telegramtest.Server
	slack   *slacktest.Server
	discord *discordtest.Server

	gateway *exec.Cmd
	log     output

	database pgtest.Store // zero if the store is a file
	peer     *node        // the second gateway, if one runs
	alone    bool
}

func newWorld(tb testing.TB, sections ...string) *world {
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	w := &world{
		TB: tb, home: filepath.Join(tb.TempDir(), "home"), model: modeltest.New(tb),
		tg: telegramtest.New(tb), tg2: telegramtest.NewWithToken(tb, secondToken),
		slack: slacktest.New(tb), discord: discordtest.New(tb),
	}
	w.tg.Unthrottle()
	w.model.Script(obey)
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + tb.TempDir(), "ROOST_HOME=" + w.home, "TZ=UTC", "GORACE=atexit_sleep_ms=0",
		"MODEL=" + w.model.URL(), "MODEL_KEY=" + modelKey,
		"TG=" + telegramtest.Token, "TG_ROOT=" + w.tg.URL(), "TG2=" + secondToken, "TG2_ROOT=" + w.tg2.URL(),
		"SLACK_BOT=" + slacktest.BotToken, "SLACK_APP=" + slacktest.AppToken, "SLACK_ROOT=" + w.slack.URL(),
		"DISCORD=" + discordtest.Token, "DISCORD_ROOT=" + w.discord.URL(), "GUILD=" + string(discordtest.Guild),
	}
	w.chooseStore()
	w.configure(sections...)
	tb.Cleanup(func() {
		if w.gateway != nil {
			w.stop(syscall.SIGKILL)
		}
		if log := w.log.String(); tb.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			tb.Errorf("the gateway's log:\n%s", log)
		}
	})
	return w
}

func (w *world) configure(sections ...string) {
	text := strings.Join(sections, "\n") + "\n"
	for _, section := range usual {
		if name, _, _ := strings.Cut(section, ":"); !strings.Contains("\n"+text, "\n"+name+":") {
			text += section + "\n"
		}
	}
	w.write("roost.yaml", text)
}

// write puts a file in the home, and returns its path.
func (w *world) write(name, content string) string {
	w.Helper()
	file := filepath.Join(w.home, name)
	w.check(os.MkdirAll(filepath.Dir(file), 0o755))
	w.check(os.WriteFile(file, []byte(content), 0o644))
	return file
}

// read returns a file of the home, which must exist.
func (w *world) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.home, name))
	w.check(err)
	return string(data)
}

// readIfWritten is read for a file that a test still waits for. A missing file reads as empty.
func (w *world) readIfWritten(name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.home, name))
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	w.check(err)
	return string(data)
}

// absent checks that the home has no file that matches any of the glob patterns.
func (w *world) absent(patterns ...string) {
	w.Helper()
	for _, pattern := range patterns {
		found, err := fs.Glob(os.DirFS(w.home), pattern)
		if err != nil {
			w.Errorf("%s: %v", pattern, err)
		}
		if len(found) > 0 {
			w.Errorf("%q should not exist", found)
		}
	}
}

// neverWritten checks that no workspace and no private folder has a file of this name.
func (w *world) neverWritten(name string) {
	w.Helper()
	w.absent("workspaces/*/"+name, "private/*/*/"+name)
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) command(args ...string) *exec.Cmd {
	ctx := context.Background() // a gateway is stopped by its test
	if len(args) == 0 || args[0] != "run" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Minute)
		w.Cleanup(cancel)
	}
	cmd := exec.CommandContext(ctx, os.Getenv(binaryVariable), args...)
	cmd.Env, cmd.Dir = w.env, filepath.Dir(w.home)
	return cmd
}

// start runs the gateway and waits until it serves.
func (w *world) start() *world {
	w.Helper()
	starts := strings.Count(w.log.String(), "msg=running")
	w.gateway = w.command("run")
	w.gateway.Stderr = &w.log
	w.check(w.gateway.Start())
	w.log.await(w, "msg=running", starts+1)
	w.startPeer()
	return w
}

func (w *world) stop(signal syscall.Signal) {
	w.Helper()
	waitForPeer := w.signalPeer(signal)
	w.check(w.gateway.Process.Signal(signal))
	if err := errors.Join(w.gateway.Wait(), waitForPeer()); err != nil && signal != syscall.SIGKILL {
		w.Errorf("the gateway did not stop cleanly: %v", err)
	}
	w.gateway = nil
}

// crashAndRestart first lets the replies so far be recorded as sent, since Telegram would otherwise repeat one.
func (w *world) crashAndRestart() {
	w.Helper()
	w.until("the outbox is empty", func() bool { return roostJSON[admin.Status](w, "status").Replies == 0 })
	w.stop(syscall.SIGKILL)
	w.start()
}

// until polls for what only a command or a file can tell. Most polls start a process, so the pauses between them grow.
func (w *world) until(what string, done func() bool) {
	w.Helper()
	deadline := time.Now().Add(time.Minute)
	pauses := wait.Backoff(10*time.Millisecond, 200*time.Millisecond)
	for !done() {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting until %s", what)
		}
		<-time.After(pauses.NextBackOff())
	}
}

// try runs a command, and returns what it printed and its complaint, if it failed.
func (w *world) try(args ...string) (stdout, complaint string) {
	var out, errOut bytes.Buffer
	cmd := w.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil {
		complaint = errOut.String() + err.Error()
	}
	return out.String(), complaint
}

// roost runs a command that must succeed.
func (w *world) roost(args ...string) string {
	w.Helper()
	out, complaint := w.try(args...)
	if complaint != "" {
		w.Fatalf("roost %s: %s", strings.Join(args, " "), complaint)
	}
	return out
}

// refuses runs a command that must fail, saying all that is wanted.
func (w *world) refuses(command string, wanted ...string) {
	w.Helper()
	_, complaint := w.try(strings.Fields(command)...)
	w.contains(complaint, append(wanted, "exit status")...)
}

func roostJSON[T any](w *world, args ...string) (result T) {
	w.Helper()
	w.check(json.Unmarshal([]byte(w.roost(append(args, "--json")...)), &result))
	return result
}

func (w *world) contains(text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func (w *world) lacks(text string, unwanted ...string) {
	w.Helper()
	for _, marker := range unwanted {
		if strings.Contains(text, marker) {
			w.Errorf("%q is in:\n%s", marker, text)
		}
	}
}

// say writes to the first Telegram bot in private.
func (w *world) say(from channels.UserID, text string) {
	w.tg.Say(channeltest.Utterance{From: from, Name: "User " + string(from), Text: text})
}

// heard waits for a finished post of the first Telegram bot.
func (w *world) heard(text string) channeltest.Post {
	w.Helper()
	return w.heardOn(w.tg, text)
}

// heardOn passes over previews, which any turn shows if the machine is slow enough.
func (w *world) heardOn(service channeltest.Service, text string) channeltest.Post {
	w.Helper()
	finished := func(a channeltest.Activity) []channeltest.Post {
		return slices.DeleteFunc(a.Containing(text), isPreview)
	}
	activity := service.Transcript().Await(w, "a finished post containing "+text, func(a channeltest.Activity) bool { return len(finished(a)) > 0 })
	return finished(activity)[0]
}

// previewed waits for the first Telegram bot to show a part of an answer that the test holds up.
func (w *world) previewed(text string) channeltest.Post {
	w.Helper()
	return w.tg.Transcript().AwaitPost(w, text)
}

// ask says something in private and returns the next post in that chat.
func (w *world) ask(from channels.UserID, text string) string {
	w.Helper()
	return w.exchange(w.tg, channeltest.Utterance{From: from, Name: "User " + string(from), Text: text}).Text
}

// exchange says something and returns the next post in that chat.
func (w *world) exchange(service channeltest.Service, u channeltest.Utterance) (post channeltest.Post) {
	w.Helper()
	before := service.Transcript().Now().Posts
	at, _ := service.Say(u)
	service.Transcript().Await(w, "an answer to "+u.Text, func(a channeltest.Activity) bool {
		for _, post = range a.Posts {
			old := slices.ContainsFunc(before, func(p channeltest.Post) bool { return p.ID == post.ID && p.Chat == post.Chat && !isPreview(p) })
			if post.Chat == at.Chat && !old && !isPreview(post) {
				return true
			}
		}
		return false
	})
	if post.Thread != at.Thread {
		w.Errorf("the answer to %q is in thread %q, not %q", u.Text, post.Thread, at.Thread)
	}
	return post
}

func isPreview(p channeltest.Post) bool { return slices.Contains(p.Labels(), "Stop") }

// posts counts the first Telegram bot's posts that contain text.
func (w *world) posts(text string) int { return len(w.tg.Transcript().Now().Containing(text)) }

// pipe makes a named pipe in main's workspace. The channel closes once a command has opened it and let it go.
func (w *world) pipe(name string) <-chan struct{} {
	file := w.write("workspaces/main/"+name, "")
	w.check(errors.Join(os.Remove(file), syscall.Mkfifo(file, 0o600)))
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = os.ReadFile(file)
	}()
	return closed
}

// settle waits until nothing is left to fetch from the first Telegram bot, to do or to send.
func (w *world) settle() {
	w.Helper()
	w.until("the queues are empty", func() bool {
		unfetched := w.tg.Unconfirmed() // read first, since an update is confirmed only once it is in a queue
		status := roostJSON[admin.Status](w, "status")
		return unfetched+status.Items+status.Replies == 0
	})
}

func (w *world) postsOnce(texts ...string) {
	w.Helper()
	w.settle()
	for _, text := range texts {
		if n := w.posts(text); n != 1 {
			w.Errorf("%q was posted %d times: %+v", text, n, w.tg.Transcript().Now().Posts)
		}
	}
}
