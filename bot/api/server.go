// Package api is the gateway's HTTP interface, and the client through which the CLI uses it.
package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"roost/bot"
	"roost/bot/cluster"
	"roost/bot/local"
	"roost/bot/stash"
	"roost/config"
	"roost/internal/filelock"
	"roost/store"
)

// Server serves one gateway over HTTP.
type Server struct {
	gateway  *bot.Gateway
	listener net.Listener
	http     *http.Server
	endpoint endpoint
	// generated stands in for gateway.token when the config has none.
	generated string
	passes    passes
	guesses   guesses
	// downloads has how the latest download of a backup ended.
	downloads stash.Stash
	// visited ends when the first browser signs in.
	visited     context.Context
	markVisited context.CancelFunc
}

// endpoint tells the CLI where the process that holds the store listens. Its key
// dies with that process, and spares the CLI from needing the config's variables.
type endpoint struct {
	URL string `json:"url"`
	Key string `json:"key"`
}

func endpointFile(home config.Home) string { return filepath.Join(home.StateDir(), "endpoint.json") }

func (s *Server) endpointFile() string {
	home := s.gateway.Config().Home
	if node := s.gateway.NodeID(); node != "" {
		return cluster.EndpointFile(home, node)
	}
	return endpointFile(home)
}

// TokenFile holds the API's token if the config names none.
func TokenFile(home config.Home) string { return filepath.Join(home.StateDir(), "token") }

// Listen claims an address. Requests wait there until Serve.
func Listen(g *bot.Gateway, address string) (*Server, error) {
	home := g.Config().Home
	generated, err := loadToken(home)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen or gateway.listen", err)
	}
	reachable := *listener.Addr().(*net.TCPAddr)
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	s := &Server{gateway: g, listener: listener, generated: generated, endpoint: endpoint{URL: "http://" + reachable.String(), Key: rand.Text()}}
	s.passes = passes{g.NewStash(passRoom)}
	s.downloads = g.NewStash(downloadRoom)
	s.visited, s.markVisited = context.WithCancel(context.Background())
	g.ServedAt(s.endpoint.URL)
	published, _ := json.Marshal(s.endpoint)
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.endpointFile()), 0o700), os.WriteFile(s.endpointFile(), published, 0o600)); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	// The routes are built on first use, to keep them off the way to the first reply.
	routes := sync.OnceValue(s.routes)
	s.http = &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { routes().ServeHTTP(w, r) }),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	return s, nil
}

// Serve answers requests until Close.
func (s *Server) Serve() {
	go func() { _ = s.http.Serve(s.listener) }() // its error only says that it was closed
}

// URL is where the server can be reached from this machine.
func (s *Server) URL() string { return s.endpoint.URL }

// Withdraw has new commands wait for the store instead of coming here.
func (s *Server) Withdraw() error {
	if err := os.Remove(s.endpointFile()); !errors.Is(err, fs.ErrNotExist) { // a node that ends by itself takes its files along
		return err
	}
	return nil
}

// Close stops serving, after a moment for responses that are on their way.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if s.http.Shutdown(ctx) == nil {
		return nil
	}
	return s.http.Close()
}

// loadToken makes the token if there is none. Nodes that start together take turns, so that they all get the same.
func loadToken(home config.Home) (string, error) {
	unlock, err := filelock.Lock(TokenFile(home))
	if err != nil {
		return "", err
	}
	defer unlock()
	stored, err := os.ReadFile(TokenFile(home))
	if err != nil {
		return "", err
	}
	if token := strings.TrimSpace(string(stored)); token != "" {
		return token, nil
	}
	token := rand.Text()
	return token, os.WriteFile(TokenFile(home), []byte(token+"\n"), 0o600)
}

func (s *Server) routes() http.Handler {
	guarded := http.NewServeMux()
	for _, op := range operations() {
		s.mount(guarded, op)
	}
	guarded.HandleFunc("POST /api/chat", s.chat)
	guarded.HandleFunc("POST /api/chat/upload", s.upload)
	guarded.HandleFunc("POST /api/chat/file", s.chatFile)
	guarded.HandleFunc("POST /api/snapshot", s.snapshot)
	guarded.HandleFunc("GET /api/openapi.json", describeAPI)
	guarded.HandleFunc("GET /metrics", s.metrics)
	guarded.Handle("/", unrouted(guarded))
	s.mountOpenAI(guarded)

	open := http.NewServeMux()
	open.HandleFunc("POST /hooks/{name}", s.hook)
	open.Handle(memberPrefix+"/", s.memberRoutes())
	s.mountConsole(open, guarded)
	open.Handle("/", s.requireOwnSite(s.requireToken(guarded)))

	// The probes must answer while the database is away.
	probes := http.NewServeMux()
	probes.HandleFunc("GET /healthz", s.health)
	probes.HandleFunc("GET /livez", s.live)
	probes.HandleFunc("GET /readyz", s.ready)
	probes.Handle("/", s.caughtUp(open))
	return asOpenAI(probes)
}

// caughtUp lets a request see what an earlier one has done through another node.
func (s *Server) caughtUp(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.gateway.CatchUp(); err != nil {
			// The cause names the database's host and user, and the caller may be anyone.
			writeError(w, http.StatusServiceUnavailable, store.ErrAway.Error())
			return
		}
		next.ServeHTTP(w, r)
	})
}

// unrouted answers what no other route of mux takes. The mux's own answers would be plain text.
func unrouted(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) == 0 {
			writeError(w, http.StatusNotFound, fmt.Sprintf("there is nothing at %s; /api/openapi.json lists the operations", r.URL.Path))
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		writeError(w, http.StatusMethodNotAllowed, fmt.Sprintf("%s takes %s, not %s", r.URL.Path, strings.Join(allowed, " or "), r.Method))
	}
}

// chat answers with one line of JSON for each reply, as they come.
func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var prompt local.Prompt
	if !readJSON(w, r, &prompt) {
		return
	}
	if s.gateway.Config().Blank() {
		writeError(w, http.StatusUnprocessableEntity, "no model has been chosen yet: begin the set-up at "+s.URL()+"/#/setup, or with `roost init`")
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	began := false
	err := s.gateway.Local.Chat(r.Context(), prompt, func(event local.Event) error {
		began = true
		if err := json.NewEncoder(w).Encode(event); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
	if err != nil && !began {
		s.fail(w, r, err)
	}
}
