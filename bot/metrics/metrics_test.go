package metrics_test

import (
	"strings"
	"testing"
	"time"

	"roost/bot/metrics"
	"roost/store"
)

func TestTurnsAreCountedByEachGatewayAlone(t *testing.T) {
	meters := metrics.New()
	start := time.Now()
	for _, took := range []time.Duration{time.Second, time.Hour, -time.Second} {
		meters.Turn(&store.Run{
			Agent: "main", Outcome: store.Answered, Started: start, Ended: start.Add(took),
			Usage: store.Usage{Calls: 1, Input: 10, Cached: 4, Output: 1, Dollars: 0.25},
		})
	}
	var page, other strings.Builder
	meters.Write(&page)
	for _, line := range []string{
		"# TYPE roost_turn_seconds histogram", `roost_turns_total{agent="main",outcome="answered"} 3`,
		`roost_tokens_total{agent="main",kind="input"} 18`, `roost_tokens_total{agent="main",kind="cached"} 12`, `roost_dollars_total{agent="main"} 0.75`,
		`roost_turn_seconds_bucket{le="0.5"} 1`, `roost_turn_seconds_bucket{le="1"} 2`, `roost_turn_seconds_bucket{le="1200"} 2`,
		`roost_turn_seconds_bucket{le="+Inf"} 3`, "roost_turn_seconds_sum 3601",
	} {
		if !strings.Contains(page.String(), line+"\n") {
			t.Errorf("%s is missing from:\n%s", line, &page)
		}
	}
	metrics.New().Write(&other)
	if !strings.Contains(other.String(), "roost_turn_seconds_count 0\n") {
		t.Errorf("another gateway's page:\n%s", &other)
	}
}
