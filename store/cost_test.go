package store

import "testing"

func TestAnUnknownCostNeverReadsAsZero(t *testing.T) {
	priced := Usage{Calls: 1, PricedCalls: 1, Dollars: 0.5}
	free := Usage{Calls: 1, PricedCalls: 1}
	unknown := Usage{Calls: 1}
	fromFormat1 := Usage{Calls: 3, Dollars: 2}
	for _, test := range []struct {
		want  string
		parts []Usage
	}{
		{"$0.0000", []Usage{free}},
		{"unknown", []Usage{unknown}},
		{"unknown", []Usage{free, unknown}},
		{"$0.5000 + unknown", []Usage{unknown, priced}},
		{"$2.5000", []Usage{fromFormat1, priced}},
		{"$2.0000 + unknown", []Usage{fromFormat1, unknown}},
	} {
		sum := test.parts[0]
		for _, part := range test.parts[1:] {
			sum.Add(part)
		}
		if sum.Cost() != test.want {
			t.Errorf("%#v: got %q, want %q", test.parts, sum.Cost(), test.want)
		}
	}
}
