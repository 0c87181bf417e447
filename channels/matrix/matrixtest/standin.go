// Package matrixtest has homeservers for tests, and people who use them.
//
// A Homeserver is a stand-in that needs only Go, or else a real Dendrite or Synapse.
// A Service, which is what the adapters' contract needs, works with any of them.
package matrixtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

const (
	serverName = "localhost"
	// MaxUpload is the largest file that the homeservers take.
	MaxUpload = 30 << 20
)

// standIn is the part of the client-server API that the adapter and the tests use, after the specification.
type standIn struct {
	mu sync.Mutex
	// position numbers all that a sync can report. It is the sync's token.
	position int
	changed  chan struct{}

	accounts map[id.UserID]*account
	devices  map[string]*device // by access token
	rooms    map[id.RoomID]*room
	files    map[string][]byte
}

type account struct {
	id             id.UserID
	name, password string
	data           map[string]json.RawMessage
	crossSigning   map[string]json.RawMessage
	keysChanged    int // a position
}

type device struct {
	*account
	id           id.DeviceID
	transactions map[string]id.EventID
	keys         *mautrix.DeviceKeys
	oneTimeKeys  map[id.KeyID]json.RawMessage
	inbox        []record
	// fallbackKey has one key at most, which is given out when there is no one-time key.
	fallbackKey  map[id.KeyID]json.RawMessage
	fallbackUsed bool
}

// object is JSON that the stand-in does not look into, or only writes.
type object = map[string]any

// call is a request by a device. Its handler runs under the stand-in's lock.
type call struct {
	*http.Request
	*device
	body []byte
}

func parse[Body any](c call) (body Body) {
	_ = json.Unmarshal(c.body, &body) // the tests' own clients wrote it
	return body
}

