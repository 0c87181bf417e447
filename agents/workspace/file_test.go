package workspace_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"roost/agents/workspace"
	"roost/internal/invalid"
)

func TestABadPathIsTheCallersFault(t *testing.T) {
	folder := workspace.Folder{Path: t.TempDir()}
	if err := (workspace.File{Folder: folder, Name: "note"}).Write(nil); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(t.TempDir(), filepath.Join(folder.Path, "out")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"note/below", "out/file", "nul\x00", strings.Repeat("long", 100)} {
		file := workspace.File{Folder: folder, Name: name}
		_, _, opening := file.Open()
		for _, err := range []error{opening, file.Write(nil), file.CopyTo(workspace.File{Folder: folder, Name: "copy"})} {
			if !invalid.Is(err) {
				t.Errorf("%q: %v is not marked as the caller's fault", name, err)
			}
		}
	}
}

func TestAFailedWriteKeepsTheOldContent(t *testing.T) {
	file := workspace.File{Folder: workspace.Folder{Path: t.TempDir()}, Name: "note"}
	if err := file.Write([]byte("old")); err != nil {
		t.Fatal(err)
	}
	err := file.Fill(func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return syscall.ENOSPC
	})
	if err == nil || invalid.Is(err) {
		t.Errorf("a full disk gave %v, want an unmarked error", err)
	}
	text, _ := os.ReadFile(file.Path())
	entries, _ := os.ReadDir(file.Folder.Path)
	if string(text) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %d files", text, len(entries))
	}
}
