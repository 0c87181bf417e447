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

// vault is the file with one agent's grant for one server. It is read for every
// request, which is how a login or a logout in another process takes effect.
type vault struct {
	file     workspace.File
	audience string
	missing  loginNeeded
	proxy    config.Proxy
}

func (s spec) vault() vault {
	folder := workspace.Folder{Path: filepath.Join(s.home.StateDir(), "mcp", string(s.agent))}
	return vault{
		file:     workspace.File{Folder: folder, Name: string(s.name) + ".json"},
		audience: fmt.Sprintf("%x", sha256.Sum256([]byte(s.URL))),
		missing:  loginNeeded{s.agent, s.name},
		proxy:    s.proxy,
	}
}

// load returns the zero grant if there is none of any use, which a new login mends.
func (v vault) load() (grant, error) {
	data, err := os.ReadFile(v.file.Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return grant{}, err
	}
	var g grant
	if usable := json.Unmarshal(data, &g) == nil && g.Audience == v.audience && g.Token != nil; !usable {
		return grant{}, nil
	}
	return g, nil
}

func (v vault) loginID() string {
	g, _ := v.load() // the first request reports the error
	return g.ID
}

func (v vault) save(g grant) error {
	g.Audience = v.audience
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return v.file.Write(data)
}

// locked keeps out other goroutines and processes. A refresh token may be good for one use only.
func (v vault) locked(do func() error) error {
	if err := os.MkdirAll(v.file.Folder.Path, 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(v.file.Path()+".lock", os.O_CREATE|os.O_RDWR, 0o600)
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
func (v vault) accessToken(ctx context.Context, rejected string) (token string, err error) {
	var g grant
	stale := func() bool {
		g, err = v.load()
		return g.Token != nil && (!g.Token.Valid() || g.Token.AccessToken == rejected)
	}
	if stale() {
		err = v.locked(func() error {
			if !stale() {
				return err
			}
			return v.refresh(ctx, &g)
		})
	}
	if err != nil || g.Token == nil {
		return "", err
	}
	return g.Token.AccessToken, nil
}

func (v vault) refresh(ctx context.Context, g *grant) error {
	if g.Token.RefreshToken == "" {
		return v.missing
	}
	// A refresh that is cut short could lose the only good token.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), authTimeout)
	defer cancel()
	// Unlike oauth2.Config, this can name the resource, which MCP requires of every token request.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	client := &http.Client{Transport: newConnections(v.proxy)}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		if status := refusal.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return v.missing
		}
		err = errors.New(refusal.Response.Status) // the body may quote the token
	}
	if err != nil {
		return fmt.Errorf("could not renew the login: %w", err)
	}
	g.Token = token
	return v.save(*g)
}
