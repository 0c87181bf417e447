package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"roost/bot"
	"roost/bot/admin"
	"roost/bot/stash"
	"roost/internal/invalid"
)

// A browser trades a link's code, or the token, for a session's key, which it sends as a bearer
// token. A cookie would not do: browsers send those to every port of a host, and so to other programs.

// passKind is what a pass is good for.
type passKind string

const (
	linkPass    passKind = "link"
	sessionPass passKind = "session"
)

const (
	linkLife    = 10 * time.Minute
	sessionLife = 7 * 24 * time.Hour
)

// passRoom holds thousands of passes.
const passRoom = 1 << 20

// passes are the codes and keys that have been handed out. A lone gateway's end with its process.
type passes struct{ stash stash.Stash }

// passName ties a pass to the token under which it was issued, so that changing the token voids it.
func passName(kind passKind, secret, token string) string {
	return "pass\x00" + string(kind) + "\x00" + secret + "\x00" + token
}

func (p passes) issue(kind passKind, token string, life time.Duration) (secret string, expires time.Time, err error) {
	secret = rand.Text()
	expires, err = p.stash.Put(passName(kind, secret, token), "", life)
	return secret, expires, err
}

func (p passes) valid(kind passKind, secret, token string) (bool, error) {
	_, found, err := p.stash.Get(passName(kind, secret, token))
	return found, err
}

// spend reports whether a pass is valid, and voids it.
func (p passes) spend(kind passKind, secret, token string) (bool, error) {
	return p.stash.Take(passName(kind, secret, token))
}

// failBeforeSignIn answers for a fault of the store. It keeps the cause to the log, since the caller may be anyone.
func (s *Server) failBeforeSignIn(w http.ResponseWriter, r *http.Request, err error) {
	s.logFault(r, err)
	writeError(w, http.StatusServiceUnavailable, "the store has failed; the gateway's log says why")
}

// Link signs one browser in to the console, once.
type Link struct {
	URL     string    `json:"url"`
	Expires time.Time `json:"expires"`
}

// NewLink makes a sign-in link. Its code is in the fragment, which no server or proxy gets to log.
func (s *Server) NewLink() (Link, error) {
	return s.passes.newLink(s.URL(), s.token(), s.gateway.Config().Blank())
}

// NewSetupLink makes a sign-in link that opens the set-up.
func (s *Server) NewSetupLink() (Link, error) { return s.passes.newLink(s.URL(), s.token(), true) }

func (p passes) newLink(url, token string, toSetup bool) (Link, error) {
	code, expires, err := p.issue(linkPass, token, linkLife)
	if err != nil {
		return Link{}, err
	}
	link := Link{url + "/#code=" + code, expires}
	if toSetup {
		link.URL += "&page=setup"
	}
	return link, nil
}

func (s *Server) link(w http.ResponseWriter, r *http.Request) {
	link, err := s.NewLink()
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, link)
}

// Visited returns a channel that is closed once a browser has signed in.
func (s *Server) Visited() <-chan struct{} { return s.visited.Done() }

// NewLink is Server.NewLink.
func (c *Client) NewLink(ctx context.Context) (link Link, err error) {
	if c.Gateway != nil {
		return linkToNode(c.Gateway)
	}
	err = c.post(ctx, "console/link", admin.None{}, func(body *json.Decoder) error { return body.Decode(&link) })
	return link, err
}

// linkToNode makes a link for a command that has opened the home itself, since no gateway runs on its machine.
func linkToNode(g *bot.Gateway) (Link, error) {
	url, err := g.ServingNodeURL()
	if err != nil {
		return Link{}, err
	}
	if url == "" {
		return Link{}, invalid.Errorf("no gateway is running: start one with `roost run`, or try `roost demo`")
	}
	generated, err := loadToken(g.Config().Home)
	if err != nil {
		return Link{}, err
	}
	return passes{g.NewStash(passRoom)}.newLink(url, tokenOf(g.Config(), generated), g.Config().Blank())
}

type signIn struct {
	// Secret is a link's code, or the token.
	Secret string `json:"secret"`
}

type session struct {
	Key     string    `json:"key"`
	Expires time.Time `json:"expires"`
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	// Anyone can come here, so a request gets little room and little time.
	const maxSignInBody = 4 << 10
	const timeout = 10 * time.Second
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout)) // every real connection has one
	var in signIn
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxSignInBody)).Decode(&in) != nil {
		writeError(w, http.StatusBadRequest, `send {"secret": "..."}, in at most 4 KiB`)
		return
	}
	isLink, err := s.passes.spend(linkPass, in.Secret, s.token())
	if err != nil {
		s.failBeforeSignIn(w, r, err)
		return
	}
	if !isLink && !s.checkToken(w, r, in.Secret, "that is neither gateway.token nor an unused link") {
		return
	}
	key, expires, err := s.passes.issue(sessionPass, s.token(), sessionLife)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.markVisited()
	writeJSON(w, http.StatusOK, session{Key: key, Expires: expires})
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) {
	if _, err := s.passes.spend(sessionPass, bearer(r), s.token()); err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, admin.None{})
}
