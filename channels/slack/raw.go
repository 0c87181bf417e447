package slack

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"
)

// rawClient makes the requests that the library cannot. The library fails a whole answer
// for one field of an unexpected type, and takes some sign-in pages for files.
type rawClient struct {
	endpoint  string // ends in /api/
	token     string
	transport http.RoundTripper
}

// call returns the JSON of a Web API method's successful answer. Its errors are the library's, for classify.
func (c *rawClient) call(ctx context.Context, method string, form url.Values) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint+method, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	c.authorize(request)
	client := http.Client{Transport: c.transport, Timeout: requestTimeout}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := statusError(response); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var outcome slackapi.SlackResponse
	if err := json.Unmarshal(body, &outcome); err != nil {
		return nil, err
	}
	if !outcome.Ok && outcome.Error == "" { // the library takes this for success, which would read as an empty history
		return nil, errors.New("the answer reports neither success nor an error")
	}
	return body, outcome.Err()
}

func (c *rawClient) authorize(request *http.Request) {
	request.Header.Set("Authorization", "Bearer "+c.token)
}

func statusError(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // classify has a least wait
		return &slackapi.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	default:
		return slackapi.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
}
