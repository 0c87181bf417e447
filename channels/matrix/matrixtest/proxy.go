package matrixtest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
)

// proxy stands between a bot and its homeserver.
type proxy struct {
	server     *httptest.Server
	next       http.Handler
	bot        *User
	transcript channeltest.Transcript

	mu         sync.Mutex
	sendFaults channeltest.Faults
	editFaults channeltest.Faults
	deaf       bool
	firstToken string // the first with which the bot has synced
	rewind     bool
	recorded   map[id.EventID]bool
}

func newProxy(tb testing.TB, h *Homeserver, bot *User) *proxy {
	target, err := url.Parse(h.URL)
	must(tb, err)
	p := &proxy{bot: bot, recorded: map[id.EventID]bool{}, next: &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}}
	const rooms = "PUT /_matrix/client/v3/rooms/{room}"
	mux := http.NewServeMux()
	mux.Handle("/", p.next)
	mux.HandleFunc("GET /_matrix/client/v3/sync", p.sync)
	mux.HandleFunc(rooms+"/send/{type}/{transaction}", p.send)
	mux.HandleFunc(rooms+"/redact/{event}/{transaction}", p.redact)
	mux.HandleFunc(rooms+"/typing/{user}", p.typing)
	p.server = Serve(tb, mux)
	return p
}

func (p *proxy) locked(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// URL is the bot's homeserver.
func (p *proxy) URL() string { return p.server.URL }

func (p *proxy) Transcript() *channeltest.Transcript { return &p.transcript }

func (p *proxy) Disconnect() { p.server.CloseClientConnections() }

func (p *proxy) Deafen() { p.locked(func() { p.deaf = true }) }

// Redeliver has the next sync start from the bot's first token, as if none had been stored since.
func (p *proxy) Redeliver(channels.MessageID) {
	p.locked(func() { p.rewind = true })
	p.Disconnect()
}

func (p *proxy) FailSends(faults ...channeltest.Fault) {
	p.locked(func() { p.sendFaults = append(p.sendFaults, faults...) })
}

func (p *proxy) FailEdits(faults ...channeltest.Fault) {
	p.locked(func() { p.editFaults = append(p.editFaults, faults...) })
}

// forward has the homeserver answer, and keeps the answer back.
func (p *proxy) forward(r *http.Request, body []byte) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Del("Accept-Encoding")
	p.next.ServeHTTP(answer, r)
	return answer
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}

func (p *proxy) sync(w http.ResponseWriter, r *http.Request) {
	p.transcript.Record(func(a *channeltest.Activity) { a.Connections++ })
	query := r.URL.Query()
	p.locked(func() {
		if p.firstToken == "" {
			p.firstToken = query.Get("since")
		}
		if p.rewind {
			query.Set("since", p.firstToken)
			r.URL.RawQuery, p.rewind = query.Encode(), false
		}
	})
	answer := p.forward(r, nil)
	var deaf bool
	p.locked(func() { deaf, p.deaf = p.deaf, false })
	if deaf {
		<-r.Context().Done()
		return
	}
	relay(w, answer)
}

func (p *proxy) send(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var content postContent
	_ = json.Unmarshal(body, &content) // the homeserver judges it
	var fault channeltest.Fault
	var faulty bool
	p.locked(func() {
		switch {
		case r.PathValue("type") == event.EventReaction.Type:
		case content.RelatesTo.GetReplaceID() != "":
			fault, faulty = p.editFaults.Next()
		default:
			fault, faulty = p.sendFaults.Next()
		}
	})
	if faulty && fault.Kind != channeltest.LostResponse {
		refuse(w, fault)
		return
	}
	// What the homeserver takes must be noted, even if the bot is killed meanwhile.
	answer := p.forward(r.WithContext(context.WithoutCancel(r.Context())), body)
	var sent mautrix.RespSendEvent
	_ = json.Unmarshal(answer.Body.Bytes(), &sent) // a refusal has no id
	var repeated bool
	p.locked(func() { repeated, p.recorded[sent.EventID] = p.recorded[sent.EventID], true })
	switch {
	case sent.EventID == "":
		p.transcript.RecordRefusal(answer.Body.String())
	case !repeated:
		p.bot.awaitReadable(id.RoomID(r.PathValue("room")), sent.EventID)
		p.record(channels.ChatID(r.PathValue("room")), sent.EventID, content)
	}
	if faulty {
		panic(http.ErrAbortHandler)
	}
	relay(w, answer)
}

func refuse(w http.ResponseWriter, fault channeltest.Fault) {
	switch fault.Kind {
	case channeltest.RateLimit:
		mautrix.MLimitExceeded.WithExtraField("retry_after_ms", fault.RetryAfter.Milliseconds()).Write(w)
	case channeltest.ChatGone:
		mautrix.MForbidden.WithMessage("You are not in this room.").Write(w)
	default:
		w.WriteHeader(http.StatusBadGateway)
	}
}

func (p *proxy) redact(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := p.forward(r.WithContext(context.WithoutCancel(r.Context())), body)
	var sent mautrix.RespSendEvent
	if json.Unmarshal(answer.Body.Bytes(), &sent) == nil && sent.EventID != "" {
		p.bot.awaitReadable(id.RoomID(r.PathValue("room")), sent.EventID)
		p.transcript.RecordDeletion(channels.MessageID(r.PathValue("event")))
	}
	relay(w, answer)
}

func (p *proxy) typing(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := p.forward(r, body)
	p.transcript.Record(func(a *channeltest.Activity) {
		switch {
		case answer.Code != http.StatusOK:
		case strings.Contains(string(body), "true"):
			a.Typing = append(a.Typing, channels.ChatID(r.PathValue("room")))
		default:
			a.TypingCleared++
		}
	})
	relay(w, answer)
}
