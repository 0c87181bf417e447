package slacktest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"roost/channels"
	"roost/channels/channeltest"
)

// file is one that a person has shared, or a slot for the bot's upload.
type file struct {
	channeltest.File
	id       string
	external string   // its address, if another service holds it
	post     *message // that holds an upload
	length   int      // as announced for an upload
}

func (s *Server) keep(f channeltest.File) *file {
	kept := &file{File: f, id: "F" + rand.Text()}
	if !f.Gone {
		s.files[kept.id] = kept
	}
	return kept
}

func (s *Server) wireFile(f *file) object {
	wire := object{"id": f.id, "name": f.Name, "mimetype": f.MediaType(), "size": len(f.Content), "url_private": s.URL() + "/files-pri/" + f.id}
	if f.external == "" {
		wire["url_private_download"] = s.URL() + "/files-pri/" + f.id + "/download"
	} else {
		wire["is_external"] = true
		wire["url_private"] = f.external
	}
	if f.post != nil {
		wire["shares"] = object{"private": object{string(f.post.chat): []object{{"ts": f.post.TS}}}}
	}
	return wire
}

// MoveFile makes a file a link to another service.
func (s *Server) MoveFile(id, address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id].external = address
}

// LockFile sends the bot to the sign-in page for a file's content.
func (s *Server) LockFile(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id].Gone = true
}

func (s *Server) fileInfo(form url.Values) answer {
	if f := s.files[form.Get("file")]; f != nil {
		return succeed(object{"file": s.wireFile(f)})
	}
	return refuse("file_not_found")
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	f := s.files[r.PathValue("id")]
	readable := f != nil && !f.Gone && r.Header.Get("Authorization") == "Bearer "+BotToken
	s.mu.Unlock()
	viewsPDF := readable && f.MediaType() == "application/pdf" && !strings.HasSuffix(r.URL.Path, "/download")
	if !readable || viewsPDF { // both lead to a web page
		http.Redirect(w, r, "/signin", http.StatusFound)
		return
	}
	w.Header().Set("Content-Type", f.MediaType())
	_, _ = w.Write(f.Content) // the bot may have hung up
}

func serveSignIn(w http.ResponseWriter, _ *http.Request) {
	_, _ = w.Write([]byte("<!DOCTYPE html><title>Sign in</title>"))
}

func (s *Server) getUploadURL(form url.Values) answer {
	length, _ := strconv.Atoi(form.Get("length"))
	if length <= 0 || length > 1<<30 || form.Get("filename") == "" {
		return s.turnDown("invalid_arguments")
	}
	slot := s.keep(channeltest.File{Name: form.Get("filename")})
	slot.length = length
	return succeed(object{"file_id": slot.id, "upload_url": s.URL() + "/upload/" + slot.id})
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	received, err := channeltest.ReceiveFile(r, "file")
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.files[r.PathValue("id")]
	if err != nil || slot == nil || len(received.Content) != slot.length {
		http.Error(w, "not the file that was announced", http.StatusBadRequest)
		return
	}
	slot.Kind, slot.Content = received.Kind, received.Content
}

func (s *Server) completeUpload(form url.Values) answer {
	var listed [1]struct{ ID string }
	if json.Unmarshal([]byte(form.Get("files")), &listed) != nil {
		return s.turnDown("invalid_arguments")
	}
	slot, chat := s.files[listed[0].ID], channels.ChatID(form.Get("channel_id"))
	blocks := json.RawMessage(form.Get("blocks"))
	buttons, valid := readBlocks(blocks)
	switch {
	case slot == nil || slot.length == 0 || slot.Content == nil:
		return s.turnDown("file_not_found")
	case chat == "" || s.isPerson(chat):
		return s.turnDown("channel_not_found")
	case !valid:
		return s.turnDown("invalid_blocks")
	}
	slot.length = 0 // a slot is completed once
	m := &message{chat: chat, Thread: channels.MessageID(form.Get("thread_ts")), User: BotUser, Blocks: blocks, Files: []object{s.wireFile(slot)}}
	s.show(m, channeltest.Post{File: new(slot.File), Buttons: buttons})
	slot.post = m
	return succeed(object{"files": []object{{"id": slot.id}}})
}
