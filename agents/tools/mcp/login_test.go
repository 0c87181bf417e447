package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"roost/agents/tools/mcp/mcptest"
	"roost/config"
	"roost/internal/redirect"
	"roost/store"
	"roost/store/storetest"
)

const (
	loginCommand = "roost mcp login ann a"
	redirectURL  = "http://127.0.0.1:8765/callback"
)

func (r *rig) offer(holder store.Holder) (Hosted, store.SignIn, string, error) {
	server, err := FindHosted(r.config, "ann", "a")
	if err != nil {
		return Hosted{}, store.SignIn{}, "", err
	}
	key := store.LoginKey{Holder: holder, Agent: "ann", Server: "a"}
	signIn, link, err := server.Offer(r.Context(), store.SignIn{LoginKey: key, State: redirect.NewState(), RedirectURL: redirectURL})
	return server, signIn, link, err
}

func (r *rig) offerError() string {
	_, _, _, err := r.offer("pat")
	return fmt.Sprint(err)
}

func (r *rig) update(change func(*store.Tx) error) {
	r.Helper()
	if err := r.store.Update(change); err != nil {
		r.Fatal(err)
	}
}

// login gives a holder the login of an account.
func (r *rig) login(holder store.Holder, account string) store.Login {
	r.Helper()
	server, signIn, link, err := r.offer(holder)
	if err != nil {
		r.Fatal(err)
	}
	answer, _ := redirect.Find(mcptest.SignIn(r, link, account))
	signIn.Code = answer.Code
	login, err := server.Redeem(r.Context(), signIn)
	if err != nil {
		r.Fatal(err)
	}
	r.update(func(tx *store.Tx) error { return tx.PutLogin(login) })
	return login
}

func guardedRig(t *testing.T) (*rig, *mcptest.Guarded, *mcptest.Server) {
	s := mcptest.NewServer("ping")
	g := mcptest.Guard(t, s)
	return newRig(t, "a: {url: %q}", g.URL), g, s
}

func TestARunningHubFollowsLoginAndLogout(t *testing.T) {
	r, _, _ := guardedRig(t)
	r.want(r.probe().Error, loginCommand)
	r.want(r.probe().Error, loginCommand) // now it is in backoff
	r.want(r.set("ann").Offered[0].Description, loginCommand, "/connect ann/a")
	r.want(r.logged.String(), loginCommand)

	login := r.login("pat", "")
	r.wantOffered("[ping]")
	r.want(r.call("ping", ""), "ping {}")
	r.want(r.callAs("bob", "a__login", ""), "roost mcp login bob a")

	held, _ := r.set("ann").Find("ping")
	r.update(func(tx *store.Tx) error { return tx.DeleteLogin(login.LoginKey) })
	_, err := held.Run(t.Context(), r.caller("ann"), "{}")
	r.want(fmt.Sprint(err), "not run", loginCommand)
	r.wantOffered("[a__login]")
}

func TestEachRequesterHasTheToolsOfTheirOwnLogin(t *testing.T) {
	r, g, _ := guardedRig(t)
	for _, holder := range []store.Holder{"pat", "sam", store.Owners} {
		account := map[store.Holder]string{"pat": "pats", "sam": "sams", store.Owners: "firms"}[holder]
		g.AddAccount(account, mcptest.NewServer(account))
		r.login(holder, account)
	}
	for _, test := range []struct {
		from        store.Requester
		own, shared string
	}{
		{store.Requester{Sender: "pat", Role: config.Member}, "[pats]", "[pats]"},
		{store.Requester{Sender: "sam", Role: config.Owner}, "[sams]", "[sams]"},
		{store.Requester{Sender: "boss", Role: config.Owner}, "[firms]", "[firms]"},
		{store.Requester{Sender: "job:daily", Role: config.Member, OperatorJob: true}, "[firms]", "[firms]"},
		{store.Requester{Sender: "lee", Role: config.Member}, "[a__login]", "[firms]"},
		{store.Requester{Sender: "sam", Role: config.Owner, Impersonal: true}, "[a__login]", "[firms]"},
	} {
		r.from = test.from
		r.from.Scopes = []store.Scope{"somewhere"}
		r.configure(fmt.Sprintf("a: {url: %q}", g.URL), "")
		r.wantOffered(test.own)
		r.configure(fmt.Sprintf("a: {url: %q, oauth: {shared: true}}", g.URL), "")
		r.wantOffered(test.shared)
	}
}

