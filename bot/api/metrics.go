package api

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"

	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/cluster"
	"roost/bot/metrics"
	"roost/channels"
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
	part := partOf(status)
	writeAccountGauges(w, part.accounts)
	writeProcessGauges(w, status, part.Member)
	if part.Chores {
		writeStoreGauges(w, status)
	}
	if part.ID != "" {
		writeNodeGauges(w, part.Member, status.Nodes)
	}
	s.gateway.Meters.Write(w)
}

// part is what one process reports. Each fact has one node that reports it, so a sum over all nodes is right:
// what is true of the whole store, and the bots that have no owner, fall to the node that has the chores.
type part struct {
	cluster.Member
	accounts []accounts.Health
}

func partOf(s admin.Status) part {
	if len(s.Nodes) == 0 {
		alone := cluster.Member{Started: s.Since, Chores: true, Report: cluster.Report{Turns: s.Turns, TurnsWaiting: s.TurnsWaiting}}
		return part{Member: alone, accounts: s.Accounts}
	}
	var p part
	ownedElsewhere := map[channels.Account]bool{}
	for _, node := range s.Nodes {
		if node.Self {
			p.Member = node
			continue
		}
		for _, bot := range node.Bots {
			ownedElsewhere[bot.Account] = true
		}
	}
	for _, h := range s.Accounts {
		own := slices.ContainsFunc(p.Bots, func(bot accounts.Health) bool { return bot.Account == h.Account })
		if own || p.Chores && !ownedElsewhere[h.Account] {
			p.accounts = append(p.accounts, h)
		}
	}
	return p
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

func writeGauge(w io.Writer, name, help string, value float64) {
	gauge := metrics.NewGauge(name, help)
	gauge.Set(value)
	gauge.Write(w)
}

func writeProcessGauges(w io.Writer, s admin.Status, self cluster.Member) {
	writeGauge(w, "turns_running", "Turns that hold a slot.", float64(self.Turns))
	writeGauge(w, "turns_waiting", "Turns that wait for a slot.", float64(self.TurnsWaiting))
	writeGauge(w, "config_rejected", "1 if the config file is invalid and an earlier one is in force.", oneIf(s.ConfigProblem != ""))
	writeGauge(w, "start_timestamp_seconds", "When the gateway started.", float64(max(self.Started.Unix(), 0)))

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	writeGauge(w, "memory_bytes", "Memory that the Go runtime holds.", float64(memory.Sys-memory.HeapReleased))
	writeGauge(w, "goroutines", "Goroutines.", float64(runtime.NumGoroutine()))
}

func writeStoreGauges(w io.Writer, s admin.Status) {
	writeGauge(w, "turns_delayed", "Turns that wait for a model that does not answer.", float64(s.TurnsDelayed))
	writeGauge(w, "inbox_items", "Items that are not answered yet.", float64(s.Items))
	writeGauge(w, "outbox_replies", "Replies that are not delivered yet.", float64(s.Replies))
	writeGauge(w, "set_aside", "Items and replies that were given up on.", float64(s.SetAside))
	writeGauge(w, "incidents", "Troubles that the owners were told of and that have not passed.", float64(len(s.Incidents)))
	writeGauge(w, "store_bytes", "Size of the store.", float64(s.StoreBytes))
}

func writeNodeGauges(w io.Writer, self cluster.Member, nodes []cluster.Member) {
	info := metrics.NewGauge("node_info", "Always 1. Its labels describe this node.", "node", "version", "state")
	info.Set(1, string(self.ID), self.Version, string(self.State))
	info.Write(w)
	writeGauge(w, "node_sessions", "Busy sessions that this node owns.", float64(self.Sessions))
	writeGauge(w, "node_chores", "1 if this node prunes, indexes and reports the store's gauges.", oneIf(self.Chores))
	if self.Chores {
		writeGauge(w, "nodes_serving", "Nodes that take work.", float64(len(cluster.ServingOf(nodes))))
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
