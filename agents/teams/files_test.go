package teams_test

import (
	"os"
	"path/filepath"
	"testing"

	"roost/agents/workspace"
	"roost/store"
	"roost/store/storetest"
)

func TestFilesAreMovedIfTheProcessThatEndedTheirTeamDied(t *testing.T) {
	w := newWorld(t, storetest.Open(t))
	w.launch(`{roles: {al: {prompt: A.}}, tasks: [{owner: al, subject: Write.}]}`)
	al := w.begin("al")
	shared := workspace.TeamFolder(w.config.Home, "crew").Path
	w.must(os.MkdirAll(shared, 0o700))
	w.must(os.WriteFile(filepath.Join(shared, "report.md"), nil, 0o600))
	w.offer(al, "Written.")
	w.end(al, store.Answered, "Written.")
	w.must(w.service.KeepLeftFiles())
	_, err := os.Stat(shared) // the team is still at work
	w.must(err)

	w.end(w.begin("lead"), store.Answered, "Done.")
	folder := func() string {
		info, err := w.ops.Team(t.Context(), w.ref)
		w.must(err)
		return info.Folder
	}
	kept := folder()
	w.must(os.Rename(kept, shared)) // as if they had never been moved
	if announced := folder(); announced != kept {
		t.Errorf("before the move, the files are said to be in %q", announced)
	}
	w.must(w.service.KeepLeftFiles())
	_, err = os.Stat(filepath.Join(kept, "report.md"))
	w.must(err)
}
