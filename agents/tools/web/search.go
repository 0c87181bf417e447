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

	"roost/agents/exposure"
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

// searchFlow minds the addresses in a query, since a search by image has its engine fetch them.
func searchFlow(_ *tools.Caller, arguments string) tools.Flow {
	return exposure.QueryFlow("web_search", tools.StringsIn(arguments)...)
}

// searcher runs the searches of all chats.
type searcher struct{ brave pacer }

func (s searcher) search(ctx context.Context, c *tools.Caller, args searchArgs) (tools.Result, error) {
	if strings.TrimSpace(args.Query) == "" {
		return tools.Result{}, invalid.Errorf("the query is empty")
	}
	service := c.Config.Tools.Web.Search
	// The operator chose this server, so it may be a private one.
	anyHost := func(string) bool { return true }
	answer, err := s.ask(ctx, newRoute(c.Config, anyHost), service, args.Query)
	if err != nil {
		return tools.Result{}, fmt.Errorf("the search through %s failed: %w", service.Provider, err)
	}
	results := append(answer.Results, answer.Web.Results...)
	if len(results) == 0 && len(answer.Unresponsive) > 0 {
		return tools.Textf("No results, but some engines did not answer: %v", answer.Unresponsive), nil
	}
	var entries []string
	for i, result := range results[:min(len(results), mostResults)] {
		snippet := excerpt.Marked(cmp.Or(result.Content, html.UnescapeString(result.Description)), snippetBytes)
		var lines []string
		for _, line := range []string{html.UnescapeString(result.Title), result.URL, snippet} {
			if words := strings.Fields(line); len(words) > 0 {
				lines = append(lines, strings.Join(words, " "))
			}
		}
		entries = append(entries, strconv.Itoa(i+1)+". "+strings.Join(lines, "\n   "))
	}
	return tools.Result{Text: cmp.Or(strings.Join(entries, "\n"), "No results.")}, nil
}

func askSearXNG(ctx context.Context, client *http.Client, service config.WebSearch, query string) (*http.Response, error) {
	form := url.Values{"q": {query}, "format": {"json"}}
	// SearXNG's limiter wants text/html to be acceptable, a language, and gzip, which the transport asks for.
	// The language is a wildcard, since a real one would bias the results.
	header := http.Header{"Accept": {"application/json, text/html;q=0.1"}, "Accept-Language": {"*"}}
	if service.APIKey != "" {
		header.Set("Authorization", "Bearer "+service.APIKey.Reveal())
	}
	return get(ctx, client, service.BaseURL+"/search?"+form.Encode(), header)
}

func (s searcher) askBrave(ctx context.Context, client *http.Client, service config.WebSearch, query string) (*http.Response, error) {
	form := url.Values{"q": {query}, "count": {strconv.Itoa(mostResults)}, "text_decorations": {"false"}}
	header := http.Header{"Accept": {"application/json"}, "X-Subscription-Token": {service.APIKey.Reveal()}}
	return s.brave.do(ctx, func() (*http.Response, error) {
		return get(ctx, client, service.BaseURL+"/res/v1/web/search?"+form.Encode(), header)
	})
}

func (s searcher) ask(ctx context.Context, r route, service config.WebSearch, query string) (searchAnswer, error) {
	send := askSearXNG
	if service.Provider == config.Brave {
		send = s.askBrave
	}
	// A redirect would take the key elsewhere.
	client := newClient(r, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse })
	response, err := send(ctx, client, service, query)
	if err != nil {
		return searchAnswer{}, err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		// The body is left out: it may quote the key.
		return searchAnswer{}, fmt.Errorf("it answered %d %s; %s", status, http.StatusText(status), remedy(service.Provider, status))
	}
	body, err := readBody(response, maxBodyBytes)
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
	const passList = "this machine's address under botdetection.ip_lists.pass_ip in its limiter.toml"
	switch {
	case status == http.StatusTooManyRequests && provider == config.SearXNG:
		return "its limiter allows a program four searches an hour, unless its operator lists " + passList
	case status == http.StatusFound && provider == config.SearXNG:
		return "check tools.web.search.baseUrl, or if its limiter is on, list " + passList
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return "try again later"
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
