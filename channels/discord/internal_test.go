package discord

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func TestAPushDoesNotWaitForADrain(t *testing.T) {
	q := newQueue[int]()
	q.push(1)
	q.push(2)
	errStore := errors.New("the store is down")
	err := q.drain(func(item int) error {
		if !q.mu.TryLock() {
			t.Fatal("the queue is locked while an item is applied")
		}
		q.mu.Unlock()
		q.push(10 * item)
		if item == 2 {
			return errStore
		}
		return nil
	})
	if left := q.take(); !errors.Is(err, errStore) || !slices.Equal(left, []int{2, 10, 20}) {
		t.Errorf("drain returned %v and left %v, want the failed item first", err, left)
	}
}

func TestAChangeThatAlwaysFailsIsSetAside(t *testing.T) {
	failing := func(context.Context, *directory, *batch) error { return errors.New("unreadable answer") }
	for age, wantDone := range map[time.Duration]bool{time.Minute: false, 2 * longestWait: true} {
		c := &change{arrival: arrival{id: "event", at: time.Now().Add(-age)}, in: "1", report: failing}
		b := newBatch()
		done := c.addTo(t.Context(), new(intake), b)
		if done != wantDone || done != (len(b.messages) == 1) || done == b.stalled["1"] {
			t.Errorf("after %v: done is %v, with %+v", age, done, b)
		}
	}
}

// provokingGateway draws the largest harmless writes from its client, and then revokes the session.
// It reports whether those writes arrived, and then whether an identify did.
func provokingGateway(harmless, identified chan<- bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		say := func(frame string) { _ = conn.WriteMessage(websocket.TextMessage, []byte(frame)) }
		hear := func(op string) bool {
			_, frame, err := conn.ReadMessage()
			return err == nil && strings.HasPrefix(string(frame), `{"op":`+op)
		}
		ponged := false
		conn.SetPongHandler(func(string) error {
			ponged = true
			return nil
		})
		say(`{"op":10,"d":{"heartbeat_interval":3600000}}`)
		opened := hear("2")
		say(`{"op":0,"s":9223372036854775807,"t":"READY","d":{"session_id":"a"}}`)
		beat := hear("1")
		_ = conn.WriteMessage(websocket.PingMessage, make([]byte, 125))
		say(`{"op":1}`)
		beatAgain := hear("1")
		harmless <- opened && beat && beatAgain && ponged
		say(`{"op":9,"d":false}`)
		identified <- hear("2")
	}
}

// The suites have the most and the least overhead of those that Go offers.
func TestOnlyAnIdentifyIsStoppedUnderTLS(t *testing.T) {
	for name, config := range map[string]*tls.Config{
		"TLS 1.2 with CBC": {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA}},
		"TLS 1.3":          {MinVersion: tls.VersionTLS13},
	} {
		t.Run(name, func(t *testing.T) {
			harmless, identified := make(chan bool, 1), make(chan bool, 1)
			gateway := httptest.NewUnstartedServer(provokingGateway(harmless, identified))
			gateway.TLS = config
			gateway.StartTLS()
			defer gateway.Close()
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = w.Write([]byte(`{"url":"wss://` + gateway.Listener.Addr().String() + `"}`))
			}))
			defer api.Close()

			s := newSession(newREST("", Options{APIRoot: api.URL}).newSession(), newFeed(), nil)
			l := newLink(t.Context(), time.Minute)
			s.link.Store(l)
			s.library.Dialer = l.dialer(nil)
			s.library.Dialer.TLSClientConfig = &tls.Config{RootCAs: gateway.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
			if err := s.library.Open(); err != nil {
				t.Fatal(err)
			}
			if !<-harmless {
				t.Errorf("a heartbeat or a pong was stopped: %v", context.Cause(l.ctx))
			}
			if <-identified || !errors.Is(context.Cause(l.ctx), errSessionRevoked) {
				t.Errorf("the identify was not stopped: %v", context.Cause(l.ctx))
			}
		})
	}
}
