//go:build goolm

package e2e

import (
	"encoding/json"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"roost/channels/matrix/matrixtest"
)

// jsPerson is a person whose app is matrix-js-sdk, as testdata/matrix/person.mjs drives it.
type jsPerson struct {
	*world
	orders     io.Writer
	lines      chan jsLine
	complaints output
	shown      []jsMessage
}

type jsOrder struct {
	Do     string `json:"do"`
	Room   string `json:"room,omitempty"`
	Text   string `json:"text,omitempty"`
	User   string `json:"user,omitempty"` // to invite, or to mention
	Direct bool   `json:"direct,omitempty"`
	Path   string `json:"path,omitempty"`
	ID     string `json:"id,omitempty"`
}

type jsLine struct {
	Done    bool
	Result  string
	Message *jsMessage
}

type jsMessage struct {
	Room, ID, Text string
	Time           int64 // at which the homeserver took it
	Encrypted      bool
	Digest         string // of a file, once decrypted
}

func (w *world) startPerson(node, homeserver string, user *matrixtest.User) *jsPerson {
	p := &jsPerson{world: w, lines: make(chan jsLine, 1000)}
	session, err := json.Marshal(map[string]any{
		"baseUrl": homeserver, "userId": user.UserID, "deviceId": user.DeviceID, "accessToken": user.AccessToken, "password": matrixtest.Password,
	})
	w.check(err)
	script := exec.CommandContext(w.Context(), node, "../../testdata/matrix/person.mjs")
	script.Env, script.Stderr = []string{"PERSON=" + string(session)}, &p.complaints
	p.orders, err = script.StdinPipe()
	w.check(err)
	stdout, err := script.StdoutPipe()
	w.check(err)
	w.check(script.Start())
	w.Cleanup(func() { _ = script.Wait() }) // the test's context has killed it
	go func() {
		defer close(p.lines)
		for lines := json.NewDecoder(stdout); ; {
			var line jsLine
			if lines.Decode(&line) != nil {
				return
			}
			p.lines <- line
		}
	}()
	return p
}

func (p *jsPerson) next(what string) jsLine {
	p.Helper()
	select {
	case line, running := <-p.lines:
		if line.Message != nil {
			p.shown = append(p.shown, *line.Message)
		}
		if running {
			return line
		}
	case <-time.After(2 * time.Minute):
	}
	p.Fatalf("gave up waiting for %s. Shown so far: %+v\n%s", what, p.shown, p.complaints.String())
	return jsLine{}
}

// do returns the id of the room or the event that an order makes.
func (p *jsPerson) do(order jsOrder) string {
	p.Helper()
	p.check(json.NewEncoder(p.orders).Encode(order))
	for {
		if line := p.next(order.Do); line.Done {
			return line.Result
		}
	}
}

// reads waits until the person is shown a message with some text.
func (p *jsPerson) reads(room, text string) jsMessage {
	p.Helper()
	for {
		if i := slices.IndexFunc(p.shown, func(m jsMessage) bool { return m.Room == room && strings.Contains(m.Text, text) }); i >= 0 {
			return p.shown[i]
		}
		p.next(text)
	}
}
