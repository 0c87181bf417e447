package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"roost/config"
	"roost/internal/invalid"
)

// Login gives an agent access to a hosted server. It calls show with the address that the person
// must open, and returns once their browser has come back to this machine and the tokens are saved.
func Login(ctx context.Context, c *config.Config, agent config.AgentID, server string, show func(authURL string)) error {
	s, err := hosted(c, agent, server)
	if err != nil {
		return err
	}
	if err := s.logIn(ctx, show); err != nil {
		return fmt.Errorf("could not log in to %s: %s", server, s.describe(err))
	}
	return nil
}

// Logout deletes an agent's tokens for a server, which need not be in the config any more.
func Logout(c *config.Config, agent config.AgentID, server string) error {
	if err := config.CheckName(string(agent)); err != nil {
		return err
	}
	if err := config.CheckName(server); err != nil {
		return err
	}
	s := spec{home: c.Home, agent: agent, name: config.MCPServerName(server)}
	tokens := s.tokenFile()
	if _, err := os.Stat(tokens.file.Path()); errors.Is(err, fs.ErrNotExist) {
		return invalid.Errorf("%s is not logged in to %s", agent, server)
	}
	return tokens.locked(func() error { return os.Remove(tokens.file.Path()) })
}

func hosted(c *config.Config, id config.AgentID, server string) (spec, error) {
	agent, err := c.Agents.Find(id)
	if err != nil {
		return spec{}, err
	}
	name := config.MCPServerName(server)
	if _, exists := agent.MCP.Servers[name]; !exists {
		return spec{}, invalid.Errorf("%s has no MCP server %q; %s", id, name, config.Suggest(name, slices.Collect(maps.Keys(agent.MCP.Servers))))
	}
	s := specOf(c, id, name)
	if s.transport() != HTTP {
		return spec{}, invalid.Errorf("%s is a command, and has no login: give it its keys in env", name)
	}
	return s, nil
}

func (s spec) logIn(ctx context.Context, show func(string)) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL.Reveal(), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	request = s.withHeaders(request)
	if request.Header.Get("Authorization") != "" {
		return invalid.Errorf("its Authorization header would be used instead: remove that from the config")
	}
	browser, err := listenForBrowser(s.OAuth.CallbackPort, show)
	if err != nil {
		return err
	}
	defer browser.close()
	flow, err := auth.NewAuthorizationCodeHandler(s.flow(browser))
	if err != nil {
		return err
	}
	client := s.httpClient(newConnections(s.proxy))
	client.Timeout = authTimeout
	challenge, err := client.Do(request)
	if err != nil {
		return err
	}
	defer challenge.Body.Close()
	// Some servers turn away only calls. Discovery works without a challenge too.
	challenge.StatusCode = http.StatusUnauthorized
	err = flow.Authorize(ctx, request, challenge)
	if err != nil && !browser.sent && s.OAuth.ClientID == "" {
		return fmt.Errorf("%w. If the service gave you a client id, set oauth.clientId", err)
	}
	return err
}

func (s spec) flow(browser *browser) *auth.AuthorizationCodeHandlerConfig {
	// The SDK keeps discovery from private addresses only if it gets a bare transport with no dialer.
	transport := &http.Transport{Proxy: s.proxy.Func(), DisableKeepAlives: true}
	flow := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: browser.redirectURL(), AuthorizationCodeFetcher: browser.authorize,
		RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: authTimeout, Transport: transport},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			tokens := s.tokenFile()
			return oauth2.StaticTokenSource(token), tokens.locked(func() error {
				return tokens.save(grant{
					ID: rand.Text(), Resource: browser.resource, Token: token, ClientID: client.ClientID,
					ClientSecret: client.ClientSecret, TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle,
				})
			})
		},
	}
	if s.OAuth.Scopes != nil {
		flow.ScopeFilter = func([]string) []string { return slices.Clone(s.OAuth.Scopes) }
	}
	if s.OAuth.ClientID == "" {
		flow.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: fmt.Sprintf("Roost (%s)", s.agent), RedirectURIs: []string{flow.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return flow
	}
	flow.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.OAuth.ClientID}
	if s.OAuth.ClientSecret != "" {
		flow.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.OAuth.ClientSecret.Reveal()}
	}
	return flow
}
