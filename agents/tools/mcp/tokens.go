package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"roost/agents/workspace"
	"roost/config"
)

// authTimeout bounds each request to an authorization server.
const authTimeout = 30 * time.Second

type loginNeeded struct {
	agent  config.AgentID
	server config.MCPServerName
}

func (e loginNeeded) Error() string {
	return fmt.Sprintf("it needs a login: run `roost mcp login %s %s`", e.agent, e.server)
}

// grant is what a login leaves behind.
type grant struct {
	// ID tells one login from the next, and stays the same through refreshes.
	ID string `json:"id"`
	// Audience is a digest of the server's URL. The token goes to no other.
	Audience     string           `json:"audience"`
	Resource     string           `json:"resource"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Token        *oauth2.Token    `json:"token"`
}

// tokenFile is the file with one agent's grant for one server. It is read for every
// request, which is how a login or a logout in another process takes effect.
type tokenFile struct {
	file     workspace.File
	audience string
	missing  loginNeeded
	proxy    config.Proxy
}

func (s spec) tokenFile() tokenFile {
	folder := workspace.Folder{Path: filepath.Join(s.home.StateDir(), "mcp", string(s.agent))}
	return tokenFile{
		file:     workspace.File{Folder: folder, Name: string(s.name) + ".json"},
		audience: fmt.Sprintf("%x", sha256.Sum256([]byte(s.URL))),
		missing:  loginNeeded{s.agent, s.name},
		proxy:    s.proxy,
	}
}

// load returns the zero grant if the file is absent, damaged or for another URL. A new login replaces such a file.
func (t tokenFile) load() (grant, error) {
	data, err := os.ReadFile(t.file.Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return grant{}, err
	}
	var g grant
	usable := json.Unmarshal(data, &g) == nil && g.Audience == t.audience && g.Token != nil
	if !usable {
		return grant{}, nil
	}
	return g, nil
}

func (t tokenFile) loginID() string {
	g, _ := t.load() // the first request reports the error
	return g.ID
}

func (t tokenFile) save(g grant) error {
	g.Audience = t.audience
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return t.file.Write(data)
}

// locked keeps out other goroutines and processes. A refresh token may be good for one use only.
func (t tokenFile) locked(do func() error) error {
	if err := os.MkdirAll(t.file.Folder.Path, 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(t.file.Path()+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return do()
}

// accessToken returns a token that has not expired and is not the rejected one, or "" without a login.
func (t tokenFile) accessToken(ctx context.Context, rejected string) (string, error) {
	g, err := t.load()
	if err != nil {
		return "", err
	}
	if g.needsRefresh(rejected) {
		err := t.locked(func() error { return t.reloadOrRefresh(ctx, &g, rejected) })
		if err != nil {
			return "", err
		}
	}
	if g.Token == nil {
		return "", nil
	}
	return g.Token.AccessToken, nil
}

func (g grant) needsRefresh(rejected string) bool {
	return g.Token != nil && (!g.Token.Valid() || g.Token.AccessToken == rejected)
}

// reloadOrRefresh reads the grant again first, since another caller may have refreshed it while this one waited for the lock.
func (t tokenFile) reloadOrRefresh(ctx context.Context, g *grant, rejected string) error {
	current, err := t.load()
	if err != nil {
		return err
	}
	*g = current
	if !g.needsRefresh(rejected) {
		return nil
	}
	return t.refresh(ctx, g)
}

func (t tokenFile) refresh(ctx context.Context, g *grant) error {
	if g.Token.RefreshToken == "" {
		return t.missing
	}
	// A refresh that is cut short could lose the only good token.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), authTimeout)
	defer cancel()
	// Unlike oauth2.Config, this can name the resource, which MCP requires of every token request.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	client := &http.Client{Transport: newConnections(t.proxy)}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		if status := refusal.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return t.missing
		}
		err = errors.New(refusal.Response.Status) // the body may quote the token
	}
	if err != nil {
		return fmt.Errorf("could not renew the login: %w", err)
	}
	g.Token = token
	return t.save(*g)
}
