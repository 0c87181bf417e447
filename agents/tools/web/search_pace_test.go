package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// plan counts requests as Brave's documentation says: by the second and by the month, and only those that succeed.
type plan struct {
	perSecond, perMonth int

	mu                         sync.Mutex
	second                     int64
	inSecond, inMonth, refused int
}

func (p *plan) send() (*http.Response, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now().Unix(); now != p.second {
		p.second = now
		p.inSecond = 0
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}
	if p.inSecond == p.perSecond || p.inMonth == p.perMonth {
		response.StatusCode = http.StatusTooManyRequests
		p.refused++
	} else {
		p.inSecond++
		p.inMonth++
	}
	response.Header.Set("X-RateLimit-Limit", fmt.Sprintf("%d, %d", p.perSecond, p.perMonth))
	response.Header.Set("X-RateLimit-Remaining", fmt.Sprintf("%d, %d", p.perSecond-p.inSecond, p.perMonth-p.inMonth))
	response.Header.Set("X-RateLimit-Reset", "1, 7200")
	return response, nil
}

func (p *plan) search(ctx context.Context, pace pacer) error {
	response, err := pace.do(ctx, p.send)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("refused with %d", response.StatusCode)
	}
	return nil
}

// searchAtOnce returns how many of n searches succeeded, and how long all took.
func searchAtOnce(ctx context.Context, pace pacer, service *plan, n int) (int, time.Duration) {
	start := time.Now()
	var succeeded atomic.Int32
	var searches sync.WaitGroup
	for range n {
		searches.Go(func() {
			if service.search(ctx, pace) == nil {
				succeeded.Add(1)
			}
		})
	}
	searches.Wait()
	return int(succeeded.Load()), time.Since(start)
}

func TestSearchesKeepToThePlansPace(t *testing.T) {
	for _, test := range []struct {
		name                string
		perSecond, searches int
		succeeded           int
		took                time.Duration
	}{
		{"free", 1, 10, 10, 10 * time.Second},
		{"paid", 20, 10, 10, 500 * time.Millisecond},
		{"a queue that is too long", 1, 50, 30, longestWait},
	} {
		synctest.Test(t, func(t *testing.T) {
			pace := newPacer()
			service := &plan{perSecond: test.perSecond, perMonth: 2000}
			searchAtOnce(t.Context(), pace, service, 1)
			time.Sleep(time.Millisecond)
			succeeded, took := searchAtOnce(t.Context(), pace, service, test.searches)
			if succeeded != test.succeeded || took.Round(50*time.Millisecond) != test.took || service.refused > 0 {
				t.Errorf("%s: %d succeeded in %v, and %d were refused", test.name, succeeded, took, service.refused)
			}
		})
	}
}

func TestASearchThatCameTooSoonIsSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &plan{perSecond: 1, perMonth: 2000}
		searchAtOnce(t.Context(), newPacer(), service, 1) // another program with the same key
		succeeded, took := searchAtOnce(t.Context(), newPacer(), service, 1)
		if succeeded != 1 || took != time.Second {
			t.Errorf("%d succeeded in %v", succeeded, took)
		}
	})
}

func TestASearchThatCannotPassEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spent := &plan{perSecond: 1, perMonth: 2000, inMonth: 2000}
		err := spent.search(t.Context(), newPacer())
		if !strings.Contains(fmt.Sprint(err), "2000 searches is spent, and returns in 2h") || spent.refused != 1 {
			t.Errorf("after %d requests: %v", spent.refused, err)
		}

		closed := &plan{perMonth: 2000}
		succeeded, _ := searchAtOnce(t.Context(), newPacer(), closed, 1)
		if succeeded != 0 || closed.refused != maxAttempts {
			t.Errorf("%d succeeded after %d refusals", succeeded, closed.refused)
		}

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		if err := closed.search(ctx, newPacer()); !errors.Is(err, context.Canceled) {
			t.Errorf("a stopped search ended with %v", err)
		}
	})
}
