package mcp

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"roost/agents/tools/mcp/mcptest"
)

const loginCommand = "roost mcp login ann a"

func (r *rig) browse(address string) (status int) {
	response, err := http.Get(address)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err != nil {
		r.Fatal(err)
	}
	return response.StatusCode
}

// tryLogin shares nothing with the hub but files, as the command does.
func (r *rig) tryLogin() error {
	return Login(r.Context(), r.config, "ann", "a", func(address string) {
		if status := r.browse(address); status != http.StatusOK {
			r.Fatalf("the browser got status %d", status)
		}
	})
}

func (r *rig) login() {
	r.Helper()
	if err := r.tryLogin(); err != nil {
		r.Fatal(err)
	}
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
	r.want(r.set("ann").Offered[0].Description, loginCommand)
	r.want(r.logged.String(), loginCommand)

	r.login()
	r.wantOffered("[ping]")
	r.want(r.call("ping", ""), "ping {}")
	r.want(r.callAs("bob", "a__login", ""), "roost mcp login bob a")
	if info, err := os.Stat(filepath.Join(r.home.StateDir(), "mcp", "ann", "a.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token file: %v, %v", info, err)
	}

	if err := Logout(r.config, "ann", "a"); err != nil {
		t.Fatal(err)
	}
	r.want(r.call("ping", ""), "not run", loginCommand)
	r.want(r.probe().Error, loginCommand)
	r.want(fmt.Sprint(Logout(r.config, "ann", "a")), "not logged in")
	r.want(fmt.Sprint(Logout(r.config, "ann", "../../roost")), "will not do")
}

func TestATokenDoesNotFollowAChangedURL(t *testing.T) {
	r, _, _ := guardedRig(t)
	r.login()
	other := mcptest.NewHost(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "" {
			t.Error("the token went to another server")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	r.configure(fmt.Sprintf("a: {url: %q}", other.URL), "")
	r.want(r.probe().Error, loginCommand)
}

func TestTokensAreRefreshedOnceAndSaved(t *testing.T) {
	r, g, s := guardedRig(t)
	g.ExpiresIn = 1 // within the margin, so it counts as expired
	r.login()
	g.ExpiresIn = 3600
	r.wantOffered("[ping]")

	second := newRig(t, "")
	second.home = r.home
	second.configure(fmt.Sprintf("a: {url: %q}", g.URL), "")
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
	r.login()
	r.want(r.call("ping", ""), "ping {}")
}

func TestLoginWithAConfiguredClient(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := free.Addr().(*net.TCPAddr).Port
	r, g, _ := guardedRig(t)
	g.Client = &mcptest.Client{ID: "mine", Secret: "client-secret", Redirect: fmt.Sprintf("http://127.0.0.1:%d/callback", port)}
	r.want(fmt.Sprint(r.tryLogin()), "set oauth.clientId")

	r.configure(fmt.Sprintf("a: {url: %q, oauth: {clientId: mine, clientSecret: client-secret, scopes: [narrow], callbackPort: %d}}", g.URL, port), "")
	free.Close()
	if err := Login(t.Context(), r.config, "ann", "a", func(address string) {
		r.want(address, "scope=narrow&")
		r.browse(address)
	}); err != nil {
		t.Fatal(err)
	}
	g.Expire()
	r.want(r.call("ping", ""), "ping {}")
}

func TestAStrayCallbackDoesNotEndALogin(t *testing.T) {
	r, _, _ := guardedRig(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := Login(ctx, r.config, "ann", "a", func(address string) {
		parsed, _ := url.Parse(address)
		if status := r.browse(parsed.Query().Get("redirect_uri") + "?code=old&state=old"); status != http.StatusBadRequest {
			t.Errorf("a wrong state got status %d", status)
		}
		r.browse(address)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLoginsThatFailSayWhy(t *testing.T) {
	r, g, _ := guardedRig(t)
	g.Refuse = true
	r.want(fmt.Sprint(r.tryLogin()), "access_denied")
	ctx, cancel := context.WithCancel(t.Context())
	r.want(fmt.Sprint(Login(ctx, r.config, "ann", "a", func(string) { cancel() })), "canceled")
	r.want(fmt.Sprint(Login(ctx, r.config, "ann", "aa", nil)), `did you mean "a"?`)
	r.configure("a: {command: x}", "")
	r.want(fmt.Sprint(r.tryLogin()), "has no login")
}
