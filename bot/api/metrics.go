package api

import (
	"fmt"
	"io"
	"net/http"
	"runtime"

	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/metrics"
)

// health tells anyone whether messages come in, and nothing more.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.gateway.Damage() != nil {
		http.Error(w, "the store is damaged", http.StatusServiceUnavailable)
		return
	}
	if s.gateway.Accounts.Deaf() || !s.gateway.Ready() {
		http.Error(w, "not receiving", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// live is for a supervisor that restarts a process which hangs. A restart would mend neither a platform nor a database.
func (s *Server) live(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// ready is for a load balancer.
func (s *Server) ready(w http.ResponseWriter, _ *http.Request) {
	if !s.gateway.Ready() {
		http.Error(w, "not serving", http.StatusServiceUnavailable)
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
	writeAccountGauges(w, status.Accounts)
	writeGauges(w, status)
	s.gateway.Meters.Write(w)
}

func writeAccountGauges(w io.Writer, healths []accounts.Health) {
	receiving := metrics.NewGauge("account_receiving", "1 if the bot receives messages.", "channel", "account")
	lastMessage := metrics.NewGauge("account_last_message_timestamp_seconds", "When the bot last got a message.", "channel", "account")
	for _, h := range healths {
		receiving.Set(oneIf(h.Receiving), string(h.Platform), string(h.ID))
		if !h.LastMessage.IsZero() {
			lastMessage.Set(float64(h.LastMessage.Unix()), string(h.Platform), string(h.ID))
		}
	}
	receiving.Write(w)
	lastMessage.Write(w)
}

func writeGauges(w io.Writer, s admin.Status) {
	write := func(name, help string, value float64) {
		gauge := metrics.NewGauge(name, help)
		gauge.Set(value)
		gauge.Write(w)
	}
	write("turns_running", "Turns that hold a slot.", float64(s.Turns))
	write("turns_waiting", "Turns that wait for a slot.", float64(s.TurnsWaiting))
	write("turns_delayed", "Turns that wait for a model that does not answer.", float64(s.TurnsDelayed))
	write("inbox_items", "Items that are not answered yet.", float64(s.Items))
	write("outbox_replies", "Replies that are not delivered yet.", float64(s.Replies))
	write("set_aside", "Items and replies that were given up on.", float64(s.SetAside))
	write("incidents", "Troubles that the owners were told of and that have not passed.", float64(len(s.Incidents)))
	write("config_rejected", "1 if the config file is invalid and an earlier one is in force.", oneIf(s.ConfigProblem != ""))
	write("store_bytes", "Size of the store.", float64(s.StoreBytes))
	write("start_timestamp_seconds", "When the gateway started.", float64(max(s.Since.Unix(), 0)))

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	write("memory_bytes", "Memory that the Go runtime holds.", float64(memory.Sys-memory.HeapReleased))
	write("goroutines", "Goroutines.", float64(runtime.NumGoroutine()))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
