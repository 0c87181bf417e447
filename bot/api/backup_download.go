package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"roost/bot/backup"
)

// A browser downloads a backup from a link that works once. The archive then goes
// straight to its disk, however large, and its secrets never pass through a page.
const (
	backupPass passKind = "backup"
	backupLife          = time.Minute
)

// The latest download is stashed. Its summary may name thousands of files that were left out.
const (
	downloadName = "download"
	downloadLife = 24 * time.Hour
	downloadRoom = 16 << 20
)

// download is how the latest download of a backup ended, which the page cannot see for itself. Before the first, it is empty.
type download struct {
	// Summary says what the archive holds, and what was left out.
	Summary *backup.Summary `json:"summary,omitempty"`
	// Problem says why there is no archive.
	Problem string `json:"problem,omitempty"`
}

func (s *Server) mountBackup(open, guarded *http.ServeMux) {
	guarded.HandleFunc("POST /api/backup/link", s.backupLink)
	guarded.HandleFunc("POST /api/backup/last", s.lastDownload)
	open.Handle("GET /api/backup", s.requireOwnSite(http.HandlerFunc(s.downloadBackup)))
}

func (s *Server) backupLink(w http.ResponseWriter, r *http.Request) {
	code, expires, err := s.passes.issue(backupPass, s.token(), backupLife)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, Link{"/api/backup?code=" + code, expires})
}

func (s *Server) lastDownload(w http.ResponseWriter, r *http.Request) {
	var last download
	text, found, err := s.downloads.Get(downloadName)
	if found {
		err = json.Unmarshal([]byte(text), &last)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, last)
}

func (s *Server) downloadBackup(w http.ResponseWriter, r *http.Request) {
	valid, err := s.passes.spend(backupPass, r.URL.Query().Get("code"), s.token())
	if err != nil {
		s.failBeforeSignIn(w, r, err)
		return
	}
	if !valid {
		writeError(w, http.StatusUnauthorized, "that link has been used, or is more than a minute old")
		return
	}
	snapshot, err := s.gateway.Snapshot()
	if err != nil {
		s.reportDownload(download{Problem: err.Error()})
		s.fail(w, r, err)
		return
	}
	defer snapshot.Close()
	w.Header().Set("Content-Type", "application/gzip")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="roost-%s.tar.gz"`, time.Now().Format(time.DateOnly)))
	summary, err := backup.Pack(r.Context(), w, s.gateway.Config().Home, snapshot)
	if err != nil {
		s.reportDownload(download{Problem: err.Error()})
		s.logFault(r, err)
		panic(http.ErrAbortHandler) // so that the browser shows a failed download, and keeps no part of it
	}
	s.reportDownload(download{Summary: &summary})
}

func (s *Server) reportDownload(d download) {
	text, _ := json.Marshal(d) // it holds nothing that cannot be encoded
	if _, err := s.downloads.Put(downloadName, string(text), downloadLife); err != nil {
		s.gateway.Log().Error("could not note how the download of a backup ended", "error", err)
	}
	s.gateway.Editing.OnChange()
}

func describeBackup(d *document) {
	d.add(http.MethodPost, "/api/backup/link", route{ID: "NewBackupLink", Responses: giving[Link, failure](d, jsonType)})
	d.add(http.MethodPost, "/api/backup/last", route{ID: "LastBackup", Responses: giving[download, failure](d, jsonType)})
	d.add(http.MethodGet, "/api/backup", route{
		ID: "Backup", Summary: "The whole home as one archive, for the code of a link", Security: []requirement{},
		Parameters: []parameter{{"code", "query", true, d.Components.Schemas.of(reflect.TypeFor[string](), inbound)}},
		Responses:  giving[string, failure](d, "application/gzip"),
	})
}
