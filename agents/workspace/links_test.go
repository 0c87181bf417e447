package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"roost/agents/workspace"
	"roost/config"
)

func TestLinksLeaveNothingBehind(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folders := workspace.For(config.HomeAt(t.TempDir()), "main", "person:ana")
	const name = "home/lists/week 1.md"
	check(workspace.File{Folder: folders.Workspace, Name: name}.Write([]byte("milk")))
	check(os.MkdirAll(folders.Private.Path, 0o700))
	check(os.Symlink(filepath.Join(folders.Workspace.Path, "gone.md"), filepath.Join(folders.Private.Path, "gone.md")))

	links, err := folders.Link(`cat "home/lists/week 1.md" > gone.md`)
	check(err)
	if text, err := os.ReadFile(filepath.Join(folders.Private.Path, name)); string(text) != "milk" {
		t.Errorf("the command would read %q: %v", text, err)
	}
	notes, err := links.Remove(false)
	check(err)
	if left, _ := os.ReadDir(folders.Private.Path); len(left) > 0 || notes != "" {
		t.Errorf("left %v, with the notes %q", left, notes)
	}
}
