package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"roost/config"
	"roost/store"
)

const (
	// renewalLease outlasts a renewal, so that it runs out only if the process that took it has died.
	renewalLease = authTimeout + 15*time.Second
	// renewalPoll is how often a request looks whether another's renewal has ended.
	renewalPoll = 100 * time.Millisecond
)

type loginNeeded struct {
	agent  config.AgentID
	server config.MCPServerName
	// connectAs is how /connect knows the server.
	connectAs string
}

func (e loginNeeded) Error() string {
	return fmt.Sprintf("it needs a login: send `/connect %s` in a chat, or at the terminal run `roost mcp login %s %s`", e.connectAs, e.agent, e.server)
}

// loginRef names one login. The zero value stands for none.
type loginRef struct {
	key store.LoginKey
	id  store.LoginID
}

// tokenSource gives the access tokens of one login. It reads the store for every
// request, so a login that has been deleted or replaced signs nothing more.
type tokenSource struct {
	loginRef
	store *store.Store
	// audience is that of the server which the tokens go to.
	audience string
	proxy    config.Proxy
	missing  loginNeeded
}

func (t tokenSource) load(tx *store.Tx) (store.Login, error) {
	login, _, err := tx.Login(t.key)
	if err == nil && (login.ID != t.id || login.Client.Audience != t.audience) {
		return store.Login{}, t.missing
	}
	return login, err
}

// accessToken returns a token that has not expired and is not the rejected one, or "" if the source has no login.
func (t tokenSource) accessToken(ctx context.Context, rejected string) (string, error) {
	if t.id == "" {
		return "", nil
	}
	seen, err := store.Read(t.store, t.load)
	if err != nil {
		return "", err
	}
	token := oauth2.Token{AccessToken: seen.Tokens.Access, Expiry: seen.Tokens.Expiry}
	if token.Valid() && token.AccessToken != rejected {
		return token.AccessToken, nil
	}
	if seen.Tokens.Refresh == "" {
		return "", t.missing
	}
	return t.replace(ctx, token.AccessToken)
}

// replace returns the token that follows a stale one. Of all who ask at once, in any process, one renews it and the rest wait.
func (t tokenSource) replace(ctx context.Context, stale string) (string, error) {
	for {
		login, err := store.Read(t.store, t.load)
		if err != nil || login.Tokens.Access != stale {
			return login.Tokens.Access, err
		}
		if time.Now().After(login.RenewingUntil) {
			leased, err := store.Write(t.store, func(tx *store.Tx) (bool, error) { return t.takeLease(tx, login) })
			if err != nil {
				return "", err
			}
			if leased {
				return t.renew(ctx, login)
			}
		}
		select {
		case <-time.After(renewalPoll):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// takeLease succeeds if nobody has renewed the login, or begun to, since it was seen.
func (t tokenSource) takeLease(tx *store.Tx, seen store.Login) (bool, error) {
	login, _, err := tx.Login(t.key)
	if err != nil || login.ID != t.id || tx.Now().Before(login.RenewingUntil) {
		return false, err
	}
	if login.Tokens.Access != seen.Tokens.Access || login.Tokens.Refresh != seen.Tokens.Refresh {
		return false, nil
	}
	login.RenewingUntil = tx.Now().Add(renewalLease)
	return true, tx.PutLogin(login)
}

// renew redeems the refresh token, and gives the lease back whatever comes of that.
func (t tokenSource) renew(ctx context.Context, old store.Login) (string, error) {
	tokens, refreshErr := t.refresh(ctx, old)
	err := t.store.Update(func(tx *store.Tx) error {
		login, _, err := tx.Login(t.key)
		if err != nil || login.ID != t.id { // a login that was deleted meanwhile must not come back
			return err
		}
		login.RenewingUntil = time.Time{}
		if refreshErr == nil {
			login.Tokens = tokens
		}
		return tx.PutLogin(login)
	})
	if err != nil {
		return "", err
	}
	if refreshErr != nil {
		return "", refreshErr
	}
	login, err := store.Read(t.store, t.load)
	return login.Tokens.Access, err
}

func (t tokenSource) refresh(ctx context.Context, login store.Login) (store.OAuthTokens, error) {
	// A refresh that is cut short could lose the only good token.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), authTimeout)
	defer cancel()
	// Unlike oauth2.Config, this can name the resource, which MCP requires of every token request.
	client := login.Client
	request := clientcredentials.Config{
		ClientID: client.ID, ClientSecret: client.Secret, TokenURL: client.TokenURL, AuthStyle: oauth2.AuthStyle(client.AuthStyle),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {login.Tokens.Refresh}, "resource": {client.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: newConnections(t.proxy)}))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		if status := refusal.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return store.OAuthTokens{}, t.missing
		}
		err = errors.New(refusal.Response.Status) // the body may quote the token
	}
	if err != nil {
		return store.OAuthTokens{}, fmt.Errorf("could not renew the login: %w", err)
	}
	return tokensOf(token), nil
}
