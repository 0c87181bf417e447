package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	// longestWait is how long a search may wait for its turn, or for a quota to return.
	longestWait = 30 * time.Second
	maxAttempts = 3
)

// pacer spaces the requests of all chats to Brave. The pace is the free plan's until a response names another.
type pacer struct{ limiter *rate.Limiter }

func newPacer() pacer { return pacer{limiter: rate.NewLimiter(1, 1)} }

// do sends a request in its turn, and again if it is refused for coming too soon,
// as happens when another program uses the same key.
func (p pacer) do(ctx context.Context, send func() (*http.Response, error)) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		if err := p.awaitTurn(ctx); err != nil {
			return nil, err
		}
		response, err := send()
		if err != nil {
			return nil, err
		}
		quotas := quotasOf(response.Header)
		if len(quotas) > 0 && quotas[0].limit > 0 {
			p.limiter.SetLimit(rate.Limit(quotas[0].limit))
		}
		if response.StatusCode != http.StatusTooManyRequests || attempt == maxAttempts {
			return response, nil
		}
		response.Body.Close()
		if err := awaitReset(ctx, quotas); err != nil {
			return nil, err
		}
	}
}

func (p pacer) awaitTurn(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if err := p.limiter.Wait(bounded); err == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.New("too many searches are waiting for the plan's rate limit; try again later")
}

// awaitReset waits until every spent quota has returned, and fails at once if that is far off.
func awaitReset(ctx context.Context, quotas []quota) error {
	wait := time.Second
	for _, q := range quotas {
		if q.limit == 0 || q.remaining > 0 {
			continue
		}
		if q.reset > longestWait {
			return fmt.Errorf("the plan's quota of %d searches is spent, and returns in %v", q.limit, q.reset)
		}
		wait = max(wait, q.reset)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// quota is a plan's allowance for one span of time. A limit of zero sets no bound.
type quota struct {
	limit     int
	remaining int
	reset     time.Duration
}

// quotasOf reads Brave's rate headers, each of which lists a figure for the second and then one for the month.
func quotasOf(header http.Header) []quota {
	limits := numbers(header.Get("X-RateLimit-Limit"))
	remaining := numbers(header.Get("X-RateLimit-Remaining"))
	resets := numbers(header.Get("X-RateLimit-Reset"))
	quotas := make([]quota, min(len(limits), len(remaining), len(resets)))
	for i := range quotas {
		quotas[i] = quota{limit: limits[i], remaining: remaining[i], reset: time.Duration(resets[i]) * time.Second}
	}
	return quotas
}

// numbers is empty unless the whole list is numbers.
func numbers(list string) []int {
	var parsed []int
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil
		}
		parsed = append(parsed, n)
	}
	return parsed
}