func TestAForgottenLoginsSessionClosesAndAnotherOpens(t *testing.T) {
	r, _, s := guardedRig(t)
	login := r.login("pat", "")
	r.wantOffered("[ping]")
	r.hub.Forget(login.ID)
	for session := range s.Sessions() {
		_ = session.Wait() // ends only if the hub closes it
	}
	r.want(r.call("ping", ""), "ping {}")
}

func TestATokenDoesNotFollowAChangedURL(t *testing.T) {
	r, _, _ := guardedRig(t)
	r.login("pat", "")
	before := r.caller("ann")
	other := mcptest.NewHost(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "" {
			t.Error("the token went to another server")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	r.configure(fmt.Sprintf("a: {url: %q}", other.URL), "")
	r.hub.Tools(t.Context(), before) // a turn that has yet to hear of the reload
	r.wantOffered("[a__login]")
}

func TestTokensAreRefreshedOnceAndSaved(t *testing.T) {
	r, g, s := guardedRig(t)
	g.ExpiresIn = 1 // within the margin, so it counts as expired
	r.login("pat", "")
	g.ExpiresIn = 3600
	r.wantOffered("[ping]")

	second := newRig(t, "a: {url: %q}", g.URL)
	second.hub.store = r.store
	second.wantOffered("[ping]")
	g.Expire()
	var calls sync.WaitGroup
	for _, gateway := range []*rig{r, second, r, second} {
		calls.Go(func() {
			if got := gateway.call("ping", ""); got != "ping {}" {
				t.Error(got)
			}
		})
	}
	calls.Wait()
	if g.Refreshes() != 2 || s.Calls.Load() != 4 {
		t.Errorf("%d refreshes and %d calls, want 2 and 4", g.Refreshes(), s.Calls.Load())
	}

	g.Revoke()
	r.want(r.call("ping", ""), "not run", loginCommand)
	r.login("pat", "")
	r.want(r.call("ping", ""), "ping {}")
}

func TestARenewalNeitherOutlivesItsProcessNorRevivesALogin(t *testing.T) {
	r, g, _ := guardedRig(t)
	login := r.login("pat", "")
	source := tokenSource{loginRef: loginRef{login.LoginKey, login.ID}, store: r.store, audience: login.Client.Audience}

	login.RenewingUntil = time.Now().Add(time.Hour)
	r.update(func(tx *store.Tx) error { return tx.PutLogin(login) })
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := source.accessToken(impatient, login.Tokens.Access); !errors.Is(err, context.Canceled) || g.Refreshes() != 0 {
		t.Fatalf("under another's lease: %v, with %d refreshes", err, g.Refreshes())
	}

	login.RenewingUntil = time.Now().Add(-time.Second)
	r.update(func(tx *store.Tx) error { return tx.PutLogin(login) })
	if token, err := source.accessToken(t.Context(), login.Tokens.Access); err != nil || token == login.Tokens.Access {
		t.Fatalf("after the lease ran out: %v", err)
	}

	renewed, _ := store.Read(r.store, source.load)
	r.update(func(tx *store.Tx) error { return tx.DeleteLogin(login.LoginKey) })
	if token, _ := source.renew(t.Context(), renewed); token != "" || g.Refreshes() != 2 {
		t.Errorf("a deleted login gave the token %q, after %d refreshes", token, g.Refreshes())
	}
	r.wantOffered("[a__login]")
}

func TestLoginWithAConfiguredClient(t *testing.T) {
	r, g, _ := guardedRig(t)
	g.Client = &mcptest.Client{ID: "mine", Secret: "client-secret", Redirect: redirectURL}
	r.want(r.offerError(), "set oauth.clientId")

	r.configure(fmt.Sprintf("a: {url: %q, oauth: {clientId: mine, clientSecret: client-secret, scopes: [narrow]}}", g.URL), "")
	_, _, link, _ := r.offer("pat")
	r.want(link, "scope=narrow&")
	r.wantNone(link, "client-secret")
	r.login("pat", "")
	g.Expire()
	r.want(r.call("ping", ""), "ping {}")
}

func TestLoginsThatFailSayWhy(t *testing.T) {
	r, _, _ := guardedRig(t)
	server, signIn, _, _ := r.offer("pat")
	signIn.Code = "made-up"
	_, err := server.Redeem(t.Context(), signIn)
	r.want(fmt.Sprint(err), "did not accept the code", "invalid_grant")
	_, err = FindHosted(r.config, "ann", "aa")
	r.want(fmt.Sprint(err), `did you mean "a"?`)

	r.configure(fmt.Sprintf("a: {url: %q}", host(t, mcptest.NewServer()).URL), "")
	r.want(r.offerError(), "could not log in to a")
	r.configure(`a: {url: "http://127.0.0.1:1", headers: {authorization: x}}`, "")
	r.want(r.offerError(), "Authorization header")
	r.configure("a: {command: x}", "")
	r.want(r.offerError(), "has no login")
}

func TestAnEarlierReleasesLoginBecomesTheOwners(t *testing.T) {
	r, g, _ := guardedRig(t)
	login := r.login("someone", "")
	dir := filepath.Join(r.home.StateDir(), "mcp", "ann")
	file := fmt.Appendf(nil, `{"id":"OLD","audience":%q,"resource":%q,"clientId":%q,"tokenUrl":%q,"authStyle":1,`+
		`"token":{"access_token":"stale","token_type":"Bearer","refresh_token":%q,"expiry":"2020-01-01T00:00:00Z"}}`,
		login.Client.Audience, g.URL, login.Client.ID, login.Client.TokenURL, login.Tokens.Refresh)
	for range 2 { // the second time as if a crash had left the file, whose refresh token is spent by then
		err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "a.json"), file, 0o600),
			os.WriteFile(filepath.Join(dir, "damaged.json"), []byte("{"), 0o600),
			ImportTokenFiles(r.store, r.home, slog.New(slog.NewTextHandler(&r.logged, nil))))
		if err != nil {
			t.Fatal(err)
		}
		r.from.Role = config.Member
		r.wantOffered("[a__login]")
		r.from.Role = config.Owner
		r.want(r.call("ping", ""), "ping {}")
	}
	r.want(r.logged.String(), "oauth.shared", "server=damaged")
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the token files are still there: %v", err)
	}
}

