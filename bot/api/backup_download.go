package api

import (
	"encoding/json"

	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"time"

	"roost/bot/backup"
)

// A browser downloads a backup by posting a passphrase to a link that works once. The archive then goes
// straight to its disk, however large. It is encrypted, since it holds every secret and conversation.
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

const formType = "application/x-www-form-urlencoded"

// downloadRequest is sent as a form, since a browser saves only the answer to that.
type downloadRequest struct {
	Passphrase backup.Passphrase `json:"passphrase"`
}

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
	open.Handle("POST /api/backup", s.requireOwnSite(http.HandlerFunc(s.downloadBackup)))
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
	request := downloadRequest{Passphrase: backup.Passphrase(r.PostFormValue("passphrase"))}
	if err := request.Passphrase.Check(); err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="roost-%s.tar.gz.age"`, time.Now().Format(time.DateOnly)))
	// From here on the browser has a download, and stays on its page whatever happens.
	_ = http.NewResponseController(w).Flush() // it fails only if the client has left
	summary, err := s.writeBackup(r.Context(), w, request.Passphrase)
	if err != nil {
		s.reportDownload(download{Problem: err.Error()})
		s.logFault(r, err)
		panic(http.ErrAbortHandler) // so that the browser shows a failed download, and keeps no part of it
	}
	s.reportDownload(download{Summary: &summary})
}

func (s *Server) writeBackup(ctx context.Context, out io.Writer, passphrase backup.Passphrase) (backup.Summary, error) {
	snapshot, err := s.gateway.Snapshot()
	if err != nil {
		return backup.Summary{}, err
	}
	defer snapshot.Close()
	encrypted, err := backup.Encrypt(out, passphrase)
	if err != nil {
		return backup.Summary{}, err
	}
	summary, err := backup.Pack(ctx, encrypted, s.gateway.Config().Home, snapshot)
	if err != nil {
		return backup.Summary{}, err
	}
	return summary, encrypted.Close()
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
	d.add(http.MethodPost, "/api/backup", route{
		ID: "Backup", Summary: "The whole home as one encrypted archive, for the code of a link", Security: []requirement{},
		Parameters: []parameter{{"code", "query", true, d.Components.Schemas.of(reflect.TypeFor[string](), inbound)}},
		Request:    d.carrying(reflect.TypeFor[downloadRequest](), inbound, formType, "The passphrase."),
		Responses:  giving[string, failure](d, "application/octet-stream"),
	})
}
