package api

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"roost/bot/admin"
	"roost/bot/metrics"
)

// health tells anyone whether messages come in, and nothing more.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.gateway.Accounts.Deaf() {
		http.Error(w, "not receiving", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// metrics writes Prometheus's text format.
func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	status, err := s.gateway.Admin.Monitor.Status(r.Context(), admin.None{})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	page := exposition{w}
	page.status(status)
	page.tally(s.gateway.Meters.Tally())

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	page.gauge("memory_bytes", "Memory that the Go runtime holds.", float64(memory.Sys-memory.HeapReleased))
	page.gauge("goroutines", "Goroutines.", float64(runtime.NumGoroutine()))
}

type exposition struct{ io.Writer }

func (e exposition) status(s admin.Status) {
	receiving := e.family("account_receiving", "gauge", "1 if the bot receives messages.", "channel", "account")
	for _, h := range s.Accounts {
		receiving(truth(h.Receiving), string(h.Platform), string(h.ID))
	}
	heard := e.family("account_last_message_timestamp_seconds", "gauge", "When the bot last got a message.", "channel", "account")
	for _, h := range s.Accounts {
		if !h.LastMessage.IsZero() {
			heard(float64(h.LastMessage.Unix()), string(h.Platform), string(h.ID))
		}
	}
	e.gauge("turns_running", "Turns that hold a slot.", float64(s.Turns))
	e.gauge("turns_waiting", "Turns that wait for a slot.", float64(s.TurnsWaiting))
	e.gauge("inbox_items", "Items that are not answered yet.", float64(s.Items))
	e.gauge("outbox_replies", "Replies that are not delivered yet.", float64(s.Replies))
	e.gauge("set_aside", "Items and replies that were given up on.", float64(s.SetAside))
	e.gauge("incidents", "Troubles that the owners were told of and that have not passed.", float64(len(s.Incidents)))
	e.gauge("config_rejected", "1 if the config file is invalid and an earlier one is in force.", truth(s.ConfigProblem != ""))
	e.gauge("store_bytes", "Size of the store.", float64(s.StoreBytes))
	e.gauge("start_timestamp_seconds", "When the gateway started.", float64(max(s.Since.Unix(), 0)))
}

func (e exposition) tally(t metrics.Tally) {
	e.counts(t.Messages, "messages_total", "Messages taken in.", "channel", "fate")
	e.counts(t.Replies, "replies_total", "Replies that left the outbox.", "channel", "result")
	e.counts(t.Turns, "turns_total", "Turns that ended.", "agent", "outcome")

	agents := slices.Sorted(maps.Keys(t.Usage))
	tokens := e.family("tokens_total", "counter", "Tokens of turns that ended.", "agent", "kind")
	for _, agent := range agents {
		usage := t.Usage[agent]
		tokens(float64(usage.Input-usage.Cached), agent, "input")
		tokens(float64(usage.Cached), agent, "cached")
		tokens(float64(usage.Output), agent, "output")
	}
	dollars := e.family("dollars_total", "counter", "Cost of turns that ended, where the price is known.", "agent")
	for _, agent := range agents {
		dollars(t.Usage[agent].Dollars, agent)
	}

	e.family("turn_seconds", "histogram", "Time from a turn's start to its end, waiting included.")
	bounds, turns := metrics.TurnSeconds(), 0
	for i, count := range t.Lasted {
		bound := "+Inf"
		if turns += count; i < len(bounds) {
			bound = fmt.Sprint(bounds[i])
		}
		e.sample("turn_seconds_bucket", float64(turns), []string{"le"}, bound)
	}
	e.sample("turn_seconds_sum", t.Seconds, nil)
	e.sample("turn_seconds_count", float64(turns), nil)
}

// family starts a metric, and returns the function that adds its samples.
func (e exposition) family(name, kind, help string, labels ...string) func(value float64, values ...string) {
	fmt.Fprintf(e, "# HELP roost_%s %s\n# TYPE roost_%[1]s %[3]s\n", name, help, kind)
	return func(value float64, values ...string) { e.sample(name, value, labels, values...) }
}

// sample quotes values as Go does, which for ids is also how Prometheus does.
func (e exposition) sample(name string, value float64, labels []string, values ...string) {
	pairs := make([]string, len(labels))
	for i, label := range labels {
		pairs[i] = label + "=" + strconv.Quote(values[i])
	}
	if len(pairs) > 0 {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintf(e, "roost_%s %s\n", name, strconv.FormatFloat(value, 'f', -1, 64))
}

func (e exposition) gauge(name, help string, value float64) { e.family(name, "gauge", help)(value) }

func (e exposition) counts(counts map[[2]string]int, name, help string, labels ...string) {
	add := e.family(name, "counter", help, labels...)
	for _, values := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		add(float64(counts[values]), values[:]...)
	}
}

func truth(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