func TestAServerThatWritesTheWorkspaceMarksIt(t *testing.T) {
	r := newRig(t, "")
	workspace := r.home.WorkspaceDir("ann")
	r.configure(fmt.Sprintf("a: {command: x, args: [%q]}, b: {command: x, args: [/srv]}", filepath.Join(workspace, "notes")), "")
	for name, want := range map[config.MCPServerName]string{"a": workspace, "b": ""} {
		s := newServer(r.hub, specOf(r.config, "ann", name), loginRef{})
		if got := s.tool("save", listedTool{}, nil).Flow(r.caller("ann"), "{}").Writes; fmt.Sprint(got) != "["+want+"]" {
			t.Errorf("%s writes %q, want %q", name, got, want)
		}
	}
}

func TestTwoNodesRedeemEachRefreshTokenOnce(t *testing.T) {
	first, second := storetest.OpenNodes(t)
	r, g, _ := guardedRig(t)
	r.store = first
	login := r.login("pat", "")
	if err := second.CatchUp(); err != nil {
		t.Fatal(err)
	}
	const rounds = 3
	rejected := login.Tokens.Access
	for range rounds {
		tokens := make([]string, 4)
		var calls sync.WaitGroup
		for i, s := range []*store.Store{first, second, first, second} {
			calls.Go(func() {
				source := tokenSource{loginRef: loginRef{login.LoginKey, login.ID}, store: s, audience: login.Client.Audience}
				var err error
				if tokens[i], err = source.accessToken(t.Context(), rejected); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		if len(slices.Compact(tokens)) != 1 || tokens[0] == rejected {
			t.Fatalf("the calls got %q", tokens)
		}
		rejected = tokens[0]
	}
	if g.Refreshes() != rounds {
		t.Errorf("%d refreshes", g.Refreshes())
	}
}
