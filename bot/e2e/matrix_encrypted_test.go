//go:build goolm

package e2e

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/channels/matrix/matrixtest"
)

// tripwire stands between the gateway and its homeserver, and reports an answer that a test waits for.
type tripwire struct {
	mu          sync.Mutex
	path, words string
	tripped     chan struct{}
}

func (w *world) tripwireTo(homeserver string) (*tripwire, string) {
	target, err := url.Parse(homeserver)
	w.check(err)
	wire := &tripwire{}
	server := matrixtest.Serve(w, &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: wire.inspect,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	return wire, server.URL
}

// set returns a channel that closes at the next answer that has some words, to a request whose path has others.
func (t *tripwire) set(path, words string) <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.path, t.words, t.tripped = path, words, make(chan struct{})
	return t.tripped
}

func (t *tripwire) inspect(response *http.Response) error {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(strings.NewReader(string(body)))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tripped != nil && strings.Contains(response.Request.URL.Path, t.path) && strings.Contains(string(body), t.words) {
		close(t.tripped)
		t.tripped = nil
	}
	return err
}

func (w *world) killAt(tripped <-chan struct{}) {
	w.Helper()
	select {
	case <-tripped:
		w.stop(syscall.SIGKILL)
	case <-time.After(2 * time.Minute):
		w.Fatal("the gateway never came to where it was to be killed")
	}
}

var (
	notePattern   = regexp.MustCompile(`note-\d+\.`)
	personaMarker = regexp.MustCompile(`PERSONA (\w+)`)
)

// acknowledge answers each open note in its agent's name, and obeys anything else.
func acknowledge(r modeltest.Request) modeltest.Reply {
	if len(r.Tools) == 0 {
		return says("A summary.")
	}
	var notes []string
	for _, m := range slices.Backward(r.Messages) {
		if m.Role != "user" {
			break
		}
		notes = append(notePattern.FindAllString(m.Content, -1), notes...)
	}
	if len(notes) == 0 {
		return obey(r)
	}
	return says(personaMarker.FindStringSubmatch(r.System)[1] + " got " + strings.Join(notes, " "))
}

func TestMatrixEncryptsWithARealClient(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a real homeserver")
	}
	node := matrixtest.Needs(t, "ROOST_TEST_NODE")
	w := newWorld(t)
	homeserver := matrixtest.Real(t)
	bot, person := homeserver.Register(t, "roost", "Roost"), homeserver.Register(t, "ana", "Ana")
	ana := w.startPerson(node, homeserver.URL, person)
	wire, address := w.tripwireTo(homeserver.URL)
	w.env = append(w.env, "MATRIX_TOKEN="+bot.AccessToken, "MATRIX_PASSWORD="+matrixtest.Password)
	w.configure(
		`agents: {default: home, defaults: {model: local/echo}, entries: {home: {prompt: PERSONA home}, work: {prompt: PERSONA work}}}`,
		fmt.Sprintf(`people: {ana: {role: owner, ids: ["matrix:%s"]}}`, person.UserID),
		fmt.Sprintf(`channels: {matrix: {homeserver: %q, accessToken: "${MATRIX_TOKEN}", streaming: false}}`, address),
		`tools: {requireApproval: [write]}`)
	w.model.Script(acknowledge)
	w.start().log.await(t, "msg=connected", 1)

	// The room is bound to its agent by an answer to a question, which is a reaction.
	botID := bot.UserID.String()
	direct, group := ana.do(jsOrder{Do: "create", User: botID, Direct: true}), ana.do(jsOrder{Do: "create", User: botID})
	ana.do(jsOrder{Do: "say", Room: group, Text: "!admit"})
	ana.do(jsOrder{Do: "react", Room: group, ID: ana.reads(group, "2️⃣ work").ID, Text: "2️⃣"})
	ana.reads(group, "work answers here")

	agents, written := map[string]string{direct: "home", group: "work"}, map[string][]string{}
	note := func(room string) string {
		text := fmt.Sprintf("note-%d.", len(written[direct])+len(written[group]))
		written[room] = append(written[room], text)
		ana.do(jsOrder{Do: "say", Room: room, Text: text, User: botID})
		return text
	}
	for room, agent := range agents {
		ana.reads(room, agent+" got "+note(room))
		ana.exchangeFiles(room, agent, botID)
	}

	ana.do(jsOrder{Do: "say", Room: direct, Text: call("write", "path", "approved.txt", "content", "yes")})
	ana.do(jsOrder{Do: "react", Room: direct, ID: ana.reads(direct, "1️⃣ Approve").ID, Text: "1️⃣"})
	ana.reads(direct, "Saved")

	// Killed by the sync that brings a key, and again by the one that brings its message.
	ana.do(jsOrder{Do: "newKey", Room: direct})
	tripped := wire.set("/sync", "m.olm.v1")
	note(direct)
	w.killAt(tripped)
	for i := range 100 {
		note(direct)
		if i%10 == 0 {
			note(group)
		}
	}
	for _, at := range [][2]string{{"/sync", "m.megolm.v1"}, {"/messages", "m.megolm.v1"}, {"/send/", "event_id"}} {
		tripped = wire.set(at[0], at[1])
		w.start().killAt(tripped)
	}
	homeserver.Restart(t) // so that it has forgotten the transaction of that last send
	w.start()
	for room := range agents {
		ana.reads(room, note(room))
	}

	// The keys are in a backup.
	w.settle()
	archive := filepath.Join(t.TempDir(), "backup.tar.gz")
	w.stop(syscall.SIGTERM)
	w.roost("backup", archive)
	w.check(os.RemoveAll(w.home))
	w.roost("restore", archive)
	w.start()
	ana.reads(direct, note(direct))

	// The app shows each message once it is decrypted, which need not be in the room's order.
	slices.SortStableFunc(ana.shown, func(a, b jsMessage) int { return cmp.Compare(a.Time, b.Time) })
	for room, agent := range agents {
		var answered []string
		for _, m := range ana.shown {
			if !m.Encrypted {
				t.Errorf("%q was not encrypted", m.Text)
			}
			if m.Room == room && strings.HasPrefix(m.Text, agent+" got") {
				answered = append(answered, notePattern.FindAllString(m.Text, -1)...)
			}
		}
		if !slices.Equal(answered, written[room]) {
			t.Errorf("%s answered %q\nto %q", agent, answered, written[room])
		}
	}

	w.contains(w.roost("doctor", "--live", "--channel", "matrix", "--peer", "group:"+group), "read history", "clean up")

	ana.do(jsOrder{Do: "withhold"})
	ana.do(jsOrder{Do: "newKey", Room: direct})
	ana.do(jsOrder{Do: "say", Room: direct, Text: "unread"})
	ana.reads(direct, "your app withheld its key")
}

// exchangeFiles has the person send an agent a file, and get a large one back.
func (p *jsPerson) exchangeFiles(room, agent, bot string) {
	p.Helper()
	words := "the plan of " + agent
	p.do(jsOrder{Do: "file", Room: room, Text: "read this", User: bot, Path: p.write("../plan.txt", words)})
	p.reads(room, words)

	large := make([]byte, 20<<20)
	rand.Read(large)
	p.write("workspaces/"+agent+"/large.bin", string(large))
	p.do(jsOrder{Do: "say", Room: room, User: bot, Text: call("message", "files", []string{"large.bin"})})
	if got, want := p.reads(room, "large.bin").Digest, fmt.Sprintf("%x", sha256.Sum256(large)); got != want {
		p.Errorf("the file has the digest %q, want %s: %+v", got, want, p.shown)
	}
}
