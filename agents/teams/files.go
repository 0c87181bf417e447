package teams

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// noteFiles keeps Team.HasFiles up to date, so that the transaction that ends the team need not read the disk.
func (s *Service) noteFiles(c *tools.Caller) error {
	files, err := os.ReadDir(workspace.TeamFolder(c.Config.Home, c.Team.Name).Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the work can go on
		s.Log.Warn("could not list a team's folder", "team", c.Team.Name, "error", err)
		return nil
	}
	hasFiles := len(files) > 0
	if hasFiles == c.Team.HasFiles {
		return nil
	}
	return s.commitAsCaller(c, func(t *Tx, _ *store.Member) error {
		t.HasFiles = hasFiles
		return nil
	})
}

// deliverablesDir is in the private folder that the lead's agent has for whoever asked.
func deliverablesDir(home config.Home, team store.Team) string {
	private := workspace.PrivateDir(home, team.Members[0].Agent, team.Request.From.Scopes[0])
	return filepath.Join(private, fmt.Sprintf("%s-%s", team.Name, team.Created.Format("20060102-150405")))
}

// keepDeliverables moves an ended team's folder in one step, so that the files are always in one place or the other.
// It returns where the files are, or "" if there were none.
func keepDeliverables(home config.Home, team store.Team) (string, error) {
	shared := workspace.TeamFolder(home, team.Name).Path
	err := os.Remove(shared) // fails unless the folder is empty
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return keptFolder(home, team), nil
	}
	kept := deliverablesDir(home, team)
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", err
	}
	if err := os.Rename(shared, kept); err != nil && !errors.Is(err, fs.ErrNotExist) { // another node may have been quicker
		return "", err
	}
	return kept, nil
}

// keptFolder is where a team's files were moved at its end, or "" if it had none.
func keptFolder(home config.Home, team store.Team) string {
	kept := deliverablesDir(home, team)
	if _, err := os.Stat(kept); err != nil {
		return ""
	}
	return kept
}

// currentFolder is where a team's files are now.
func currentFolder(home config.Home, team store.Team) string {
	shared := workspace.TeamFolder(home, team.Name).Path
	if team.State != store.Ended {
		return shared
	}
	if left, _ := os.ReadDir(shared); len(left) > 0 { // the node that ended the team is about to move them
		return deliverablesDir(home, team)
	}
	return keptFolder(home, team)
}

// keepFiles is keepDeliverables for a caller that can only go on.
func (s *Service) keepFiles(home config.Home, team store.Team) {
	if _, err := keepDeliverables(home, team); err != nil {
		s.Log.Warn("could not move a team's files; `roost team cleanup` tries again", "team", team.Name, "error", err)
	}
}

// KeepLeftFiles moves the files of the teams that a process ended just before it died.
func (s *Service) KeepLeftFiles() error {
	const searched = 50
	latest, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Team, error) { return tx.LatestTeams(searched) })
	for _, team := range latest {
		if team.State == store.Ended && team.HasFiles {
			s.keepFiles(s.Config().Home, team)
		}
	}
	return err
}
