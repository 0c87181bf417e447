package search

import (
	"fmt"
	"math"
	"testing"
)

// Stored indexes hold these spellings, so they may change only with the store's format.
func TestTextsGiveTheTermsThatIndexesHold(t *testing.T) {
	for text, want := range map[string]string{
		"City cities":    "[citi citi]",
		"CAFÉS, Straße!": "[cafe strass]",
		"box boxes is":   "[box box is]",
		"東京都":            "[東 京 東京 都 京都]",
		"?!":             "[]",
	} {
		if got := fmt.Sprint(TextTerms(text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestLooseMatches(t *testing.T) {
	for _, c := range []struct {
		query, text string
		want        bool
	}{
		{"commenting", "comments", true},
		{"created", "create", true},
		{"create", "creating", true},
		{"repo", "repositories", true},
		{"deploy", "deployment", true},
		{"queries", "querying", true},
		{"calendar", SplitCamelCase("addCalendarEvent"), true},
		{"an", "an", true},
		{"an", "answer", false},
		{"red", "rain", false},
		{"comment", "come", false},
	} {
		score := Scores([][]Term{TextTerms(c.text), nil}, QueryTerms(c.query)[0])[0]
		if score > 0 != c.want {
			t.Errorf("%q scores %v for %q", c.text, score, c.query)
		}
	}
}

func TestScoresAreBM25(t *testing.T) {
	scores := Scores([][]Term{TextTerms("cat cat dog"), TextTerms("cat"), TextTerms("bird dog")}, "cat")
	// Two of three texts have the term, and their mean length is two.
	rarity := math.Log(1.6)
	for i, want := range []float64{rarity * 2 / 3.65, rarity / 1.75, 0} {
		if math.Abs(scores[i]-want) > 1e-9 {
			t.Errorf("text %d scores %v, want %v", i, scores[i], want)
		}
	}
}
