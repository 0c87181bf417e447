package metrics

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

// family is the series of one metric. It has a Set to itself because
// the library keeps no help text, and writes TYPE lines only under a global switch.
type family struct {
	name, kind, help string
	labels           []string
	set              *metrics.Set
}

func newFamily(kind, name, help string, labels ...string) family {
	return family{name: "roost_" + name, kind: kind, help: help, labels: labels, set: metrics.NewSet()}
}

// series is the name of the series that has these values for the family's labels.
func (f family) series(values []string) string {
	if len(f.labels) == 0 {
		return f.name
	}
	pairs := make([]string, len(f.labels))
	for i, label := range f.labels {
		pairs[i] = label + "=" + strconv.Quote(values[i]) // for ids, Go's quoting is also Prometheus's
	}
	return f.name + "{" + strings.Join(pairs, ",") + "}"
}

func (f family) write(w io.Writer) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s %s\n", f.name, f.help, f.name, f.kind)
	f.set.WritePrometheus(w)
}

func (f family) count(n int, values ...string) { f.set.GetOrCreateCounter(f.series(values)).Add(n) }

// Gauge is a metric that is measured anew for each scrape.
type Gauge struct{ family family }

// NewGauge makes a gauge with no series yet. Its name gets Roost's prefix.
func NewGauge(name, help string, labels ...string) Gauge {
	return Gauge{newFamily("gauge", name, help, labels...)}
}

// Set sets the series that has these values for the gauge's labels.
func (g Gauge) Set(value float64, values ...string) {
	g.family.set.GetOrCreateGauge(g.family.series(values), nil).Set(value)
}

// Write writes the gauge in Prometheus's text format.
func (g Gauge) Write(w io.Writer) { g.family.write(w) }
