package attachments

import (
	"os"
	"strings"
	"testing"
	"time"

	"roost/agents/workspace"
	"roost/config"
)

func TestAFileIsStoredOnceAndWithinItsChatsQuota(t *testing.T) {
	folder := workspace.Folder{Path: t.TempDir()}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// send expects a file to be kept under the name want, or to be refused with those words.
	send := func(role config.Role, name, content, want string) string {
		t.Helper()
		file := workspace.File{Folder: folder, Name: Dir + "/" + name}
		check(file.Write([]byte(content)))
		kept, err := keep(t.Context(), config.HomeAt(t.TempDir()), file, role)
		got := kept.Name
		if err != nil {
			got = err.Error()
		}
		_, err = os.Stat(file.Path())
		if onDisk := err == nil; !strings.Contains(got, want) || onDisk != (want == name) {
			t.Errorf("%s came to %q, want %q; on disk: %v", name, got, want, onDisk)
		}
		return kept.Path()
	}
	video := strings.Repeat("frame", 20_000)
	first := send(config.Guest, "first", video+"a", "first")
	longAgo := time.Now().AddDate(0, 0, -29)
	check(os.Chtimes(first, longAgo, longAgo))
	send(config.Guest, "again", video+"a", "first")
	info, err := os.Stat(first)
	check(err)
	if !info.ModTime().After(longAgo.Add(time.Hour)) {
		t.Error("a file that was sent again expires as if it had not been")
	}

	filler := send(config.Guest, "other", video+"b", "other")
	check(os.Truncate(filler, guestQuota))
	send(config.Guest, "more", "new", "256 MiB for files are full")
	send(config.Guest, "known", video+"a", "first")
	send(config.Member, "members", "new", "members")
	check(os.Truncate(filler, quota))
	send(config.Owner, "last", "newer", "1024 MiB for files are full")
}
