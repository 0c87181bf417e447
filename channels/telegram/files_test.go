package telegram_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

// roundTrip uploads a note to Ana and downloads it again.
func roundTrip(t *testing.T, bot *telegram.Bot) (channels.Uploaded, error) {
	t.Helper()
	note := channels.Upload{Name: "note.txt", Content: io.NewSectionReader(strings.NewReader("milk"), 0, 4)}
	uploaded, err := bot.Upload(t.Context(), channels.Outgoing{To: channels.Address{User: "700000001"}}, note)
	if err != nil {
		t.Fatal(err)
	}
	var content strings.Builder
	err = bot.Download(t.Context(), uploaded.Attachment, &content)
	if err == nil && content.String() != "milk" {
		t.Errorf("downloaded %q", &content)
	}
	return uploaded, err
}

func TestAnUploadCanBeDownloadedAndDeleted(t *testing.T) {
	server, bot := setup(t)
	uploaded, err := roundTrip(t, bot)
	if err != nil {
		t.Fatal(err)
	}
	err = bot.Delete(t.Context(), channels.Address{User: "700000001"}, uploaded.Message)
	if posts := server.Transcript().Now().Posts; err != nil || len(posts) > 0 {
		t.Errorf("Delete = %v, leaving %+v", err, posts)
	}
}

func TestASelfHostedServersFilesNeedATrustedFolder(t *testing.T) {
	server := telegramtest.New(t)
	folder := t.TempDir()
	server.KeepFilesIn(folder)
	options := telegram.Options{Token: telegramtest.Token, APIRoot: server.URL()}
	_, err := roundTrip(t, telegram.New(options))
	if !channels.FailedAs(err, channels.Refused) || !strings.Contains(err.Error(), "trustedLocalFileRoots") || strings.Contains(err.Error(), telegramtest.Token) {
		t.Errorf("with no trusted folder: %v", err)
	}
	options.LocalFileRoots = []string{t.TempDir(), folder}
	if _, err := roundTrip(t, telegram.New(options)); err != nil {
		t.Error(err)
	}
}

func TestNoPathLeadsOutOfATrustedFolder(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	parent := t.TempDir()
	trusted := filepath.Join(parent, "files")
	private := filepath.Join(parent, "files-private")
	must(os.Mkdir(trusted, 0o700))
	must(os.Mkdir(private, 0o700))
	must(os.WriteFile(filepath.Join(private, "diary"), []byte("dear diary"), 0o600))
	must(os.Symlink(filepath.Join(private, "diary"), filepath.Join(trusted, "link")))
	must(os.Symlink("../files-private", filepath.Join(trusted, "folder")))

	// This server answers getFile with the file's id as its path.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"ok":true,"result":{"file_path":%q}}`, r.FormValue("file_id"))
	}))
	defer server.Close()
	bot := telegram.New(telegram.Options{Token: "1:s3cret", APIRoot: server.URL, LocalFileRoots: []string{trusted}})
	for _, suffix := range []string{"-private/diary", "/../files-private/diary", "/link", "/folder/diary", "", "/1:s3cret/gone"} {
		var content strings.Builder
		err := bot.Download(t.Context(), channels.Attachment{Ref: trusted + suffix}, &content)
		if !channels.FailedAs(err, channels.Refused) || content.Len() > 0 || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q gave %q, %v", suffix, &content, err)
		}
	}
}
