package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
)

const (
	mostResults  = 8
	snippetBytes = 500
)

type searchArgs struct {
	Query string `json:"query"`
}

// searchAnswer has the fields of both providers.
type searchAnswer struct {
	Results      []searchResult `json:"results"`              // SearXNG
	Unresponsive [][]string     `json:"unresponsive_engines"` // SearXNG: name and cause
	Web          struct {
		Results []searchResult `json:"results"`
	} `json:"web"` // Brave
}

type searchResult struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Content     string `json:"content"`     // SearXNG, as text
	Description string `json:"description"` // Brave, with entities
}

func noProvider(c *tools.Caller) string {
	if c.Config.Tools.Web.Search.Provider == "" {
		return "tools.web.search names no provider"
	}
	return ""
}

// searchFlow has no target: a query goes only to the service that the operator chose.
func searchFlow(*tools.Caller, string) tools.Flow { return tools.Flow{Brings: tools.Service} }

func search(ctx context.Context, c *tools.Caller, args searchArgs) (tools.Result, error) {
	if strings.TrimSpace(args.Query) == "" {
		return tools.Result{}, invalid.Errorf("the query is empty")
	}
	service := c.Config.Tools.Web.Search
	// The operator chose this server, so it may be a private one.
	anyHost := func(string) bool { return true }
	answer, err := ask(ctx, newRoute(c.Config, anyHost), service, args.Query)
	if err != nil {
		return tools.Result{}, fmt.Errorf("the search through %s failed: %w", service.Provider, err)
	}
	results := append(answer.Results, answer.Web.Results...)
	if len(results) == 0 && len(answer.Unresponsive) > 0 {
		return tools.Textf("No results, but some engines did not answer: %v", answer.Unresponsive), nil
	}
	var out layout
	for i, result := range results[:min(len(results), mostResults)] {
		out.marked(strconv.Itoa(i+1)+". ", func() {
			snippet := excerpt.Clip(cmp.Or(result.Content, html.UnescapeString(result.Description)), snippetBytes)
			for _, line := range []string{html.UnescapeString(result.Title), result.URL, snippet} {
				out.separate(newLine)
				out.words(line)
			}
		})
	}
	return tools.Result{Text: cmp.Or(out.out.String(), "No results.")}, nil
}

func ask(ctx context.Context, r route, service config.WebSearch, query string) (searchAnswer, error) {
	var endpoint string
	form := url.Values{"q": {query}}
	header := http.Header{"Accept": {"application/json"}}
	switch service.Provider {
	case config.SearXNG:
		endpoint = "/search"
		form.Set("format", "json")
		if service.APIKey != "" {
			header.Set("Authorization", "Bearer "+service.APIKey.Reveal())
		}
	case config.Brave:
		endpoint = "/res/v1/web/search"
		form.Set("count", strconv.Itoa(mostResults))
		form.Set("text_decorations", "false")
		header.Set("X-Subscription-Token", service.APIKey.Reveal())
	}
	// A redirect would take the key elsewhere.
	client := newClient(r, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse })
	response, err := get(ctx, client, service.BaseURL+endpoint+"?"+form.Encode(), header)
	if err != nil {
		return searchAnswer{}, err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		// The body is left out: it may quote the key.
		return searchAnswer{}, fmt.Errorf("it answered %d %s; %s", status, http.StatusText(status), remedy(service.Provider, status))
	}
	body, err := readBody(response)
	if err != nil {
		return searchAnswer{}, err
	}
	var answer searchAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return searchAnswer{}, errors.New("its answer is not a list of results; check tools.web.search.baseUrl")
	}
	return answer, nil
}

func remedy(provider config.SearchProvider, status int) string {
	switch {
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return "try again later, one search at a time"
	case status == http.StatusForbidden && provider == config.SearXNG:
		return "its settings.yml must list json under search.formats"
	case status == http.StatusUnprocessableEntity:
		return "shorten the query, or check tools.web.search.apiKey"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "check tools.web.search.apiKey"
	default:
		return "check tools.web.search.baseUrl"
	}
}
