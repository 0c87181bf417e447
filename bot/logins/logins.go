// Package logins takes a person from asking for a login at an MCP server to having one.
//
// A sign-in is a record in the store, so it outlasts a restart. The steps that a chat asks for change
// that record within intake's transaction, and the requests to the service follow once that is on disk.
//
// The service sends the browser back to an address on the person's own machine, which they paste into
// the chat. That is also what ties the account to them: whoever else opens the link has nowhere to bring it.
package logins

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"roost/agents/tools/mcp"
	"roost/bot/access"
	"roost/channels"
	"roost/internal/excerpt"
	"roost/internal/invalid"
	"roost/internal/redirect"
	"roost/store"
)

const (
	// LinkLife is how long a person has to come back from the service.
	LinkLife = 15 * time.Minute
	// stepLife is how long a step of Roost's own waits for a gateway that is down.
	stepLife = 24 * time.Hour
)

// Service runs sign-ins, and ends logins.
type Service struct {
	store   *store.Store
	current *access.Current
	hub     *mcp.Hub
	log     *slog.Logger

	ctx        context.Context
	cancel     context.CancelFunc
	goroutines sync.WaitGroup
}

// New makes a Service.
func New(s *store.Store, current *access.Current, hub *mcp.Hub, log *slog.Logger) *Service {
	service := &Service{store: s, current: current, hub: hub, log: log}
	service.ctx, service.cancel = context.WithCancel(context.Background())
	return service
}

// Resume takes up the steps of a process that has gone. A lone gateway calls it only before it takes any step itself.
func (s *Service) Resume() error {
	return s.store.Update(func(tx *store.Tx) error {
		open, err := tx.SignIns()
		if err != nil {
			return err
		}
		for _, signIn := range open {
			if signIn.Stage == store.SignInOffered || !signIn.Chat.Direct() || tx.Cluster().Has(signIn.Node) {
				continue
			}
			if err := s.putAndAdvance(tx, signIn); err != nil {
				return err
			}
		}
		return nil
	})
}

// Close interrupts the steps under way, and leaves them for Resume.
func (s *Service) Close() {
	s.cancel()
	s.goroutines.Wait()
}

// Request begins a sign-in, whose link will be sent to a direct chat.
func (s *Service) Request(tx *store.Tx, key store.LoginKey, chat channels.Address) error {
	port := redirect.Port
	if configured := s.current.Config().Agents.Entries[key.Agent].MCP.Servers[key.Server].OAuth.CallbackPort; configured != 0 {
		port = strconv.Itoa(configured)
	}
	signIn := newSignIn(key, "http://127.0.0.1:"+port+"/callback", tx.Now())
	signIn.Chat = chat
	return s.putAndAdvance(tx, signIn)
}

func newSignIn(key store.LoginKey, redirectURL string, now time.Time) store.SignIn {
	return store.SignIn{LoginKey: key, Stage: store.SignInRequested, State: redirect.NewState(), RedirectURL: redirectURL, Expires: now.Add(stepLife)}
}

// Answer takes the address that someone has pasted. Its invalid.Error is for them to read, and the transaction must still commit.
func (s *Service) Answer(tx *store.Tx, from store.Holder, answer redirect.Answer) error {
	signIn, err := takeAnswer(tx, from, answer)
	if err != nil {
		return err
	}
	return s.putAndAdvance(tx, signIn)
}

// takeAnswer returns the sign-in that an answer is for, with its code. An answer that spoils its sign-in deletes that.
func takeAnswer(tx *store.Tx, from store.Holder, answer redirect.Answer) (store.SignIn, error) {
	signIn, found, err := tx.FindSignIn(answer.State)
	isLink := answer.Code == "" && answer.Refusal == ""
	var spoilt string
	switch {
	case err != nil:
		return store.SignIn{}, err
	case answer.State == "":
		return store.SignIn{}, invalid.Errorf("that address is cut short: copy all of it from the browser's address bar")
	case !found || signIn.Stage != store.SignInOffered:
		return store.SignIn{}, invalid.Errorf("that sign-in has expired or has been used, so start again")
	case signIn.Holder != from:
		// Its code may be for the account of whoever pasted it, so the holder must not be able to use it either.
		spoilt = "that address is not from a sign-in of your own, so I have cancelled it: send /connect to get your own link"
	case isLink:
		return store.SignIn{}, invalid.Errorf("that is the link itself: open it, sign in, and paste the address at which your browser ends up")
	case answer.Code == "":
		spoilt = fmt.Sprintf("the service refused: %q", excerpt.Marked(answer.Refusal, 300))
	case answer.Issuer != signIn.Issuer && (answer.Issuer != "" || signIn.NamesIssuer): // RFC 9207
		spoilt = "that address is not from the service that the link was for, or is cut short, so start again"
	default:
		signIn.Stage = store.SignInAnswered
		signIn.Code = answer.Code
		signIn.Expires = tx.Now().Add(stepLife)
		return signIn, nil
	}
	if err := tx.DeleteSignIn(signIn.LoginKey); err != nil {
		return store.SignIn{}, err
	}
	return store.SignIn{}, invalid.Errorf("%s", spoilt)
}

func (s *Service) putAndAdvance(tx *store.Tx, signIn store.SignIn) error {
	signIn.Node = s.store.Self()
	tx.AfterCommit(func() { s.goroutines.Go(func() { s.advance(signIn) }) })
	return tx.PutSignIn(signIn)
}

// Disconnect deletes a login, and any sign-in for it. It reports whether there was a login.
func (s *Service) Disconnect(tx *store.Tx, key store.LoginKey) (bool, error) {
	if err := tx.DeleteSignIn(key); err != nil {
		return false, err
	}
	login, found, err := tx.Login(key)
	if err != nil || !found {
		return false, err
	}
	if err := s.hangUp(tx, login.ID); err != nil {
		return false, err
	}
	tx.AfterCommit(func() { s.goroutines.Go(func() { s.revoke(login) }) })
	return true, tx.DeleteLogin(key)
}

// hangUp has every node close its connection under a login that has ended.
func (s *Service) hangUp(tx *store.Tx, login store.LoginID) error {
	tx.AfterCommit(func() { s.hub.Forget(login) })
	return tx.Errands().AskOthers(store.Errand{EndedLogin: login})
}

// revoke is not interrupted by Close, since nothing would be left to resume it from.
func (s *Service) revoke(login store.Login) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := mcp.Revoke(ctx, s.current.Config().Gateway.Proxy, login); err != nil {
		s.log.Warn("a login was deleted, but the service did not revoke its tokens", "agent", login.Agent, "server", login.Server, "error", err)
	}
}
