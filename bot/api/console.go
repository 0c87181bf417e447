package api

import (
	"encoding/csv"
	"net/http"
	"regexp"
	"strconv"

	"roost/bot"
	"roost/bot/console"
)

// mountConsole serves the console's files to anyone, since they hold no data, and the rest to those who have signed in.
func (s *Server) mountConsole(open, guarded *http.ServeMux) {
	files := s.requireOwnSite(console.Handler())
	open.Handle("GET /{$}", files)
	open.Handle("GET /console/", files)
	open.Handle("POST /api/console/sign-in", s.requireOwnSite(http.HandlerFunc(s.signIn)))

	guarded.HandleFunc("POST /api/console/sign-out", s.signOut)
	guarded.HandleFunc("POST /api/console/link", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, s.NewLink()) })
	guarded.HandleFunc("GET /api/events", s.events)
	guarded.HandleFunc("POST /api/usage.csv", s.usageCSV)
}

func describeConsole(d *document) {
	d.add(http.MethodPost, "/api/console/link", route{ID: "NewLink", Responses: giving[Link, failure](d, jsonType)})
	d.add(http.MethodPost, "/api/console/sign-in", route{
		ID: "SignIn", Summary: "Trade a link's code or the token for a session's key", Security: []requirement{},
		Request: taking[signIn](d), Responses: giving[session, failure](d, jsonType),
	})
	d.add(http.MethodPost, "/api/console/sign-out", route{ID: "SignOut", Responses: giving[bot.None, failure](d, jsonType)})
	d.add(http.MethodGet, "/api/events", route{
		ID: "Events", Summary: "An event at once, and whenever anything has changed", Responses: giving[change, failure](d, "text/event-stream"),
	})
	d.add(http.MethodPost, "/api/usage.csv", route{ID: "UsageCSV", Request: taking[bot.UsageQuery](d), Responses: giving[string, failure](d, "text/csv")})
}

// usageCSV is the Usage operation for a spreadsheet, with every row.
func (s *Server) usageCSV(w http.ResponseWriter, r *http.Request) {
	var query bot.UsageQuery
	if !readJSON(w, r, &query) {
		return
	}
	query.Limit = -1
	lines, err := s.gateway.Usage(r.Context(), query)
	if err != nil {
		writeFailure(w, err)
		return
	}
	// Spreadsheets run what starts with one of these signs, and some start a cell at any semicolon or tab.
	formula := regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[-=+@－＝＋＠])`)
	rows := [][]string{{"day", "agent", "person", "model", "job", "calls", "inputTokens", "cachedTokens", "outputTokens", "dollars"}}
	for _, line := range lines {
		var row []string
		for _, dimension := range bot.Dimensions() {
			row = append(row, formula.ReplaceAllString(dimension.Of(line.Spending), "$1'$2"))
		}
		rows = append(rows, append(row, strconv.Itoa(line.Calls), strconv.Itoa(line.Input), strconv.Itoa(line.Cached),
			strconv.Itoa(line.Output), strconv.FormatFloat(line.Dollars, 'f', 6, 64)))
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	_ = csv.NewWriter(w).WriteAll(rows) // it fails only if the client has left
}