// StandIn starts a homeserver in the test's own process.
func StandIn(tb testing.TB) *Homeserver {
	s := &standIn{
		changed: make(chan struct{}), accounts: map[id.UserID]*account{}, devices: map[string]*device{},
		rooms: map[id.RoomID]*room{}, files: map[string][]byte{},
	}
	const client, rooms = "/_matrix/client/v3", "/_matrix/client/v3/rooms/{room}"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(call) any{
		"POST " + client + "/register":                                     s.register,
		"POST " + client + "/login":                                        s.login,
		"GET " + client + "/account/whoami":                                whoami,
		"PUT " + client + "/profile/{user}/displayname":                    s.rename,
		"GET " + client + "/user/{user}/account_data/{type}":               getAccountData,
		"PUT " + client + "/user/{user}/account_data/{type}":               putAccountData,
		"GET " + client + "/sync":                                          s.sync,
		"POST " + client + "/createRoom":                                   s.createRoom,
		"POST " + rooms + "/join":                                          s.join,
		"POST " + rooms + "/leave":                                         s.leave,
		"POST " + rooms + "/invite":                                        s.inRoom(s.invite),
		"GET " + rooms + "/state":                                          s.inRoom(state),
		"PUT " + rooms + "/state/{type}/{key...}":                          s.inRoom(s.putState),
		"PUT " + rooms + "/send/{type}/{transaction}":                      s.inRoom(s.send),
		"PUT " + rooms + "/redact/{event}/{transaction}":                   s.inRoom(s.redact),
		"PUT " + rooms + "/typing/{user}":                                  s.inRoom(func(call, *room) any { return object{} }),
		"GET " + rooms + "/event/{event}":                                  s.inRoom(oneEvent),
		"GET " + rooms + "/messages":                                       s.inRoom(messages),
		"GET /_matrix/client/v1/rooms/{room}/relations/{event}/{relation}": s.inRoom(relations),
		"GET /_matrix/client/v1/media/config":                              func(call) any { return object{"m.upload.size": MaxUpload} },
		"POST /_matrix/media/v3/upload":                                    s.upload,
		"GET /_matrix/client/v1/media/download/{server}/{file}":            s.download,
		"POST " + client + "/keys/upload":                                  s.uploadKeys,
		"POST " + client + "/keys/query":                                   s.queryKeys,
		"POST " + client + "/keys/claim":                                   s.claimKeys,
		"POST " + client + "/keys/device_signing/upload":                   s.uploadCrossSigning,
		"POST " + client + "/keys/signatures/upload":                       s.uploadSignatures,
		"PUT " + client + "/sendToDevice/{type}/{transaction}":             s.sendToDevice,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
	return &Homeserver{URL: Serve(tb, mux).URL}
}

// serve answers with what handle returns: an error, a file's bytes, or else JSON.
func (s *standIn) serve(w http.ResponseWriter, r *http.Request, handle func(call) any) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	s.mu.Lock()
	c := call{r, s.devices[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")], body}
	var answer any = mautrix.MUnknownToken.WithMessage("Invalid access token passed.")
	if c.device != nil || strings.HasSuffix(r.URL.Path, "/register") || strings.HasSuffix(r.URL.Path, "/login") {
		answer = handle(c)
	}
	data, isFile := answer.([]byte)
	refusal, refused := answer.(mautrix.RespError)
	if !isFile && !refused {
		data, _ = json.Marshal(answer) // under the lock, since it shares the stand-in's state
	}
	s.mu.Unlock()
	if refused {
		refusal.Write(w)
		return
	}
	_, _ = w.Write(data)
}

// advance returns a new position, and wakes the syncs that wait.
func (s *standIn) advance() int {
	s.position++
	close(s.changed)
	s.changed = make(chan struct{})
	return s.position
}

func (s *standIn) register(c call) any {
	request := parse[struct{ Username, Password string }](c)
	a := &account{id: id.NewUserID(request.Username, serverName), password: request.Password, data: map[string]json.RawMessage{}}
	s.accounts[a.id] = a
	return s.newDevice(a)
}

func (s *standIn) login(c call) any {
	request := parse[mautrix.ReqLogin](c)
	a := s.accounts[id.UserID(request.Identifier.User)]
	if a == nil || a.password != request.Password {
		return mautrix.MForbidden
	}
	return s.newDevice(a)
}

func (s *standIn) newDevice(a *account) any {
	n := len(s.devices)
	token := fmt.Sprintf("syt_secret_%d_token", n)
	s.devices[token] = &device{
		account: a, id: id.DeviceID(fmt.Sprint("DEVICE", n)), transactions: map[string]id.EventID{}, oneTimeKeys: map[id.KeyID]json.RawMessage{},
	}
	return object{"user_id": a.id, "device_id": s.devices[token].id, "access_token": token}
}

func whoami(c call) any { return object{"user_id": c.account.id, "device_id": c.device.id} }

func getAccountData(c call) any {
	if data, found := c.data[c.PathValue("type")]; found {
		return data
	}
	return mautrix.MNotFound
}

func putAccountData(c call) any {
	c.data[c.PathValue("type")] = c.body
	return object{}
}

func (s *standIn) upload(c call) any {
	if len(c.body) > MaxUpload {
		return mautrix.MTooLarge
	}
	name := fmt.Sprint("file", len(s.files))
	s.files[name] = c.body
	return object{"content_uri": "mxc://" + serverName + "/" + name}
}

func (s *standIn) download(c call) any {
	if file, found := s.files[c.PathValue("file")]; found {
		return file
	}
	return mautrix.MNotFound
}

func number(c call, parameter string, otherwise int) int {
	n, _ := strconv.Atoi(cmp.Or(c.URL.Query().Get(parameter), strconv.Itoa(otherwise)))
	return n
}

// sync waits for news, without the lock.
func (s *standIn) sync(c call) any {
	since := number(c, "since", 0)
	timeout := time.After(time.Duration(number(c, "timeout", 0)) * time.Millisecond)
	for waiting := true; ; {
		answer := object{"next_batch": strconv.Itoa(s.position)}
		roomNews, keyNews := s.syncRooms(c, since, answer), s.syncKeys(c, since, answer)
		if roomNews || keyNews || !waiting {
			return answer
		}
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-timeout:
			waiting = false
		case <-c.Context().Done():
			waiting = false
		}
		s.mu.Lock()
	}
}
