package catalogue

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestEveryLineIsFound(t *testing.T) {
	models := 0
	for line := range strings.Lines(data) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		models++
		name, _, _ := strings.Cut(line, " ")
		service, id, _ := strings.Cut(name, "/")
		if model, found := Find(Service(service), id); !found || model.Window == 0 {
			t.Errorf("%s: found %v, with a window of %d", name, found, model.Window)
		}
		if _, found := Find(Service(service), id+"-unheard-of"); found {
			t.Errorf("%s was taken for another model", name)
		}
	}
	if _, err := time.Parse(time.DateOnly, Date()); err != nil || models == 0 {
		t.Errorf("%d models, dated %q", models, Date())
	}
}

func TestASnapshotCountsAsItsModel(t *testing.T) {
	for id, want := range map[string]string{"m-2031-02-03": "m", "m-20310203": "m", "m-20319999": "m-20319999", "m-2507": "m-2507", "": ""} {
		if got := undated(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

func TestCostOfACall(t *testing.T) {
	tiered := Cost{Input: 2, Output: 10, CacheRead: new(0.5), CacheWrite: new(3.0), Tiers: []Tier{{Above: 1000, Cost: Cost{Input: 4, Output: 20}}}}
	for tokens, millionths := range map[Tokens]float64{
		{Input: 1000, Output: 10}:                                  2000 + 100,
		{Input: 1000, CacheRead: 600, CacheWrite: 300}:             200 + 300 + 900,
		{Input: 1001, CacheRead: 600, CacheWrite: 400, Output: 10}: 4 + 2400 + 2000 + 200,
		{Input: 10, CacheRead: 100}:                                50,
	} {
		if got := tiered.Of(tokens) * 1e6; math.Abs(got-millionths) > 1e-6 {
			t.Errorf("%+v: got %g, want %g", tokens, got, millionths)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find("openai", "gpt-5.4-mini")
	}
}
